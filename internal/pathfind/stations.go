package pathfind

import (
	"math"

	"navwatch/internal/base/geom"
)

// steinerSearch is the reusable state of an A* over points on the edges between cells (Lanthier, Maheshwari and Sack,
// "Approximating Shortest Paths on Weighted Polyhedral Surfaces", 2001). It chooses which areas a path crosses, and
// about where.
//
// An edge has stations at its ends and evenly between. With those alone, a slant of a few voxels through a dear area
// can cost more than the rest of the path, and the wrong route wins. So there are three additions:
//   - Over ground of one cost, a way goes straight on from the station before while that is in sight, as in Theta*.
//   - Where the cost changes, a station floats between each two, to wherever suits the best way to it.
//   - Near a goal or an entry in dear ground, an edge has a station that floats onto the best way to that target.
type steinerSearch struct {
	mesh *Mesh
	goal PolyPoint
	// spacing is the most that even stations are apart, unless the edge is very long.
	spacing float64
	// all[0] is the start. first holds the place of an edge's stations, and of the one at a connection's exit.
	all   []steinerPoint
	first table
	queue queue
	// targets are the points at which stations aim.
	targets []vec2
	// cheapest is the cost of the best path so far, and last is its last station.
	cheapest float64
	last     int32
}

// steinerPoint is a point at which a way enters a cell.
type steinerPoint struct {
	at   vec2
	cost float64
	// merit ranks the ways to the station, the least first. It is -Inf once the search has gone on from there.
	merit    float64
	previous int32
	// view is what the previous station sees of the cell. It is empty if the cost changes here.
	view wedge
	// gate is the cell's edge, or else the connection that ends here.
	gate   ref
	isExit bool
	// An edge's first station has the range of the targets at which its last ones aim.
	firstTarget, endTarget int32
}

// wedge is a [cone] whose sides need not pass through grid points. The zero wedge is empty.
type wedge struct{ right, left vec2 }

func (w wedge) holds(d vec2) bool { return w.right.cross(d) >= 0 && w.left.cross(d) <= 0 && w.wide() }

func (w wedge) wide() bool { return w.right.cross(w.left) > 0 }

// within returns the part of w that is in a wedge which it touches.
func (w wedge) within(other wedge) wedge {
	if !w.wide() {
		return wedge{}
	}
	if w.right.cross(other.right) > 0 {
		w.right = other.right
	}
	if w.left.cross(other.left) < 0 {
		w.left = other.left
	}
	return w
}

// source is a station from which ways lead straight across a cell.
type source struct {
	at    vec2
	cost  float64
	index int32
}

// crossing is a cell as it is seen from a station on its outline or in it, and in part from the station before.
type crossing struct {
	here, before source
	view         wedge
	rate         float64
}

// sourceFor returns the better source for a point of the cell.
func (c *crossing) sourceFor(to vec2) *source {
	if c.view.holds(to.sub(c.before.at)) {
		return &c.before
	}
	return &c.here
}

func (c *crossing) costTo(to vec2) (*source, float64) {
	from := c.sourceFor(to)
	return from, from.cost + c.rate*to.sub(from.at).length()
}

// refract returns the share of an edge at which the way to a target is cheapest, with a cost for the ground beyond.
func (c *crossing) refract(a, b point, target vec2, beyond float64) float64 {
	if c.view.wide() {
		share := refract(a, b, c.before.at, target, c.rate, beyond)
		if c.sourceFor(a.float().add(b.sub(a).float().scale(share))) == &c.before {
			return share
		}
	}
	return refract(a, b, c.here.at, target, c.rate, beyond)
}

const (
	// The spacing of stations is a share of the distance to the goal, within limits. An edge has at most mostGaps.
	spacingShare              = 0.25
	leastSpacing, mostSpacing = 4 * geom.Voxel, 16 * geom.Voxel
	mostGaps                  = 8
	// A station aims at a target up to aimWithin away. Entries may be many, and count only in ground that is dear times
	// the least cost.
	aimWithin, dear = 2 * mostSpacing, 2
	// toll, in grid units, is charged where the cost changes. Without it a way around a vertex could as well go through
	// the dear area there, for no distance, and would then be pinned to that vertex.
	toll = 1
)

// run reports whether it found a path.
func (s *steinerSearch) run(m *Mesh, start, goal PolyPoint) bool {
	s.mesh, s.goal, s.cheapest, s.last = m, goal, math.Inf(1), none
	s.spacing = max(leastSpacing, min(mostSpacing, spacingShare*plan(goal.at.Sub(start.at)).length()))
	s.first.reset()
	s.targets = s.targets[:0]
	s.all, s.queue = append(s.all[:0], steinerPoint{at: plan(start.at), previous: none}), s.queue[:0]
	s.cross(0, start.cell, none)
	for len(s.queue) > 0 && s.queue[0].estimate < s.cheapest {
		index := s.queue.pop().node
		here := &s.all[index]
		if math.IsInf(here.merit, -1) {
			continue
		}
		here.merit = math.Inf(-1)
		if !here.isExit {
			s.cross(index, m.cellOf(here.gate), here.gate.index)
		} else if cell, ok := m.exitCell(m.connection(here.gate)); ok {
			s.cross(index, cell, none)
		}
	}
	return s.last != none
}

// cross offers the ways from a station through its cell.
func (s *steinerSearch) cross(index int32, cell ref, entrance int32) {
	m, here := s.mesh, &s.all[index]
	m.enter(cell)
	before := &s.all[max(0, here.previous)]
	c := crossing{source{here.at, here.cost, index}, source{before.at, before.cost, here.previous}, here.view, m.cost(cell)}
	if cell == s.goal.cell {
		if from, cost := c.costTo(plan(s.goal.at)); cost < s.cheapest {
			s.cheapest, s.last = cost, from.index
		}
	}
	p := &m.patches[cell.slot]
	first := p.cells[cell.index].first
	for i := first; i < p.cells[cell.index].end; i++ {
		// A way turns back only to follow the edge on its cheaper side.
		if e := &p.edges[i]; !m.wall(e) && (i != entrance || c.rate < m.Area(e.beyond).Cost) {
			s.offerEdge(&c, e, p.edges[e.next].from)
		}
	}
	if p.edges[first].has(entries) {
		for i, end := p.connectionsFrom(cell.index); i < end; i++ {
			s.offerConnection(&c, ref{cell.slot, i})
		}
	}
}

func (s *steinerSearch) offerEdge(c *crossing, e *edge, end point) {
	m, start, side := s.mesh, e.from.float(), end.sub(e.from).float()
	beyond, place := m.Area(e.beyond).Cost, s.first.at(m, e.twin)
	if *place == 0 {
		*place = int32(len(s.all))
		s.addEdge(e, end, c.rate, beyond)
	}
	// offer ranks a way by its cost with the rest that lies ahead, and queues it by its cost with the bound.
	offer := func(index int32, to vec2, rest, bound float64) {
		from, cost := c.costTo(to)
		if beyond != c.rate {
			cost += toll * m.least
		}
		if next := &s.all[index]; s.offer(from, index, to, cost, rest, bound) && beyond == c.rate {
			next.view = (wedge{start.sub(from.at), end.float().sub(from.at)})
			if from == &c.before {
				next.view = next.view.within(c.view)
			}
		}
	}
	gaps, index := s.gaps(side), *place
	for ; index <= *place+gaps; index++ {
		if next := &s.all[index]; next.merit > c.before.cost {
			offer(index, next.at, 0, s.bound(next.at))
		}
	}
	if beyond != c.rate {
		ahead, goal := min(beyond, c.rate), plan(s.goal.at)
		if share := c.refract(e.from, end, goal, ahead); share > 0 && share < 1 {
			to := start.add(side.scale(share))
			offer(index+int32(share*float64(gaps)), to, ahead*goal.sub(to).length(), s.bound(to))
		}
		index += gaps
	}
	for _, target := range s.targets[s.all[*place].firstTarget:s.all[*place].endTarget] {
		to := start.add(side.scale(c.refract(e.from, end, target, beyond)))
		// Queued by the usual bound, it would be settled before the best way to it is known.
		rest := beyond * target.sub(to).length()
		offer(index, to, rest, rest+s.bound(target))
		index++
	}
}

func (s *steinerSearch) gaps(side vec2) int32 { return min(mostGaps, int32(side.length()/s.spacing)+1) }

// addEdge adds the stations of an edge between ground of two costs: the even ones, those between, and the aimed ones.
func (s *steinerSearch) addEdge(e *edge, end point, rate, beyond float64) {
	m, first, side := s.mesh, len(s.all), end.sub(e.from).float()
	add := func(at vec2) { s.all = append(s.all, steinerPoint{at: at, merit: math.Inf(1), gate: e.twin}) }
	gaps := s.gaps(side)
	for k := range gaps + 1 {
		add(e.from.float().add(side.scale(float64(k) / float64(gaps))))
	}
	for k := int32(0); k < gaps && beyond != rate; k++ {
		add(vec2{})
	}
	if beyond < rate || beyond == m.least {
		return
	}
	aim := func(target vec2, cell ref) {
		if m.cost(cell) == beyond && target.closestOn(e.from, end).sub(target).length() < aimWithin {
			s.targets = append(s.targets, target)
			add(vec2{})
		}
	}
	s.all[first].firstTarget = int32(len(s.targets))
	aim(plan(s.goal.at), s.goal.cell)
	connections := m.patches[e.twin.slot].Stitch.Links
	for i := 0; i < len(connections) && beyond > dear*m.least; i++ {
		entry, _ := m.ends(&connections[i])
		aim(plan(vec(entry)), ref{e.twin.slot, connections[i].From.Polygon})
	}
	s.all[first].endTarget = int32(len(s.targets))
}

func (s *steinerSearch) offerConnection(c *crossing, gate ref) {
	m := s.mesh
	place := s.first.atConnection(m, gate)
	if *place == 0 {
		*place, s.all = int32(len(s.all)), append(s.all, steinerPoint{merit: math.Inf(1), gate: gate, isExit: true})
	}
	entry, exit := m.ends(m.connection(gate))
	from, cost := c.costTo(plan(vec(entry)))
	cost += m.least * vec(exit).Sub(vec(entry)).Length()
	s.offer(from, *place, plan(vec(exit)), cost, 0, s.bound(plan(vec(exit))))
}

// offer takes a way to a station if it is the best so far, and reports whether it is.
func (s *steinerSearch) offer(from *source, to int32, at vec2, cost, rest, bound float64) bool {
	next := &s.all[to]
	if cost+rest >= next.merit {
		return false
	}
	next.at, next.cost, next.merit, next.previous = at, cost, cost+rest, from.index
	s.queue.push(entry{cost + bound, to})
	return true
}

// bound returns the least that a way from a point to the goal can cost.
func (s *steinerSearch) bound(at vec2) float64 {
	return s.mesh.least * plan(s.goal.at).sub(at).length()
}
