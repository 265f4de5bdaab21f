package cdt

import (
	"math"

	"navwatch/internal/base/geom"
)

// nearEnough, in grid units, is how far a drawn line may be led aside through a vertex.
const nearEnough = 2

// Draw lays fixed edges along a line, which may cross and overlap others. Where it crosses one, both bend through a
// grid point. If slivers leave no room for that, the line has a gap of a few units. Labels keep their places, and the
// mesh stays a triangulation, provided that [Mesh.SplitFixed] has not been used.
func (m *Mesh) Draw(a, b geom.Point) { m.draw(a, b, false) }

// DrawUnbroken is Draw for a line that must part the triangles: the two on an edge in a gap straddle the line for that
// edge's whole length. A sliver in the way takes the label beside it, so a label's triangles may come to touch at a point. A gap
// remains only where edges fan out from a vertex beside the line.
func (m *Mesh) DrawUnbroken(a, b geom.Point) {
	m.draw(a, b, true)
	m.legalize(true)
}

// mayBend keeps edges along the axes straight, since they may be the tile's border, the bounds or a cut with heights
// along it. It keeps all other edges off the border.
func (m *Mesh) mayBend(crossed Edge, at geom.Point) bool {
	from, to := m.Start(crossed), m.End(crossed)
	if from.X == to.X || from.Z == to.Z {
		return geom.Turn(from, to, at) == 0
	}
	return geom.InsideTile(at, m.size)
}

func (m *Mesh) draw(a, b geom.Point, unbroken bool) {
	from, _ := m.Add(a)
	to, _ := m.Add(b)
	m.undrawn = append(m.undrawn[:0], [2]int32{from, to})
	// Bent parts could cross the same edges again and again.
	for budget := len(m.edges); len(m.undrawn) > 0 && budget > 0; budget-- {
		from, to = m.undrawn[len(m.undrawn)-1][0], m.undrawn[len(m.undrawn)-1][1]
		m.undrawn = m.undrawn[:len(m.undrawn)-1]
		if from == to {
			continue
		}
		e, in := m.Constrain(from, to)
		switch {
		case e != None || in == Obstruction{from, to}:
		case in.A == in.B:
			m.undrawn = append(m.undrawn, [2]int32{in.A, to}, [2]int32{from, in.A})
		default:
			crossed := m.edgeBetween(in.A, in.B)
			before, after := m.pass(from, to, crossed)
			// The points beside a gap leave other triangles on the edge, so the gap is worth another try.
			narrowed := before != from || after != to
			if unbroken && before != after && (narrowed || m.makeRoom(crossed, from, to)) {
				m.undrawn = append(m.undrawn, [2]int32{before, after})
			}
			m.undrawn = append(m.undrawn, [2]int32{after, to}, [2]int32{from, before})
		}
	}
}

// edgeBetween returns the edge from one vertex to another that it is joined to.
func (m *Mesh) edgeBetween(from, to int32) Edge {
	e := m.leaving[from]
	for m.To(e) != to {
		e = m.Around(e)
	}
	return e
}

// pass returns the vertices at which a line reaches a fixed edge and leaves it. They are one if it gets through.
func (m *Mesh) pass(from, to int32, e Edge) (before, after int32) {
	a, b, p, q := m.Points[from], m.Points[to], m.Start(e), m.End(e)
	a.Y, b.Y = 0, 0
	line := b.Vec().Sub(a.Vec())
	share := float64(geom.Turn(p, q, a)) / float64(geom.Turn(p, q, a)-geom.Turn(p, q, b))
	exact := a.Vec().Lerp(b.Vec(), share)
	for _, end := range [2]int32{m.From(e), m.To(e)} {
		if at := m.Points[end]; max(math.Abs(float64(at.X)-exact[0]), math.Abs(float64(at.Z)-exact[2])) <= nearEnough {
			return end, end
		}
	}
	for _, nudge := range [...]geom.Vec{{}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}} {
		if at := exact.Add(nudge).Round(); m.mayBend(e, at) && m.hasRoom(e, at) && m.hasRoom(e.Twin(), at) {
			vertex := m.newVertex(at)
			m.splitEdge(e, vertex)
			m.legalize(true)
			return vertex, vertex
		}
	}
	gap := 2 * nearEnough / line.Length()
	before, after = from, to
	if share > 2*gap {
		before, _ = m.Add(a.Vec().Add(line.Scale(share - gap)).Round())
	}
	if share < 1-2*gap {
		after, _ = m.Add(a.Vec().Add(line.Scale(share + gap)).Round())
	}
	return before, after
}

// makeRoom does away with one of the slivers on a fixed edge that a short line crosses, and reports whether it could.
func (m *Mesh) makeRoom(e Edge, from, to int32) bool {
	for _, own := range [2]Edge{e, e.Twin()} {
		for _, side := range [2]Edge{m.Next(own), m.Prev(own)} {
			if beyond := m.apex(side.Twin()); !m.Fixed(side) && (beyond == from || beyond == to) && m.tryFlip(side) {
				return true
			}
		}
	}
	return m.swallowSliver(e) || m.swallowSliver(e.Twin())
}

// swallowSliver bends a fixed edge through its triangle's apex if that is right beside it, and reports whether it did.
func (m *Mesh) swallowSliver(e Edge) bool {
	apex := m.Points[m.apex(e)]
	p, q := between(&apex, &m.Points[m.From(e)]), between(&apex, &m.Points[m.To(e)])
	along := offset{q.x - p.x, q.z - p.z}
	if p.dot(along) >= 0 || q.dot(along) <= 0 || float64(p.turn(q)) > nearEnough*math.Sqrt(float64(along.dot(along))) || !m.mayBend(e, apex) {
		return false
	}
	m.Fix(m.Next(e))
	m.Fix(m.Prev(e))
	m.SetLabel(e, m.Label(e.Twin()))
	m.edges[e].fixed, m.edges[e.Twin()].fixed = false, false
	m.suspect = append(m.suspect, e)
	m.legalize(true)
	return true
}

// hasRoom reports whether e's triangle would make two with area if e were bent through a point.
func (m *Mesh) hasRoom(e Edge, p geom.Point) bool {
	apex := m.Points[m.apex(e)]
	return geom.Turn(m.Start(e), p, apex) > 0 && geom.Turn(p, m.End(e), apex) > 0
}
