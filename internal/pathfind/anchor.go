package pathfind

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
)

// anchor is an end of a path, moved onto the grid so that the search can be exact.
type anchor struct {
	at point
	// polys are all polygons that hold the point: one, or more if it is on an edge or a vertex.
	polys []ref
}

// set moves the anchor to a grid point of the mesh that is close to a point: about a unit away, unless the ground
// there is narrower than that.
func (a *anchor) set(m *Mesh, s PolyPoint) {
	at, poly := m.gridPointNear(s)
	a.place(m, at, poly)
}

// place puts the anchor on a grid point that a polygon holds.
func (a *anchor) place(m *Mesh, at point, poly ref) {
	a.at, a.polys = at, append(a.polys[:0], poly)
	for k := 0; k < len(a.polys); k++ {
		m.enter(a.polys[k])
		p := m.tile(a.polys[k].slot)
		c := &p.polys[a.polys[k].index]
		for i := c.first; i < c.end; i++ {
			e := &p.edges[i]
			if !m.wall(e) && at.between(e.from, p.edges[e.next].from) && !slices.Contains(a.polys, m.polyOf(e.twin)) {
				a.polys = append(a.polys, m.polyOf(e.twin))
			}
		}
	}
}

// gridPointNear tries the grid points around a point, then ever further towards the middle of its polygon. The polygon's
// nearest vertex is the last resort.
func (m *Mesh) gridPointNear(s PolyPoint) (point, ref) {
	at := s.at.XZ()
	near := nearestPoint(at)
	if poly, ok := m.locate(s.poly, near); ok { // nearly always
		return near, poly
	}
	edges := m.edgesOf(s.poly)
	var outward geom.XZ
	vertex, vertexGap := edges[0].from, math.Inf(1)
	for i := range edges {
		offset := edges[i].from.float().Sub(at)
		outward = outward.Sub(offset)
		if gap := offset.Length(); gap < vertexGap {
			vertex, vertexGap = edges[i].from, gap
		}
	}
	outward = outward.Scale(1 / max(outward.Length(), 1))
	for pull := 0.0; pull < vertexGap; pull = max(1, 2*pull) {
		near = nearestPoint(at.Sub(outward.Scale(pull)))
		for _, step := range [...]point{{0, 0}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
			if poly, ok := m.locate(s.poly, near.sub(step)); ok {
				return near.sub(step), poly
			}
		}
	}
	return vertex, s.poly
}

// locate finds the polygon that holds a point which is at most a few slivers away from the given polygon.
func (m *Mesh) locate(poly ref, at point) (ref, bool) {
	const maxSlivers = 8
	for range maxSlivers {
		m.enter(poly)
		p := m.tile(poly.slot)
		inside, exit := true, ref{none, none}
		for i := p.polys[poly.index].first; i < p.polys[poly.index].end; i++ {
			e := &p.edges[i]
			side, offset := p.edges[e.next].from.sub(e.from), at.sub(e.from)
			if side.cross(offset) >= 0 {
				continue
			}
			inside = false
			if along := side.dot(offset); !m.wall(e) && along >= 0 && along <= side.dot(side) {
				exit = e.twin
			}
		}
		if inside || exit.slot == none {
			return poly, inside
		}
		poly = m.polyOf(exit)
	}
	return poly, false
}
