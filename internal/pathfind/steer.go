package pathfind

import (
	"slices"

	"navwatch/internal/base/geom"
)

// Clearance is the room between a point and the line of a wall, in the level's units.
type Clearance struct {
	// Normal points away from the wall.
	Normal   geom.XZ
	Distance float64
}

// AppendWalls adds the walls that a walker at a point must mind: those of its polygon that it is beside and within reach
// of, and the one that stops a straight walk by the offset ahead. Unlike [Mesh.NearestWall] it takes no flood.
func (m *Mesh) AppendWalls(walls []Clearance, s PolyPoint, reach float64, ahead geom.XZ) []Clearance {
	at, unit := s.at.XZ(), m.grid.Unit()
	add := func(from, along point) {
		normal := along.float().Left()
		if distance := float64(normal.Dot(at.Sub(from.float())) * unit); distance < reach {
			walls = append(walls, Clearance{normal, max(0, distance)})
		}
	}
	p := m.tile(s.poly.slot)
	for i, end := p.polys[s.poly.index].first, p.polys[s.poly.index].end; i < end; i++ {
		if e := &p.edges[i]; m.wall(e) {
			along := p.edges[e.next].from.sub(e.from)
			if foot := along.float().Dot(at.Sub(e.from.float())); foot > 0 && foot < float64(along.dot(along)) {
				add(e.from, along)
			}
		}
	}
	if end := at.Add(ahead.Scale(1 / unit)); !m.wellInside(s.poly, end) && max(end.X, -end.X, end.Z, -end.Z) < geom.MaxCoordinate {
		from, poly := m.gridPointNear(s)
		if stop := m.walk(poly, from, nearestPoint(end), nil); stop.wallCount == 1 {
			add(m.edge(stop.walls[0]).from, m.along(stop.walls[0]))
		}
	}
	return walls
}

// wellInside reports whether a place is in a polygon, and too far from its edges for rounding or a pinch to matter.
func (m *Mesh) wellInside(poly ref, at geom.XZ) bool {
	edges := m.edgesOf(poly)
	from := edges[len(edges)-1].from
	for i := range edges {
		along := edges[i].from.sub(from).float()
		if depth := along.Cross(at.Sub(from.float())); depth <= 0 || depth*depth <= 4*pinchReach*pinchReach*along.Dot(along) {
			return false
		}
		from = edges[i].from
	}
	return true
}

// MoveBy is [Mesh.Move] by an offset. It is quicker for a step that stays within a polygon.
func (m *Mesh) MoveBy(start PolyPoint, offset geom.XZ) PolyPoint {
	unit := m.grid.Unit()
	end := geom.XZ{X: start.at[0] + offset.X/unit, Z: start.at[2] + offset.Z/unit}
	if m.wellInside(start.poly, end) {
		return m.pointOn(start.poly, end)
	}
	return m.Move(start, geom.Vec{end.X, 0, end.Z}.Scale(unit))
}

// SameFilter reports whether two views have the same costs and avoid the same areas.
func (m *Mesh) SameFilter(other *Mesh) bool {
	return m.closed == other.closed && slices.Equal(m.areas, other.areas)
}
