package pathfind

import (
	"math"
	"slices"

	"navwatch/internal/tile"
)

// A search into a building first floods the ground around it, while a search out of it heads straight for the other end.
// So a search tries both directions for a moment, and goes on in the one whose estimate has risen more. That saves a third
// of the work in a town.

const (
	probeWork = 32
	// A partial path needs a search from the start. So a search from the goal gives up at half of the limit on work, and is
	// not tried with a limit below leastWorkToTurn.
	leastWorkToTurn = 1 << 16
)

// mayTurn reports whether the search may run from the goal.
func (s *PathSearch) mayTurn() bool {
	inlets := s.mesh.inlets
	return inlets != nil && inlets.reach == 0 && len(inlets.from) == 0 && // no link is one-way
		s.limits.Length > math.MaxFloat64 && s.limits.Work >= leastWorkToTurn && s.work.used < s.limits.Work/2
}

// beginShortest starts the search for the shortest path, in the better direction. It reports whether that has ended already.
func (s *PathSearch) beginShortest() (ended bool) {
	m, cutoff := s.mesh, s.cutoff()/s.mesh.least
	s.from, s.to, s.turned = s.start, s.end, false
	s.shortest.begin(m, s.from, s.to, false, s.limits.Length, cutoff, 1)
	if !s.mayTurn() {
		return false
	}
	probe := func(search *search) bool {
		work := meter{until: probeWork}
		ended := search.resume(&work)
		s.work.used += work.used
		return ended
	}
	if probe(&s.shortest) {
		return true
	}
	s.opposite.begin(m, s.to, s.from, false, s.limits.Length, cutoff, 1)
	if ended = probe(&s.opposite); ended || s.opposite.estimate() > s.shortest.estimate() {
		s.shortest, s.opposite = s.opposite, s.shortest
		s.turn()
	}
	s.shortest.afterLoading()
	return ended
}

func (s *PathSearch) turn() { s.from, s.to, s.turned = s.to, s.from, !s.turned }

// estimate returns the least estimate in the queue, or 0.
func (s *search) estimate() float64 {
	if len(s.queue) == 0 {
		return 0
	}
	return s.queue[0].estimate
}

// turnAround reverses a path whose links are all two-way.
func (m *Mesh) turnAround(bends []bend) {
	slices.Reverse(bends)
	for i := range bends[1:] {
		if link := bends[i+1].link; link != nil {
			bends[i].link, bends[i+1].link = m.linkBack(link), nil
		}
	}
}

// linkBack returns the other direction of a two-way link that a search has taken.
func (m *Mesh) linkBack(link *tile.OffMeshLink) *tile.OffMeshLink {
	links := m.tile(m.slots[link.To.Tile]).Stitch.Links
	for i := range links {
		back := &links[i]
		if back.From.At == link.To.At && back.To.Tile == link.From.Tile && back.To.At == link.From.At &&
			back.Name == link.Name && back.KindName() == link.KindName() && m.linkCost(back) == m.linkCost(link) {
			return back
		}
	}
	return link
}
