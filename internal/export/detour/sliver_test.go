package detour

import (
	"math"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// cornerTile has two triangles that wrap an obstacle whose tip is near the tile's corner.
func cornerTile(tip geom.Vec) *meshTile {
	t := &meshTile{grain: 0.0004, pinned: map[geom.Vec]bool{}, margin: sliverWidth, column: geom.Box{Max: geom.Vec{12.8, 0, 12.8}}}
	t.Tile = &tile.Tile{Portals: []tile.Portal{{Side: geom.MinusX}, {Side: geom.MinusZ}}}
	t.linked[geom.MinusX], t.linked[geom.MinusZ] = true, true
	a, b := &polygon{}, &polygon{}
	a.corners = []corner{{portals: []int32{0}}, {at: geom.Vec{0, 0, 2}}, {at: tip, beyond: b}}
	b.corners = []corner{{beyond: a}, {at: tip}, {at: geom.Vec{2, 0, 0}, portals: []int32{1}}}
	a.triangles, b.triangles = fan(a), fan(b)
	t.polygons = []*polygon{a, b}
	return t
}

func TestPolygonsThatRunAlongABorderReachIt(t *testing.T) {
	for n := range 100 {
		tip := geom.Vec{0.0125 + 0.005*float64(n%10), 0, 0.0125 + 0.005*float64(n/10)}
		mesh := cornerTile(tip)
		mesh.absorbSlivers()
		for _, p := range mesh.polygons {
			checkPolygon(t, p, mesh.grain)
			for _, side := range []geom.Side{geom.MinusX, geom.MinusZ} {
				along, _ := axes(side)
				reaches := slices.ContainsFunc(mesh.portalEdges(side), func(e portalEdge) bool { return e.polygon == p })
				for k, c := range p.corners {
					next := p.at(k + 1)
					if !reaches && max(mesh.inset(side, c.at), mesh.inset(side, next)) <= 0.05 && math.Abs(next[along]-c.at[along]) >= 0.025 {
						t.Errorf("tip %v: the edge from %v to %v runs along side %d", tip, c.at, next, side)
					}
				}
			}
		}
	}
}
