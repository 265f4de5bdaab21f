package voxelize

// scraps finds the pieces of floor in which every node lacks a link, such as sills, rails and the tops of thin walls. They are two
// cells wide at most, so no obstacle need be measured to know that the agent has no room there.
type scraps struct {
	nodes nodeSet
	// edges has the nodes that lack a link.
	edges   nodeSet
	waiting []int32
}

// find takes the room from the nodes of scraps, and leaves them out of the doubtful ones.
func (s *scraps) find(l *floorGraph) {
	s.edges.reset(l.end)
	if l.Radius >= 3*halfVoxel { // a smaller agent might fit
		for _, unlinked := range l.unlinked {
			s.edges.unite(unlinked)
		}
	}
	s.nodes = append(s.nodes[:0], s.edges...)
	s.edges.add(0)
	for side, unlinked := range l.unlinked { // most have the inside of a floor behind them
		s.nodes.keepLinkedTo(unlinked, l.floors.Links[side^2], s.edges)
	}
	for n := range s.nodes.all {
		if s.nodes.has(n) && s.leadsOut(l, n) {
			s.release(l, n)
		}
	}
	for n := range s.nodes.all {
		l.floors.Room[n] = 0
		l.doubtful.remove(n)
	}
}

// leadsOut reports whether a node is linked to one that is known to be no scrap's.
func (s *scraps) leadsOut(l *floorGraph, n int32) bool {
	for side := range l.floors.Links {
		if next := l.floors.Links[side][n]; next != 0 && !s.nodes.has(next) {
			return true
		}
	}
	return false
}

// release takes a node out of the scraps, with all that are linked to it.
func (s *scraps) release(l *floorGraph, first int32) {
	s.nodes.remove(first)
	s.waiting = append(s.waiting[:0], first)
	for i := 0; i < len(s.waiting); i++ {
		for side := range l.floors.Links {
			if next := l.floors.Links[side][s.waiting[i]]; s.nodes.has(next) {
				s.nodes.remove(next)
				s.waiting = append(s.waiting, next)
			}
		}
	}
}
