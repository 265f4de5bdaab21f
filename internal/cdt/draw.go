package cdt

import (
	"math"

	"navwatch/internal/geom"
)

// nearEnough, in grid units, is how far a drawn line may be led aside through a vertex.
const nearEnough = 2

// Draw lays fixed edges along a line, which may cross and overlap others. Where it crosses one, both bend through a
// grid point for which allowed holds. If slivers leave no room for that, the line has a gap of a few units. Regions
// keep their places, and the mesh stays a triangulation, provided that [Mesh.SplitFixed] has not been used.
func (m *Mesh) Draw(a, b geom.Point, allowed func(crossed Edge, at geom.Point) bool) {
	from, _ := m.Add(a)
	to, _ := m.Add(b)
	m.undrawn = append(m.undrawn[:0], [2]int32{from, to})
	// Bent parts could cross the same edges again and again.
	for budget := len(m.edges); len(m.undrawn) > 0 && budget > 0; budget-- {
		from, to = m.undrawn[len(m.undrawn)-1][0], m.undrawn[len(m.undrawn)-1][1]
		if m.undrawn = m.undrawn[:len(m.undrawn)-1]; from == to {
			continue
		}
		e, in := m.Constrain(from, to)
		switch {
		case e != None || in == Obstruction{from, to}:
		case in.A == in.B:
			m.undrawn = append(m.undrawn, [2]int32{in.A, to}, [2]int32{from, in.A})
		default:
			before, after := m.pass(from, to, m.Between(in.A, in.B), allowed)
			m.undrawn = append(m.undrawn, [2]int32{after, to}, [2]int32{from, before})
		}
	}
}

// Between returns the edge from one vertex to another, or None.
func (m *Mesh) Between(from, to int32) Edge {
	for e := m.leaving[from]; ; {
		if m.To(e) == to {
			return e
		}
		if e = m.Around(e); e == m.leaving[from] {
			return None
		}
	}
}

// pass returns the vertices at which a line reaches a fixed edge and leaves it. They are one if it gets through.
func (m *Mesh) pass(from, to int32, e Edge, allowed func(Edge, geom.Point) bool) (before, after int32) {
	a, b, p, q := m.Points[from], m.Points[to], m.Start(e), m.Start(e.Twin())
	a.Y, b.Y = 0, 0
	line := b.Vec().Sub(a.Vec())
	share := float64(geom.Turn(p, q, a)) / float64(geom.Turn(p, q, a)-geom.Turn(p, q, b))
	exact := a.Vec().Add(line.Scale(share))
	for _, end := range [2]int32{m.From(e), m.To(e)} {
		if at := m.Points[end]; max(math.Abs(float64(at.X)-exact[0]), math.Abs(float64(at.Z)-exact[2])) <= nearEnough {
			return end, end
		}
	}
	for _, nudge := range [...]geom.Vec{{}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}} {
		if at := exact.Add(nudge).Round(); allowed(e, at) && m.hasRoom(e, at) && m.hasRoom(e.Twin(), at) {
			vertex := m.newVertex(at)
			m.splitEdge(e, vertex)
			m.legalise(true)
			return vertex, vertex
		}
	}
	gap := 2 * nearEnough / line.Length()
	if before, after = from, to; share > 2*gap {
		before, _ = m.Add(a.Vec().Add(line.Scale(share - gap)).Round())
	}
	if share < 1-2*gap {
		after, _ = m.Add(a.Vec().Add(line.Scale(share + gap)).Round())
	}
	return before, after
}

// hasRoom reports whether e's triangle would make two with area if e were bent through a point.
func (m *Mesh) hasRoom(e Edge, p geom.Point) bool {
	apex := m.Points[m.apex(e)]
	return geom.Turn(m.Start(e), p, apex) > 0 && geom.Turn(p, m.Start(e.Twin()), apex) > 0
}
