package crowd

import (
	"cmp"
	"slices"

	"navwatch/internal/base/geom"
)

// sharesEnd reports whether two agents' routes end too near each other for both to stand there.
func (a *Agent) sharesEnd(n *Agent) bool {
	gap := a.shown.end.Sub(n.shown.end)
	radii := a.options.Radius + n.options.Radius
	return gap.Dot(gap) < radii*radii
}

// longestReturn, in seconds, is how long an agent tries to go back among others that have arrived.
const longestReturn = 10

// timeReturn has an agent give up going back if its place is taken, or in the end. It tries again when one that walks is
// about.
func (a *Agent) timeReturn() {
	a.returning += a.crowd.seconds
	for _, n := range a.neighbours {
		other := &n.shown
		if !other.arrived && (!n.driven || other.velocity != (geom.XZ{})) {
			a.returning = 0
		} else if a.stalled > 2*patience && (n.driven || a.sharesEnd(n.Agent)) && a.route[0].at.XZ().Sub(other.position).Length() < a.options.Radius+n.options.Radius {
			a.returning += longestReturn
			return
		}
	}
}

// settleIfEndIsTaken ends the trip of an agent that is held up by a body on its target, or by those that have arrived
// there. It first looks for a hollow between two of those, which keeps the group round.
func (a *Agent) settleIfEndIsTaken() {
	if !a.routed || a.stalled < patience {
		return
	}
	touching := 0
	for _, n := range a.neighbours {
		other, radii := &n.shown, a.options.Radius+n.options.Radius
		fromEnd := other.position.Sub(a.end.XZ()).Length()
		switch {
		case n.gap > a.options.Radius/2:
		case fromEnd < radii && len(a.route) == 1 && (n.driven || other.arrived && a.sharesEnd(n.Agent)):
			touching += 2
		case other.arrived && a.sharesEnd(n.Agent) && other.position.Sub(a.position).Dot(a.preferred) > 0:
			touching++
		}
	}
	if touching >= 2 || touching == 1 && a.stalled > 6*patience {
		a.settle()
	}
}

// innerPlaces holds, for groups of one to three, where each stands: in radii from the target, along and to the left of the
// first one's direction. No more than three can all touch, so any others stand around those.
var innerPlaces = [...][3]geom.XZ{{}, {{X: 1}, {X: -1}}, {{X: 1.155}, {X: -0.577, Z: 1}, {X: -0.577, Z: -1}}}

// gather shares a target among the agents that have arrived nearest to it, so that the group is centred on it.
func (a *Agent) gather() {
	distance := func(n *Agent) float64 { return n.shown.position.Sub(a.end.XZ()).Length() }
	if !a.arrived || !a.hasTarget || len(a.route) > 1 || distance(a) > 4*a.options.Radius {
		return
	}
	var room [1 + mostNeighbours]*Agent
	group := append(room[:0], a)
	for _, n := range a.neighbours {
		if n.shown.arrived && n.shown.end == a.end && distance(n.Agent) <= 4*n.options.Radius {
			group = append(group, n.Agent)
		}
	}
	slices.SortFunc(group, func(m, n *Agent) int { return cmp.Compare(distance(m), distance(n)) })
	if group = group[:min(len(group), len(innerPlaces))]; !slices.Contains(group, a) {
		return
	}
	slices.SortFunc(group, func(m, n *Agent) int { return cmp.Compare(m.id, n.id) })
	var axis geom.XZ
	for _, n := range group {
		axis = axis.Add(group[0].shown.position.Sub(n.shown.position))
	}
	if axis = direction(axis); len(group) == 3 && axis.Cross(group[1].shown.position.Sub(group[2].shown.position)) < 0 {
		group[1], group[2] = group[2], group[1]
	}
	offset := innerPlaces[len(group)-1][slices.Index(group, a)].Scale(a.options.Radius)
	place := a.end.XZ().Add(axis.Scale(offset.X)).Add(leftOf(axis).Scale(offset.Z))
	if place.Sub(a.groupPlace).Length() > a.arrivalDistance()/4 {
		g := &a.crowd.ground
		a.groupPlace = place
		a.route.endAt(g.Position(g.MoveBy(a.point, place.Sub(a.position))))
		a.restartSteering()
	}
}
