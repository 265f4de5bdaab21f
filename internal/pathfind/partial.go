package pathfind

import (
	"maps"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Source gives a [Partial] mesh the tiles that its queries reach, by calling [Partial.Add].
type Source interface {
	// Load adds a tile, unless the world has no ground there.
	Load(coord geom.Coord)
	// LoadNearest takes a step towards holding all ground in a region, with at most so many tiles, nearest first. It
	// returns false if none is missing, or if it fails.
	LoadNearest(region Region, most int) bool
	// Failed reports whether a tile could not be loaded. Queries then end early, with answers that mean nothing.
	Failed() bool
}

// Partial is a mesh that loads tiles as its queries reach them, and so answers as the whole world would. It and its
// views are for one goroutine.
//
// A search goes on where it was after a load. That is sound because a new tile changes only absent edges and loose
// vertices, and a query loads the tiles at those before it looks at them. A load may move the tiles and their edges in
// memory: a ref outlasts it, and a pointer does not.
type Partial struct {
	Mesh
	source Source
	table  tileTable
	// owned holds the slots whose edges are not shared with the mesh that this one started from. While it is nil, the
	// table's lists are shared too.
	owned map[int32]bool
	// lastSearchID is the last vertex id that a search has taken for itself.
	lastSearchID int32
	// cutting is set if the source cuts shapes out of the tiles.
	cutting bool
}

// Reset starts from the tiles of a mesh, which stays as it is.
func (p *Partial) Reset(m *Mesh, source Source) {
	*p = Partial{Mesh: *m, source: source, table: *m.tileTable}
	p.tileTable, p.partial = &p.table, p
}

// Finish returns an immutable mesh of the tiles that are held. No tile may be added afterwards.
func (p *Partial) Finish() *Mesh {
	m := p.Mesh
	m.tileTable, m.partial = new(p.table), nil
	m.tiles.Seal()
	return &m
}

// Add joins a tile that the mesh does not hold to those around it.
func (p *Partial) Add(placed tile.Placed) { p.add(newTileMesh(placed, p.grid)) }

func (p *Partial) add(added *tileMesh) {
	if p.owned == nil {
		p.table, p.owned = p.table.clone(), map[int32]bool{}
	}
	p.vertexCount = max(p.vertexCount, p.lastSearchID+1)
	beside := p.appendAround(make([]int32, 0, 8), added.Coord)
	for _, slot := range beside {
		if !p.owned[slot] {
			t := p.own(slot)
			t.edges, t.corners, p.owned[slot] = slices.Clone(t.edges), slices.Clone(t.corners), true
		}
	}
	slot := p.place(added)
	p.owned[slot] = true
	p.joinInside(slot)
	p.joinBorders(slot)
	p.markAbsent(p.tile(slot))
	p.weldVertices(slot) // every vertex whose ground has grown is a vertex of the new tile
	for _, changed := range append(beside, slot) {
		p.tile(changed).markFringe()
	}
	p.tile(slot).markPockets(slot)
	p.tile(slot).markMeetingWalls()
}

func (t *tileTable) clone() tileTable {
	c := *t
	c.tiles, c.free, c.slots = t.tiles.Clone(), slices.Clone(t.free), maps.Clone(t.slots)
	return c
}

// failed reports whether a query's answer will be thrown away.
func (m *Mesh) failed() bool { return m.partial != nil && m.partial.source.Failed() }

// enter must be called before a query looks at a polygon's edges or corners.
func (m *Mesh) enter(poly ref) {
	if m.partial != nil {
		m.loadAround(poly)
	}
}

// loadAround loads the tiles at a polygon's loose vertices.
func (m *Mesh) loadAround(poly ref) {
	c := m.tile(poly.slot).polys[poly.index]
	for i := c.first; i < c.end && m.edge(ref{poly.slot, i}).has(fringe); i++ {
		if e := m.edge(ref{poly.slot, i}); e.has(loose) {
			for coord := range m.othersAt(m.tile(poly.slot), e.from) {
				m.need(coord)
			}
		}
	}
}

// loadBeyond loads the tile that an absent edge leads to, and returns the edge as it is then. It is enough for a query
// that looks at no corners.
func (m *Mesh) loadBeyond(r ref) *edge {
	inward, from := nearestPoint(m.along(r).leftward().XZ()), m.tile(r.slot).Coord
	m.need(geom.Coord{I: from.I - inward.x, J: from.J - inward.z})
	return m.edge(r)
}

// need returns the slot of a tile, which it loads if it can.
func (m *Mesh) need(coord geom.Coord) (slot int32, held bool) {
	if slot, held = m.slots[coord]; !held && m.partial != nil {
		m.partial.source.Load(coord)
		slot, held = m.slots[coord]
	}
	return slot, held
}

// firstBatch is how many tiles a search among the nearest loads at first, since they mostly settle it. Each later
// batch is twice the last, so that all scans together cost about twice the last scan.
const firstBatch = 2

// loadNearer loads tiles that could improve on a finished scan, and reports whether to scan again.
func (f *finder) loadNearer(most int) bool {
	return f.mesh.partial != nil && f.mesh.partial.source.LoadNearest(Region{f.at, f.reach, math.Sqrt(f.least) + slack}, most)
}

// find scans until no tile that is missing could improve on the result.
func (f *finder) find() {
	least := f.least
	f.scan()
	for most := firstBatch; f.loadNearer(most); most *= 2 {
		f.found, f.least = false, least
		f.scan()
	}
}
