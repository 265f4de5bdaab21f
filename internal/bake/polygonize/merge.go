package polygonize

import (
	"slices"

	"navwatch/internal/bake/cdt"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/tile"
)

// polygon is a convex group of a region's triangles. Its index is their label in the mesh.
type polygon struct {
	count int32
	area  tile.AreaID
	// edges go round it. Splitting one for heights leaves it starting at the same corner, but not its twin, so the
	// corners and what lies beyond are noted first.
	edges   [tile.MaxCorners]cdt.Edge
	corners [tile.MaxCorners]int32
	beyond  [tile.MaxCorners]int32
}

// polygonSet merges the triangles of a region.
type polygonSet struct {
	all []polygon
	// rings link each edge to its neighbors around its polygon.
	rings     []ring
	diagonals []int64 // rank, length and edge packed for sorting
}

type ring struct {
	prev, next cdt.Edge
	count      int32 // of the polygon's edges; 0 once the edge is dissolved or collected
}

const edgeBits, lengthBits = 32, 24

// merge dissolves diagonals wherever the result is convex (after Hertel and Mehlhorn), the least useful and then the
// longest first. It fixes the edges that remain, and labels each triangle with its polygon.
func (s *polygonSet) merge(m *cdt.Mesh, corners []corner) {
	s.rings = scratch.Resize(s.rings, m.Edges())
	s.diagonals = s.diagonals[:0]
	for e := range m.Edges() {
		if m.Label(e) == cdt.Outside {
			s.rings[e].count = 0
			continue
		}
		s.rings[e] = ring{m.Prev(e), m.Next(e), 3}
		if e < e.Twin() && !m.Fixed(e) {
			spare := 2 - usefulness(corners, m.From(e), m.To(e))
			s.diagonals = append(s.diagonals, spare<<(edgeBits+lengthBits)|distance(m.Start(e), m.End(e))<<edgeBits|int64(e))
		}
	}
	slices.Sort(s.diagonals)
	for _, diagonal := range slices.Backward(s.diagonals) {
		e := cdt.Edge(diagonal & (1<<edgeBits - 1))
		if s.rings[e].count+s.rings[e.Twin()].count-2 <= tile.MaxCorners && s.staysConvex(m, e) && s.staysConvex(m, e.Twin()) {
			s.dissolve(e)
		} else {
			m.Fix(e)
		}
	}
	s.collect(m)
}

// staysConvex reports whether the corner at e's start would be convex without e.
func (s *polygonSet) staysConvex(m *cdt.Mesh, e cdt.Edge) bool {
	return geom.Turn(m.Start(s.rings[e].prev), m.Start(e), m.Start(s.rings[e.Twin()].next.Twin())) >= 0
}

func (s *polygonSet) dissolve(e cdt.Edge) {
	left, right := s.rings[e], s.rings[e.Twin()]
	s.rings[left.prev].next, s.rings[right.next].prev = right.next, left.prev
	s.rings[right.prev].next, s.rings[left.next].prev = left.next, right.prev
	s.rings[e].count, s.rings[e.Twin()].count = 0, 0
	count := left.count + right.count - 2
	for i, edge := int32(0), left.next; i < count; i, edge = i+1, s.rings[edge].next {
		s.rings[edge].count = count
	}
}

func (s *polygonSet) collect(m *cdt.Mesh) {
	s.all = s.all[:0]
	for first := range m.Edges() {
		p := polygon{count: s.rings[first].count, area: tile.AreaID(m.Label(first))}
		if p.count == 0 {
			continue
		}
		for k, e := int32(0), first; k < p.count; k, e = k+1, s.rings[e].next {
			p.edges[k], p.corners[k], s.rings[e].count = e, m.From(e), 0
			// A triangle with no edge on the polygon's contour is beside one that has, as there are six at most.
			m.SetLabel(e, int32(len(s.all)))
			for _, side := range m.Sides(e) {
				if !m.Fixed(side) {
					m.SetLabel(side.Twin(), int32(len(s.all)))
				}
			}
		}
		s.all = append(s.all, p)
	}
	for i := range s.all {
		p := &s.all[i]
		for k := range p.count {
			p.beyond[k] = m.Label(p.edges[k].Twin())
		}
	}
}

// resolves reports whether a corner is reflex, and a diagonal from it to a point would leave it convex on both sides.
func (c *corner) resolves(corners []corner, to geom.Point) bool {
	before, after := corners[c.prev].at, corners[c.next].at
	return geom.Turn(before, c.at, after) < 0 && geom.Turn(before, c.at, to) >= 0 && geom.Turn(to, c.at, after) >= 0
}

// usefulness counts the reflex corners that a diagonal between two vertices resolves by itself.
func usefulness(corners []corner, from, to int32) (count int64) {
	a, b := &corners[from-cdt.FrameVertices], &corners[to-cdt.FrameVertices]
	if a.resolves(corners, b.at) {
		count++
	}
	if b.resolves(corners, a.at) {
		count++
	}
	return count
}
