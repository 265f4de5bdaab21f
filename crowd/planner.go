package crowd

import (
	"cmp"

	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
)

// planner searches for agents' routes within a budget for each step, in the order in which they asked. Repairs are short,
// and do not wait behind whole plans.
type planner struct {
	plans, repairs        queue
	planSearch, fixSearch *pathfind.PathSearch
	current               request
	path                  pathfind.Path
	shared                sharedRoutes
	// searches counts the plans that took a search.
	searches int
}

// request is a plan whose search is under way, if agent is set.
type request struct {
	agent         *Agent
	mesh          *pathfind.Mesh
	start, target geom.Vec
}

// Work is counted in polygons crossed.
const (
	defaultWork = 5000
	// requestWork stands for finding a search's ends, and partialWork for finding that a target cannot be reached.
	requestWork, partialWork = 16, 500
	// repairWork is the most that a repair may take. Beyond that the agent plans anew.
	repairWork = 500
)

// takeRequests queues what an agent needs, once it is on the ground.
func (p *planner) takeRequests(a *Agent) {
	switch {
	case a.onLink || a.removed:
	case a.needsPlan && !a.planning:
		a.planning = true
		p.plans.push(a)
	case a.needsRepair && !a.repairing:
		a.repairing = true
		p.repairs.push(a)
	}
}

func (p *planner) run(c *Crowd) {
	budget := cmp.Or(max(c.PlanningWork, 0), defaultWork+len(c.agents))
	for kept := budget / 2; budget > kept && !p.repairs.empty(); {
		budget -= p.repair(p.repairs.pop())
	}
	for budget = max(budget, 1); budget > 0; {
		switch {
		case p.current.agent != nil:
			budget -= p.resume(budget)
		case !p.plans.empty():
			p.begin(p.plans.pop())
			budget -= requestWork
		default:
			return
		}
	}
}

func borrowed(search **pathfind.PathSearch) *pathfind.PathSearch {
	if *search == nil {
		*search = pathfind.BorrowSearch()
	}
	return *search
}

// release gives up the searches' memory. No search may be under way.
func (p *planner) release() {
	for _, search := range [...]*pathfind.PathSearch{p.planSearch, p.fixSearch} {
		if search != nil {
			search.Release()
		}
	}
	p.planSearch, p.fixSearch = nil, nil
}

// repair finds a way back to the route, to the corner after the next where there is a choice. It returns its work.
func (p *planner) repair(a *Agent) int {
	a.repairing, a.needsRepair = false, false
	if a.removed || a.onLink {
		return 1
	}
	g, rest, work := &a.crowd.ground, a.route, requestWork
	if !rest.mustReachNext() {
		rest.pop()
	}
	if goal, found := g.Nearest(rest.next().at, g.tight); found {
		search := borrowed(&p.fixSearch)
		search.Begin(g.Mesh.Mesh, a.point, []pathfind.PolyPoint{goal}, pathfind.Limits{Work: repairWork})
		for !search.Step(repairWork) {
			continue // straightening goes on past the limit
		}
		search.Result(&p.path, false)
		if work += search.Work(); p.path.Complete {
			before := a.remaining()
			a.route = rest
			a.route.prepend(&p.path)
			a.mark += a.remaining() - before
			a.aimAtNext()
			return work
		}
		work += partialWork
	}
	if a.hasTarget {
		a.lost = true
		a.requestPlan()
	} else {
		a.Stop()
	}
	return work
}

func (p *planner) begin(a *Agent) {
	if a.removed || a.onLink || !a.needsPlan {
		a.planning = false
		return
	}
	lost := a.lost
	a.needsPlan, a.lost = false, false
	g := &a.crowd.ground
	goal, found := g.Nearest(a.target, g.extents)
	switch {
	case !found:
		a.settle()
		a.planning, a.routed, a.partial = false, true, true
	case !lost && p.shared.lend(a):
		a.planning = false
		a.startRoute(a.target, false)
	default:
		p.searches++
		p.current = request{a, g.Mesh.Mesh, a.feet(), a.target}
		borrowed(&p.planSearch).Begin(g.Mesh.Mesh, a.point, []pathfind.PolyPoint{goal}, pathfind.Limits{})
	}
}

// resume goes on with the current search, and returns its work.
func (p *planner) resume(budget int) int {
	before := p.planSearch.Work()
	ended := p.planSearch.Step(budget)
	work := max(1, p.planSearch.Work()-before)
	if ended {
		p.planSearch.Result(&p.path, false)
		p.deliver()
		if !p.path.Complete {
			work += partialWork
		}
	}
	return work
}

// deliver gives the finished path to its agent. The mesh and the target may have changed during the search. To start
// again for each change would never end if they change in every step, so the agent walks this path until it has the next.
func (p *planner) deliver() {
	r, path := p.current, &p.path
	a, g := r.agent, &r.agent.crowd.ground
	p.current, a.planning = request{}, false
	if a.removed || !a.hasTarget {
		return
	}
	defer p.takeRequests(a)
	end, current := path.Points[len(path.Points)-1], r.mesh == g.Mesh.Mesh
	if !current {
		_, blocked := g.FirstBlocked(path.Points)
		a.needsPlan = a.needsPlan || blocked || !path.Complete
	}
	if a.onLink {
		a.needsPlan = true
		return
	}
	if stillBlocked := a.arrived && a.partial && !path.Complete && end.Sub(a.end).Length() < a.options.Radius; stillBlocked {
		return
	}
	a.route.endAt(end)
	a.route.prepend(path)
	if current && path.Complete {
		p.shared.keep(r.target, r.start, a.route)
	}
	a.startRoute(r.target, !path.Complete)
}

// startRoute sets the agent off on a route that was planned for some target.
func (a *Agent) startRoute(planned geom.Vec, partial bool) {
	a.planned, a.partial, a.end = planned, partial, a.route[0].at
	a.groupPlace = a.end.XZ()
	a.routed, a.arrived, a.asleep = true, false, false
	stalled := a.stalled
	a.restartSteering()
	a.stalled = stalled      // a new route does not end a wait
	if planned != a.target { // it must not arrive at the old one
		a.routed, a.needsPlan = a.isSmallMove(planned, a.target), true
	}
}

// queue is first in, first out, and reuses its memory.
type queue struct {
	agents []*Agent
	first  int
}

func (q *queue) empty() bool { return q.first == len(q.agents) }

func (q *queue) push(a *Agent) { q.agents = append(q.agents, a) }

func (q *queue) pop() *Agent {
	a := q.agents[q.first]
	q.first++
	if 2*q.first >= len(q.agents) {
		left := copy(q.agents, q.agents[q.first:])
		clear(q.agents[left:])
		q.agents, q.first = q.agents[:left], 0
	}
	return a
}
