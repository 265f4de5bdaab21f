package crowd

import (
	"math"

	"navwatch/internal/base/geom"
)

// steering is the state of following a route. Its rule is that the next corner is in sight. An agent that loses sight of
// it has the start of its route repaired.
type steering struct {
	// aim is the next corner, or a point a little outside it.
	aim geom.XZ
	// sightLine is the direction in which the aim was last seen.
	sightLine geom.XZ
	// doubtful is set when the aim may be out of sight. nextLook is the time until the agent looks again.
	doubtful bool
	nextLook float64
	// preferred is the velocity at which the agent would walk if it were alone.
	preferred geom.XZ
	// course is where the route leads beyond the next few steps. Those who crowd a door from all sides have one course.
	course geom.XZ
	// mark is the remaining length when the agent last made progress, and stalled the time since.
	mark, stalled float64
}

const (
	// brakingShare is the share of its acceleration with which an agent plans to stop. The rest is for steering.
	brakingShare = 0.7
	// cornerMargin, in radii, is how far outside a corner an agent aims. It then rounds the corner without touching it.
	cornerMargin = 0.5
	// lookInterval, in seconds, spaces the looks of an agent that is being jostled.
	lookInterval = 0.2
	// patience, in seconds, is how long an agent goes without progress before it counts as held up.
	patience = 0.5
)

func (a *Agent) restartSteering() {
	a.aim, a.sightLine = a.route.next().at.XZ(), geom.XZ{}
	a.doubtful, a.nextLook = true, 0
	a.mark, a.stalled, a.returning = a.remaining(), 0, 0
}

// follow sets the preferred velocity.
func (a *Agent) follow() {
	a.nextLook -= a.crowd.seconds
	a.passCorners()
	a.keepInSight()
	next, o := a.route.next(), &a.options
	distance := next.at.XZ().Sub(a.position).Length()
	a.trackProgress(next.rest + distance)
	if a.route.mustReachNext() {
		a.reach(distance)
	}
	toStop := distance + next.rest
	if o.StopAtLinks {
		toStop = distance + next.onFoot
	}
	const closeEnough = 0.25 // of the distance at which it arrives
	if !a.routed && !a.arrived || toStop < closeEnough*a.arrivalDistance() || a.arrived && a.returning > longestReturn {
		a.preferred = geom.XZ{}
		return
	}
	speed := min(o.MaxSpeed, a.stoppingSpeed(toStop))
	a.preferred = direction(a.aim.Sub(a.position)).Scale(speed)
}

// stoppingSpeed returns the speed from which the agent can take this step and still stop within a distance.
func (a *Agent) stoppingSpeed(distance float64) float64 {
	braking := float64(brakingShare * a.options.MaxAcceleration)
	inStep := float64(braking * a.crowd.seconds)
	return math.Sqrt(float64(inStep*inStep)+float64(2*braking*distance)) - inStep
}

// passCorners drops the corners that the agent has come round.
func (a *Agent) passCorners() {
	for !a.route.mustReachNext() {
		next, after := a.route.next(), a.route.afterNext()
		toNext := next.at.XZ().Sub(a.position)
		round := toNext.Cross(after.at.XZ().Sub(next.at.XZ()))*next.turn <= 0
		near := toNext.Dot(toNext) < a.arrivalDistance()*a.arrivalDistance()
		if !near && (!round || a.nextLook > 0) {
			return
		}
		if !a.crowd.ground.sees(a.point, after.at) {
			if round && a.nextLook <= 0 {
				a.needsRepair, a.nextLook = true, lookInterval
			}
			return
		}
		a.route.pop()
		a.aimAtNext()
	}
}

// aimAtNext is for a next corner that is in sight. It aims outside the corner if there is room.
func (a *Agent) aimAtNext() {
	g, next := &a.crowd.ground, a.route.next()
	a.aim = next.at.XZ()
	if next.outward != (geom.XZ{}) && a.stalled < patience {
		outside := a.aim.Add(next.outward.Scale(cornerMargin * a.options.Radius))
		if g.sees(a.point, geom.Vec{outside.X, next.at[1], outside.Z}) {
			a.aim = outside
		}
	}
	a.sightLine, a.doubtful = direction(a.aim.Sub(a.position)), false
}

// keepInSight looks for the next corner again if the agent has strayed from the line on which it saw it.
func (a *Agent) keepInSight() {
	if a.nextLook > 0 {
		return
	}
	strayed := math.Abs(a.sightLine.Cross(a.aim.Sub(a.position))) > a.options.Radius
	if !a.doubtful && !strayed && a.stalled < patience {
		return
	}
	if a.crowd.ground.sees(a.point, a.route.next().at) {
		a.aimAtNext()
	} else {
		a.needsRepair, a.doubtful = true, true
	}
	a.nextLook = lookInterval
}

func (a *Agent) trackProgress(remaining float64) {
	a.stalled += a.crowd.seconds
	const slowShare = 0.2 // of the agent's speed, below which it is held up
	if gain := a.mark - remaining; gain > min(a.options.Radius, slowShare*patience*a.options.MaxSpeed) {
		a.mark, a.stalled, a.gained = remaining, 0, a.gained+gain
	} else if remaining < a.arrivalDistance() || !a.routed && !a.arrived {
		a.mark, a.stalled = remaining, 0
	} else if gain < -a.options.Radius { // it has been pushed back
		a.mark, a.gained = remaining, a.gained+gain
	}
}

// reach ends the trip or enters the link, if the next corner is near enough.
func (a *Agent) reach(distance float64) {
	next, within := a.route.next(), a.arrivalDistance()
	if next.link != nil && (!a.options.StopAtLinks || a.stalled > patience) {
		within = max(within, a.options.Radius, a.options.MaxSpeed*a.crowd.seconds)
	}
	switch {
	case distance > within || math.Abs(next.at[1]-a.level) > a.crowd.ground.tight[1]+within:
	case next.link != nil:
		a.enterLink()
	case a.routed:
		a.arrived, a.standing = true, standing{}
	}
}
