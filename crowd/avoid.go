package crowd

import (
	"cmp"
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
)

// Avoidance is ORCA (van den Berg, Guy, Lin and Manocha, "Reciprocal n-Body Collision Avoidance", 2011): each neighbour
// and wall permits a half-plane of velocities, and the agent takes the permitted velocity nearest to the one it prefers.
// ORCA alone deadlocks wherever agents are alike, so rightofway.go says who gives way, and keepright.go on which side.

// avoidance is the state of keeping apart.
type avoidance struct {
	neighbours []neighbour
	walls      []pathfind.Clearance
	// attempt is the velocity that the agent has chosen for this step.
	attempt geom.XZ
	// intent is the velocity for which the agent asks others to make room: the preferred one, unless it is being pushed.
	intent geom.XZ
	// veer, from 0 to 1, is how far the agent keeps to the right.
	veer float64
	standing
	neighbourRoom [mostNeighbours]neighbour
	wallRoom      [mostWalls]pathfind.Clearance
}

// shown is what others see of an agent during a step.
type shown struct {
	position, velocity, intent geom.XZ
	// heading is the direction of intent, and forward that of the preferred velocity.
	heading, forward, course geom.XZ
	level, veer              float64
	end                      geom.Vec
	claim                    claim
	ticket                   ticket
	opposed, barred          float64
	// fixed is set for one that avoids nobody: a body, or an agent on a link.
	fixed, arrived, squeezing bool
}

func (a *Agent) show() {
	s := &a.shown
	s.position, s.level, s.velocity, s.intent = a.position, a.level, a.velocity, a.intent
	s.heading, s.forward, s.course, s.veer = direction(a.intent), direction(a.preferred), a.course, a.veer
	s.end, s.claim, s.ticket, s.opposed = a.end, a.claim, a.ticket, a.opposed
	s.barred = a.barred
	s.fixed, s.arrived, s.squeezing = a.driven || a.onLink, a.arrived, a.squeezing
}

const (
	// mostWalls is enough for a polygon of six sides and the wall ahead.
	mostWalls = 8
	// leastHorizon, in seconds, is how far ahead an agent looks beyond the time that it takes to stop.
	leastHorizon = 0.5
	// closeHorizon, in seconds, is for those that give way to the agent or go its way. A longer one would slow a queue.
	closeHorizon = 0.25
	// Agents try to keep their centres comfort times their radii apart. One that follows keeps headway times that, which
	// leaves the one in front room to move.
	comfort, headway = 1.05, 1.05
	// separationTime, in seconds, is how soon agents that overlap try to be apart.
	separationTime = 0.2
	// courseLength, in radii, reaches through a doorway from the crowd before it.
	courseLength = 10
)

// avoid sets the attempt.
func (a *Agent) avoid() {
	o := &a.options
	a.updateClaim()
	a.updateSqueeze()
	a.intent, a.walls, a.veer = a.preferred, a.wallRoom[:0], 0
	change := o.MaxAcceleration * a.crowd.seconds
	if turn := a.preferred.Sub(a.velocity); len(a.neighbours) == 0 && turn.Dot(turn) <= change*change {
		a.attempt, a.course = a.preferred, a.shown.forward // straight at an aim that is in sight
		return
	}
	a.course = a.route.course(a.position, courseLength*o.Radius)
	var room [mostWalls + mostNeighbours]halfPlane
	planes := room[:0]
	stopping := a.crowd.seconds + o.MaxSpeed/(2*brakingShare*o.MaxAcceleration)
	a.walls = a.crowd.ground.AppendWalls(a.walls, a.point, o.MaxSpeed*stopping, a.velocity.Scale(stopping))
	for _, wall := range a.walls {
		planes = append(planes, halfPlane{wall.Normal, -a.stoppingSpeed(wall.Distance), 0})
	}
	for _, n := range a.neighbours {
		if !a.passesThrough(n.Agent) {
			planes = append(planes, a.encounter(n))
		}
	}
	best := bestCompromise(planes, a.keepRight().Add(a.separation()), o.MaxSpeed)
	const stillShare = 0.01 // of its speed, below which an agent with nowhere to go stands still
	if a.intent == (geom.XZ{}) && best.Length() < stillShare*o.MaxSpeed {
		best = geom.XZ{}
	}
	a.attempt = a.velocity.Add(limited(best.Sub(a.velocity), change))
}

// encounter returns the velocities that a neighbour permits.
func (a *Agent) encounter(n neighbour) halfPlane {
	other := &n.shown
	offset, radii := a.offsetOf(n.Agent), comfort*(a.options.Radius+n.options.Radius)
	horizon, theirs := a.horizon, other.velocity
	share, give := 0.5, 1+max(0, n.gap)/a.options.Radius
	switch a.relationTo(n.Agent, offset) {
	case givesWay:
		const firmness = 3
		share, give = 1, give/firmness
		if n.gap < 2*a.options.Radius || 4*other.velocity.Dot(other.intent) > other.intent.Dot(other.intent) {
			theirs = other.intent // but nobody waits for one that is held up at a distance
		}
		a.yieldTo(n, offset)
	case goesRound:
		share = 1
	case goesFirst:
		horizon = closeHorizon
		a.press(n, offset)
	case follows:
		horizon, radii = closeHorizon, headway*radii
	case leads:
		horizon = closeHorizon
	case equals:
		if a.arrived {
			horizon = closeHorizon
		}
	}
	if n.gap < 2*a.options.Radius {
		a.noteOpposition(n, offset)
		if a.course.Dot(other.course) > 0 {
			a.joinQueue(other)
		}
	}
	normal, needed := escape(offset, a.velocity.Sub(theirs), radii, max(horizon, 2*a.crowd.seconds))
	return halfPlane{normal, a.velocity.Dot(normal) + float64(share*needed), give}
}

// offsetOf returns the way to another agent. One at the very same point is taken to be a hair away, and sees this one the
// opposite way.
func (a *Agent) offsetOf(other *Agent) geom.XZ {
	if offset := other.shown.position.Sub(a.position); offset != (geom.XZ{}) {
		return offset
	}
	const goldenAngle, hair = 137.5, 1e-3
	sin, cos := geom.SinCos(float64(goldenAngle * float64(a.id+other.id)))
	return geom.XZ{X: cos, Z: sin}.Scale(hair * a.options.Radius * float64(cmp.Compare(a.id, other.id)))
}

// separation returns a velocity away from those that the agent is well inside. Amid several, their half-planes cancel out.
func (a *Agent) separation() (away geom.XZ) {
	for _, n := range a.neighbours {
		if n.gap > -a.options.Radius/2 {
			break
		}
		if !a.passesThrough(n.Agent) {
			away = away.Add(direction(a.offsetOf(n.Agent)).Scale(n.gap / separationTime))
		}
	}
	return away
}

// escape finds the nearest edge of a velocity obstacle: the relative velocities at which a point meets a disc within the
// horizon. That is a cone from the origin, cut off by the disc scaled by 1/horizon. It returns the edge's outward normal,
// and the change of velocity along it that reaches the edge, which is negative from outside.
func escape(offset, velocity geom.XZ, radius, horizon float64) (normal geom.XZ, needed float64) {
	squared := offset.Dot(offset)
	tangent := squared - float64(radius*radius)
	if tangent <= 0 {
		distance := math.Sqrt(squared)
		normal = offset.Scale(-1 / distance)
		return normal, (radius-distance)/separationTime - velocity.Dot(normal)
	}
	fromCutoff := velocity.Sub(offset.Scale(1 / horizon))
	if ahead := fromCutoff.Dot(offset); ahead < 0 && ahead*ahead > radius*radius*fromCutoff.Dot(fromCutoff) {
		distance := fromCutoff.Length()
		return fromCutoff.Scale(1 / distance), radius/horizon - distance
	}
	aside := math.Sqrt(tangent)
	if offset.Cross(velocity) <= 0 {
		aside = -aside
	}
	normal = leftOf(offset).Scale(aside).Sub(offset.Scale(radius)).Scale(1 / squared)
	return normal, -velocity.Dot(normal)
}

// withoutCollisions returns the attempt, less what would take the agent into another in this step. ORCA's velocity may be
// a compromise, or out of reach of the agent's acceleration. Standing still is always permitted here, so nobody speeds up.
func (a *Agent) withoutCollisions() geom.XZ {
	var room [mostWalls + mostNeighbours]halfPlane
	planes, seconds, collides := room[:0], a.crowd.seconds, false
	for _, n := range a.neighbours {
		if n.gap > (a.options.MaxSpeed+n.options.MaxSpeed)*seconds || a.passesThrough(n.Agent) {
			continue
		}
		towards := direction(n.shown.position.Sub(a.position))
		mine, theirs, spare := a.attempt.Dot(towards), -n.attempt.Dot(towards), n.gap/seconds
		most := mine + float64((spare-mine-theirs)/2)
		switch {
		case mine+theirs <= spare:
		case theirs <= 0 || mine <= 0 || n.shown.fixed:
			most = spare - theirs
		default:
			most = spare * mine / (mine + theirs)
		}
		most = max(0, most)
		planes, collides = append(planes, halfPlane{towards.Scale(-1), -most, 0}), collides || mine > most
	}
	if !collides {
		return a.attempt
	}
	for _, wall := range a.walls {
		planes = append(planes, halfPlane{wall.Normal, -wall.Distance / seconds, 0})
	}
	if best, found := nearestPermitted(planes, a.attempt, a.attempt.Length()); found {
		return best
	}
	return geom.XZ{}
}
