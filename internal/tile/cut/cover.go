package cut

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// CoverVersion changes whenever [Cover] may give other prisms for the same triangles.
const CoverVersion = 1

const (
	// hollowDepth, in grid units, is how deep a hollow a prism may fill.
	hollowDepth = geom.Voxel / 3.0
	// An object is halved until its parts are smallPart grid units across, but at most mostHalvings times.
	smallPart, mostHalvings = 2 * geom.Voxel, 10
)

// Cover returns a few prisms that hold an object's triangles, which are in grid units. Seen from above, an object that is
// convex gets one. Any other is halved until each half is, so a gap, a corner or the way under an arch stays open.
func Cover(triangles [][3]geom.Vec, agentHeight int32) (prisms []tile.Prism) {
	polygons := make([][]geom.Vec, len(triangles))
	for i := range triangles {
		polygons[i] = triangles[i][:]
	}
	slices.SortStableFunc(polygons, func(a, b []geom.Vec) int { return cmp.Compare(geom.BoxOf(a).Min[1], geom.BoxOf(b).Min[1]) })
	// Parts that have room for the agent between them are on different storeys.
	for len(polygons) > 0 {
		count, top := 0, geom.BoxOf(polygons[0]).Max[1]
		for ; count < len(polygons) && geom.BoxOf(polygons[count]).Min[1] <= top+float64(agentHeight); count++ {
			top = max(top, geom.BoxOf(polygons[count]).Max[1])
		}
		prisms, polygons = append(prisms, coverHalves(polygons[:count], agentHeight, mostHalvings)...), polygons[count:]
	}
	return prisms
}

func coverHalves(polygons [][]geom.Vec, agentHeight int32, halvings int) []tile.Prism {
	box, axis := geom.EmptyBox(), 0
	for _, polygon := range polygons {
		box = box.Union(geom.BoxOf(polygon))
	}
	if box.Max[2]-box.Min[2] > box.Max[0]-box.Min[0] {
		axis = 2
	}
	if halvings == 0 || box.Max[axis]-box.Min[axis] <= smallPart {
		return []tile.Prism{prismAround(polygons, box)}
	}
	middle := (box.Min[axis] + box.Max[axis]) / 2
	var halves [2][]tile.Prism
	for i, sign := range [2]float64{-1, 1} {
		var parts [][]geom.Vec
		for _, polygon := range polygons {
			if part := geom.ClipAxis(nil, polygon, axis, middle, sign); len(part) > 0 {
				parts = append(parts, part)
			}
		}
		halves[i] = coverHalves(parts, agentHeight, halvings-1)
	}
	if len(halves[0]) == 1 && len(halves[1]) == 1 {
		if whole := prismAround(polygons, box); standsFor(whole, halves[0][0], halves[1][0], axis, middle, agentHeight) {
			return []tile.Prism{whole}
		}
	}
	return append(halves[0], halves[1]...)
}

func prismAround(polygons [][]geom.Vec, box geom.Box) tile.Prism {
	var points []geom.Point
	for _, polygon := range polygons {
		for _, v := range polygon {
			points = append(points, geom.Vec{v[0], 0, v[2]}.Round())
		}
	}
	return tile.Prism{Corners: slices.Clone(geom.HullXZ(points)), Bottom: box.Min.Round().Y, Top: box.Max.Round().Y}
}

// standsFor reports whether a prism blocks little more than its two halves. A hollow between them is deepest where they
// were parted.
func standsFor(whole, a, b tile.Prism, axis int, middle float64, agentHeight int32) bool {
	tall := min(a.Top, b.Top)-whole.Bottom >= agentHeight
	if geom.Abs(a.Bottom-b.Bottom) > geom.Voxel || geom.Abs(a.Top-b.Top) > geom.Voxel && !tall {
		return false
	}
	for i, corner := range whole.Corners {
		from, to := corner.Vec(), whole.Corners[(i+1)%len(whole.Corners)].Vec()
		if from[axis] < middle == (to[axis] < middle) {
			continue
		}
		at := from.Lerp(to, (middle-from[axis])/(to[axis]-from[axis])).XZ()
		if min(distanceToOutline(at, a.Corners), distanceToOutline(at, b.Corners)) > hollowDepth {
			return false
		}
	}
	return true
}

func distanceToOutline(at geom.XZ, corners []geom.Point) float64 {
	least := math.Inf(1)
	for i, corner := range corners {
		side, offset := corners[(i+1)%len(corners)].XZ().Sub(corner.XZ()), at.Sub(corner.XZ())
		share := max(0, min(1, offset.Dot(side)/max(1, side.Dot(side))))
		least = min(least, offset.Sub(side.Scale(share)).Length())
	}
	return least
}

// DoorShapes returns the shapes of a door for an agent.
func DoorShapes(door *tile.Door, agent tile.Agent, grid geom.Grid) []*Shape {
	shapes := make([]*Shape, len(door.Parts))
	for i, part := range door.Parts {
		shapes[i] = NewShape(part, 0, agent, grid)
	}
	return shapes
}
