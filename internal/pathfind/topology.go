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

// fanEdge is one of the edges that leave a vertex.
type fanEdge struct {
	*tileMesh
	at ref
	// arriving comes before leaving in its polygon.
	leaving, arriving *edge
}

// appendFan adds the edges that [Mesh.around] yields, and returns the marks that they must share.
func (m *Mesh) appendFan(fan []fanEdge, first ref) (_ []fanEdge, shared marks) {
	// borders counts the edges between unlike areas, and one for any walls.
	borders := 0
	if m.wall(m.edge(first)) {
		borders++
	}
	for r, p := first, m.tile(first.slot); ; {
		e, arriving := &p.edges[r.index], &p.edges[p.before(r.index)]
		if e.twin.slot == absent || arriving.twin.slot == absent {
			shared |= loose
		}
		if e.joined() && e.beyond != p.area(e.poly) {
			if shared, borders = shared|mixed, borders+1; borders > 2 {
				shared |= partable
			}
		}
		if fan = append(fan, fanEdge{p, r, e, arriving}); m.wall(arriving) || arriving.twin == first {
			return fan, shared
		}
		if arriving.twin.slot != r.slot {
			p = m.tile(arriving.twin.slot)
		}
		r = arriving.twin
	}
}

func (m *Mesh) weld(first ref) {
	fan, shared := m.appendFan(make([]fanEdge, 0, 12), first)
	c, bends := m.cornerOf(fan)
	for _, member := range fan {
		e := member.leaving
		e.vertex, e.corner, e.marks = m.vertexCount, none, e.marks&^ofVertex|shared
		if bends {
			e.corner = addCorner(&member.corners, c)
		}
	}
	m.vertexCount++
}

// addCorner returns a corner's place, which the edges of one fan share.
func addCorner(corners *[]corner, c corner) int32 {
	if n := len(*corners); n == 0 || (*corners)[n-1] != c {
		*corners = append(*corners, c)
	}
	return int32(len(*corners) - 1)
}

// corner returns the corner at the start of an edge that has one.
func (p *tileMesh) corner(e *edge) *corner {
	if int(e.corner) < len(p.corners) {
		return &p.corners[e.corner]
	}
	return &p.cutCorners[int(e.corner)-len(p.corners)]
}

// cornerAt describes the vertex that first leaves, and reports whether it is a corner.
func (m *Mesh) cornerAt(first ref) (corner, bool) {
	fan, _ := m.appendFan(make([]fanEdge, 0, 12), first)
	return m.cornerOf(fan)
}

func (m *Mesh) cornerOf(fan []fanEdge) (corner, bool) {
	first := &fan[0]
	if !m.wall(first.leaving) {
		return corner{}, false
	}
	at := first.leaving.from
	c := corner{first: first.at, right: first.edges[first.leaving.next].from.sub(at)}
	reflex := false
	for i := range fan {
		c.left = fan[i].arriving.from.sub(at)
		turn := c.right.cross(c.left)
		if reflex && turn >= 0 || turn == 0 && c.right.dot(c.left) > 0 {
			return corner{first: first.at}, true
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
