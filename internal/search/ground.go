package search

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/geom"
)

// sameFloor, in grid units, is how far apart two polygons' heights at one place can be if they are one floor. They
// differ only by rounding, and storeys by hundreds of units.
const sameFloor = 16

// Ground returns the floors straight above and below a point, lowest first.
func (m *Mesh) Ground(at geom.Vec) []Spot {
	place := plan(at).scale(1 / m.grid.Unit())
	if !(math.Abs(place.x) <= geom.MaxCoordinate && math.Abs(place.z) <= geom.MaxCoordinate) {
		return nil
	}
	f := finder{mesh: m, at: geom.Vec{place.x, 0, place.z}, reach: geom.Vec{slack, math.Inf(1), slack}, plumb: true, least: math.Inf(1)}
	var floors []Spot
	f.each = func(s Spot) { floors = append(floors, s) }
	f.rely()
	tileOf := func(v float64) int32 { return int32(math.Floor(v / float64(m.grid.TileUnits()))) }
	for j := tileOf(place.z - slack); j <= tileOf(place.z+slack); j++ {
		for i := tileOf(place.x - slack); i <= tileOf(place.x+slack); i++ {
			if slot, held := m.slots[geom.Coord{I: i, J: j}]; held {
				f.scanPatch(slot)
			}
		}
	}
	slices.SortStableFunc(floors, func(a, b Spot) int { return cmp.Compare(a.at[1], b.at[1]) })
	return slices.CompactFunc(floors, func(a, b Spot) bool { return math.Abs(a.at[1]-b.at[1]) <= sameFloor })
}
