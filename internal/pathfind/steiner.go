package pathfind

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/prefetch"
)

// steinerSearch is the reusable state of an A* over points on the edges between polygons (Lanthier, Maheshwari and Sack,
// "Approximating Shortest Paths on Weighted Polyhedral Surfaces", 2001). It chooses which areas a path crosses, and
// about where.
//
// The points are as far apart as the cost of the whole path allows, so on a long path most edges have one. With evenly
// spaced points alone, a slant of a few voxels through a costly area can cost more than the rest of the path, and the
// wrong route wins. So there are three additions:
//   - Over ground of one cost, a way is priced as if pulled taut: it goes straight on from its last bend while that is in
//     sight, as in Theta*, and otherwise bends at the vertex that hides it.
//   - Where the cost changes, a point floats between each two, to wherever suits the best way to it.
//   - Near a goal or an entry in costly ground, an edge has a point that floats onto the best way to that target.
type steinerSearch struct {
	mesh     *Mesh
	estimate *estimate
	// weight scales the estimate in the queue's order.
	weight float64
	goal   PolyPoint
	// arrivals is set in a search that runs from a path's goal to its start.
	arrivals *arrivals
	// spacing is the least that even points are apart. Between two of them, a way costs at most grain, if that leaves them
	// further apart.
	spacing, grain float64
	// all[0] is the start. first holds the place of an edge's points, and of the point at a link's far end.
	all   []steinerPoint
	first table
	// entered holds 1 + the index of a point from which each polygon was crossed, once the search has one from the goal beside it.
	entered table
	queue   queue
	// targets are the points at which points aim.
	targets []geom.XZ
	// cheapest is the cost of the best path so far, and last is the last point on it.
	cheapest float64
	last     int32
}

// steinerPoint is a point at which a way enters a polygon.
type steinerPoint struct {
	at   geom.XZ
	cost float64
	// merit ranks the ways to the point, the least first. It is -Inf once the search has gone on from there.
	merit float64
	// bend is where the way last turned, and view is what that sees of the polygon. The view is empty if the cost changes here.
	bend source
	view wedge
	// gate is the polygon's edge, or else the link that ends here.
	gate   ref
	isExit bool
	// An edge's first point has the number of its even points, which is 0 for a short edge between two costs,
	// and the range of the targets at which its last points aim.
	evenPoints             uint8
	firstTarget, endTarget int32
}

func (p *steinerPoint) settled() bool { return p.merit < -math.MaxFloat64 }

// wedge is a [cone] whose sides need not pass through grid points. Each side reaches to the vertex that bounds it. The zero
// wedge is empty.
type wedge struct{ right, left geom.XZ }

func (w *wedge) wide() bool { return w.right.Cross(w.left) > 0 }

// narrow cuts the wedge down to the part in another, which it touches.
func (w *wedge) narrow(other *wedge) {
	if w.right.Cross(other.right) > 0 {
		w.right = other.right
	}
	if w.left.Cross(other.left) < 0 {
		w.left = other.left
	}
}

// source is a point from which ways lead straight across a polygon.
type source struct {
	at   geom.XZ
	cost float64
	// previous is the last point on the way there at which the cost changes or a link ends, or else the start.
	previous int32
}

// crossing is a polygon as it is seen from a point on its outline or in it, and from the bend before.
type crossing struct {
	here, bend source
	view       wedge
	// right and left are the ends of the edge through which the bend sees the polygon.
	right, left geom.XZ
	seen        bool
	rate        float64
}

// sourceFor returns the last bend of the way to a point of the polygon, and the directions in which that is known to see.
func (c *crossing) sourceFor(to geom.XZ) (source, wedge) {
	if !c.seen {
		return c.here, wedge{}
	}
	from, heading := c.bend, to.Sub(c.bend.at)
	var side, end geom.XZ
	var turn float64
	switch {
	case c.view.right.Cross(heading) < 0:
		side, end, turn = c.view.right, c.right, -1
	case c.view.left.Cross(heading) > 0:
		side, end, turn = c.view.left, c.left, 1
	default:
		return from, c.view
	}
	from.at, from.cost = from.at.Add(side), from.cost+float64(c.rate*side.Length())
	// The edge's end may hide the point too. The vertices between the two are forgotten, which makes the way a little short.
	toEnd := end.Sub(from.at)
	if toEnd.Dot(toEnd) < 1 || turn*toEnd.Cross(to.Sub(from.at)) >= 0 {
		from.at, from.cost = end, from.cost+float64(c.rate*toEnd.Length())
		return from, wedge{}
	}
	return from, wedge{c.right.Sub(from.at), c.left.Sub(from.at)}
}

func (c *crossing) costFrom(from *source, to geom.XZ) float64 {
	return from.cost + float64(c.rate*to.Sub(from.at).Length())
}

// refract returns the share of an edge at which the way to a target is cheapest, with a cost for the ground beyond.
func (c *crossing) refract(a, b point, target geom.XZ, beyond float64) float64 {
	if !c.seen {
		return refract(a, b, c.here.at, target, c.rate, beyond)
	}
	share := refract(a, b, c.bend.at, target, c.rate, beyond)
	if from, _ := c.sourceFor(a.float().Add(b.sub(a).float().Scale(share))); from.at != c.bend.at {
		return refract(a, b, from.at, target, c.rate, beyond)
	}
	return share
}

const (
	// The least spacing of points is a share of the distance to the goal, within limits. An edge has at most mostGaps.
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

// begin starts a search whose estimate, weight, grain and arrivals are set.
func (s *steinerSearch) begin(m *Mesh, start, goal PolyPoint) {
	s.mesh, s.goal, s.cheapest, s.last = m, goal, math.Inf(1), none
	s.spacing = max(leastSpacing, min(mostSpacing, spacingShare*goal.at.Sub(start.at).XZ().Length()))
	s.first.reset()
	s.targets, s.queue = s.targets[:0], s.queue[:0]
	s.all = append(s.all[:0], steinerPoint{at: start.at.XZ(), bend: source{previous: none}})
	s.cross(0, start.poly)
}

// least returns the least key in the queue.
func (s *steinerSearch) least() float64 {
	if len(s.queue) == 0 {
		return math.Inf(1)
	}
	return s.queue[0].estimate
}

// reweigh orders the queue by another weight.
func (s *steinerSearch) reweigh(weight float64) {
	entries := s.queue
	s.queue = s.queue[:0]
	for _, e := range entries {
		if p := &s.all[e.node]; !p.settled() {
			s.queue.push(entry{e.estimate + float64((weight-s.weight)*s.estimate.from(p.at)), e.node})
		}
	}
	s.weight = weight
}

// settle takes the next point from the queue, and returns the polygon that it enters, if the search can go on there.
func (s *steinerSearch) settle() (index int32, poly ref, ok bool) {
	index = s.queue.pop().node
	here := &s.all[index]
	if here.settled() {
		return index, poly, false
	}
	here.merit = math.Inf(-1)
	poly, ok = s.polyAt(index)
	return index, poly, ok
}

// enter notes a point from which a polygon is crossed, unless that has a cheaper one.
func (s *steinerSearch) enter(index int32, poly ref) {
	if entered := s.entered.atPoly(s.mesh, poly); *entered == 0 || s.all[index].cost < s.all[*entered-1].cost {
		*entered = index + 1
	}
}

// enterSettled notes the points that have been settled so far.
func (s *steinerSearch) enterSettled(start ref) {
	s.entered.reset()
	s.enter(0, start)
	for index := int32(1); int(index) < len(s.all); index++ {
		if s.all[index].settled() {
			if poly, ok := s.polyAt(index); ok {
				s.enter(index, poly)
			}
		}
	}
}

// polyAt returns the polygon that a point other than the start enters, and whether a way can go on there.
func (s *steinerSearch) polyAt(index int32) (ref, bool) {
	m, here := s.mesh, &s.all[index]
	switch {
	case !here.isExit:
		return m.polyOf(here.gate), true
	case s.arrivals == nil:
		return m.exitPoly(m.link(here.gate))
	}
	poly := ref{here.gate.slot, m.link(here.gate).From.Polygon}
	return poly, m.open(poly)
}

// cross offers the ways from a point through its polygon.
func (s *steinerSearch) cross(index int32, poly ref) {
	m, here := s.mesh, &s.all[index]
	m.enter(poly)
	p := m.tile(poly.slot)
	first, end := p.polys[poly.index].first, p.polys[poly.index].end
	c := crossing{here: source{here.at, here.cost, index}, bend: here.bend, view: here.view, seen: here.view.wide()}
	entrance := int32(none)
	if s.setsOut(index) {
		c.rate = m.cost(poly)
	} else {
		entrance = here.gate.index
		e := &p.edges[entrance]
		c.rate, c.right, c.left = s.estimate.rates[m.edge(e.twin).beyond], p.edges[e.next].from.float(), e.from.float()
		if c.rate == s.estimate.rates[e.beyond] {
			c.here.previous = here.bend.previous
			if !c.seen && c.view.right.Dot(c.view.left) <= 0 { // the bend is on the edge, and sees all
				c.here = here.bend
			}
		}
	}
	if poly == s.goal.poly {
		from, _ := c.sourceFor(s.goal.at.XZ())
		if cost := c.costFrom(&from, s.goal.at.XZ()); cost < s.cheapest {
			s.cheapest, s.last = cost, from.previous
		}
	}
	for i := first; i < end; i++ {
		e := &p.edges[i]
		// A way turns back only to follow the edge on its cheaper side.
		if m.wall(e) || i == entrance && c.rate >= s.estimate.rates[e.beyond] || e.has(pocket) && s.deadEnd(p, e) {
			continue
		}
		s.offerEdge(&c, ref{poly.slot, i}, e, p.edges[e.next].from)
	}
	s.offerLinks(&c, poly, p.edges[first].has(linked))
}

// deadEnd reports whether a pocket has nothing for a path: not its goal, and no other cost.
func (s *steinerSearch) deadEnd(p *tileMesh, mouth *edge) bool {
	return s.arrivals == nil && p.summary.areaBoxes == nil && !p.behind(mouth, s.goal.poly)
}

// portal is an edge as a crossing leaves its polygon through it.
type portal struct {
	right, left geom.XZ
	twin        ref
	// beyond is the cost of the ground there.
	beyond float64
}

func (g *portal) at(share float64) geom.XZ { return g.right.Add(g.left.Sub(g.right).Scale(share)) }

func (s *steinerSearch) offerEdge(c *crossing, at ref, e *edge, end point) {
	m, g := s.mesh, portal{e.from.float(), end.float(), e.twin, s.estimate.rates[e.beyond]}
	number := s.first.at(m, at)
	place := *number
	if place == 0 {
		place = int32(len(s.all))
		*number = place
		if g.beyond == c.rate { // the two sides share their points
			*s.first.at(m, e.twin) = place
		}
		prefetch.Around(m.edge(e.twin))
		s.addEdge(&g, c.rate)
	}
	head := &s.all[place]
	if head.evenPoints == 0 {
		s.offerShortEdge(c, &g, place)
		return
	}
	if s.weight > 1 && head.evenPoints == 1 && head.gate == at && head.merit <= math.MaxFloat64 && s.merges(c, head) {
		return
	}
	// A key must also bound the ways that pass between two points: in a search from the goal, and on the way out of
	// costly ground from a start or a link's exit, where no point need be near.
	allowance := 0.0
	if g.beyond == c.rate && (s.arrivals != nil || head.evenPoints > 1 && c.rate > costlyFactor*m.least && s.setsOut(c.here.previous)) {
		allowance = c.rate * g.left.Sub(g.right).Length() / float64(2*max(1, head.evenPoints-1))
	}
	index := place + int32(head.evenPoints)
	for k := place; k < index; k++ {
		if next := &s.all[k]; next.merit > c.bend.cost && s.offer(c, &g, next, next.at, 0) {
			s.push(k, -allowance, next.at)
		}
	}
	if g.beyond != c.rate {
		gaps, ahead, goal := int32(head.evenPoints)-1, min(g.beyond, c.rate), s.goal.at.XZ()
		if share := c.refract(e.from, end, goal, ahead); share > 0 && share < 1 {
			to, k := g.at(share), index+int32(share*float64(gaps))
			if s.offer(c, &g, &s.all[k], to, float64(ahead*goal.Sub(to).Length())) {
				s.push(k, 0, to)
			}
		}
		index += gaps
	}
	for _, target := range s.targets[head.firstTarget:head.endTarget] {
		to := g.at(c.refract(e.from, end, target, g.beyond))
		// Queued by its own estimate, it would be settled before the best way to it is known.
		if rest := float64(g.beyond * target.Sub(to).Length()); s.offer(c, &g, &s.all[index], to, rest) {
			s.push(index, rest, target)
		}
		index++
	}
}

// merges closes the one point of an edge that a way from the other side has reached, unless either way is cheaper there
// by more than the search's greed allows. Both polygons have been crossed then, and crossing one again would gain little.
func (s *steinerSearch) merges(c *crossing, shared *steinerPoint) bool {
	if shared.settled() {
		return true
	}
	from, _ := c.sourceFor(shared.at)
	if math.Abs(c.costFrom(&from, shared.at)-shared.cost) >= (s.weight-1)*s.grain {
		return false
	}
	shared.merit = math.Inf(-1)
	return true
}

// setsOut reports whether a point is the start or the exit of a link.
func (s *steinerSearch) setsOut(index int32) bool { return index == 0 || s.all[index].isExit }

// offerShortEdge moves the one point of a short edge between two costs to an end or the middle, as the estimate advises.
func (s *steinerSearch) offerShortEdge(c *crossing, g *portal, index int32) {
	next := &s.all[index]
	if next.settled() {
		return
	}
	best, bestRest, least := g.right, 0.0, math.Inf(1)
	for _, to := range [3]geom.XZ{g.at(0.5), g.right, g.left} {
		from, _ := c.sourceFor(to)
		rest := math.Copysign(s.estimate.from(to), s.weight)
		if merit := c.costFrom(&from, to) + rest; merit < least {
			best, bestRest, least = to, rest, merit
		}
	}
	if s.offer(c, g, next, best, bestRest) {
		s.queue.push(entry{next.cost + float64(math.Abs(s.weight)*bestRest), index})
	}
}

// offer ranks the way to a place on a portal by its cost with the rest that lies ahead. If that is the best so far for a
// point, it moves the point there and returns true.
func (s *steinerSearch) offer(c *crossing, g *portal, next *steinerPoint, to geom.XZ, rest float64) bool {
	from, view := c.sourceFor(to)
	cost := c.costFrom(&from, to)
	if g.beyond != c.rate {
		cost += toll * s.mesh.least
	}
	if cost+rest >= next.merit {
		return false
	}
	next.at, next.cost, next.merit, next.bend, next.gate, next.view = to, cost, cost+rest, from, g.twin, wedge{}
	if g.beyond == c.rate {
		next.view = wedge{g.right.Sub(from.at), g.left.Sub(from.at)}
		if next.view.wide() && view.wide() {
			next.view.narrow(&view)
		}
	}
	return true
}

// push queues a point whose way goes on, at a further cost, to some place.
func (s *steinerSearch) push(index int32, further float64, to geom.XZ) {
	s.queue.push(entry{s.all[index].cost + further + float64(s.weight*s.estimate.from(to)), index})
}

// addPoint adds a point that no way has reached. It leaves the other fields to the first offer.
func (s *steinerSearch) addPoint(at geom.XZ) *steinerPoint {
	s.all = slices.Grow(s.all, 1)[:len(s.all)+1]
	added := &s.all[len(s.all)-1]
	added.at, added.merit, added.isExit = at, math.Inf(1), false
	added.evenPoints, added.firstTarget, added.endTarget = 0, 0, 0
	return added
}

// addEdge adds the points of an edge. A short edge has one. Any other has the evenly spaced, the floating and the aimed.
func (s *steinerSearch) addEdge(g *portal, rate float64) {
	m, first, length, beyond := s.mesh, len(s.all), g.left.Sub(g.right).Length(), g.beyond
	if max(rate, beyond)*length < s.grain {
		s.addPoint(g.at(0.5))
		if beyond != rate {
			return
		}
		s.all[first].evenPoints = 1
	} else {
		gaps := min(mostGaps, math.Floor(length/max(s.spacing, s.grain/max(rate, beyond)))+1)
		for k := 0.0; k <= gaps; k++ {
			s.addPoint(g.at(k / gaps))
		}
		s.all[first].evenPoints = uint8(gaps) + 1
		for k := 0.0; k < gaps && beyond != rate; k++ {
			s.addPoint(geom.XZ{})
		}
	}
	if beyond < rate || beyond == m.least || beyond*aimWithin < s.grain {
		return
	}
	aim := func(target geom.XZ, poly ref) {
		if closestOn(nearestPoint(g.right), nearestPoint(g.left), target).Sub(target).Length() < aimWithin && m.cost(poly) == beyond {
			s.targets = append(s.targets, target)
			s.addPoint(geom.XZ{})
		}
	}
	s.all[first].firstTarget = int32(len(s.targets))
	aim(s.goal.at.XZ(), s.goal.poly)
	if p := m.tile(g.twin.slot); beyond > costlyFactor*m.least && p.summary.links > 0 {
		for i := range p.Stitch.Links {
			entry, _ := m.ends(&p.Stitch.Links[i])
			aim(pointOf(entry).float(), ref{g.twin.slot, p.Stitch.Links[i].From.Polygon})
		}
	}
	s.all[first].endTarget = int32(len(s.targets))
}

// offerLinks offers the ways over the links that start in a polygon or, in a search from the goal, that end there.
func (s *steinerSearch) offerLinks(c *crossing, poly ref, linked bool) {
	m := s.mesh
	if s.arrivals != nil {
		for link := range s.arrivals.in(m, poly) {
			entry, exit := m.ends(m.link(link))
			s.offerLink(c, link, pointOf(exit).float(), pointOf(entry).float())
		}
	} else if linked {
		for i, end := m.tile(poly.slot).linksFrom(poly.index); i < end; i++ {
			entry, exit := m.ends(m.link(ref{poly.slot, i}))
			s.offerLink(c, ref{poly.slot, i}, pointOf(entry).float(), pointOf(exit).float())
		}
	}
}

func (s *steinerSearch) offerLink(c *crossing, link ref, near, far geom.XZ) {
	place := s.first.atLink(s.mesh, link)
	if *place == 0 {
		*place = int32(len(s.all))
		exit := s.addPoint(far)
		exit.gate, exit.isExit, exit.view = link, true, wedge{}
	}
	from, _ := c.sourceFor(near)
	if next, cost := &s.all[*place], c.costFrom(&from, near)+s.mesh.linkCost(s.mesh.link(link)); cost < next.merit {
		next.cost, next.merit, next.bend = cost, cost, from
		s.push(*place, 0, far)
	}
}
