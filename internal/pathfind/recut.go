package pathfind

import (
	"cmp"
	"slices"
	"sync"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/internal/tile/cut"
)

// Recut returns a view of a whole mesh in which some of the shapes that were cut out are gone, and others are cut out.
// It costs only what the shapes touch. The answers depend on the shapes that it then has, and not on their history.
//
// A cut tile starts with the stored tile's edges, each in its place, and those of its pieces follow. So only polygons
// that change are joined and welded again, and another tile is copied only if it borders on one of them.
func (m *Mesh) Recut(removed, added []*cut.Shape) *Mesh {
	r, _ := recutters.Get().(*recutter)
	next := r.run(m, removed, added)
	r.reset()
	recutters.Put(r)
	return next
}

var recutters = sync.Pool{New: func() any { return new(recutter) }}

// recutter makes one view from another.
type recutter struct {
	// Mesh is the new view, with no area avoided, since a tile's corners hold for any.
	Mesh
	earlier *Mesh
	edits   []shapeEdit
	// fresh holds the slots of the tiles that are made anew, and copied those of the others that are written to.
	fresh, copied []int32
	// laid holds the polygons whose edges are new, and crossings their portal spans.
	laid      []ref
	crossings [][2]ref
	// orphans holds the twins of the edges that have gone, and unwelded those that have become walls.
	orphans, unwelded []ref
	ids               idPool

	// The rest is scratch.
	stays      []bool
	spans      []tile.PortalSpan
	renumbered []int32
}

// shapeEdit adds a shape to a tile, or removes it.
type shapeEdit struct {
	slot  int32
	added bool
	shape *cut.Shape
}

// reset lets go of the meshes, which the pool would keep alive.
func (r *recutter) reset() {
	clear(r.edits)
	r.Mesh, r.earlier, r.edits = Mesh{}, nil, r.edits[:0]
	r.fresh, r.copied, r.laid, r.crossings = r.fresh[:0], r.copied[:0], r.laid[:0], r.crossings[:0]
	r.orphans, r.unwelded = r.orphans[:0], r.unwelded[:0]
}

func (r *recutter) run(m *Mesh, removed, added []*cut.Shape) *Mesh {
	if len(removed)+len(added) == 0 {
		return m
	}
	r.Mesh, r.earlier = *m, m
	r.tileTable, r.closed = new(*m.tileTable), walls
	r.tiles, r.stored = m.tiles.Clone(), cmp.Or(m.stored, m.tileTable)
	r.listEdits(added, true)
	r.listEdits(removed, false)
	r.cutEditedTiles()
	if len(r.fresh) == 0 {
		return m
	}
	next := *m
	if next.tileTable = r.stored; r.cutTiles == 0 {
		return &next
	}
	r.addChangedBorders()
	r.ids.open(r.tileTable)
	for _, slot := range r.fresh {
		r.lay(slot)
	}
	r.rejoin()
	r.reweld()
	r.ids.close()
	for _, slot := range r.fresh {
		r.tile(slot).markPockets(slot)
	}
	r.restore(r.fresh)
	r.restore(r.copied)
	r.tiles.Seal()
	next.tileTable = r.tileTable
	return &next
}

func (r *recutter) listEdits(shapes []*cut.Shape, added bool) {
	for _, shape := range shapes {
		for coord := range cut.Touched(shape, r.grid, r.slots) {
			r.edits = append(r.edits, shapeEdit{r.slots[coord], added, shape})
		}
	}
}

// cutEditedTiles cuts each tile whose shapes change.
func (r *recutter) cutEditedTiles() {
	slices.SortStableFunc(r.edits, func(a, b shapeEdit) int { return cmp.Compare(a.slot, b.slot) })
	for edits := r.edits; len(edits) > 0; {
		slot := edits[0].slot
		before := r.tile(slot).shapes()
		shapes := append(make([]*cut.Shape, 0, len(before)+1), before...)
		for ; len(edits) > 0 && edits[0].slot == slot; edits = edits[1:] {
			if place, found := slices.BinarySearchFunc(shapes, edits[0].shape, cut.Compare); edits[0].added {
				shapes = slices.Insert(shapes, place, edits[0].shape)
			} else if found {
				shapes = slices.Delete(shapes, place, place+1)
			}
		}
		if slices.CompareFunc(shapes, before, cut.Compare) != 0 {
			r.cutTiles += min(1, len(shapes)) - min(1, len(before))
			r.begin(slot, cut.Remove(r.stored.tile(slot).Placed, r.grid, shapes))
		}
	}
}

// begin puts a tile in its slot that has no edges yet.
func (r *recutter) begin(slot int32, t *cut.Tile) {
	r.tiles.Set(slot, &tileMesh{cut: t})
	r.fresh = append(r.fresh, slot)
}

// addChangedBorders begins the tiles whose border edges must be divided anew to match the cut ones. Any other tile beside
// those needs only new twins. Its portal spans may then name polygons that have gone, but new edges are always joined by
// their own.
func (r *recutter) addChangedBorders() {
	for _, slot := range r.fresh {
		now, before := r.tile(slot).cut, r.earlier.tile(slot).cut
		for side := range geom.Side(4) {
			if !now.Changes(side) && !before.Changes(side) {
				continue
			}
			if beyond, held := r.slots[now.Stored.Coord.Beyond(side)]; held && !r.owns(beyond) {
				t := r.tile(beyond).cut
				if t == nil {
					t = cut.Remove(r.stored.tile(beyond).Placed, r.grid, nil)
				}
				r.begin(beyond, t)
			}
		}
	}
}

// owns reports whether a tile is the new view's alone.
func (r *recutter) owns(slot int32) bool { return r.tile(slot) != r.earlier.tile(slot) }

// lay fills in a fresh tile. Its polygons that are as stored, and were so before, keep their edges. The others get new ones.
func (r *recutter) lay(slot int32) {
	p, before, stored := r.tile(slot), r.earlier.tile(slot), r.stored.tile(slot)
	var beyond [4]*cut.Tile
	var beyondSlots [4]int32
	for side := range geom.Side(4) {
		beyondSlots[side] = none
		if other, held := r.slots[stored.Coord.Beyond(side)]; held {
			beyond[side], beyondSlots[side] = r.tile(other).cut, other
		}
	}
	p.Placed, p.origin, p.firstLink, p.wallsMeet = p.cut.Stitched(beyond), stored.origin, stored.firstLink, true
	p.polys = make([]poly, len(p.Tile.Polygons))
	r.stays = p.cut.AppendUnchanged(r.stays[:0], beyond)
	kept := func(index int32) bool {
		return r.stays[index] && before.polys[index].first == stored.polys[index].first && before.polys[index].end == stored.polys[index].end
	}

	r.spans = r.spans[:0]
	for _, span := range p.Stitch.PortalSpans {
		if portal := &p.Tile.Portals[span.Portal]; !kept(portal.Polygon) {
			r.spans = append(r.spans, span)
			r.crossings = append(r.crossings, [2]ref{{slot, portal.Polygon}, {beyondSlots[portal.Side], span.Polygon}})
		}
	}
	splits := borderSplits(p.Tile, r.spans)
	count := len(stored.edges) + len(splits)
	for i, stays := range r.stays {
		if !stays {
			count += int(p.Tile.Polygons[i].Count)
		}
	}
	p.edges = append(make([]edge, 0, count), before.edges[:len(stored.edges)]...)
	for i := range p.edges {
		p.edges[i].marks &^= pocket
	}
	for index := range int32(len(before.polys)) {
		if int(index) >= len(stored.polys) || !kept(index) {
			r.retire(slot, before.polys[index])
		}
	}
	for index := range int32(len(p.polys)) {
		if r.stays[index] {
			p.polys[index] = stored.polys[index]
			p.polys[index].rank = 0
		}
		switch c := &p.polys[index]; {
		case kept(index) || p.island(index).Dropped:
			continue
		case r.stays[index]:
			for i := c.first; i < c.end; i++ {
				p.edges[i] = stored.edges[i].unjoined()
			}
		default:
			p.addPoly(index, splits)
		}
		r.laid = append(r.laid, ref{slot, index})
	}
	r.compactCorners(p, before, (count-len(stored.edges))/3)
	p.boundPieces(stored)
	r.edgeCount += p.size() - before.size()
}

// retire takes away the edges that a polygon had in the earlier view. Where the stored tile has one, it leaves an edge
// that is its own twin, which is neither a wall nor a portal.
func (r *recutter) retire(slot int32, c poly) {
	before, edges := r.earlier.tile(slot).edges, r.tile(slot).edges
	for i := c.first; i < c.end; i++ {
		e := &before[i]
		r.ids.release(e.vertex)
		if e.joined() && (e.twin.slot != slot || int(e.twin.index) < len(edges)) {
			r.orphans = append(r.orphans, e.twin)
		}
		if int(i) < len(edges) {
			edges[i] = edge{from: e.from, corner: none, next: i, poly: e.poly, twin: ref{slot, i}}
		}
	}
}

// compactCorners gives a tile those of its earlier corners that its edges still name, and room for more.
func (r *recutter) compactCorners(p, before *tileMesh, room int) {
	p.corners, p.cutCorners = before.corners, make([]corner, 0, room)
	if len(before.cutCorners) == 0 {
		return
	}
	first := int32(len(p.corners))
	r.renumbered = append(r.renumbered[:0], make([]int32, len(before.cutCorners))...) // from 1
	for i := range p.edges {
		if e := &p.edges[i]; e.corner >= first {
			place := &r.renumbered[e.corner-first]
			if *place == 0 {
				p.cutCorners = append(p.cutCorners, *before.corner(e))
				*place = int32(len(p.cutCorners))
			}
			e.corner = first + *place - 1
		}
	}
}

// writable returns a tile whose edges and corners are not shared with the earlier view.
func (r *recutter) writable(slot int32) *tileMesh {
	if r.owns(slot) {
		return r.tile(slot)
	}
	p := r.own(slot)
	p.edges, r.copied = slices.Clone(p.edges), append(r.copied, slot)
	r.compactCorners(p, r.earlier.tile(slot), 0)
	return p
}

// restore puts back the stored tiles of those that no longer differ from them, so that a shape that moves on leaves
// nothing behind.
func (r *recutter) restore(slots []int32) {
	for _, slot := range slots {
		if p, stored := r.tile(slot), r.stored.tile(slot); len(p.shapes()) == 0 && slices.Equal(p.edges, stored.edges) {
			r.tiles.Set(slot, stored)
		}
	}
}
