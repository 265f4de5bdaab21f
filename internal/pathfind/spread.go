package pathfind

import (
	"sync"

	"navwatch/internal/base/geom"
)

// spread visits the cells around a point, in the order in which a growing disc would flood them. So it reaches
// another storey only by a way that lies within the disc.
type spread struct {
	cells []ref
	seen  map[ref]struct{}
	queue queue
}

var spreads = sync.Pool{New: func() any { return &spread{seen: map[ref]struct{}{}} }}

// spread calls visit with each cell until the disc's radius passes the limit, which visit may lower. It goes on from
// a cell only if visit returns true.
func (m *Mesh) spread(start ref, centre vec2, limit *float64, visit func(cell ref) bool) {
	s, _ := spreads.Get().(*spread)
	defer spreads.Put(s)
	clear(s.seen)
	s.cells, s.queue = append(s.cells[:0], start), append(s.queue[:0], entry{})
	for len(s.queue) > 0 && s.queue[0].estimate <= *limit {
		next := s.queue.pop()
		cell := s.cells[next.node]
		if _, seen := s.seen[cell]; seen {
			continue
		}
		s.seen[cell] = (struct{}{})
		if !visit(cell) {
			continue
		}
		p := &m.patches[cell.slot]
		for i := p.cells[cell.index].first; i < p.cells[cell.index].end; i++ {
			e := &p.edges[i]
			if m.wall(e) && e.twin.slot != absent {
				continue
			}
			switch radius := max(next.estimate, centre.closestOn(e.from, p.edges[e.next].from).sub(centre).length()); {
			case radius > *limit:
			case e.twin.slot == absent:
				if m.trace != nil {
					m.traceFringe(cell)
				}
			default:
				s.queue.push(entry{radius, int32(len(s.cells))})
				s.cells = append(s.cells, m.cellOf(e.twin))
			}
		}
	}
}

// Wall is the nearest point of the mesh's edge.
type Wall struct {
	At PolyPoint
	// Distance is in plan, and in the level's units.
	Distance float64
	// Normal points from the wall towards the start.
	Normal geom.Vec
}

// NearestWall returns the nearest wall of start's own floor, if there is one within a radius.
func (m *Mesh) NearestWall(start PolyPoint, radius float64) (Wall, bool) {
	centre, least := plan(start.at), radius/m.grid.Unit()
	wall, at := ref{none, none}, vec2{}
	m.spread(start.cell, centre, &least, func(cell ref) bool {
		p := &m.patches[cell.slot]
		for i := p.cells[cell.index].first; i < p.cells[cell.index].end; i++ {
			e := &p.edges[i]
			if !m.wall(e) {
				continue
			}
			switch on := centre.closestOn(e.from, p.edges[e.next].from); {
			case !(on.sub(centre).length() <= least):
			case e.twin.slot != absent:
				wall, at, least = ref{cell.slot, i}, on, on.sub(centre).length()
			case m.avoids(): // the missing ground may be avoided
				m.enter(cell)
			}
		}
		return true
	})
	if wall.slot == none {
		return Wall{}, false
	}
	normal := m.along(wall).float().leftward()
	if away := centre.sub(at); least > 1 { // any nearer, the direction is noise
		normal = geom.Vec{away.x / least, 0, away.z / least}
	}
	return Wall{m.settle(m.cellOf(wall), at), least * m.grid.Unit(), normal}, true
}
