package pathfind

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// With returns a mesh in which tiles are added or replaced, and others removed. It shares with m every tile that
// does not touch one of them. It has m's costs and shortcuts, and avoids nothing.
func (m *Mesh) With(added []tile.Placed, removed []geom.Coord) *Mesh {
	changed := make(map[geom.Coord]bool, len(added)+len(removed))
	for _, coord := range removed {
		changed[coord] = true
	}
	for _, placed := range added {
		changed[placed.Coord] = true
	}
	next := *m
	next.tileTable, next.filter = &tileTable{}, newFilter(m.areas, 0)
	var beside []int32
	// Vertex ids are never used twice, so now and then they are counted afresh.
	if int(m.vertexCount) > m.edgeCount || 2*len(changed) > len(m.slots) || len(m.free) > len(m.slots) {
		added = m.appendUnchanged(slices.Clone(added), changed)
		next.slots = make(map[geom.Coord]int32, len(added))
	} else {
		*next.tileTable = m.clone()
		beside = next.takeOut(changed)
	}
	fresh := make([]int32, len(added))
	for i, placed := range added {
		fresh[i] = next.place(newTileMesh(placed, m.grid))
	}
	next.connect(fresh, beside)
	next.tiles.Seal()
	return &next
}

func (m *Mesh) appendUnchanged(tiles []tile.Placed, changed map[geom.Coord]bool) []tile.Placed {
	for coord, slot := range m.slots {
		if !changed[coord] {
			tiles = append(tiles, m.tile(slot).Placed)
		}
	}
	slices.SortFunc(tiles, func(a, b tile.Placed) int { return a.Coord.Compare(b.Coord) }) // neighbours share the cache
	return tiles
}

// takeOut removes the changed tiles, and returns the slots of the tiles that touch them.
func (m *Mesh) takeOut(changed map[geom.Coord]bool) (beside []int32) {
	for coord := range changed {
		if slot, held := m.slots[coord]; held {
			m.edgeCount -= m.tile(slot).size()
			m.tiles.Set(slot, noTile)
			m.free = append(m.free, slot)
			delete(m.slots, coord)
		}
	}
	for coord := range changed {
		beside = m.appendAround(beside, coord)
	}
	slices.Sort(beside)
	beside = slices.Compact(beside)
	for _, slot := range beside {
		m.detach(m.own(slot), changed)
	}
	return beside
}

// appendAround adds the slots of the tiles at and around a place.
func (m *Mesh) appendAround(slots []int32, coord geom.Coord) []int32 {
	for k := range int32(9) {
		if slot, held := m.slots[geom.Coord{I: coord.I + k%3 - 1, J: coord.J + k/3 - 1}]; held {
			slots = append(slots, slot)
		}
	}
	return slots
}

// detach gives a tile edges of its own, which have forgotten what they knew of the changed tiles.
func (m *Mesh) detach(p *tileMesh, changed map[geom.Coord]bool) {
	corners := p.corners
	p.edges, p.corners = slices.Clone(p.edges), make([]corner, 0, len(corners))
	renumbered := make([]int32, len(corners)) // from 1
	for i := range p.edges {
		e := &p.edges[i]
		if e.twin.slot == absent || e.joined() && m.tile(e.twin.slot).Tile == nil {
			e.twin, e.beyond = ref{none, none}, tile.Blocked
		}
		for coord := range m.othersAt(p, e.from) {
			if changed[coord] {
				e.vertex, e.corner = none, none
			}
		}
		if e.corner != none {
			if renumbered[e.corner] == 0 {
				p.corners = append(p.corners, corners[e.corner])
				renumbered[e.corner] = int32(len(p.corners))
			}
			e.corner = renumbered[e.corner] - 1
		}
	}
}

// othersAt yields the other tiles whose borders a point of a tile is on.
func (m *Mesh) othersAt(p *tileMesh, at point) func(yield func(geom.Coord) bool) {
	step := func(local int32) int32 {
		switch local {
		case 0:
			return -1
		case m.grid.TileUnits():
			return 1
		}
		return 0
	}
	return func(yield func(geom.Coord) bool) {
		di, dj := step(at.x-p.origin.x), step(at.z-p.origin.z)
		_ = (di == 0 || yield(geom.Coord{I: p.Coord.I + di, J: p.Coord.J})) &&
			(dj == 0 || yield(geom.Coord{I: p.Coord.I, J: p.Coord.J + dj})) &&
			(di == 0 || dj == 0 || yield(geom.Coord{I: p.Coord.I + di, J: p.Coord.J + dj}))
	}
}

// place puts a tile in the table, and returns its slot.
func (m *Mesh) place(p *tileMesh) (slot int32) {
	if len(m.slots) == 0 {
		m.low, m.high = p.Coord, p.Coord
	}
	m.low = geom.Coord{I: min(m.low.I, p.Coord.I), J: min(m.low.J, p.Coord.J)}
	m.high = geom.Coord{I: max(m.high.I, p.Coord.I), J: max(m.high.J, p.Coord.J)}
	slot = m.tiles.Len()
	if n := len(m.free); n > 0 {
		slot, m.free = m.free[n-1], m.free[:n-1]
	}
	m.slots[p.Coord] = slot
	m.fill(slot, p)
	return slot
}

// fill puts a tile in a slot that holds none.
func (m *Mesh) fill(slot int32, p *tileMesh) {
	p.firstLink = m.vertexCount
	m.vertexCount += int32(len(p.Stitch.Links))
	m.edgeCount += p.size()
	m.tiles.Set(slot, p)
}

// connect joins fresh tiles to each other, and to the detached tiles beside them.
func (m *Mesh) connect(fresh, beside []int32) {
	for _, slot := range fresh {
		m.joinInside(slot)
		m.joinBorders(slot)
	}
	all := slices.Concat(fresh, beside)
	for _, slot := range all {
		m.markAbsent(m.tile(slot))
	}
	for _, slot := range all {
		m.weldVertices(slot)
	}
	for _, slot := range all {
		m.tile(slot).markFringe()
	}
	for _, slot := range fresh {
		m.tile(slot).markPockets(slot)
		m.tile(slot).markMeetingWalls()
	}
}

// joinInside pairs the edges that two polygons of one tile share.
func (m *Mesh) joinInside(slot int32) {
	p := m.tile(slot)
	for i := range p.Tile.Polygons {
		polygon := &p.Tile.Polygons[i]
		for _, other := range polygon.Neighbours[:polygon.Count] {
			if other > int32(i) {
				m.join(ref{slot, int32(i)}, ref{slot, other})
			}
		}
	}
}

// joinBorders pairs the edges that a tile's portal spans name, unless the tile beyond is still to do so.
func (m *Mesh) joinBorders(slot int32) {
	p := m.tile(slot)
	p.unjoined = false
	for _, span := range p.Stitch.PortalSpans {
		portal := &p.Tile.Portals[span.Portal]
		if beyond, ok := m.slots[p.Coord.Beyond(portal.Side)]; ok && !m.tile(beyond).unjoined &&
			int(span.Polygon) < len(m.tile(beyond).polys) {
			m.join(ref{slot, portal.Polygon}, ref{beyond, span.Polygon})
		}
	}
}

// join makes twins of the edges along which two polygons meet. Twins are made only here, and in pairs, so a walk
// around a vertex always ends.
func (m *Mesh) join(a, b ref) {
	p, q := m.tile(a.slot), m.tile(b.slot)
	ours, theirs := &p.polys[a.index], &q.polys[b.index]
	for i := ours.first; i < ours.end; i++ {
		e := &p.edges[i]
		for j, end := theirs.first, p.edges[e.next].from; j < theirs.end && !e.joined(); j++ {
			if f := &q.edges[j]; f.from == end && q.edges[f.next].from == e.from && !f.joined() {
				e.twin, f.twin = ref{b.slot, j}, ref{a.slot, i}
				e.beyond, f.beyond = q.area(b.index), p.area(a.index)
			}
		}
	}
}

// markAbsent finds the edges that lead to tiles that the mesh does not hold.
func (m *Mesh) markAbsent(p *tileMesh) {
	var held [4]bool
	for side := range geom.Side(4) {
		_, held[side] = m.slots[p.Coord.Beyond(side)]
	}
	p.leadsOut = false
	for _, span := range p.Stitch.PortalSpans {
		portal := &p.Tile.Portals[span.Portal]
		if held[portal.Side] {
			continue
		}
		across := func(v geom.Point) int32 { return (portal.Side + 1).Along(v) }
		onSpan := func(at point) bool {
			v := geom.Point{X: at.x - p.origin.x, Z: at.z - p.origin.z}
			along := portal.Side.Along(v)
			return across(v) == across(p.Tile.Vertices[portal.Profile[0]]) && span.From <= along && along <= span.To
		}
		for i := p.polys[portal.Polygon].first; i < p.polys[portal.Polygon].end; i++ {
			if e := &p.edges[i]; !e.joined() && onSpan(e.from) && onSpan(p.edges[e.next].from) {
				e.twin, p.leadsOut = ref{absent, none}, true
			}
		}
	}
}

func (p *tileMesh) markFringe() {
	for _, c := range p.polys {
		edges := p.edges[c.first:c.end]
		var shared marks
		if slices.ContainsFunc(edges, func(e edge) bool { return e.has(loose) }) {
			shared = fringe
		}
		for i := range edges {
			edges[i].marks = edges[i].marks&^fringe | shared
		}
	}
}
