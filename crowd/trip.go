package crowd

import "navwatch/internal/base/geom"

// trip is where an agent is going.
type trip struct {
	// target is as it was given, and planned is the one for which the route was searched.
	target, planned geom.Vec
	hasTarget       bool
	route           route
	// end is where the route was planned to end. An agent that finds it taken settles short of it.
	end geom.Vec
	// groupPlace is where the agent stands if others share its end.
	groupPlace geom.XZ
	// routed is unset until the first route to the target has come. partial is set if that does not reach the target.
	routed, partial bool
	// arrived stays set while the agent makes way and goes back.
	arrived, onLink bool
	// lost is set when a repair has failed, so that the agent needs a search of its own.
	lost bool
	// returning is the time for which the agent has tried to go back since one that walks was last about.
	returning float64
	// needsPlan and needsRepair are requests that the planner has yet to take. planning is set while it has one for a plan.
	needsPlan, needsRepair, planning, repairing bool
}

// SetTarget sends the agent to the ground nearest to a point, or as near to it as a path leads. A target that moves a
// little needs no search, so it may be set in every step. An agent on a link finishes that first.
//
// It fails, and changes nothing, if there is no ground within [navmesh.Mesh.DefaultExtents].
func (a *Agent) SetTarget(target [3]float64) error {
	g := &a.crowd.ground
	if a.removed || a.hasTarget && a.target == g.Frame.In(target) {
		return nil
	}
	point, err := g.near(target)
	if err != nil {
		return err
	}
	nearby := a.hasTarget && a.routed && a.isSmallMove(a.target, g.Frame.In(target))
	a.target, a.hasTarget = g.Frame.In(target), true
	switch {
	case !nearby:
		a.startTrip()
	case !a.moveEnd(g.Position(point)):
		a.requestPlan()
	}
	return nil
}

// Stop takes away the agent's target. It brakes, and then stays where it is.
func (a *Agent) Stop() {
	a.hasTarget, a.partial, a.needsPlan, a.asleep = false, false, false, false
	if !a.onLink && !a.removed {
		g := &a.crowd.ground
		braking := a.velocity.Scale(a.velocity.Length() / (2 * brakingShare * a.options.MaxAcceleration))
		a.settle()
		a.route.endAt(g.Position(g.MoveBy(a.point, braking)))
		a.end = a.route[0].at
		a.restartSteering()
	}
}

// settle ends the trip where the agent stands.
func (a *Agent) settle() {
	a.route.endAt(a.feet())
	a.arrived, a.standing = true, standing{}
	a.restartSteering()
}

func (a *Agent) startTrip() {
	if !a.onLink {
		a.settle()
	}
	a.arrived, a.routed, a.partial = false, false, false
	a.requestPlan()
}

func (a *Agent) requestPlan() {
	a.needsPlan, a.asleep = true, false
	a.crowd.planner.takeRequests(a)
}

// isSmallMove reports whether a route to one target is still a good one to another nearby.
func (a *Agent) isSmallMove(from, to geom.Vec) bool {
	const radii, share = 4, 0.1
	return to.Sub(from).Length() <= max(radii*a.options.Radius, share*a.remaining())
}

// moveEnd bends the route's last leg to another end, and reports whether that could be done.
func (a *Agent) moveEnd(end geom.Vec) bool {
	g, r := &a.crowd.ground, a.route
	if a.partial || a.onLink || !a.isSmallMove(a.planned, a.target) {
		return false
	}
	if len(r) == 1 && !g.sees(a.point, end) || len(r) > 1 && (r[1].link != nil || !g.joins(r[1].at, end)) {
		return false
	}
	before := a.remaining()
	r[0].at, a.end = end, end
	r.measure(0, a.feet())
	if len(r) == 1 {
		a.aimAtNext()
	}
	a.mark += a.remaining() - before
	a.arrived, a.asleep = a.arrived && a.remaining() < a.arrivalDistance(), false
	return true
}

// remaining returns the length of the way to the route's end.
func (a *Agent) remaining() float64 {
	next := a.route.next()
	return next.rest + next.at.XZ().Sub(a.position).Length()
}

func (a *Agent) arrivalDistance() float64 {
	return max(a.options.Radius/4, 4*a.crowd.ground.Grid.Unit())
}
