package pathfind

// corner is a vertex around which the ground spans more than a half turn between two walls. Only there can a
// shortest path bend.
type corner struct {
	// first is the wall that leaves the vertex, from which its polygons follow one another counter-clockwise.
	first ref
	// right and left point along the first wall and the last. Both are zero if the ground spans a whole turn, as at
	// the tip of a wall with no thickness, where directions cannot tell one side from the other.
	right, left point
}

// shadow returns the directions that the corner hides from a path that arrives with this heading. They are the only
// ones in which a taut path can leave.
func (c *corner) shadow(heading point) (cone, bool) {
	switch {
	case c.right.cross(heading) > 0:
		return cone{c.right, heading}, true
	case heading.cross(c.left) > 0:
		return cone{heading, c.left}, true
	}
	return cone{}, c.right == point{}
}

// weldVertices gives an id to each of a tile's vertices, and finds its corners. Edges share an id when one can walk
// around the vertex from one to the other, across tiles too. So storeys differ, and so do two areas that touch at a
// point.
func (m *Mesh) weldVertices(slot int32) {
	for index := range int32(len(m.tile(slot).edges)) {
		if start := (ref{slot, index}); m.edge(start).vertex == none {
			m.weld(m.firstAround(start))
		}
	}
}

// firstAround turns clockwise around the start of an edge, until it meets a wall or comes full circle.
func (m *Mesh) firstAround(start ref) ref {
	for r := start; ; {
		if m.wall(m.edge(r)) {
			return r
		}
		if r = m.after(m.edge(r).twin); r == start {
			return r
		}
	}
}

// around yields the edges that leave the same vertex as first does, counter-clockwise from it.
func (m *Mesh) around(first ref) func(yield func(ref) bool) {
	return func(yield func(ref) bool) {
		for r := first; yield(r); {
			p := m.tile(r.slot)
			e := &p.edges[p.before(r.index)]
			if r = e.twin; m.wall(e) || r == first {
				return
			}
		}
	}
}

// lastWall returns the wall that arrives at the vertex which the wall first leaves.
func (m *Mesh) lastWall(first ref) (last ref) {
	for r := range m.around(first) {
		last = r
	}
	return m.before(last)
}

func (m *Mesh) weld(first ref) {
	c, bends := m.cornerAt(first)
	type member struct {
		*tileMesh
		leaving *edge
	}
	var shared marks
	// borders counts the edges between unlike areas, and one for any walls.
	borders := 0
	if m.wall(m.edge(first)) {
		borders++
	}
	fan := make([]member, 0, 16)
	for r := first; ; {
		p := m.tile(r.slot)
		e, arriving := &p.edges[r.index], &p.edges[p.before(r.index)]
		if e.twin.slot == absent || arriving.twin.slot == absent {
			shared |= loose
		}
		if e.joined() && e.beyond != p.area(e.poly) {
			shared |= mixed
			borders++
		}
		if fan, r = append(fan, member{p, e}), arriving.twin; m.wall(arriving) || r == first {
			break
		}
	}
	if borders > 2 {
		shared |= partable
	}
	for _, member := range fan {
		p, e := member.tileMesh, member.leaving
		e.vertex, e.corner, e.marks = m.vertexCount, none, e.marks&^(loose|mixed|partable)|shared
		if !bends {
			continue
		}
		if n := len(p.corners); n == 0 || p.corners[n-1] != c {
			p.corners = append(p.corners, c)
		}
		e.corner = int32(len(p.corners) - 1)
	}
	m.vertexCount++
}

// cornerAt describes the vertex that first leaves, and reports whether it is a corner.
func (m *Mesh) cornerAt(first ref) (corner, bool) {
	if !m.wall(m.edge(first)) {
		return corner{}, false
	}
	at := m.edge(first).from
	c := corner{first: first, right: m.edge(m.after(first)).from.sub(at)}
	reflex := false
	for r := range m.around(first) {
		p := m.tile(r.slot)
		c.left = p.edges[p.before(r.index)].from.sub(at)
		turn := c.right.cross(c.left)
		if reflex && turn >= 0 || turn == 0 && c.right.dot(c.left) > 0 {
			return corner{first: first}, true
		}
		reflex = turn < 0
	}
	return c, reflex
}

// parted reports whether avoided areas divide the ground around the start of an edge into several fans.
func (m *Mesh) parted(at ref) bool {
	if !m.edge(at).has(partable) {
		return false
	}
	whole, fans := *m, 0
	whole.closed = walls
	for r := range whole.around(whole.firstAround(at)) {
		if m.wall(m.edge(r)) && m.open(m.polyOf(r)) {
			fans++
		}
	}
	return fans > 1
}

// markPockets finds the dead ends of a tile: the bridges of its graph of polygons (Tarjan, 1974) behind which no portal
// leads to another tile, and no link starts.
func (p *tileMesh) markPockets(slot int32) {
	walk := pocketWalk{tileMesh: p, slot: slot}
	// Starting from polygons with portals or links puts the dead ends below their bridges, rather than above.
	for i := range p.edges {
		if e := &p.edges[i]; (e.twin.slot != none && e.twin.slot != slot || e.has(linked)) && p.polys[e.poly].rank == 0 {
			walk.visit(e.poly, none)
		}
	}
	for i := range p.polys {
		if p.polys[i].rank == 0 {
			walk.visit(int32(i), none)
		}
	}
}

type pocketWalk struct {
	*tileMesh
	slot, lastRank int32
}

// visit ranks a polygon and those beyond it, from 1. It returns the least rank that they reach other than through the
// entrance, with 0 for another tile or a link.
func (w *pocketWalk) visit(index, entrance int32) int32 {
	w.lastRank++
	c := &w.polys[index]
	c.rank = w.lastRank
	least := c.rank
	for i := c.first; i < c.end; i++ {
		e := &w.edges[i]
		if e.has(linked) {
			least = 0
		}
		if e.twin.slot == none || i == entrance {
			continue
		}
		if e.twin.slot != w.slot {
			least = 0
			continue
		}
		beyond := w.edges[e.twin.index].poly
		reached := w.polys[beyond].rank
		if reached == 0 {
			if reached = w.visit(beyond, e.twin.index); reached > c.rank {
				e.marks |= pocket
			}
		}
		least = min(least, reached)
	}
	c.lastRank = w.lastRank
	return least
}
