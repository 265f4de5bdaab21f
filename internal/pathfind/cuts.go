package pathfind

import (
	"cmp"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/paged"
	"navwatch/internal/tile"
	"navwatch/internal/tile/cut"
)

// cuts describes a table from whose tiles obstacles and closed doors are cut. It is zero for any other.
type cuts struct {
	// stored is the table with no cuts, which has the same slots. A [Partial] mesh has none.
	stored *tileTable
	// cutTiles counts the tiles that shapes touch, and remade those that have been made since the table was last stored.
	cutTiles, remade int
}

// Recut returns a view of a whole mesh in which some of the shapes that were cut out are gone, and others are cut out.
// It costs only what the shapes touch. The answers depend on the shapes that it then has, and not on their history.
func (m *Mesh) Recut(removed, added []*cut.Shape) *Mesh {
	lists := map[geom.Coord][]*cut.Shape{}
	edit := func(shapes []*cut.Shape, apply func(list []*cut.Shape, place int, found bool, shape *cut.Shape) []*cut.Shape) {
		for _, shape := range shapes {
			for coord := range cut.Touched(shape, m.grid, m.slots) {
				list, listed := lists[coord]
				if !listed {
					list = slices.Clone(m.tile(m.slots[coord]).shapes())
				}
				place, found := slices.BinarySearchFunc(list, shape, cut.Compare)
				lists[coord] = apply(list, place, found, shape)
			}
		}
	}
	edit(added, func(list []*cut.Shape, place int, _ bool, shape *cut.Shape) []*cut.Shape {
		return slices.Insert(list, place, shape)
	})
	edit(removed, func(list []*cut.Shape, place int, found bool, _ *cut.Shape) []*cut.Shape {
		if found {
			return slices.Delete(list, place, place+1)
		}
		return list
	})
	tiles := make(map[geom.Coord]*cut.Tile, len(lists)+2)
	for coord, list := range lists {
		if p := m.tile(m.slots[coord]); slices.CompareFunc(list, p.shapes(), cut.Compare) != 0 {
			tiles[coord] = cut.Remove(p.stored(), m.grid, list)
		}
	}
	if len(tiles) == 0 {
		return m
	}
	next := m.withTiles(tiles)
	// A tile that a shape has left is like the stored one, but has its own memory and vertex ids. So now and then the
	// cut tiles start again from the stored table.
	if next.cutTiles == 0 || next.remade > 8*next.cutTiles+32 {
		return next.tidied()
	}
	return next
}

func (p *tileMesh) shapes() []*cut.Shape {
	if p.cut == nil {
		return nil
	}
	return p.cut.Shapes
}

func (p *tileMesh) stored() tile.Placed {
	if p.cut == nil {
		return p.Placed
	}
	return p.cut.Stored
}

func (m *Mesh) tidied() *Mesh {
	tiles, stored := map[geom.Coord]*cut.Tile{}, *m
	for _, p := range paged.Differences(&m.stored.tiles, &m.tiles) {
		if len(p.shapes()) > 0 {
			tiles[p.Coord] = p.cut
		}
	}
	if stored.tileTable = m.stored; len(tiles) == 0 {
		return &stored
	}
	return stored.withTiles(tiles)
}

// withTiles returns a view in which some tiles are replaced, each in its slot. It takes over the map.
func (m *Mesh) withTiles(tiles map[geom.Coord]*cut.Tile) *Mesh {
	next := *m
	next.tileTable = new(*m.tileTable)
	next.tiles = m.tiles.Clone()
	if next.stored == nil {
		next.stored = m.tileTable
	}
	fresh := next.withChangedBorders(tiles)
	cutAt := func(coord geom.Coord) *cut.Tile {
		if t, replaced := tiles[coord]; replaced {
			return t
		}
		if slot, held := m.slots[coord]; held {
			return m.tile(slot).cut
		}
		return nil
	}
	for _, slot := range fresh {
		old := m.tile(slot)
		p := newCutTileMesh(tiles[old.Coord], cut.Beside(old.Coord, cutAt), next.stored.tile(slot), m.grid)
		next.edgeCount -= old.size()
		next.cutTiles += min(1, len(p.shapes())) - min(1, len(old.shapes()))
		next.fill(slot, p)
	}
	next.remade += len(fresh)
	// A tile's corners are those that it has with no area avoided.
	next.closed = walls
	next.rejoin(m, fresh)
	next.closed = m.closed
	next.tiles.Seal()
	return &next
}

// rejoin is [Mesh.connect] for tiles that have taken the place of some of an earlier mesh's. It copies only the tiles
// that must change: those that had twins in them, and seldom one that meets them at a corner.
func (m *Mesh) rejoin(earlier *Mesh, fresh []int32) {
	for _, slot := range fresh {
		edges := earlier.tile(slot).edges
		for i := range edges {
			if twin := edges[i].twin; twin.slot >= 0 && twin.slot != slot && !m.tile(twin.slot).unjoined {
				e := &m.writable(earlier, twin.slot).edges[twin.index]
				e.twin, e.beyond = ref{none, none}, tile.Blocked
			}
		}
	}
	for _, slot := range fresh {
		m.joinInside(slot)
		m.joinBorders(slot)
	}
	for _, slot := range fresh {
		p := m.tile(slot)
		for i := range p.edges {
			if e := &p.edges[i]; e.vertex == none {
				first := m.firstAround(ref{slot, int32(i)})
				within := geom.InsideTile(geom.Point{X: e.from.x - p.origin.x, Z: e.from.z - p.origin.z}, m.grid.TileUnits())
				if within || !m.keepWeld(earlier, first) {
					m.weld(first)
				}
			}
		}
		p.markPockets(slot)
		p.markMeetingWalls()
	}
}

// writable returns a tile whose edges and corners the mesh does not share with an earlier one.
func (m *Mesh) writable(earlier *Mesh, slot int32) *tileMesh {
	p := m.tile(slot)
	if p == earlier.tile(slot) {
		p = m.own(slot)
		p.edges, p.corners = slices.Clone(p.edges), slices.Clip(p.corners)
	}
	return p
}

// keepWeld lets a vertex on a border keep its id, if ground of one area surrounds it and the other tiles knew no corner there.
// Otherwise it makes those tiles writable, and returns false.
func (m *Mesh) keepWeld(earlier *Mesh, first ref) bool {
	var known *edge
	keeps := !m.wall(m.edge(first))
	for r := range m.around(first) {
		e := m.edge(r)
		if e.vertex != none {
			known = cmp.Or(known, e)
			keeps = keeps && e.vertex == known.vertex && e.corner == none
		}
		keeps = keeps && e.beyond == m.tile(r.slot).area(e.poly) && !e.has(mixed)
	}
	if known == nil { // all tiles there are fresh
		return false
	}
	for r := range m.around(first) {
		if !keeps {
			m.writable(earlier, r.slot)
		} else if e := m.edge(r); e.vertex == none {
			e.vertex = known.vertex
		}
	}
	return keeps
}

// withChangedBorders adds to some new tiles those whose border edges must be divided anew to match them, and returns
// the slots of all. Any other tile beside them needs only new twins. Its portal spans may then name polygons that have
// gone, but a fresh tile is always joined by its own.
func (m *Mesh) withChangedBorders(tiles map[geom.Coord]*cut.Tile) (slots []int32) {
	for coord := range tiles {
		slots = append(slots, m.slots[coord])
	}
	for _, slot := range slots {
		old := m.tile(slot)
		for side := range geom.Side(4) {
			coord := old.Coord.Beyond(side)
			if !tiles[old.Coord].Changes(side) && (old.cut == nil || !old.cut.Changes(side)) || tiles[coord] != nil {
				continue
			}
			if beyond, held := m.slots[coord]; held {
				if tiles[coord] = m.tile(beyond).cut; tiles[coord] == nil {
					tiles[coord] = cut.Remove(m.tile(beyond).Placed, m.grid, nil)
				}
				slots = append(slots, beyond)
			}
		}
	}
	slices.Sort(slots)
	return slots
}

// newCutTileMesh takes its boxes from the mesh of the stored tile.
func newCutTileMesh(t *cut.Tile, beyond [4]*cut.Tile, stored *tileMesh, grid geom.Grid) *tileMesh {
	p := withEdges(t.Stitched(beyond), grid)
	p.corners = make([]corner, 0, len(stored.corners)+12*len(t.Shapes))
	p.cut, p.polyBoxes, p.triangleBoxes = t, make([]geom.GridBox, len(p.polys)), stored.triangleBoxes
	p.bound(func(poly int32) geom.GridBox {
		whole := stored.polyBoxes[t.Source(poly)]
		if !t.Piece(poly) {
			return whole
		}
		box, polygon := geom.Nowhere, &p.Tile.Polygons[poly]
		for _, vertex := range polygon.Corners[:polygon.Count] {
			box = box.With(p.Tile.Vertices[vertex])
		}
		box.Min.Y, box.Max.Y = whole.Min.Y, whole.Max.Y
		return box
	})
	return p
}

// WithClosedLinks returns a view of the mesh in which no path takes a link that has one of some names. It keeps the map.
func (m *Mesh) WithClosedLinks(names map[string]bool) *Mesh {
	view := *m
	view.closedLinks = names
	return &view
}

// restricted reports whether the view may lack ways that the stored components count on.
func (m *Mesh) restricted() bool {
	return m.avoids() || m.cutTiles > 0 || len(m.closedLinks) > 0 || m.partial != nil && m.partial.cutting
}

// exitOf returns the polygon in which a link ends, given its tile's slot, and whether that ground is still there.
func (m *Mesh) exitOf(link *tile.OffMeshLink, slot int32) (ref, bool) {
	p, end, found := m.tile(slot), link.To, true
	if p.cut != nil {
		end, found = p.cut.Locate(end)
	}
	return ref{slot, end.Polygon}, found && int(end.Polygon) < len(p.polys)
}

// barred reports whether a link is closed by name, or is generated and leads through a shape. A placed link may be a
// teleporter or a vent, so only its ends count.
func (m *Mesh) barred(link *tile.OffMeshLink) bool {
	if link.Kind == tile.Manual {
		return m.closedLinks[link.Name]
	}
	if m.cutTiles == 0 && (m.partial == nil || !m.partial.cutting) {
		return false
	}
	from, to := m.ends(link)
	for coord := range m.grid.TilesUnder(geom.EmptyBox().With(from.Vec()).With(to.Vec())) {
		if slot, held := m.need(coord); held && slices.ContainsFunc(m.tile(slot).shapes(), func(s *cut.Shape) bool { return s.Blocks(from, to) }) {
			return true
		}
	}
	return false
}
