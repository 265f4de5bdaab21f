package cdt

import "navwatch/internal/base/geom"

// Add inserts a point, before [Mesh.SplitFixed] is used, and returns its vertex. If a vertex already stands there in
// plan, it returns that one and false.
func (m *Mesh) Add(p geom.Point) (vertex int32, added bool) {
	e := m.LocateFrom(m.leaving[len(m.leaving)-1], p)
	for range 3 {
		if at := m.Start(e); at.X == p.X && at.Z == p.Z {
			return m.From(e), false
		}
		e = m.Next(e)
	}
	vertex = m.split(e, p)
	m.legalize(true)
	return vertex, true
}

// Refine inserts a point that lies in e's triangle, but on no corner or fixed edge of it, and returns its vertex.
func (m *Mesh) Refine(e Edge, p geom.Point) int32 {
	vertex := m.split(e, p)
	m.legalize(false)
	return vertex
}

// SplitFixed bends a fixed edge through a point on or beside it. Afterwards e ends at the point, and rest goes on
// from there. If a labeled triangle would lose its area, nothing changes and rest is None.
func (m *Mesh) SplitFixed(e Edge, p geom.Point) (rest Edge) {
	for _, side := range [2]Edge{e, e.Twin()} {
		if m.Label(side) != Outside && !m.hasRoom(side, p) {
			return None
		}
	}
	rest = m.splitEdge(e, m.newVertex(p))
	m.legalize(false)
	return rest
}

// LocateFrom returns an edge of a triangle that holds p, by walking from e's. Such a walk can go round in a circle among
// constraints, so it varies the order in which it tries the edges; the scan is for one that still does.
func (m *Mesh) LocateFrom(e Edge, p geom.Point) Edge {
	if e.OnFrame() {
		e &^= 1 // the inner side
	}
	for step := range uint32(len(m.edges)) {
		if step > 32 && step*2654435761>>31 == 0 {
			e = m.Next(e)
		}
		exit := m.exit(e, p)
		if exit == None {
			return e
		}
		e = m.Next(exit.Twin())
	}
	for e = 2 * FrameVertices; m.exit(e, p) != None; e++ {
	}
	return e
}

// exit returns an edge of e's triangle that has p on its far side, or None.
func (m *Mesh) exit(e Edge, p geom.Point) Edge {
	first := &m.edges[e]
	second := &m.edges[first.next]
	a, b := between(&p, &m.Points[first.from]), between(&p, &m.Points[second.from])
	if a.turn(b) < 0 {
		return e
	}
	switch c := between(&p, &m.Points[m.edges[second.next].from]); {
	case b.turn(c) < 0:
		return first.next
	case c.turn(a) < 0:
		return second.next
	}
	return None
}

func (m *Mesh) split(e Edge, p geom.Point) int32 {
	vertex := m.newVertex(p)
	for range 3 {
		if geom.Turn(m.Start(e), m.End(e), p) == 0 {
			m.splitEdge(e, vertex)
			return vertex
		}
		e = m.Next(e)
	}
	m.splitTriangle(e, vertex)
	return vertex
}

func (m *Mesh) splitTriangle(ab Edge, vertex int32) {
	bc := m.Next(ab)
	ca, label := m.Next(bc), m.Label(ab)
	pa, pb, pc := m.newEdge(vertex, m.From(ab)), m.newEdge(vertex, m.From(bc)), m.newEdge(vertex, m.From(ca))
	m.join(ab, pb.Twin(), pa, label)
	m.join(bc, pc.Twin(), pb, label)
	m.join(ca, pa.Twin(), pc, label)
	m.leaving[vertex] = pa
	m.suspect = append(m.suspect, ab, bc, ca)
}

// splitEdge shortens an edge from a to b so that it ends at the vertex, and returns the new edge from there to b.
func (m *Mesh) splitEdge(ap Edge, vertex int32) (pb Edge) {
	bc, ad := m.Next(ap), m.Next(ap.Twin())
	ca, db := m.Next(bc), m.Next(ad)
	left, right := m.Label(ap), m.Label(ap.Twin())
	pb = m.newEdge(vertex, m.From(bc))
	pc, pd := m.newEdge(vertex, m.From(ca)), m.newEdge(vertex, m.From(db))
	m.edges[ap.Twin()].from = vertex
	if m.Fixed(ap) {
		m.Fix(pb)
	}
	m.join(ap, pc, ca, left)
	m.join(pb, bc, pc.Twin(), left)
	m.join(ap.Twin(), ad, pd.Twin(), right)
	m.join(pd, db, pb.Twin(), right)
	m.leaving[vertex], m.leaving[m.From(bc)] = pb, bc
	m.suspect = append(m.suspect, bc, ca, ad, db)
	return pb
}
