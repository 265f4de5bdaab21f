// Package cdt keeps a constrained Delaunay triangulation of integer points in XZ.
//
// A [Mesh] is a set of half-edges, each with its triangle on the left. An edge keeps its number through every flip
// and split, so callers can hold on to edges while the mesh changes. Side tests are exact. A Mesh is reusable scratch
// for one goroutine.
package cdt

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
)

// Edge names a half-edge.
type Edge int32

// None is no edge.
const None Edge = -1

// Twin returns the same edge in the other direction.
func (e Edge) Twin() Edge { return e ^ 1 }

// OnFrame reports whether e is a side of the square that encloses the mesh, in either direction.
func (e Edge) OnFrame() bool { return e < 2*FrameVertices }

// Outside is the label of the triangles that no caller has claimed.
const Outside int32 = -1

// FrameVertices is how many vertices, numbered first, make the square that encloses all others.
const FrameVertices = 4

type halfEdge struct {
	from  int32
	next  Edge
	label int32
	fixed bool
	// seen is for callers that visit each triangle once. Whatever changes a triangle clears it on all three edges.
	seen bool
}

// Mesh is a triangulation of a square.
type Mesh struct {
	Points       []geom.Point
	size         int32
	leaving      []Edge // one edge from each vertex
	edges        []halfEdge
	suspect      []Edge // edges that may not be Delaunay
	crossed      []Edge
	undrawn      [][2]int32
	pending, rim []Edge // scratch for Fill
}

// Reset empties the mesh, ready for points whose X and Z are from 0 to size.
func (m *Mesh) Reset(size int32) {
	m.size = size
	low, high := -size, 2*size
	m.Points = append(m.Points[:0],
		geom.Point{X: low, Z: low}, geom.Point{X: low, Z: high}, geom.Point{X: high, Z: high}, geom.Point{X: high, Z: low})
	m.leaving, m.edges, m.suspect = m.leaving[:0], m.edges[:0], m.suspect[:0]
	for corner := range int32(FrameVertices) {
		rim := m.newEdge(corner, (corner+1)%FrameVertices)
		m.edges[rim.Twin()].next = (rim.Twin() + 2*FrameVertices - 2) % (2 * FrameVertices)
		m.Fix(rim)
		m.leaving = append(m.leaving, rim)
	}
	diagonal := m.newEdge(2, 0)
	m.join(0, 2, diagonal, Outside)
	m.join(4, 6, diagonal.Twin(), Outside)
}

// Edges returns the number of half-edges.
func (m *Mesh) Edges() Edge { return Edge(len(m.edges)) }

// From returns the vertex at which e starts.
func (m *Mesh) From(e Edge) int32 { return m.edges[e].from }

// To returns the vertex at which e ends.
func (m *Mesh) To(e Edge) int32 { return m.edges[e.Twin()].from }

// Start returns the point at which e starts.
func (m *Mesh) Start(e Edge) geom.Point { return m.Points[m.edges[e].from] }

// Next returns the edge after e around its triangle.
func (m *Mesh) Next(e Edge) Edge { return m.edges[e].next }

// End returns the point at which e ends.
func (m *Mesh) End(e Edge) geom.Point { return m.Start(e.Twin()) }

// Prev returns the edge before e around its triangle.
func (m *Mesh) Prev(e Edge) Edge { return m.edges[m.edges[e].next].next }

// Sides returns the edges of e's triangle, from e on.
func (m *Mesh) Sides(e Edge) [3]Edge { return [3]Edge{e, m.Next(e), m.Prev(e)} }

// Leads reports whether e is the least edge of its triangle, so that a loop over edges can take each triangle once.
func (m *Mesh) Leads(e Edge) bool { return e < m.Next(e) && e < m.Prev(e) }

// AppendTriangles appends, ascending, the edge that leads each triangle that is not [Outside].
func (m *Mesh) AppendTriangles(triangles []Edge) []Edge {
	count, edges := len(triangles), m.edges
	triangles = slices.Grow(triangles, len(edges)/3+1)[:count+len(edges)/3+1]
	for e := range edges {
		// No processor could predict these tests, so the sign bits count instead of a branch.
		next := edges[e].next
		triangles[count] = Edge(e)
		count += int(uint32((Edge(e)-next)&(Edge(e)-edges[next].next)&^Edge(edges[e].label)) >> 31)
	}
	return triangles[:count]
}

// Leaving returns one of the edges that start at a vertex.
func (m *Mesh) Leaving(vertex int32) Edge { return m.leaving[vertex] }

// Around returns the next edge that starts where e does.
func (m *Mesh) Around(e Edge) Edge { return m.edges[e.Twin()].next }

// Fix keeps e from being flipped.
func (m *Mesh) Fix(e Edge) { m.edges[e].fixed, m.edges[e.Twin()].fixed = true, true }

// Fixed reports whether e is a constraint.
func (m *Mesh) Fixed(e Edge) bool { return m.edges[e].fixed }

// Label returns the label of e's triangle, which its parts inherit when it is split or flipped.
func (m *Mesh) Label(e Edge) int32 { return m.edges[e].label }

// SetLabel labels e's triangle. Edges between different labels must be fixed before the mesh changes again.
func (m *Mesh) SetLabel(e Edge, label int32) { m.join(e, m.Next(e), m.Prev(e), label) }

// Relabel gives another label to all triangles that have one label.
func (m *Mesh) Relabel(old, label int32) {
	for e := range m.edges {
		if m.edges[e].label == old {
			m.edges[e].label = label
		}
	}
}

// Fill labels the triangles that can be reached from the seed's without crossing a fixed edge. It returns their fixed
// edges, which are valid until the next call.
func (m *Mesh) Fill(seed Edge, label int32) []Edge {
	m.SetLabel(seed, label)
	m.pending, m.rim = append(m.pending[:0], seed), m.rim[:0]
	for i := 0; i < len(m.pending); i++ {
		for _, e := range m.Sides(m.pending[i]) {
			if m.Fixed(e) {
				m.rim = append(m.rim, e)
			} else if m.Label(e.Twin()) != label {
				m.SetLabel(e.Twin(), label)
				m.pending = append(m.pending, e.Twin())
			}
		}
	}
	return m.rim
}

// Visit reports whether e's triangle is new or has changed since it was last visited.
func (m *Mesh) Visit(e Edge) bool {
	if m.edges[e].seen {
		return false
	}
	next := m.Next(e)
	m.edges[e].seen, m.edges[next].seen, m.edges[m.Next(next)].seen = true, true, true
	return true
}

func (m *Mesh) newEdge(from, to int32) Edge {
	m.edges = append(m.edges, halfEdge{from: from, label: Outside}, halfEdge{from: to, label: Outside})
	return Edge(len(m.edges) - 2)
}

func (m *Mesh) newVertex(p geom.Point) int32 {
	m.Points, m.leaving = append(m.Points, p), append(m.leaving, None)
	return int32(len(m.Points) - 1)
}

// join makes a triangle of three edges.
func (m *Mesh) join(a, b, c Edge, label int32) {
	first, second, third := &m.edges[a], &m.edges[b], &m.edges[c]
	first.next, first.label, first.seen = b, label, false
	second.next, second.label, second.seen = c, label, false
	third.next, third.label, third.seen = a, label, false
}

// apex returns the corner of e's triangle that is not on e.
func (m *Mesh) apex(e Edge) int32 { return m.To(m.Next(e)) }

// tryFlip replaces e with the other diagonal of its two triangles if both would have area, and reports whether it did.
func (m *Mesh) tryFlip(e Edge) bool {
	c, d := m.Points[m.apex(e)], m.Points[m.apex(e.Twin())]
	if geom.Turn(d, c, m.Start(e)) <= 0 || geom.Turn(c, d, m.Start(e.Twin())) <= 0 {
		return false
	}
	m.flip(e)
	m.suspect = append(m.suspect, e)
	return true
}

// flip replaces e with the other diagonal of its two triangles, which makes the four edges around them suspect.
func (m *Mesh) flip(e Edge) {
	bc, ad := m.Next(e), m.Next(e.Twin())
	ca, db := m.Next(bc), m.Next(ad)
	m.leaving[m.From(ad)], m.leaving[m.From(bc)] = ad, bc
	m.edges[e].from, m.edges[e.Twin()].from = m.From(db), m.From(ca)
	label := m.Label(e)
	m.join(e, ca, ad, label)
	m.join(e.Twin(), db, bc, label)
	m.suspect = append(m.suspect, bc, ca, ad, db)
}

// legalize flips suspect edges until none is left (Lawson's algorithm). Once labels are set it leaves the outside
// alone, where splitting a contour at rounded points may have folded triangles over.
func (m *Mesh) legalize(outsideToo bool) {
	edges, points := m.edges, m.Points
	for len(m.suspect) > 0 {
		e := m.suspect[len(m.suspect)-1]
		m.suspect = m.suspect[:len(m.suspect)-1]
		own := &edges[e]
		if own.fixed || !outsideToo && own.label == Outside {
			continue
		}
		twin := &edges[e.Twin()]
		d := &points[edges[twin.next.Twin()].from]
		if inCircle(between(d, &points[own.from]), between(d, &points[twin.from]), between(d, &points[edges[own.next.Twin()].from])) {
			m.flip(e)
		}
	}
}

// offset is the way from one point to another in XZ.
type offset struct{ x, z int64 }

func between(from, to *geom.Point) offset { return offset{int64(to.X - from.X), int64(to.Z - from.Z)} }

// turn is geom.Turn for the origin and two offsets from it.
func (a offset) turn(b offset) int64 { return a.z*b.x - a.x*b.z }

func (a offset) dot(b offset) int64 { return a.x*b.x + a.z*b.z }

// inCircle reports whether the origin is certainly inside the circle through the counter-clockwise a, b and c. Only the
// last three products and their sum are rounded; answering no within that error keeps flips from ever cycling.
func inCircle(a, b, c offset) bool {
	term := func(p, q, r offset) float64 { return float64(float64(p.x*p.x+p.z*p.z) * float64(q.turn(r))) }
	first, second, third := term(a, b, c), term(b, c, a), term(c, a, b)
	const roundingError = 0x1p-50
	sum := first + second + third
	return sum > 0 && sum > roundingError*(math.Abs(first)+math.Abs(second)+math.Abs(third))
}
