package convex

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// border lists the vertices that the mesh shares with one missing tile, in an order that the other side has too.
type border struct {
	side     geom.Side
	vertices []int32
}

// simplifyBorders simplifies and locks the portal spans that lead out of the world. The tile beyond has the same
// vertices on each span, and nothing else decides which of them stay.
func (m *mesh) simplifyBorders(world *tile.World) (borders []border) {
	present := make(map[geom.Coord]bool, len(world.Tiles))
	for _, placed := range world.Tiles {
		present[placed.Coord] = true
	}
	vertexAt := map[geom.Point]int32{}
	for vertex, p := range m.points {
		if side := world.Grid.TileUnits(); p.X%side == 0 || p.Z%side == 0 {
			vertexAt[p] = int32(vertex)
		}
	}
	var spare []int32
	for _, placed := range world.Tiles {
		var shared [4][]int32
		for _, span := range placed.Stitch.PortalSpans {
			portal := placed.Tile.Portals[span.Portal]
			if present[placed.Coord.Beyond(portal.Side)] || placed.Stitch.Islands[placed.Tile.Polygons[portal.Polygon].Island].Dropped {
				continue
			}
			var profile []int32
			for _, p := range profileOf(placed, span) {
				profile = append(profile, vertexAt[world.Grid.Global(placed.Coord, p)])
			}
			m.lockProfile(profile)
			for _, vertex := range profile {
				if m.locked[vertex] {
					shared[portal.Side] = append(shared[portal.Side], vertex)
				} else {
					spare = append(spare, vertex)
				}
			}
		}
		for side, vertices := range shared {
			slices.SortFunc(vertices, func(a, b int32) int {
				return cmp.Or(geom.CompareXZ(m.points[a], m.points[b]), cmp.Compare(m.points[a].Y, m.points[b].Y))
			})
			borders = append(borders, border{geom.Side(side), slices.Compact(vertices)})
		}
	}
	m.removeAll(spare)
	return borders
}

// profileOf returns the vertices that both tiles have on a span, in order along it.
func profileOf(placed tile.Placed, span tile.PortalSpan) (profile []geom.Point) {
	portal := placed.Tile.Portals[span.Portal]
	for _, vertex := range portal.Profile {
		profile = append(profile, placed.Tile.Vertices[vertex])
	}
	for _, weld := range placed.Stitch.Welds {
		if weld.Portal == span.Portal {
			profile = append(profile, weld.At)
		}
	}
	along := portal.Side.Along
	slices.SortFunc(profile, func(a, b geom.Point) int { return cmp.Compare(along(a), along(b)) })
	return slices.DeleteFunc(profile, func(p geom.Point) bool { return along(p) < span.From || along(p) > span.To })
}

// lockProfile locks the ends of a straight row of vertices, and those between that its heights need (Douglas and
// Peucker). Half of the tolerance is left for the triangles beside it.
func (m *mesh) lockProfile(profile []int32) {
	first, last := profile[0], profile[len(profile)-1]
	m.locked[first], m.locked[last] = true, true
	slope := float64(m.points[last].Y-m.points[first].Y) / m.between(first, last).Length()
	worst, worstError := 0, m.tolerance/2
	for k, vertex := range profile {
		rise := float64(slope * m.between(first, vertex).Length())
		if e := math.Abs(float64(m.points[vertex].Y-m.points[first].Y) - rise); e > worstError {
			worst, worstError = k, e
		}
	}
	if worst > 0 {
		m.lockProfile(profile[:worst+1])
		m.lockProfile(profile[worst:])
	}
}

// removeAll takes vertices off straight borders, since the other side lacks them. As a last resort the tolerance grows:
// the holes are simple polygons, so some tolerance fills them all.
func (m *mesh) removeAll(vertices []int32) {
	var d decimator
	for tolerance := m.tolerance; len(vertices) > 0 && tolerance < geom.MaxCoordinate; {
		count := len(vertices)
		vertices = slices.DeleteFunc(vertices, func(vertex int32) bool { return d.remove(m, vertex, tolerance) })
		if len(vertices) == count {
			vertices = slices.DeleteFunc(vertices, func(vertex int32) bool { return d.inset(m, vertex, tolerance) })
		}
		if len(vertices) == count {
			tolerance *= 1.25
		}
	}
}

// inset takes a vertex off a straight border by moving it a unit inwards, and fills the gap with a triangle.
func (d *decimator) inset(m *mesh, vertex int32, tolerance float64) bool {
	holes := d.findHoles(m, vertex)
	if len(holes) != 1 {
		return false
	}
	before, after := holes[0].ring[len(holes[0].ring)-1], holes[0].ring[0]
	inward, moved := m.between(before, after).Left().Round(), m.points[vertex]
	moved.X, moved.Z = moved.X+inward.X, moved.Z+inward.Z
	gap, covers := [3]geom.Point{m.points[before], m.points[after], moved}, m.coversOf(nil, m.around[vertex]...)
	turnsOver := func(edge rimEdge) bool { return geom.Turn(moved, m.points[edge.from], m.points[edge.to]) <= 0 }
	if slices.ContainsFunc(d.rim, turnsOver) || !m.fits(gap, covers, tolerance) {
		return false
	}
	m.points[vertex] = moved
	m.add(face{[]int32{before, after, vertex}, holes[0].region, m.overlapped(gap, covers)})
	return true
}
