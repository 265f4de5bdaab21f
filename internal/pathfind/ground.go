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

// Ground returns the floors straight above and below a point, lowest first. A floor that ends within groundMargin of the
// point counts, and is given by its nearest point in XZ.
func (m *Mesh) Ground(at geom.Vec) []PolyPoint {
	place := at.XZ().Scale(1 / m.grid.Unit())
	if !(math.Abs(place.X) <= geom.MaxCoordinate && math.Abs(place.Z) <= geom.MaxCoordinate) {
		return nil
	}
	f := finder{mesh: m, at: geom.Vec{place.X, 0, place.Z}, reach: geom.Vec{groundMargin, math.Inf(1), groundMargin}, vertical: true, least: math.Inf(1)}
	var points, floors []PolyPoint
	f.each = func(s PolyPoint) { points = append(points, s) }
	for f.loadNearer(math.MaxInt) {
		continue // the first step may load only the index
	}
	for coord := range m.grid.TilesUnder(geom.Box{Min: f.at, Max: f.at}.Grown(groundMargin + slack)) {
		if slot, held := m.slots[coord]; held {
			f.scanTile(slot)
		}
	}
	gap := func(s PolyPoint) float64 { return s.at.XZ().Sub(place).Length() }
	slices.SortStableFunc(points, func(a, b PolyPoint) int { return cmp.Or(cmp.Compare(gap(a), gap(b)), cmp.Compare(a.at[1], b.at[1])) })
	for _, s := range points {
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
