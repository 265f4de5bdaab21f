package pathfind

import (
	"math"

	"navwatch/internal/tile"
)

// AreaSet has bit n set for area n.
type AreaSet uint64

// walls holds the area that lies beyond a wall.
const walls AreaSet = 1 << tile.Blocked

func (s AreaSet) has(area tile.AreaID) bool { return s>>(area%64)&1 != 0 }

// filter says where a view of a mesh lets an agent walk, and at what cost.
type filter struct {
	areas []tile.Area
	// closed holds the avoided areas, and walls.
	closed AreaSet
	// least and most are the extremes of the other areas' costs.
	least, most float64
}

func newFilter(areas []tile.Area, avoided AreaSet) filter {
	if len(areas) == 0 {
		areas = []tile.Area{tile.Ground}
	}
	f := filter{areas: areas, closed: avoided | walls, least: math.Inf(1)}
	for i, area := range areas {
		if !avoided.has(tile.AreaID(i)) {
			f.least, f.most = min(f.least, area.Cost), max(f.most, area.Cost)
		}
	}
	return f
}

// Filtered returns a view of the mesh with other costs, in which the ground of some areas is absent. It keeps the list.
func (m *Mesh) Filtered(areas []tile.Area, avoided AreaSet) *Mesh {
	view := *m
	view.filter = newFilter(areas, avoided)
	return &view
}

// Areas returns the names and costs of the areas. There is at least one.
func (m *Mesh) Areas() []tile.Area { return m.areas }

// Area returns the name and cost of an area. An area that is not listed counts as the first.
func (m *Mesh) Area(area tile.AreaID) tile.Area {
	if int(area) >= len(m.areas) {
		area = 0
	}
	return m.areas[area]
}

// AreaAt returns the area of a point.
func (m *Mesh) AreaAt(s PolyPoint) tile.Area {
	return m.Area(m.tile(s.poly.slot).area(s.poly.index))
}

func (m *Mesh) cost(poly ref) float64 { return m.AreaAt(PolyPoint{poly: poly}).Cost }

func (f *filter) avoids() bool { return f.closed != walls }

// wall reports whether an edge cannot be crossed.
func (f *filter) wall(e *edge) bool { return f.closed.has(e.beyond) }

// open reports whether a polygon is not avoided.
func (m *Mesh) open(poly ref) bool {
	return !m.avoids() || !m.closed.has(m.tile(poly.slot).area(poly.index))
}

// confine also avoids the areas of any other cost.
func (f *filter) confine(cost float64) {
	for i, area := range f.areas {
		if area.Cost != cost {
			f.closed |= 1 << i
		}
	}
}
