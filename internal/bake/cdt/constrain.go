package cdt

import "navwatch/internal/base/geom"

// Obstruction is why two vertices cannot be joined: a fixed edge or a vertex is in the way.
type Obstruction struct {
	// A and B are the ends of the edge, or both the vertex.
	A, B int32
}

// Constrain joins two vertices by a new fixed edge and returns it, or returns None and what is in the way.
// It flips the edges that cross (Sloan, "A fast algorithm for generating constrained Delaunay triangulations", 1993).
func (m *Mesh) Constrain(from, to int32) (Edge, Obstruction) {
	a, b := m.Points[from], m.Points[to]
	e := m.leaving[from]
	for geom.Turn(a, m.End(e), b) < 0 || geom.Turn(a, m.Points[m.apex(e)], b) >= 0 {
		e = m.Around(e)
	}
	if m.To(e) != to {
		if geom.Turn(a, m.End(e), b) == 0 {
			return None, Obstruction{m.To(e), m.To(e)}
		}
		if obstruction, found := m.collectCrossed(m.Next(e), from, to); found {
			return None, obstruction
		}
		e = m.flipCrossed(from, to)
	} else if m.Fixed(e) {
		return None, Obstruction{from, to}
	}
	m.Fix(e)
	m.legalize(true)
	return e, Obstruction{}
}

// collectCrossed lists the edges that the segment crosses, starting with e, which runs from its right to its left.
func (m *Mesh) collectCrossed(e Edge, from, to int32) (obstruction Obstruction, found bool) {
	m.crossed = m.crossed[:0]
	for {
		if m.Fixed(e) {
			return Obstruction{m.From(e), m.To(e)}, true
		}
		m.crossed = append(m.crossed, e)
		beyond := m.apex(e.Twin())
		if beyond == to {
			return Obstruction{}, false
		}
		switch side := geom.Turn(m.Points[from], m.Points[to], m.Points[beyond]); {
		case side == 0:
			return Obstruction{beyond, beyond}, true
		case side > 0:
			e = m.Next(e.Twin())
		default:
			e = m.Prev(e.Twin())
		}
	}
}

// flipCrossed flips the listed edges until none crosses the segment, and returns the edge that it has become.
func (m *Mesh) flipCrossed(from, to int32) (joined Edge) {
	a, b := m.Points[from], m.Points[to]
	for len(m.crossed) > 0 {
		remaining := m.crossed[:0]
		for _, e := range m.crossed {
			if !m.tryFlip(e) {
				remaining = append(remaining, e) // not convex yet; another edge always is
				continue
			}
			switch first, second := geom.Turn(a, b, m.Start(e)), geom.Turn(a, b, m.End(e)); {
			case first < 0 && second > 0 || first > 0 && second < 0:
				remaining = append(remaining, e)
			case m.From(e) == from && m.To(e) == to:
				joined = e
			case m.From(e) == to && m.To(e) == from:
				joined = e.Twin()
			}
		}
		m.crossed = remaining
	}
	return joined
}
