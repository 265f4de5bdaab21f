package bsp

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
)

// A bevel is a face that is too steep to stand on, but only joins two floors that are within a step, as on a kerb with
// no floor under it, in the joints of paving, or among cobbles. It counts as floor, or each would be a gap.

// widestBevel is how far apart in plan those floors may be.
const widestBevel = geom.Voxel

// mayBeBevel rules out faces that are level or upright.
func (own *face) mayBeBevel() bool {
	steepness := own.height.gradient.length()
	return steepness > 0 && steepness < geom.Voxel
}

// isBevel judges a face by its ring in the zone.
func (f *floors) isBevel(own *face, ring []vec) bool {
	// Rounding may have brought a narrow face within the limit. One that is further within it is an obstacle.
	const rounding = 2
	box, steepness, limit := rectOf(ring), own.height.gradient.length(), float64(float64(f.Rise)/geom.Voxel)
	width := doubleArea(ring) / box.high.sub(box.low).length()
	if width > 2*widestBevel || (limit-steepness)*width >= rounding*(1+limit) {
		return false
	}
	if low, high := span(ring, own.height); !f.hasFloorIn(box.grown(widestBevel), low-float64(f.Step+giving), high+float64(f.Step+giving)) {
		return false
	}
	var middle vec
	for _, v := range ring {
		middle = middle.add(v.scale(1 / float64(len(ring))))
	}
	uphill := own.height.gradient.scale(1 / steepness)
	return own.up && f.joinsSteps(middle, uphill, own.height.at(middle)) || f.fillsGap(own, ring, middle, uphill)
}

// hasFloorIn reports whether a walkable face may be in a box, between two heights.
func (f *floors) hasFloorIn(box rect, low, high float64) (found bool) {
	f.nearFloors.inRect(box, func(first, last int32) {
		found = found || slices.ContainsFunc(f.nearFloors.in(first, last), func(i int32) bool {
			other := &f.faces[i]
			return other.high >= low && other.low <= high && other.box.meets(box)
		})
	})
	return found
}

// joinsSteps looks for a higher floor uphill of a point and a lower one downhill.
func (f *floors) joinsSteps(middle, uphill vec, height float64) bool {
	step := float64(f.Step + giving)
	for share := 1.0 / 8; share < 1; share += 1.0 / 4 {
		upper, found := f.floorAt(middle.add(uphill.scale(float64(share*widestBevel))), height, height+step)
		if !found {
			continue
		}
		if _, found := f.floorAt(middle.add(uphill.scale(float64((share-1)*widestBevel))), upper-step, height); found {
			return true
		}
	}
	return false
}

// fillsGap reports whether a face has no floor over or under it, but one on either side, and the three are within a step.
// The face may point down, as a two-sided source's may.
func (f *floors) fillsGap(own *face, ring []vec, middle, uphill vec) bool {
	const strides = 8
	step := float64(f.Step + giving)
	low, high := span(ring, own.height)
	if high-low > step {
		return false
	}
	if _, found := f.floorAt(middle, low-step, high+step); found {
		return false
	}
	// first returns the height of the first floor within some strides, and how many it took.
	first := func(way vec, most int) (height float64, taken int, fits bool) {
		for taken = 1; taken <= most; taken++ {
			if height, found := f.floorAt(middle.add(way.scale(float64(taken*widestBevel/strides))), high-step, high+step); found {
				return height, taken, height <= low+step
			}
		}
		return 0, 0, false
	}
	across := uphill.left()
	for _, way := range [4]vec{uphill, across, uphill.add(across).scale(math.Sqrt2 / 2), uphill.sub(across).scale(math.Sqrt2 / 2)} {
		if behind, taken, fits := first(way.scale(-1), strides-1); fits {
			if ahead, _, fits := first(way, strides-taken); fits && math.Abs(ahead-behind) <= step {
				return true
			}
		}
	}
	return false
}

// floorAt returns the height of a walkable face over a point, between two heights.
func (f *floors) floorAt(at vec, low, high float64) (height float64, found bool) {
	for _, i := range f.nearFloors.at(at) {
		other := &f.faces[i]
		if other.high < low {
			break
		}
		if other.low > high || !other.box.holds(rect{at, at}) {
			continue
		}
		y, ring := other.height.at(at), f.solids[other.first:other.end]
		inside := y >= low && y <= high && (!found || y > height)
		for k := 0; k < len(ring) && inside; k++ {
			inside = flatten(ring[(k+1)%len(ring)]).sub(flatten(ring[k])).cross(at.sub(flatten(ring[k]))) >= 0
		}
		if inside {
			height, found = y, true
		}
	}
	return height, found
}
