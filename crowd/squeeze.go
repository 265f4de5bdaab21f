package crowd

import "navwatch/internal/base/geom"

// squeeze is the last resort. Some jams have no way out, as when a dead end is full or a level holds too many agents. An
// agent that others have kept from getting on for long passes through them. A queue that moves, or waits for a body, does not.
type squeeze struct {
	squeezing bool
	// since is the remaining length when the agent began to squeeze.
	since float64
	// waited is the time for which the agent has been held up and opposed, since it last walked freely.
	waited float64
	// opposed is the last time at which the agent, or the queue that it is in, met one that goes another way, and barred
	// that at which it met a body.
	opposed, barred float64
	// pressing is the time for which those that should give way have not.
	pressing float64
}

const (
	// An agent squeezes through after it has pressed in vain for longestPress seconds, or waited for longestWait. If the
	// jam then goes on, it waits for shorterWait.
	longestPress, longestWait, shorterWait = 3, 21, 4
	// leastSqueeze, in radii, takes an agent past a few others.
	leastSqueeze = 8
	// wordLasts, in seconds, is time enough for word of what holds up a queue to pass along it.
	wordLasts = 3
)

func (a *Agent) updateSqueeze() {
	if a.arrived || !a.routed {
		a.squeeze = squeeze{}
		return
	}
	slow := a.velocity.Dot(a.preferred) < a.preferred.Dot(a.preferred)/2
	switch {
	case a.ticket.owner == 0:
		a.waited = 0
	case slow && a.crowd.now-a.opposed < wordLasts:
		a.waited += a.crowd.seconds
	}
	if a.stalled == 0 {
		a.pressing = 0
	}
	switch {
	case !a.squeezing:
		a.squeezing = a.pressing > longestPress || a.waited > longestWait ||
			a.stalled > longestWait && a.crowd.now-a.barred > wordLasts
		a.since = a.mark
	case a.since-a.mark > leastSqueeze*a.options.Radius && !a.facesAnyone() || len(a.neighbours) == 0 || a.ticket.owner == 0:
		a.squeezing, a.waited = false, min(a.waited, longestWait-shorterWait)
	}
}

func (a *Agent) passesThrough(other *Agent) bool {
	return (a.shown.squeezing || other.shown.squeezing) && !other.driven
}

// noteOpposition takes a neighbour that is close by.
func (a *Agent) noteOpposition(n neighbour, offset geom.XZ) {
	const leastAlike = -0.5 // the cosine between the courses of two in one queue, as at its two sides
	switch other := &n.shown; {
	case n.driven:
		a.barred = a.crowd.now
	case !other.arrived && a.course.Dot(other.course) > leastAlike:
		a.opposed, a.barred = max(a.opposed, other.opposed), max(a.barred, other.barred)
	case a.stalled > patience/2 && inTheWay(a.shown.forward, offset, n.gap, a.options.Radius+n.options.Radius):
		a.opposed = a.crowd.now
	}
}

// press counts the time for which a neighbour has been in the way, though it should give way.
func (a *Agent) press(n neighbour, offset geom.XZ) {
	if a.shown.claim.pushes == 0 && inTheWay(a.shown.heading, offset, n.gap, a.options.Radius+n.options.Radius) {
		a.pressing = min(a.pressing+a.crowd.seconds, a.stalled)
	}
}
