package pathfind

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
)

// sameFloor, in grid units, is how far apart two polygons' heights at one place can be if they are one floor. They
// differ only by rounding, and storeys by hundreds of units.
const sameFloor = 16

// Ground returns the floors straight above and below a point, lowest first. One that ends within the brink of the point
// counts, and is given by its nearest point in plan.
func (m *Mesh) Ground(at geom.Vec) []PolyPoint {
	place := plan(at).scale(1 / m.grid.Unit())
	if !(math.Abs(place.x) <= geom.MaxCoordinate && math.Abs(place.z) <= geom.MaxCoordinate) {
		return nil
	}
	f := finder{mesh: m, at: geom.Vec{place.x, 0, place.z}, reach: geom.Vec{brink, math.Inf(1), brink}, plumb: true, least: math.Inf(1)}
	var spots, floors []PolyPoint
	f.each = func(s PolyPoint) { spots = append(spots, s) }
	f.rely()
	tileOf := func(v float64) int32 { return int32(math.Floor(v / float64(m.grid.TileUnits()))) }
	for j := tileOf(place.z - brink - slack); j <= tileOf(place.z+brink); j++ {
		for i := tileOf(place.x - brink - slack); i <= tileOf(place.x+brink); i++ {
			if slot, held := m.slots[geom.Coord{I: i, J: j}]; held {
				f.scanPatch(slot)
			}
		}
	}
	gap := func(s PolyPoint) float64 { return plan(s.at).sub(place).length() }
	slices.SortStableFunc(spots, func(a, b PolyPoint) int { return cmp.Or(cmp.Compare(gap(a), gap(b)), cmp.Compare(a.at[1], b.at[1])) })
	for _, s := range spots {
		apart := float64(sameFloor)
		if gap(s) > 0 { // the same floor may have climbed a step on the way there
			apart += m.step
		}
		if !slices.ContainsFunc(floors, func(floor PolyPoint) bool { return math.Abs(floor.at[1]-s.at[1]) <= apart }) {
			floors = append(floors, s)
		}
	}
	slices.SortFunc(floors, func(a, b PolyPoint) int { return cmp.Compare(a.at[1], b.at[1]) })
	return floors
}
