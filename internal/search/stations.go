package search

import (
	"math"

	"navwatch/internal/geom"
)

// stations is the reusable state of an A* over points on the edges between cells (Lanthier, Maheshwari and Sack,
// "Approximating Shortest Paths on Weighted Polyhedral Surfaces", 2001). It chooses which areas a path crosses, and
// about where.
//
// An edge has fixed stations at its ends and evenly between. With those alone, a narrow stream would cost as much as
// the slant from a station on one bank to the next on the other. So between each two there is also one that floats to
// wherever suits the best way to it.
type stations struct {
	mesh *Mesh
	goal Spot
	// spacing is the most that fixed stations are apart, unless the edge is very long.
	spacing float64
	// all[0] is the start. first holds the place of an edge's stations, and of the one at a connection's exit.
	all   []station
	first table
	queue queue
	// cheapest is the cost of the best path so far, and last is its last station.
	cheapest float64
	last     int32
}

// station is a point at which a way enters a cell.
type station struct {
	at   vec2
	cost float64
	// merit ranks the ways to the station, the least first. It is -Inf once the search has gone on from there.
	merit    float64
	previous int32
	// gate is the cell's edge, or else the connection that ends here.
	gate   ref
	isExit bool
}

const (
	// The spacing of stations is a share of the distance to the goal, within limits. An edge has at most mostGaps.
	spacingShare              = 0.25
	leastSpacing, mostSpacing = 4 * geom.Voxel, 16 * geom.Voxel
	mostGaps                  = 8
	// toll, in grid units, is charged where the cost changes. Without it a way around a vertex could as well go through
	// the dear area there, for no distance, and would then be pinned to that vertex.
	toll = 1
)

// run reports whether it found a path.
func (s *stations) run(m *Mesh, start, goal Spot) bool {
	s.mesh, s.goal, s.cheapest, s.last = m, goal, math.Inf(1), none
	s.spacing = max(leastSpacing, min(mostSpacing, spacingShare*plan(goal.at.Sub(start.at)).length()))
	s.first.reset()
	s.all, s.queue = append(s.all[:0], station{at: plan(start.at), previous: none}), s.queue[:0]
	s.cross(0, start.cell, none)
	for len(s.queue) > 0 && s.queue[0].estimate < s.cheapest {
		index := s.queue.pop().node
		here := &s.all[index]
		if math.IsInf(here.merit, -1) {
			continue
		}
		if here.merit = math.Inf(-1); !here.isExit {
			s.cross(index, m.cellOf(here.gate), here.gate.index)
		} else if cell, ok := m.exitCell(m.connection(here.gate)); ok {
			s.cross(index, cell, none)
		}
	}
	return s.last != none
}

// cross offers the ways from a station through its cell.
func (s *stations) cross(from int32, cell ref, entrance int32) {
	m, here := s.mesh, s.all[from]
	m.enter(cell)
	p, rate := &m.patches[cell.slot], m.cost(cell)
	if total := here.cost + rate*plan(s.goal.at).sub(here.at).length(); cell == s.goal.cell && total < s.cheapest {
		s.cheapest, s.last = total, from
	}
	c := &p.cells[cell.index]
	for i := c.first; i < c.end; i++ {
		// A way turns back only to follow the edge on its cheaper side.
		if e := &p.edges[i]; !m.wall(e) && (i != entrance || rate < m.Area(e.beyond).Cost) {
			s.offerEdge(from, rate, e, p.edges[e.next].from)
		}
	}
	if p.edges[c.first].has(entries) {
		for i, end := p.connectionsFrom(cell.index); i < end; i++ {
			s.offerConnection(from, rate, ref{cell.slot, i})
		}
	}
}

func (s *stations) offerEdge(from int32, rate float64, e *edge, end point) {
	m, at, cost := s.mesh, s.all[from].at, s.all[from].cost
	start, side := e.from.float(), end.sub(e.from).float()
	gaps := min(mostGaps, int32(side.length()/s.spacing)+1)
	first := s.place(s.first.at(m, e.twin), 2*gaps+1, station{gate: e.twin})
	// ahead guesses the cost of the ground between the edge and the goal.
	ahead := m.Area(e.beyond).Cost
	if ahead != rate {
		cost += toll * m.least
		if m.cellOf(e.twin) != s.goal.cell {
			ahead = min(ahead, rate)
		}
	}
	for k := range gaps + 1 {
		if next := &s.all[first+k]; next.merit > cost {
			to := start.add(side.scale(float64(k) / float64(gaps)))
			total := cost + rate*to.sub(at).length()
			s.offer(from, first+k, to, total, total)
		}
	}
	if share := refract(e.from, end, at, plan(s.goal.at), rate, ahead); share > 0 && share < 1 {
		to := start.add(side.scale(share))
		total := cost + rate*to.sub(at).length()
		s.offer(from, first+gaps+1+int32(share*float64(gaps)), to, total, total+ahead*plan(s.goal.at).sub(to).length())
	}
}

func (s *stations) offerConnection(from int32, rate float64, gate ref) {
	m := s.mesh
	entry, exit := m.ends(m.connection(gate))
	total := s.all[from].cost + rate*plan(vec(entry)).sub(s.all[from].at).length() + m.least*vec(exit).Sub(vec(entry)).Length()
	s.offer(from, s.place(s.first.atConnection(m, gate), 1, station{gate: gate, isExit: true}), plan(vec(exit)), total, total)
}

// place returns the first of a gate's stations, which it adds if they are new.
func (s *stations) place(first *int32, count int32, blank station) int32 {
	if *first == 0 {
		*first, blank.merit = int32(len(s.all)), math.Inf(1)
		for range count {
			s.all = append(s.all, blank)
		}
	}
	return *first
}

func (s *stations) offer(from, to int32, at vec2, cost, merit float64) {
	if next := &s.all[to]; merit < next.merit {
		next.at, next.cost, next.merit, next.previous = at, cost, merit, from
		s.queue.push(entry{cost + s.mesh.least*plan(s.goal.at).sub(at).length(), to})
	}
}

// refract returns the share of the segment from a to b at which a way between two points touches it most cheaply, given
// the costs before and after. Between the ends that is Snell's law. Within a unit of an end it is the end.
func refract(a, b point, from, to vec2, before, after float64) float64 {
	length := b.sub(a).length()
	along := b.sub(a).float().scale(1 / length)
	from, to = from.sub(a.float()), to.sub(a.float())
	// Now x runs along the segment, and z is the distance from its line.
	from, to = vec2{along.dot(from), math.Abs(along.cross(from))}, vec2{along.dot(to), math.Abs(along.cross(to))}
	var x float64
	if before == after && from.z+to.z > 0 {
		x = from.x + (to.x-from.x)*from.z/(from.z+to.z)
	} else {
		const precision = 1.0 / 8
		low, high := max(0, min(from.x, to.x, length)), min(length, max(from.x, to.x, 0))
		for x = (low + high) / 2; high-low > precision; x = (low + high) / 2 {
			in, out := vec2{x - from.x, from.z}, vec2{x - to.x, to.z}
			if before*in.x*out.length()+after*out.x*in.length() > 0 {
				high = x
			} else {
				low = x
			}
		}
	}
	switch {
	case x < 1:
		return 0
	case x > length-1:
		return 1
	}
	return x / length
}
