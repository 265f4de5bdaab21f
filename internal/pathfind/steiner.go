package pathfind

import (
	"math"

	"navwatch/internal/base/geom"
)

// steinerSearch is the reusable state of an A* over points on the edges between polygons (Lanthier, Maheshwari and Sack,
// "Approximating Shortest Paths on Weighted Polyhedral Surfaces", 2001). It chooses which areas a path crosses, and
// about where.
//
// An edge has such Steiner points at its ends and evenly between. With those alone, a slant of a few voxels through a
// costly area can cost more than the rest of the path, and the wrong route wins. So there are three additions:
//   - Over ground of one cost, a way goes straight on from the point before while that is in sight, as in Theta*.
//   - Where the cost changes, a point floats between each two, to wherever suits the best way to it.
//   - Near a goal or an entry in costly ground, an edge has a point that floats onto the best way to that target.
type steinerSearch struct {
	mesh   *Mesh
	goal   PolyPoint
	toGoal goalBound
	// spacing is the most that even points are apart, unless the edge is very long.
	spacing float64
	// all[0] is the start. first holds the place of an edge's points, and of the point at a link's exit.
	all   []steinerPoint
	first table
	queue queue
	// targets are the points at which points aim.
	targets []geom.XZ
	// cheapest is the cost of the best path so far, and last is its last point.
	cheapest float64
	last     int32
}

// steinerPoint is a point at which a way enters a polygon.
type steinerPoint struct {
	at   geom.XZ
	cost float64
	// merit ranks the ways to the point, the least first. It is -Inf once the search has gone on from there.
	merit    float64
	previous int32
	// view is what the previous point sees of the polygon. It is empty if the cost changes here.
	view wedge
	// gate is the polygon's edge, or else the link that ends here.
	gate   ref
	isExit bool
	// An edge's first point has the range of the targets at which its last points aim.
	firstTarget, endTarget int32
}

// wedge is a [cone] whose sides need not pass through grid points. The zero wedge is empty.
type wedge struct{ right, left geom.XZ }

func (w wedge) holds(d geom.XZ) bool {
	return w.right.Cross(d) >= 0 && w.left.Cross(d) <= 0 && w.wide()
}

func (w wedge) wide() bool { return w.right.Cross(w.left) > 0 }

// within returns the part of w that is in a wedge which it touches.
func (w wedge) within(other wedge) wedge {
	if !w.wide() {
		return wedge{}
	}
	if w.right.Cross(other.right) > 0 {
		w.right = other.right
	}
	if w.left.Cross(other.left) < 0 {
		w.left = other.left
	}
	return w
}

// source is a point from which ways lead straight across a polygon.
type source struct {
	at    geom.XZ
	cost  float64
	index int32
}

// crossing is a polygon as it is seen from a point on its outline or in it, and in part from the point before.
type crossing struct {
	here, before source
	view         wedge
	rate         float64
}

// sourceFor returns the better source for a point of the polygon.
func (c *crossing) sourceFor(to geom.XZ) *source {
	if c.view.holds(to.Sub(c.before.at)) {
		return &c.before
	}
	return &c.here
}

func (c *crossing) costTo(to geom.XZ) (*source, float64) {
	from := c.sourceFor(to)
	return from, from.cost + c.rate*to.Sub(from.at).Length()
}

// refract returns the share of an edge at which the way to a target is cheapest, with a cost for the ground beyond.
func (c *crossing) refract(a, b point, target geom.XZ, beyond float64) float64 {
	if c.view.wide() {
		share := refract(a, b, c.before.at, target, c.rate, beyond)
		if c.sourceFor(a.float().Add(b.sub(a).float().Scale(share))) == &c.before {
			return share
		}
	}
	return refract(a, b, c.here.at, target, c.rate, beyond)
}

const (
	// The spacing of points is a share of the distance to the goal, within limits. An edge has at most mostGaps.
	spacingShare              = 0.25
	leastSpacing, mostSpacing = 4 * geom.Voxel, 16 * geom.Voxel
	mostGaps                  = 8
	// A point aims at a target up to aimWithin away. Entries may be many, and count only in ground that costs costlyFactor times
	// the least cost.
	aimWithin, costlyFactor = 2 * mostSpacing, 2
	// toll, in grid units, is charged where the cost changes. Without it a way around a vertex could as well go through
	// the costly area there, for no distance, and would then be pinned to that vertex.
	toll = 1
)

// run reports whether it found a path.
func (s *steinerSearch) run(m *Mesh, start, goal PolyPoint) bool {
	s.mesh, s.goal, s.cheapest, s.last = m, goal, math.Inf(1), none
	s.spacing = max(leastSpacing, min(mostSpacing, spacingShare*goal.at.Sub(start.at).XZ().Length()))
	s.toGoal.reset(m, goal.at.XZ(), false)
	s.first.reset()
	s.targets = s.targets[:0]
	s.all, s.queue = append(s.all[:0], steinerPoint{at: start.at.XZ(), previous: none}), s.queue[:0]
	s.cross(0, start.poly, none)
	for len(s.queue) > 0 && s.queue[0].estimate < s.cheapest && !m.failed() {
		index := s.queue.pop().node
		here := &s.all[index]
		if math.IsInf(here.merit, -1) {
			continue
		}
		here.merit = math.Inf(-1)
		if !here.isExit {
			s.cross(index, m.polyOf(here.gate), here.gate.index)
		} else if poly, ok := m.exitPoly(m.link(here.gate)); ok {
			s.cross(index, poly, none)
		}
	}
	return s.last != none
}

// cross offers the ways from a point through its polygon.
func (s *steinerSearch) cross(index int32, poly ref, entrance int32) {
	m, here := s.mesh, &s.all[index]
	m.enter(poly)
	before := &s.all[max(0, here.previous)]
	c := crossing{source{here.at, here.cost, index}, source{before.at, before.cost, here.previous}, here.view, m.cost(poly)}
	if poly == s.goal.poly {
		if from, cost := c.costTo(s.goal.at.XZ()); cost < s.cheapest {
			s.cheapest, s.last = cost, from.index
		}
	}
	p := m.tile(poly.slot)
	first := p.polys[poly.index].first
	for i := first; i < p.polys[poly.index].end; i++ {
		// A way turns back only to follow the edge on its cheaper side.
		if e := &p.edges[i]; !m.wall(e) && (i != entrance || c.rate < m.Area(e.beyond).Cost) {
			s.offerEdge(&c, e, p.edges[e.next].from)
		}
	}
	if p.edges[first].has(linked) {
		for i, end := p.linksFrom(poly.index); i < end; i++ {
			s.offerLink(&c, ref{poly.slot, i})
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
	offer := func(index int32, to geom.XZ, rest, bound float64) {
		from, cost := c.costTo(to)
		if beyond != c.rate {
			cost += toll * m.least
		}
		if next := &s.all[index]; s.offer(from, index, to, cost, rest, bound) && beyond == c.rate {
			next.view = (wedge{start.Sub(from.at), end.float().Sub(from.at)})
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
		ahead, goal := min(beyond, c.rate), s.goal.at.XZ()
		if share := c.refract(e.from, end, goal, ahead); share > 0 && share < 1 {
			to := start.Add(side.Scale(share))
			offer(index+int32(share*float64(gaps)), to, ahead*goal.Sub(to).Length(), s.bound(to))
		}
		index += gaps
	}
	for _, target := range s.targets[s.all[*place].firstTarget:s.all[*place].endTarget] {
		to := start.Add(side.Scale(c.refract(e.from, end, target, beyond)))
		// Queued by the usual bound, it would be settled before the best way to it is known.
		rest := beyond * target.Sub(to).Length()
		offer(index, to, rest, rest+s.bound(target))
		index++
	}
}

func (s *steinerSearch) gaps(side geom.XZ) int32 {
	return min(mostGaps, int32(side.Length()/s.spacing)+1)
}

// addEdge adds the points of an edge between ground of two costs: the evenly spaced, the floating and the aimed.
func (s *steinerSearch) addEdge(e *edge, end point, rate, beyond float64) {
	m, first, side := s.mesh, len(s.all), end.sub(e.from).float()
	add := func(at geom.XZ) { s.all = append(s.all, steinerPoint{at: at, merit: math.Inf(1), gate: e.twin}) }
	gaps := s.gaps(side)
	for k := range gaps + 1 {
		add(e.from.float().Add(side.Scale(float64(k) / float64(gaps))))
	}
	for k := int32(0); k < gaps && beyond != rate; k++ {
		add(geom.XZ{})
	}
	if beyond < rate || beyond == m.least {
		return
	}
	aim := func(target geom.XZ, poly ref) {
		if m.cost(poly) == beyond && closestOn(e.from, end, target).Sub(target).Length() < aimWithin {
			s.targets = append(s.targets, target)
			add(geom.XZ{})
		}
	}
	s.all[first].firstTarget = int32(len(s.targets))
	aim(s.goal.at.XZ(), s.goal.poly)
	links := m.tile(e.twin.slot).Stitch.Links
	for i := 0; i < len(links) && beyond > costlyFactor*m.least; i++ {
		entry, _ := m.ends(&links[i])
		aim(entry.Vec().XZ(), ref{e.twin.slot, links[i].From.Polygon})
	}
	s.all[first].endTarget = int32(len(s.targets))
}

func (s *steinerSearch) offerLink(c *crossing, gate ref) {
	m := s.mesh
	place := s.first.atLink(m, gate)
	if *place == 0 {
		*place, s.all = int32(len(s.all)), append(s.all, steinerPoint{merit: math.Inf(1), gate: gate, isExit: true})
	}
	entry, exit := m.ends(m.link(gate))
	from, cost := c.costTo(entry.Vec().XZ())
	cost += m.linkCost(m.link(gate))
	s.offer(from, *place, exit.Vec().XZ(), cost, 0, s.bound(exit.Vec().XZ()))
}

// offer takes a way to a point if it is the best so far, and reports whether it is.
func (s *steinerSearch) offer(from *source, to int32, at geom.XZ, cost, rest, bound float64) bool {
	next := &s.all[to]
	if cost+rest >= next.merit {
		return false
	}
	next.at, next.cost, next.merit, next.previous = at, cost, cost+rest, from.index
	s.queue.push(entry{cost + bound, to})
	return true
}

// bound returns the least that a way from a point to the goal can cost.
func (s *steinerSearch) bound(at geom.XZ) float64 {
	return s.mesh.least * s.toGoal.from(at)
}
