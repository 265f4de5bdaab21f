package pathfind

import (
	"sync"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// destination returns where a path ends: the goal and true, or else the nearest point to it that can be reached.
func (m *Mesh) destination(start, goal PolyPoint) (PolyPoint, bool) {
	end, complete := goal, true
	if from, to := m.component(start.cell), m.component(goal.cell); from != to {
		reached, known := m.onward(from, to)
		if !known {
			return start, false
		}
		if complete = reached[to]; !complete {
			end = m.nearestOfComponents(start, goal, reached)
		}
	}
	if !m.avoids() {
		return end, complete
	}
	// Components know nothing of avoided areas. A flood finds out far sooner than a search that fails.
	f, _ := floods.Get().(*flood)
	defer floods.Put(f)
	switch {
	case f.run(m, start.cell, end):
		return end, complete
	case len(f.missing) > 0 && m.trace != nil:
		f.wantMissing(m, end)
		return start, false
	}
	return m.nearestOf(start, goal, func(cell ref) bool { return *f.seen.atCell(m, cell) != 0 }).best, false
}

// onward returns the components that can be reached from one, or enough of them to include another. They are not known
// while a tile that names one is missing.
func (m *Mesh) onward(from, to tile.Component) (reached map[tile.Component]bool, known bool) {
	reached = map[tile.Component]bool{from: true}
	var missing []geom.Coord
	for pending := []tile.Component{from}; len(pending) > 0; pending = pending[1:] {
		slot, held := m.slots[pending[0].Tile]
		if !held {
			missing = append(missing, pending[0].Tile)
			continue
		}
		for _, way := range m.patches[slot].Stitch.OneWayReach {
			if way.Island == pending[0].Island && !reached[way.To] {
				reached[way.To], pending = true, append(pending, way.To)
				if way.To == to {
					return reached, true
				}
			}
		}
	}
	for _, coord := range missing {
		m.need(coord)
	}
	return reached, len(missing) == 0 || m.trace == nil
}

// nearestOf looks among some cells for a point that is closer to goal than start is.
func (m *Mesh) nearestOf(start, goal PolyPoint, admits func(cell ref) bool) finder {
	gap := goal.at.Sub(start.at)
	reach := gap.Length()
	f := finder{mesh: m, at: goal.at, reach: geom.Vec{reach, reach, reach}, admits: admits, best: start, least: gap.Dot(gap)}
	f.scan()
	return f
}

func (m *Mesh) nearestOfComponents(start, goal PolyPoint, components map[tile.Component]bool) PolyPoint {
	f := m.nearestOf(start, goal, func(cell ref) bool { return components[m.component(cell)] })
	if m.trace != nil {
		if leads := m.leads(components); len(leads) > 0 {
			f.rely(leads...)
		}
	}
	return f.best
}

// leads returns the missing tiles in which some components go on.
func (m *Mesh) leads(components map[tile.Component]bool) (tiles []geom.Coord) {
	for slot := range m.patches {
		p := &m.patches[slot]
		if p.Tile == nil {
			continue
		}
		lead := func(from int32, to geom.Coord) {
			if _, held := m.slots[to]; !held && components[p.piece(from).Component] {
				tiles = append(tiles, to)
			}
		}
		for i := 0; p.leadsOut && i < len(p.Stitch.PortalSpans); i++ {
			portal := &p.Tile.Portals[p.Stitch.PortalSpans[i].Portal]
			lead(portal.Polygon, p.Coord.Beyond(portal.Side))
		}
		for _, c := range p.Stitch.Links {
			lead(c.From.Polygon, c.To.Tile)
		}
	}
	return tiles
}

// flood marks the cells that can be reached from one, those nearest to a goal first.
type flood struct {
	seen  table
	cells []ref
	queue queue
	// missing lists the tiles into which it could not go on, in the order in which it met them.
	missing []geom.Coord
}

var floods = sync.Pool{New: func() any { return new(flood) }}

// run stops, and returns true, if it reaches the goal.
func (f *flood) run(m *Mesh, start ref, goal PolyPoint) bool {
	f.seen.reset()
	f.cells, f.queue, f.missing = f.cells[:0], f.queue[:0], f.missing[:0]
	add := func(cell ref, at point) {
		if seen := f.seen.atCell(m, cell); *seen == 0 {
			*seen = 1
			f.queue.push(entry{at.float().sub(plan(goal.at)).length(), int32(len(f.cells))})
			f.cells = append(f.cells, cell)
		}
	}
	for add(start, point{}); len(f.queue) > 0; {
		cell := f.cells[f.queue.pop().node]
		if cell == goal.cell {
			return true
		}
		p := &m.patches[cell.slot]
		for i := p.cells[cell.index].first; i < p.cells[cell.index].end; i++ {
			e := &p.edges[i]
			middle := e.from.float().add(p.edges[e.next].from.float()).scale(0.5).round()
			if !m.wall(e) {
				add(m.cellOf(e.twin), middle)
			} else if e.twin.slot == absent {
				f.missing = append(f.missing, p.beyond(e))
			}
		}
		for i, end := p.connectionsFrom(cell.index); i < end; i++ {
			c := &p.Stitch.Links[i]
			if _, held := m.slots[c.To.Tile]; !held {
				f.missing = append(f.missing, c.To.Tile)
			} else if beyond, ok := m.exitCell(c); ok {
				_, exit := m.ends(c)
				add(beyond, planPoint(exit))
			}
		}
	}
	return false
}

// wantMissing asks for the first of the missing tiles, which mostly lead to the goal. Their number grows with the
// mesh, so that a flood of a whole world takes few tries.
func (f *flood) wantMissing(m *Mesh, goal PolyPoint) {
	for _, coord := range f.missing[:min(len(f.missing), 8+len(m.slots)/2)] {
		m.need(coord)
	}
	middle := m.grid.Global(f.missing[0], geom.Point{X: m.grid.TileUnits() / 2, Z: m.grid.TileUnits() / 2})
	m.wantLine(planPoint(middle), plan(goal.at).round())
}

// beyond returns the tile on the other side of a border edge.
func (p *tileMesh) beyond(e *edge) geom.Coord {
	inward := plan(p.edges[e.next].from.sub(e.from).float().leftward()).round()
	return geom.Coord{I: p.Coord.I - inward.x, J: p.Coord.J - inward.z}
}
