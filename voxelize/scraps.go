package voxelize

import "navwatch/internal/base/geom"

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
	links := &l.floors.Links
	for n := range s.nodes.all {
		if !(s.edges.has(links[0][n]) && s.edges.has(links[1][n]) && s.edges.has(links[2][n]) && s.edges.has(links[3][n])) {
			s.nodes.remove(n)
		}
	}
	// The few that are left are scraps, unless other edge nodes link them to the floor.
	for n := range s.nodes.all {
		s.waiting = append(s.waiting, n)
	}
	for len(s.waiting) > 0 {
		n := s.waiting[len(s.waiting)-1]
		if s.waiting = s.waiting[:len(s.waiting)-1]; s.nodes.has(n) && s.leadsOut(l, n) {
			s.nodes.remove(n)
			s.waiting = append(s.waiting, links[0][n], links[1][n], links[2][n], links[3][n])
		}
	}
	for n := range s.nodes.all {
		l.floors.Room[n] = 0
		l.doubtful.remove(n)
	}
}

// leadsOut reports whether a node is linked to one that is known to be no scrap's.
func (s *scraps) leadsOut(l *floorGraph, n int32) bool {
	for side := range geom.Side(4) {
		if next := l.link(n, side); next != 0 && !s.nodes.has(next) {
			return true
		}
	}
	return false
}
