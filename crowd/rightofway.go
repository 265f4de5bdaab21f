package crowd

import (
	"cmp"
	"math"

	"navwatch/internal/base/geom"
)

// Agents that are held up take tickets, which a queue shares. The earliest goes first. Whoever is pushed by it passes its
// claim on, so that a whole file backs out of a passage. This is priority inheritance, after Okumura, Machida, Défago
// and Tamura, "Priority Inheritance with Backtracking for Iterative Multi-agent Path Finding", 2019.

// standing is an agent's place in that order.
type standing struct {
	ticket ticket
	// gained is the length that the agent has walked with its ticket.
	gained float64
	claim  claim
	squeeze
}

// ticket holds the time at which an agent was held up, and its id. The zero ticket is none.
type ticket struct {
	taken float64
	owner uint64
}

// compare is positive if t goes first. No ticket goes last.
func (t ticket) compare(other ticket) int {
	switch {
	case t.owner == 0 || other.owner == 0:
		return cmp.Compare(t.owner, other.owner)
	case t.taken != other.taken:
		return cmp.Compare(other.taken, t.taken)
	}
	return cmp.Compare(other.owner, t.owner)
}

// claim is a right of way. The zero claim is that of an agent that has arrived.
type claim struct {
	errand   errand
	priority int
	ticket   ticket
	// holder is the id of the agent whose claim it is, and pushes counts those between that and this one.
	holder uint64
	pushes int
}

// errand is 0 for an agent at rest.
type errand uint8

const (
	// returning is for one that has arrived, and is held up on its way back.
	returning errand = iota + 1
	travelling
)

// compare is positive if c goes first, and 0 if neither does.
func (c *claim) compare(other *claim) int {
	switch {
	case c.errand != other.errand:
		return cmp.Compare(c.errand, other.errand)
	case c.priority != other.priority:
		return cmp.Compare(c.priority, other.priority)
	case c.ticket != other.ticket:
		return c.ticket.compare(other.ticket)
	case c.ticket.owner != 0 && c.holder != other.holder: // two of one queue have come to face each other
		return cmp.Compare(other.holder, c.holder)
	}
	return cmp.Compare(other.pushes, c.pushes)
}

const (
	// ticketLength, in radii, is how far an agent must get before it gives up its ticket.
	ticketLength = 30
	// mostPushes bounds a file, so that a claim dies out once its owner has gone.
	mostPushes = 32
	// sharedFor, in seconds, is how long a ticket is passed along a queue. Those who come later wait for the other side.
	sharedFor = 20
)

// updateClaim takes or gives up a ticket, and sets the claim to the agent's own.
func (a *Agent) updateClaim() {
	if a.arrived {
		a.claim = claim{}
		if a.stalled > patience && a.preferred != (geom.XZ{}) {
			a.claim.errand = returning
		}
		return
	}
	switch {
	case a.ticket.owner == 0 && a.stalled > patience:
		a.ticket, a.gained = ticket{a.crowd.now, a.id}, 0
	case a.ticket.owner != 0 && a.gained > ticketLength*a.options.Radius && !a.facesAnyone():
		a.ticket = ticket{}
	}
	a.claim = claim{errand: travelling, priority: a.options.Priority, ticket: a.ticket, holder: a.id}
}

// facesAnyone reports whether a neighbour close ahead is not simply going the agent's way.
func (a *Agent) facesAnyone() bool {
	for _, n := range a.neighbours {
		other := &n.shown
		if n.gap < 2*a.options.Radius && other.position.Sub(a.position).Dot(a.preferred) > 0 && (other.claim.pushes > 0 || other.heading.Dot(a.preferred) <= 0) {
			return true
		}
	}
	return false
}

// relation is what an agent does about a neighbour.
type relation uint8

const (
	equals relation = iota
	// leads and follows are for two that go the same way.
	leads
	follows
	// One that givesWay makes room for the intent of one that goesFirst.
	givesWay
	goesFirst
	// goesRound is for a neighbour that will not help.
	goesRound
)

func (a *Agent) relationTo(n *Agent, offset geom.XZ) relation {
	own, other := &a.shown, &n.shown
	if other.fixed {
		return goesRound
	}
	if (own.arrived || other.arrived) && own.claim.pushes+other.claim.pushes == 0 && a.sharesEnd(n) {
		if own.arrived {
			return equals
		}
		return goesRound
	}
	order := own.claim.compare(&other.claim)
	alike := !own.arrived && !other.arrived && own.claim.priority == other.claim.priority
	if alike && own.course.Dot(other.course) > 0 {
		// In a queue the one in front goes first, whoever has waited longer.
		behind := offset.Dot(own.forward.Add(other.forward))
		switch isBehind := behind > 0 || behind == 0 && n.id < a.id; {
		case isBehind && other.claim.ticket.owner != 0 && offset.Dot(other.heading) < 0:
			return givesWay
		case isBehind:
			return follows
		case own.claim.ticket.owner != 0 && offset.Dot(own.heading) > 0:
			return goesFirst
		}
		return leads
	}
	switch {
	case order > 0:
		return goesFirst
	case order < 0:
		return givesWay
	}
	return equals
}

// inTheWay reports whether a neighbour is close, and in the path of a heading.
func inTheWay(heading, offset geom.XZ, gap, radii float64) bool {
	return gap < radii/2 && offset.Dot(heading) > 0 && math.Abs(heading.Cross(offset)) < radii
}

// yieldTo takes over the claim of a neighbour that pushes the agent, to clear the way behind.
func (a *Agent) yieldTo(n neighbour, offset geom.XZ) {
	other := &n.shown
	if !inTheWay(other.heading, offset.Scale(-1), n.gap, a.options.Radius+n.options.Radius) || other.claim.pushes >= mostPushes {
		return
	}
	inherited := other.claim
	inherited.pushes++
	if a.claim.pushes == 0 || inherited.compare(&a.claim) > 0 {
		away := direction(offset).Scale(-1)
		a.claim, a.intent = inherited, direction(away.Add(away).Add(other.heading)).Scale(other.intent.Length())
	}
}

// joinQueue takes the earlier ticket of one close by that goes the same way, so that the two sides of a passage take turns
// in groups.
func (a *Agent) joinQueue(other *shown) {
	if a.ticket.owner != 0 && other.ticket.compare(a.ticket) > 0 && a.crowd.now-other.ticket.taken < sharedFor {
		a.ticket, a.gained = other.ticket, 0
	}
}
