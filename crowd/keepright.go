package crowd

import (
	"math"

	"navwatch/internal/base/geom"
)

const (
	// mostVeer is the tangent of the most by which an agent turns from a crowd that comes towards it, and halfVeer the
	// number of those for which it turns half that.
	mostVeer, halfVeer = 3, 2
	// copiedVeer is the share of its veer that an agent passes to those behind.
	copiedVeer = 0.95
	// sidestep is the tangent by which an agent that is held up turns from one that stands.
	sidestep = 0.5
	// longestVeer, in seconds, is how long an agent veers without progress. The right may be a wall.
	longestVeer = 4
)

// keepRight returns the preferred velocity, turned to the right of those that come towards the agent. Since all keep to the
// same side, opposing streams form lanes, and a crossing becomes a roundabout. An agent also veers with those that it
// follows, so a column moves over before its head has stopped.
func (a *Agent) keepRight() geom.XZ {
	if a.squeezing || a.stalled > longestVeer {
		return a.preferred
	}
	heading, oncoming, copied, least := a.shown.heading, 0.0, 0.0, 0.0
	for _, n := range a.neighbours {
		other := &n.shown
		offset := other.position.Sub(a.position)
		ahead, radii := offset.Dot(heading), a.options.Radius+n.options.Radius
		if ahead <= 0 || ahead > a.mark || math.Abs(heading.Cross(offset)) > 2*radii {
			continue
		}
		switch against := -a.course.Dot(other.course); {
		case other.heading == (geom.XZ{}) || other.arrived || a.arrived:
			if a.stalled > patience/2 {
				least = sidestep
			}
		case against > 0:
			oncoming += against
		default:
			copied = max(copied, other.veer)
		}
	}
	// One that waits beside a door is out of the way already, and must not veer along the wall.
	along := max(0, heading.Dot(a.course))
	crowding := float64(oncoming * oncoming)
	a.veer = max(crowding/(crowding+halfVeer*halfVeer), copiedVeer*copied) * along * along * along * along
	turned := a.preferred.Sub(leftOf(a.preferred).Scale(max(mostVeer*a.veer, least)))
	return limited(turned, a.preferred.Length())
}
