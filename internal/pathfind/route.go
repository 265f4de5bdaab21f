package pathfind

import (
	"math"

	"navwatch/internal/base/geom"
)

// routeSearch is the reusable state of the choice of a route among unequal costs.
//
// The estimate knows no walls, so it misses a costly door that every way to the goal must pass, and a search would flood
// all that is cheaper to reach first. So a second search runs from the goal, at a slower pace, in the order of how much more
// than the estimate a way costs. Every way into the polygons that it has crossed pays at least its least key on top of the
// estimate. Once that rules out the rest of the first search's queue, the first goes on only within those polygons.
type routeSearch struct {
	estimate          estimate
	forward, backward steinerSearch
	arrivals          arrivals
	start             PolyPoint
	// cutoff is the cost from which a route is of no use.
	cutoff float64
	// expected is the estimate at the start.
	expected float64
	// steps counts the points that the forward search has settled, and lateSteps those since it came near the goal.
	steps, lateSteps int
	phase            routePhase
	// met is the least cost of a way that joins the two searches.
	met float64
	// haste goes from 0 for a short path to 1 for a long one, on which the same errors matter less.
	haste float64
}

type routePhase uint8

const (
	forwardOnly routePhase = iota
	// In bothWays the backward search knows no links. Finding those that end in a polygon takes a survey, which waits until
	// its reach is known. If that finds any, the backward search starts again in bothWaysWithLinks.
	bothWays
	bothWaysWithLinks
	closingIn
)

const (
	// Haste begins at the distance shortPath between the ends, and is whole at longPath.
	shortPath, longPath = 64.0 * geom.Voxel, 512.0 * geom.Voxel
	// hasteGreed is the share by which whole haste overrates the estimate. That bounds what a route can lose by it. It
	// mostly loses under a tenth of that, since the estimate leaves out the walls and so is too low.
	hasteGreed = 0.1
	// Where that leaves a search much to do, it overrates the estimate by moreGreed after each patience points: up to
	// earlyGreed at whole haste, and from longSearch points on up to lateGreed.
	patience, longSearch             = 128, 768
	moreGreed, earlyGreed, lateGreed = 0.05, 0.15, 0.2
	// grainShare is the share of a path's cost that the way between two Steiner points may have.
	grainShare = 0.1
	// The backward search starts headStart points after the estimate has fallen to nearShare of that at the start, or once the
	// keys are missedShare times that. It is of no use unless the most cost is contrast times the least. It settles one point
	// for each pace of the forward search, until it is known that most of the cost is still to come.
	headStart, pace                  = 128, 6
	nearShare, missedShare, contrast = 0.1, 1.25, 4.0
	// closeEnough is the share of the best known cost from which other ways are not worth a look.
	closeEnough = 0.99
)

// begin starts a search, and returns the work that this took.
func (r *routeSearch) begin(m *Mesh, start, goal PolyPoint, cutoff float64) (work int) {
	r.start, r.cutoff, r.steps, r.phase = start, cutoff, 0, forwardOnly
	r.haste = max(0, min(1, (goal.at.Sub(start.at).XZ().Length()-shortPath)/(longPath-shortPath)))
	r.estimate.prepare(m, goal.at.XZ())
	work = r.estimate.build(start.at.XZ(), max(m.areas[0].Cost, m.cost(start.poly), m.cost(goal.poly)))
	r.expected, r.lateSteps = r.estimate.from(start.at.XZ()), 0
	f := &r.forward
	f.estimate, f.weight, f.grain = &r.estimate, 1+float64(hasteGreed*r.haste), grainShare*r.expected
	f.begin(m, start, goal)
	return work
}

// resume reports whether the search has ended before the meter ran out.
func (r *routeSearch) resume(work *meter) bool {
	f, m := &r.forward, r.forward.mesh
	for f.least() < min(f.cheapest, r.cutoff*f.weight) && !m.failed() {
		if work.spent() {
			return false
		}
		key := f.least()
		f.grain = max(f.grain, grainShare*key)
		index, poly, ok := f.settle()
		if !ok || r.phase == closingIn && *r.backward.entered.atPoly(m, poly) == 0 {
			continue
		}
		f.cross(index, poly)
		work.used++
		r.steps++
		if r.steps%patience == 0 {
			r.hurry()
		}
		switch r.phase {
		case forwardOnly:
			if r.stalled(key, index) {
				r.arrivals.reset()
				f.enterSettled(r.start.poly)
				r.beginBackward(bothWays)
			}
		case bothWays, bothWaysWithLinks:
			r.meet(f, index, poly, &r.backward)
			if r.steps%pace == 0 || r.met <= math.MaxFloat64 && r.met > 2*f.least() {
				work.used++
				r.stepBackward()
			}
		case closingIn:
		}
	}
	return true
}

func (r *routeSearch) hurry() {
	f, most := &r.forward, 1+float64(earlyGreed*r.haste)
	if r.steps >= longSearch {
		most = 1 + lateGreed
	}
	if f.weight < most {
		f.reweigh(min(most, f.weight+moreGreed))
	}
}

// stalled takes the point that the search has just settled, and reports whether a backward search may be of help.
func (r *routeSearch) stalled(key float64, index int32) bool {
	f, m := &r.forward, r.forward.mesh
	if r.lateSteps > 0 || key-f.all[index].cost < nearShare*r.expected {
		r.lateSteps++
	}
	missed := r.lateSteps >= headStart || r.steps >= headStart && key > missedShare*r.expected
	return missed && missedShare*key < r.cutoff && m.most >= contrast*m.least
}

func (r *routeSearch) beginBackward(phase routePhase) {
	f, b := &r.forward, &r.backward
	r.phase, r.met = phase, math.Inf(1)
	b.estimate, b.weight, b.grain, b.arrivals = &r.estimate, -1, f.grain, &r.arrivals
	b.begin(f.mesh, f.goal, r.start)
	b.enterSettled(f.goal.poly)
}

func (r *routeSearch) stepBackward() {
	f, b := &r.forward, &r.backward
	b.grain = max(f.grain, grainShare*min(b.least(), math.MaxFloat32))
	for len(b.queue) > 0 {
		if index, poly, ok := b.settle(); ok {
			b.cross(index, poly)
			r.meet(b, index, poly, f)
			break
		}
	}
	if enough := closeEnough * r.met; enough > math.MaxFloat64 || f.least() >= enough || f.least()+b.least() < enough {
		return
	}
	if r.phase == bothWays && r.findArrivals() {
		r.beginBackward(bothWaysWithLinks)
	} else {
		r.phase = closingIn
	}
}

// meet joins a point of one search to a point from which the other has crossed the same polygon.
func (r *routeSearch) meet(s *steinerSearch, index int32, poly ref, other *steinerSearch) {
	s.enter(index, poly)
	if entered := *other.entered.atPoly(s.mesh, poly); entered != 0 {
		a, b := &s.all[index], &other.all[entered-1]
		r.met = min(r.met, a.cost+b.cost+float64(s.mesh.cost(poly)*a.at.Sub(b.at).Length()))
	}
}

// findArrivals lists all links that a cheaper way than the best known could take, and reports whether the backward search
// has missed any.
func (r *routeSearch) findArrivals() (missed bool) {
	m, e := r.forward.mesh, &r.estimate
	center, radius := r.start.at.Add(r.forward.goal.at).XZ().Scale(0.5), r.met/(2*m.least*e.plain.leastRate)
	reach := geom.XZ{X: radius, Z: radius}
	e.run(m, center.Sub(reach), center.Add(reach), nil)
	for link := range e.links(m) {
		if poly, ok := m.exitPoly(m.link(link)); ok {
			r.arrivals.add(m, poly, link)
			missed = missed || *r.backward.entered.atPoly(m, poly) != 0
		}
	}
	return missed
}

// nearestToGoal returns the point nearest to the goal among those that the search has settled, and
// makes it the end of the route.
func (r *routeSearch) nearestToGoal() PolyPoint {
	f, m := &r.forward, r.forward.mesh
	best := r.start
	f.last = 0
	for index := int32(1); int(index) < len(f.all); index++ {
		here := &f.all[index]
		if !here.settled() || here.at.Sub(f.goal.at.XZ()).Length() >= best.at.Sub(f.goal.at).Length() {
			continue
		}
		if poly, ok := f.polyAt(index); ok {
			if end := m.pointOn(poly, here.at); end.at.Sub(f.goal.at).Length() < best.at.Sub(f.goal.at).Length() {
				best, f.last = end, index
			}
		}
	}
	return best
}

// arrivals lists links by the polygon in which they end.
type arrivals struct {
	// last holds 1 + the index of each polygon's last arrival.
	last table
	all  []arrival
}

type arrival struct {
	link ref
	// earlier is 1 + the index of the polygon's arrival before this one.
	earlier int32
}

func (a *arrivals) reset() {
	a.last.reset()
	a.all = a.all[:0]
}

func (a *arrivals) add(m *Mesh, poly, link ref) {
	last := a.last.atPoly(m, poly)
	a.all = append(a.all, arrival{link, *last})
	*last = int32(len(a.all))
}

// in yields the links that end in a polygon.
func (a *arrivals) in(m *Mesh, poly ref) func(yield func(ref) bool) {
	return func(yield func(ref) bool) {
		if len(a.all) == 0 {
			return
		}
		for i := *a.last.atPoly(m, poly); i != 0 && yield(a.all[i-1].link); {
			i = a.all[i-1].earlier
		}
	}
}
