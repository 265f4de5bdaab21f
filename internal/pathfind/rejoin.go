package pathfind

import (
	"slices"

	"navwatch/internal/tile"
)

// rejoin gives the new edges their twins, and makes walls of the old edges that are left with none.
func (r *recutter) rejoin() {
	for _, poly := range r.laid {
		r.joinNeighbours(poly)
	}
	for _, pair := range r.crossings {
		if beyond := pair[1]; beyond.slot != none && int(beyond.index) < len(r.tile(beyond.slot).polys) {
			c := &r.tile(pair[0].slot).polys[pair[0].index]
			for i := c.first; i < c.end; i++ {
				r.joinEdge(r.tile(pair[0].slot), ref{pair[0].slot, i}, beyond)
			}
		}
	}
	for _, orphan := range r.orphans {
		if p := r.tile(orphan.slot); int(orphan.index) < len(p.edges) && p.edges[orphan.index].joined() && !r.paired(orphan) {
			p = r.writable(orphan.slot)
			e := &p.edges[orphan.index]
			e.twin, e.beyond, e.vertex, p.edges[e.next].vertex = ref{none, none}, tile.Blocked, none, none
			r.unwelded = append(r.unwelded, orphan, ref{orphan.slot, e.next})
		}
	}
}

// joinNeighbours joins a polygon to those of its own tile.
func (r *recutter) joinNeighbours(poly ref) {
	p := r.tile(poly.slot)
	c, polygon := &p.polys[poly.index], &p.Tile.Polygons[poly.index]
	divided := c.end-c.first > polygon.Count
	for k, other := range polygon.Neighbours[:polygon.Count] {
		// Splits put an edge later in its ring than its corner is in the polygon.
		for i := c.first + int32(k); other >= 0 && i < c.end; i++ {
			if !p.edges[i].joined() {
				r.joinEdge(p, ref{poly.slot, i}, ref{poly.slot, other})
			}
			if !divided {
				break
			}
		}
	}
}

// joinEdge makes twins of a new edge of a tile and the opposite edge of a polygon, if there is one and both are free.
func (r *recutter) joinEdge(p *tileMesh, ours, poly ref) {
	e := &p.edges[ours.index]
	if e.joined() {
		return
	}
	q, end := r.tile(poly.slot), p.edges[e.next].from
	first := q.polys[poly.index].first
	edges := q.edges[first:q.polys[poly.index].end]
	for j := range edges {
		f, theirs := &edges[j], ref{poly.slot, first + int32(j)}
		if f.from != end || q.edges[f.next].from != e.from || f.joined() && r.paired(theirs) {
			continue
		}
		e.twin, e.beyond = theirs, q.area(poly.index)
		if area := p.area(e.poly); f.twin != ours || f.beyond != area {
			if q != p {
				f = &r.writable(poly.slot).edges[theirs.index]
			}
			f.twin, f.beyond = ours, area
		}
		return
	}
}

// paired reports whether an edge's twin leads back to it.
func (r *recutter) paired(at ref) bool {
	twin := r.edge(at).twin
	edges := r.tile(twin.slot).edges
	return int(twin.index) < len(edges) && edges[twin.index].twin == at
}

// reweld welds every vertex whose ground has changed.
func (r *recutter) reweld() {
	for _, poly := range r.laid {
		p := r.tile(poly.slot)
		for i, end := p.polys[poly.index].first, p.polys[poly.index].end; i < end; i++ {
			if p.edges[i].vertex == none {
				r.weldAnew(ref{poly.slot, i})
			}
		}
	}
	for _, start := range r.unwelded {
		if r.edge(start).vertex == none {
			r.weldAnew(start)
		}
	}
}

// weldAnew is [Mesh.weld] that uses ids again, and copies a tile only if it must write to it.
func (r *recutter) weldAnew(start ref) {
	fan, shared := r.appendFan(make([]fanEdge, 0, 12), r.firstAround(start))
	c, bends := r.cornerOf(fan)
	for _, member := range fan {
		r.ids.release(member.leaving.vertex)
	}
	id := r.storedID(fan)
	if id == none {
		id = r.ids.take()
	}
	for _, member := range fan {
		p, e := member.tileMesh, member.leaving
		if e.vertex != none {
			if e.vertex == id && e.marks&ofVertex == shared && bends == (e.corner != none) && (!bends || *p.corner(e) == c) {
				continue
			}
			p = r.writable(member.at.slot)
			e = &p.edges[member.at.index]
		}
		e.vertex, e.corner, e.marks = id, none, e.marks&^ofVertex|shared
		if bends {
			e.corner = r.placeOfCorner(p, member.at, c)
		}
	}
}

// placeOfCorner prefers the corner that the stored edge has, so that a tile comes to equal the stored one again.
func (r *recutter) placeOfCorner(p *tileMesh, at ref, c corner) int32 {
	if stored := r.stored.tile(at.slot); int(at.index) < len(stored.edges) {
		if place := stored.edges[at.index].corner; place != none && stored.corners[place] == c {
			return place
		}
	}
	return int32(len(p.corners)) + addCorner(&p.cutCorners, c)
}

// storedID returns the id that a vertex has in the stored mesh, or none. Shapes may part the ground around it, so the id
// goes only to ground that surrounds it, or that starts at the stored wall.
func (r *recutter) storedID(fan []fanEdge) int32 {
	if first := fan[0]; !first.leaving.joined() {
		if edges := r.stored.tile(first.at.slot).edges; int(first.at.index) < len(edges) && !edges[first.at.index].joined() {
			return edges[first.at.index].vertex
		}
		return none
	}
	for _, member := range fan {
		stored, source := r.stored.tile(member.at.slot), member.leaving.poly
		if member.cut != nil {
			source = member.cut.Source(source)
		}
		for i := stored.polys[source].first; i < stored.polys[source].end; i++ {
			if stored.edges[i].from == member.leaving.from {
				return stored.edges[i].vertex
			}
		}
	}
	return none
}

// spareIDs is an immutable list of vertex ids that a view no longer uses. Searches have memory for every id, so the ids
// must not grow with the number of changes.
type spareIDs struct {
	ids  []int32
	rest *spareIDs
}

// idPool hands out the ids of the vertices that shapes add to a table.
type idPool struct {
	table *tileTable
	// first is the least id that the stored table lacks.
	first int32
	free  []int32
	// released holds the ids that have been given back since the pool was opened, and isReleased marks them, from first on.
	released   []int32
	isReleased []bool
}

func (p *idPool) open(table *tileTable) {
	p.table, p.first = table, table.stored.vertexCount
	if missing := int(table.vertexCount-p.first) - len(p.isReleased); missing > 0 {
		p.isReleased = append(p.isReleased, make([]bool, missing)...)
	}
}

// release takes any id of the earlier view, any number of times.
func (p *idPool) release(id int32) {
	if id >= p.first && !p.isReleased[id-p.first] {
		p.isReleased[id-p.first], p.released, p.free = true, append(p.released, id), append(p.free, id)
	}
}

func (p *idPool) take() (id int32) {
	t := p.table
	if len(p.free) == 0 && t.spare != nil {
		p.free, t.spare = append(p.free, t.spare.ids...), t.spare.rest
	}
	if len(p.free) == 0 {
		t.vertexCount++
		return t.vertexCount - 1
	}
	id, p.free = p.free[len(p.free)-1], p.free[:len(p.free)-1]
	return id
}

// close leaves the free ids with the table, in lists short enough to copy for one change.
func (p *idPool) close() {
	for ids := range slices.Chunk(p.free, 32) {
		p.table.spare = &spareIDs{slices.Clone(ids), p.table.spare}
	}
	for _, id := range p.released {
		p.isReleased[id-p.first] = false
	}
	p.table, p.free, p.released = nil, p.free[:0], p.released[:0]
}
