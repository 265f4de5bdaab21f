package pathfind

import (
	"math"
	"slices"
)

// anchor is an end of a path, moved onto the grid so that the search can be exact.
type anchor struct {
	at point
	// cells are all that hold the point: one, or more if it is on an edge or a vertex.
	cells []ref
}

// set moves the anchor to a grid point of the mesh that is close to a spot: about a unit away, unless the ground
// there is narrower than that.
func (a *anchor) set(m *Mesh, s PolyPoint) {
	at, cell := m.gridPointNear(s)
	a.place(m, at, cell)
}

// place puts the anchor on a grid point that a cell holds.
func (a *anchor) place(m *Mesh, at point, cell ref) {
	a.at, a.cells = at, append(a.cells[:0], cell)
	for k := 0; k < len(a.cells); k++ {
		m.enter(a.cells[k])
		p := &m.patches[a.cells[k].slot]
		c := &p.cells[a.cells[k].index]
		for i := c.first; i < c.end; i++ {
			e := &p.edges[i]
			if !m.wall(e) && at.between(e.from, p.edges[e.next].from) && !slices.Contains(a.cells, m.cellOf(e.twin)) {
				a.cells = append(a.cells, m.cellOf(e.twin))
			}
		}
	}
}

// gridPointNear tries the grid points around a spot, then ever further towards the middle of its cell. The cell's
// nearest vertex is the last resort.
func (m *Mesh) gridPointNear(s PolyPoint) (point, ref) {
	p := &m.patches[s.cell.slot]
	edges := p.edges[p.cells[s.cell.index].first:p.cells[s.cell.index].end]
	at := plan(s.at)
	var outward vec2
	vertex, vertexGap := edges[0].from, math.Inf(1)
	for i := range edges {
		offset := edges[i].from.float().sub(at)
		outward = outward.sub(offset)
		if gap := offset.length(); gap < vertexGap {
			vertex, vertexGap = edges[i].from, gap
		}
	}
	outward = outward.scale(1 / max(outward.length(), 1))
	for pull := 0.0; pull < vertexGap; pull = max(1, 2*pull) {
		near := at.sub(outward.scale(pull)).round()
		for _, step := range [...]point{{0, 0}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
			if cell, ok := m.locate(s.cell, near.sub(step)); ok {
				return near.sub(step), cell
			}
		}
	}
	return vertex, s.cell
}

// locate finds the cell that holds a point which is at most a few slivers away from the given one.
func (m *Mesh) locate(cell ref, at point) (ref, bool) {
	const maxSlivers = 8
	for range maxSlivers {
		m.enter(cell)
		p := &m.patches[cell.slot]
		inside, exit := true, ref{none, none}
		for i := p.cells[cell.index].first; i < p.cells[cell.index].end; i++ {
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
			return cell, inside
		}
		cell = m.cellOf(exit)
	}
	return cell, false
}
