package pathfind

import (
	"math"

	"navwatch/internal/base/geom"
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
	// entered holds 1 + the index of the first point from which each polygon was crossed.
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
	// An edge's first point has the number of its even points, and the range of the targets at which its last points aim.
	evenPoints             uint8
	firstTarget, endTarget int32
}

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
	s.entered.reset()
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

// settle takes the next point from the queue, and returns the polygon that it enters, if the search can go on there.
func (s *steinerSearch) settle() (index int32, poly ref, ok bool) {
	index = s.queue.pop().node
	here := &s.all[index]
	if here.merit < -math.MaxFloat64 {
		return index, poly, false
	}
	here.merit = math.Inf(-1)
	poly, ok = s.polyAt(index)
	return index, poly, ok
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
	if entered := s.entered.at(m, ref{poly.slot, first}); *entered == 0 {
		*entered = index + 1
	}
	c := crossing{here: source{here.at, here.cost, index}, bend: here.bend, view: here.view, seen: here.view.wide()}
	entrance := int32(none)
	if index == 0 || here.isExit {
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

func (s *steinerSearch) offerEdge(c *crossing, at ref, e *edge, end point) {
	m, start, side := s.mesh, e.from.float(), end.sub(e.from).float()
	beyond, place := s.estimate.rates[e.beyond], *s.first.at(m, at)
	if place == 0 {
		place = int32(len(s.all))
		*s.first.at(m, at) = place
		if beyond == c.rate { // the two sides share their points
			*s.first.at(m, e.twin) = place
		}
		s.addEdge(e, end, c.rate, beyond)
	}
	// offer ranks a way by its cost with the rest that lies ahead, and reports whether it is the best so far.
	offer := func(next *steinerPoint, to geom.XZ, rest float64) bool {
		from, view := c.sourceFor(to)
		cost := c.costFrom(&from, to)
		if beyond != c.rate {
			cost += toll * m.least
		}
		if cost+rest >= next.merit {
			return false
		}
		next.at, next.cost, next.merit, next.bend, next.gate, next.view = to, cost, cost+rest, from, e.twin, wedge{}
		if beyond == c.rate {
			next.view = wedge{start.Sub(from.at), end.float().Sub(from.at)}
			if next.view.wide() && view.wide() {
				next.view.narrow(&view)
			}
		}
		return true
	}
	head := &s.all[place]
	index := place + int32(head.evenPoints)
	for k := place; k < index; k++ {
		if next := &s.all[k]; next.merit > c.bend.cost && offer(next, next.at, 0) {
			s.push(k, 0, next.at)
		}
	}
	if beyond != c.rate {
		gaps, ahead, goal := int32(head.evenPoints)-1, min(beyond, c.rate), s.goal.at.XZ()
		if share := c.refract(e.from, end, goal, ahead); share > 0 && share < 1 {
			to, k := start.Add(side.Scale(share)), index+int32(share*float64(gaps))
			if offer(&s.all[k], to, float64(ahead*goal.Sub(to).Length())) {
				s.push(k, 0, to)
			}
		}
		index += gaps
	}
	for _, target := range s.targets[head.firstTarget:head.endTarget] {
		to := start.Add(side.Scale(c.refract(e.from, end, target, beyond)))
		// Queued by its own estimate, it would be settled before the best way to it is known.
		if rest := float64(beyond * target.Sub(to).Length()); offer(&s.all[index], to, rest) {
			s.push(index, rest, target)
		}
		index++
	}
}

// push queues a point whose way goes on, at a further cost, to some place.
func (s *steinerSearch) push(index int32, further float64, to geom.XZ) {
	s.queue.push(entry{s.all[index].cost + further + float64(s.weight*s.estimate.from(to)), index})
}

// addEdge adds the points of an edge: the evenly spaced, the floating and the aimed.
func (s *steinerSearch) addEdge(e *edge, end point, rate, beyond float64) {
	m, first, side := s.mesh, len(s.all), end.sub(e.from).float()
	add := func(at geom.XZ) { s.all = append(s.all, steinerPoint{at: at, merit: math.Inf(1)}) }
	gaps := min(mostGaps, math.Floor(side.Length()/max(s.spacing, s.grain/max(rate, beyond)))+1)
	share := 0.0
	if beyond == rate { // a taut way bends at the edge's ends with no point there
		share = 0.5
	}
	for ; share <= gaps; share++ {
		add(e.from.float().Add(side.Scale(share / gaps)))
	}
	s.all[first].evenPoints = uint8(len(s.all) - first)
	for k := 0.0; k < gaps && beyond != rate; k++ {
		add(geom.XZ{})
	}
	if beyond < rate || beyond == m.least || beyond*aimWithin < s.grain {
		return
	}
	aim := func(target geom.XZ, poly ref) {
		if closestOn(e.from, end, target).Sub(target).Length() < aimWithin && m.cost(poly) == beyond {
			s.targets = append(s.targets, target)
			add(geom.XZ{})
		}
	}
	s.all[first].firstTarget = int32(len(s.targets))
	aim(s.goal.at.XZ(), s.goal.poly)
	if p := m.tile(e.twin.slot); p.summary.hasLinks && beyond > costlyFactor*m.least {
		for i := range p.Stitch.Links {
			entry, _ := m.ends(&p.Stitch.Links[i])
			aim(pointOf(entry).float(), ref{e.twin.slot, p.Stitch.Links[i].From.Polygon})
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
		*place, s.all = int32(len(s.all)), append(s.all, steinerPoint{at: far, merit: math.Inf(1), gate: link, isExit: true})
	}
	from, _ := c.sourceFor(near)
	if next, cost := &s.all[*place], c.costFrom(&from, near)+s.mesh.linkCost(s.mesh.link(link)); cost < next.merit {
		next.cost, next.merit, next.bend = cost, cost, from
		s.push(*place, 0, far)
	}
}
