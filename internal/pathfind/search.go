package pathfind

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// Limit names what cut a search short.
type Limit uint8

// The limits.
const (
	NoLimit Limit = iota
	WorkLimit
	LengthLimit
)

// Limits bound a search. Zero means no bound.
type Limits struct {
	// Work is about the number of polygons that the search may cross, up to half of them to find out whether the view cuts
	// off the goal. Straightening the route that it has by then takes further work.
	Work int
	// Length is in XZ and in the level's units. A link counts as the stretch of the cheapest ground that costs the same.
	Length float64
}

// meter counts a search's work.
type meter struct{ used, until int }

func (m *meter) spent() bool { return m.used >= m.until }

// PathSearch looks for the cheapest path from a start to any of some goals, a slice at a time. Its result does not depend
// on the slices, or on the CPU. The zero value is ready for [PathSearch.Begin], and once its memory has grown a search on a
// whole mesh allocates nothing. It is for one goroutine at a time.
//
// It takes the goals in the order of their least possible cost, until that exceeds the best path's. For each it finds
// out where the path can end. It may then find the shortest path, then choose a route by the costs, and then straighten that.
type PathSearch struct {
	mesh   *Mesh
	start  PolyPoint
	limits Limits
	work   meter
	stage  stage
	// goals[0] is the goal in hand, and end is where the path to it ends.
	goals, allGoals []candidate
	end             PolyPoint
	// The searches run between from and to, which are start and end or, if turned is set, end and start.
	from, to PolyPoint
	turned   bool
	// outcome describes the paths that are being found to end.
	outcome outcome
	// unsure is set if the work did not suffice to find out where the path can end. The search then heads for the goal.
	unsure bool

	destination        destination
	shortest, opposite search
	route              routeSearch
	straightener       straightener
	flood              flood

	best        []bend
	bestOutcome outcome
	bestCost    float64
	bestEnd     PolyPoint
	// stopped is set once the work has reached its limit.
	stopped bool
	bends   []bend
}

// All meshes share the pool, so that a new generation starts with warm memory.
var pathSearches = sync.Pool{New: func() any { return new(PathSearch) }}

// BorrowSearch returns a search whose memory may have grown already.
func BorrowSearch() *PathSearch {
	s, _ := pathSearches.Get().(*PathSearch)
	return s
}

// Release gives up a search, for [BorrowSearch] to return.
func (s *PathSearch) Release() {
	s.Forget()
	pathSearches.Put(s)
}

type stage uint8

const (
	done stage = iota
	choosingGoal
	findingEnd
	findingShortest
	choosingRoute
	straightening
)

// candidate is a goal, with its place among those given and the least that a path to it can cost.
type candidate struct {
	PolyPoint
	index int
	bound float64
}

// outcome says which goal a path heads for, and how far it gets.
type outcome struct {
	goal     int
	complete bool
	limit    Limit
}

// Begin starts a search for at least one goal, in place of any other. It does not keep the list.
func (s *PathSearch) Begin(m *Mesh, start PolyPoint, goals []PolyPoint, limits Limits) {
	s.mesh, s.start, s.work, s.stage, s.stopped, s.turned = m, start, meter{}, choosingGoal, false, false
	s.limits = Limits{cmp.Or(limits.Work, math.MaxInt), cmp.Or(limits.Length/m.grid.Unit(), math.Inf(1))}
	s.allGoals = s.allGoals[:0]
	for i, goal := range goals {
		bound := &s.shortest.toGoal
		bound.reset(m, goal.at.XZ(), len(goals) == 1)
		s.allGoals = append(s.allGoals, candidate{goal, i, m.least * bound.from(start.at.XZ())})
	}
	slices.SortStableFunc(s.allGoals, func(a, b candidate) int { return cmp.Compare(a.bound, b.bound) })
	s.goals = s.allGoals
	at, poly := m.gridPointNear(start)
	s.best = append(s.best[:0], bend{at: start.at, anchor: at, poly: poly})
	s.bestOutcome, s.bestCost = outcome{goal: s.goals[0].index}, math.Inf(1)
}

// Work returns the work that the search has done.
func (s *PathSearch) Work() int { return s.work.used }

// Step goes on for about so much work, and reports whether the search has ended.
func (s *PathSearch) Step(work int) bool {
	until := s.work.used + min(work, math.MaxInt-s.work.used)
	for s.stage != done {
		limit := s.limits.Work
		if s.stage == straightening {
			limit = math.MaxInt
		} else if s.turned || s.stage == findingEnd {
			limit /= 2
		}
		s.work.until = min(until, limit)
		switch {
		case s.resume():
		case s.work.used < limit:
			return false
		case s.stage == findingEnd:
			s.end, s.outcome.complete, s.unsure = s.destination.goal, true, true
			s.beginSearch()
		case s.turned:
			s.beginSearch()
		default:
			s.stop()
		}
	}
	return true
}

// resume reports whether it has finished a stage.
func (s *PathSearch) resume() bool {
	switch s.stage {
	case choosingGoal:
		return s.chooseGoal()
	case findingEnd:
		if !s.destination.resume(&s.work) {
			return false
		}
		s.afterDestination()
	case findingShortest:
		if !s.shortest.resume(&s.work) {
			return false
		}
		s.afterShortest()
	case choosingRoute:
		if !s.route.resume(&s.work) {
			return false
		}
		if s.route.forward.last == none && s.stranded() {
			s.stop()
		} else {
			s.straighten()
		}
	case straightening:
		if !s.straightener.resume(&s.work) {
			return false
		}
		if bends := s.straightener.best; len(bends) > 0 && s.mesh.lengthOf(bends) <= s.limits.Length {
			s.consider(bends, s.straightener.least, worthwhile)
		}
		s.nextGoal()
	case done:
	}
	return true
}

// worthwhile is the share of its cost that a path must save to be preferred to the shortest, which has fewer points.
const worthwhile = 1e-4

// chooseGoal starts on the next goal that can be reached and may be the best. If none can be reached, it heads for the first.
func (s *PathSearch) chooseGoal() bool {
	m := s.mesh
	fallBack := len(s.goals) == 0
	if fallBack && s.bestCost <= math.MaxFloat64 || !fallBack && s.bestOutcome.complete && s.goals[0].bound >= s.bestCost || m.failed() {
		s.stage = done
		return true
	}
	if s.work.spent() {
		return false
	}
	s.work.used++
	if fallBack {
		s.allGoals = s.allGoals[:1]
		s.goals = s.allGoals
	}
	s.outcome, s.unsure, s.stage = outcome{goal: s.goals[0].index}, false, findingEnd
	s.destination.begin(m, s.start, s.goals[0].PolyPoint, len(s.allGoals) == 1)
	return true
}

func (s *PathSearch) afterDestination() {
	s.end, s.outcome.complete = s.destination.end, s.destination.complete
	if !s.outcome.complete && !s.destination.orNearest {
		s.nextGoal()
		return
	}
	if !s.outcome.complete && s.end != s.start {
		s.end = s.mesh.offPinch(s.end)
	}
	s.beginSearch()
}

func (s *PathSearch) beginSearch() {
	if s.beginShortest() || s.needsShortest() {
		s.stage = findingShortest
		return
	}
	// The estimate for a long path sees little of costly ground, which misleads a search less at its start.
	if m := s.mesh; s.mayTurn() && m.cost(s.to.poly) > costlyFactor*m.cost(s.from.poly) {
		s.turn()
	}
	s.beginRoute(s.cutoff())
}

// needsShortest reports whether the shortest path may be the answer, or costs little to find.
func (s *PathSearch) needsShortest() bool {
	m := s.mesh
	return m.cost(s.start.poly) == m.least && m.cost(s.end.poly) == m.least || s.limits.Length <= math.MaxFloat64 ||
		s.end.at.Sub(s.start.at).XZ().Length() < longPath/2
}

// cutoff returns the cost from which a path is no better than one to another goal.
func (s *PathSearch) cutoff() float64 {
	if s.bestOutcome.complete {
		return s.bestCost
	}
	return math.Inf(1)
}

// stranded reports whether a search that has found no way leaves no path, and no other goal to try.
func (s *PathSearch) stranded() bool {
	return s.unsure && len(s.allGoals) == 1 && s.bestCost > math.MaxFloat64
}

func (s *PathSearch) afterShortest() {
	m, cutoff := s.mesh, s.cutoff()
	found := s.shortest.last != none
	if found {
		s.bends = s.shortest.appendBends(s.bends[:0], s.from, s.to)
	}
	switch {
	case s.shortest.tooLong || found && m.lengthOf(s.bends) > s.limits.Length:
		s.endShort(LengthLimit)
	case !found && s.stranded():
		s.stop()
		return
	case found:
		cost, cheapest := m.price(s.bends)
		s.consider(s.bends, cost, 0)
		if !cheapest && !m.failed() && !s.route.estimate.nothingCheaper(m, s.from, s.to, s.bends, cost) {
			s.beginRoute(min(cutoff, cost))
			return
		}
	}
	s.nextGoal()
}

func (s *PathSearch) beginRoute(cutoff float64) {
	// A route is priced before it is straightened, and so too high.
	const overpriced = 1.08
	// The estimate's work has a bound of its own. Were it to use up a low limit, the path would never leave its start.
	s.work.used += min(s.route.begin(s.mesh, s.from, s.to, overpriced*cutoff), max(0, s.limits.Work-s.work.used)/2)
	s.stage = choosingRoute
}

func (s *PathSearch) straighten() {
	if s.route.forward.last == none {
		s.nextGoal()
		return
	}
	s.straightener.begin(&s.route, &s.shortest, s.to)
	s.stage = straightening
}

func (s *PathSearch) nextGoal() {
	s.goals, s.stage, s.turned = s.goals[1:], choosingGoal, false
	if s.stopped || len(s.allGoals) == 1 {
		s.stage = done
	}
}

// consider keeps a path if it is the best so far: by a share of its cost, if they are alike in their outcome. A partial path does not
// replace one to an earlier goal.
func (s *PathSearch) consider(bends []bend, cost, share float64) {
	better := s.bestCost > math.MaxFloat64 || s.outcome.complete && !s.bestOutcome.complete
	if better || (s.outcome == s.bestOutcome || s.outcome.complete) && cost < s.bestCost*(1-share) {
		s.best, s.bestOutcome, s.bestCost, s.bestEnd = append(s.best[:0], bends...), s.outcome, cost, s.end
		if s.turned {
			s.mesh.turnAround(s.best)
		}
	}
}

// endShort takes what the search for the shortest path has found so far.
func (s *PathSearch) endShort(limit Limit) {
	s.outcome.limit = limit
	if s.shortest.last == none {
		s.end, s.outcome.complete = s.shortest.endNearGoal(s.start, s.end), false
	}
	var cut bool
	s.bends, cut = s.mesh.cutAt(s.shortest.appendBends(s.bends[:0], s.start, s.end), s.limits.Length)
	s.outcome.complete = s.outcome.complete && !cut
	cost, _ := s.mesh.price(s.bends)
	s.consider(s.bends, cost, 0)
}

// stop makes a path of what the search has found when the work reaches its limit. That may take further steps.
func (s *PathSearch) stop() {
	s.stopped = true
	switch s.stage {
	case findingShortest:
		s.endShort(WorkLimit)
		s.stage = done
	case choosingRoute:
		if s.route.forward.last == none && s.bestCost > math.MaxFloat64 {
			s.end, s.outcome.complete = s.route.nearestToGoal(), false
			s.to = s.end
		}
		s.straighten()
	case choosingGoal:
		s.stage = done
	case findingEnd, straightening, done:
	}
}

// Result puts the path of a search that has ended in a Path, whose lists it reuses. With followGround there is also a point
// wherever the slope changes.
func (s *PathSearch) Result(path *Path, followGround bool) {
	m := s.mesh
	s.bends = append(s.bends[:0], s.best...)
	m.fillPath(path, s.bends, followGround)
	path.Goal, path.Complete, path.Limit, path.Cost = s.bestOutcome.goal, s.bestOutcome.complete, s.bestOutcome.limit, 0
	if s.stopped {
		path.Limit = WorkLimit
	}
	if s.bestCost <= math.MaxFloat64 {
		path.Cost = s.bestCost * m.grid.Unit()
	}
}

// Forget lets go of the mesh, and keeps the memory.
func (s *PathSearch) Forget() {
	s.mesh, s.shortest.mesh, s.route.estimate.mesh, s.route.forward.mesh, s.route.backward.mesh = nil, nil, nil, nil, nil
	s.destination.mesh, s.destination.reach.mesh = nil, nil
	s.opposite.mesh, s.straightener.mesh, s.straightener.confined, s.stage = nil, nil, Mesh{}, done
}
