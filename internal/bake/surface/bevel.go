package surface

import (
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// A bevel is a face that is too steep to stand on, but only joins two floors that are within a step, as on a kerb with
// no floor under it, in the joints of paving, or among cobbles. It counts as floor, or each would be a gap. The voxel
// method needs no test for it: within a cell that has ground, any face that points up supports the agent.

// WidestBevel is how far apart in XZ those floors may be.
const WidestBevel = geom.Voxel

// FloorFinder returns the height of the top walkable face over a point, between two heights.
type FloorFinder func(at geom.XZ, low, high float64) (height float64, found bool)

// Face is a convex face that is not walkable.
type Face struct {
	Middle, Gradient geom.XZ
	// Height is the height at the middle, and Low and High bound the whole face.
	Height, Low, High float64
	Up                bool
}

// MayBeBevel is the quick half of the test. It rules out faces that are level, upright or wide.
func MayBeBevel(s *tile.Settings, steepness, width float64) bool {
	// Rounding may have brought a narrow face within the slope limit. One that is further within it is an obstacle.
	const rounding = 2
	limit := float64(float64(s.Rise) / geom.Voxel)
	return steepness > 0 && steepness < geom.Voxel && !(width > 2*WidestBevel || (limit-steepness)*width >= rounding*(1+limit))
}

// IsBevel judges a face that has passed [MayBeBevel] by the floors around it.
func (f *Face) IsBevel(s *tile.Settings, floorAt FloorFinder) bool {
	uphill := f.Gradient.Scale(1 / f.Gradient.Length())
	return f.Up && f.joinsSteps(uphill, HighestStep(s), floorAt) || f.fillsGap(uphill, HighestStep(s), floorAt)
}

// joinsSteps looks for a higher floor uphill of the face and a lower one downhill.
func (f *Face) joinsSteps(uphill geom.XZ, step float64, floorAt FloorFinder) bool {
	for share := 1.0 / 8; share < 1; share += 1.0 / 4 {
		upper, found := floorAt(f.Middle.Add(uphill.Scale(float64(share*WidestBevel))), f.Height, f.Height+step)
		if !found {
			continue
		}
		if _, found := floorAt(f.Middle.Add(uphill.Scale(float64((share-1)*WidestBevel))), upper-step, f.Height); found {
			return true
		}
	}
	return false
}

// fillsGap reports whether the face has no floor over or under it, but one on either side, and the three are within a step.
// The face may point down, as a two-sided source's may.
func (f *Face) fillsGap(uphill geom.XZ, step float64, floorAt FloorFinder) bool {
	const strides = 8
	if f.High-f.Low > step {
		return false
	}
	if _, found := floorAt(f.Middle, f.Low-step, f.High+step); found {
		return false
	}
	// first returns the height of the first floor within some strides, and how many it took.
	first := func(way geom.XZ, most int) (height float64, taken int, fits bool) {
		for taken = 1; taken <= most; taken++ {
			if height, found := floorAt(f.Middle.Add(way.Scale(float64(taken*WidestBevel/strides))), f.High-step, f.High+step); found {
				return height, taken, height <= f.Low+step
			}
		}
		return 0, 0, false
	}
	across := uphill.Left()
	for _, way := range [4]geom.XZ{uphill, across, uphill.Add(across).Scale(math.Sqrt2 / 2), uphill.Sub(across).Scale(math.Sqrt2 / 2)} {
		if behind, taken, fits := first(way.Scale(-1), strides-1); fits {
			if ahead, _, fits := first(way, strides-taken); fits && math.Abs(ahead-behind) <= step {
				return true
			}
		}
	}
	return false
}
