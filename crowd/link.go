package crowd

import "navwatch/internal/base/geom"

// Link is an off-mesh link that an agent takes.
type Link struct {
	// Kind and Name are as in [navmesh.PathLink].
	Kind, Name string
	From, To   [3]float64
}

// Link returns the link that the agent is on, if its state is [OnLink].
func (a *Agent) Link() (Link, bool) {
	if !a.onLink {
		return Link{}, false
	}
	frame, entry := a.crowd.ground.Frame, a.route.next()
	return Link{entry.link.KindName(), entry.link.Name, frame.Out(entry.at), frame.Out(a.route.afterNext().at)}, true
}

// FinishLink puts an agent that is [OnLink] at the link's end, from where it walks on.
func (a *Agent) FinishLink() {
	if a.onLink && !a.removed {
		a.leaveLink()
		a.crowd.planner.takeRequests(a)
	}
}

func (a *Agent) enterLink() {
	ends := [2]geom.Vec{a.route.next().at, a.route.afterNext().at}
	if a.planning { // the route may be of an earlier mesh
		if _, closed := a.crowd.ground.FirstBlocked(ends[:]); closed {
			return
		}
	}
	a.onLink = true
}

// cross moves the agent along its link, unless the game does.
func (a *Agent) cross() {
	if a.options.StopAtLinks {
		a.velocity = geom.XZ{}
		return
	}
	way, step := a.route.afterNext().at.Sub(a.feet()), a.options.MaxSpeed*a.crowd.seconds
	if way.Length() <= step {
		a.leaveLink()
		return
	}
	a.velocity = way.XZ().Scale(a.options.MaxSpeed / way.Length())
	a.setFeet(a.feet().Add(way.Scale(step / way.Length())))
}

func (a *Agent) leaveLink() {
	a.route.pop()
	exit, _ := a.crowd.ground.refuge(a.route.next().at)
	a.place(exit)
	if len(a.route) > 1 && a.route.next().link == nil {
		a.route.pop()
	}
	a.onLink = false
	a.restartSteering()
	if !a.hasTarget {
		a.Stop()
	}
}
