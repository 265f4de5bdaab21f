package crowd

import "navwatch/internal/base/geom"

// sharedRoutes keeps the latest complete routes on the current mesh, so that a group with one target needs few searches.
type sharedRoutes struct {
	routes [32]sharedRoute
	// kept counts the routes since the mesh changed. Each replaces the oldest.
	kept int
}

type sharedRoute struct {
	target, start geom.Vec
	route         route
}

func (s *sharedRoutes) keep(target, start geom.Vec, r route) {
	oldest := &s.routes[s.kept%len(s.routes)]
	*oldest = sharedRoute{target, start, append(oldest.route[:0], r...)}
	s.kept++
}

// joinShare is how far an agent may be from a route that it joins, as a share of the length that is left. Its way is then
// longer than the shortest by at most about twice that.
const joinShare = 0.05

// lend gives an agent the rest of a route to its target that passes nearby, and reports whether there is one.
func (s *sharedRoutes) lend(a *Agent) bool {
	g := &a.crowd.ground
	for i := range min(s.kept, len(s.routes)) {
		shared := &s.routes[i]
		if shared.target != a.target {
			continue
		}
		next, at := shared.nearestLeg(a.feet())
		if next < 0 {
			continue
		}
		if join := g.Raycast(a.point, at, g.tight); join.Clear && g.sees(join.End, shared.route[next].at) {
			a.route = append(a.route[:0], shared.route[:next+1]...)
			return true
		}
	}
	return false
}

// nearestLeg returns the nearest point of the route at which an agent may join it, and the index of the corner after
// that, or else -1.
func (s *sharedRoute) nearestLeg(feet geom.Vec) (next int, at geom.Vec) {
	next = -1
	for i := range s.route {
		to, from := &s.route[i], corner{at: s.start}
		if i+1 < len(s.route) {
			from = s.route[i+1]
		}
		leg := to.at.Sub(from.at)
		if from.link != nil || leg.Dot(leg) == 0 {
			continue
		}
		on := from.at.Lerp(to.at, max(0, min(1, feet.Sub(from.at).Dot(leg)/leg.Dot(leg))))
		gap := on.Sub(feet).Length()
		if gap <= joinShare*(to.rest+geom.DistanceXZ(on, to.at)) && (next < 0 || gap < at.Sub(feet).Length()) {
			next, at = i, on
		}
	}
	return next, at
}
