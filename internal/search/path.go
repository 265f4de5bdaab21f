package search

import (
	"slices"

	"navwatch/internal/geom"
)

// Path returns the corners of the path from start to goal that is shortest in plan, both ends included, and true. If
// the goal cannot be reached it returns the path to the nearest point that can, and false. With followGround there is
// also a point wherever the slope changes.
func (m *Mesh) Path(start, goal Spot, followGround bool) ([]geom.Vec, bool) {
	connected := m.component(start.cell) == m.component(goal.cell)
	if !connected {
		goal = m.nearestReachable(start, goal)
	}
	s := m.takeSearch()
	defer s.release()
	if s.run(start, goal); s.last == none { // tiles are missing, or the links contradict the components
		goal, connected = start, false
	}
	bends := s.bends(start, goal)
	points := make([]geom.Vec, 0, len(bends))
	for i, b := range bends {
		if followGround && i > 0 {
			points = m.appendSlopes(points, bends[i-1], b)
		}
		points = append(points, b.at)
	}
	for i := range points {
		points[i] = points[i].Scale(m.grid.Unit())
	}
	return points, connected
}

// bend is a point of a path.
type bend struct {
	at geom.Vec
	// anchor is the grid point that stands for it, which the cell holds.
	anchor point
	cell   ref
}

// bends lists the path that the search found. The slice lasts as long as the search.
func (s *search) bends(start, goal Spot) []bend {
	bends := append(s.found[:0], bend{goal.at, s.goal.at, s.goal.cells[0]})
	for i := s.last; i > 0; i = s.roots[i].parent {
		if r := &s.roots[i]; !r.at.between(s.roots[r.parent].at, bends[len(bends)-1].anchor) {
			at := vec(geom.Point{X: r.at.x, Y: s.mesh.edge(r.first).height, Z: r.at.z})
			bends = append(bends, bend{at, r.at, s.mesh.cellOf(r.first)})
		}
	}
	// Ends that the grid cannot tell apart are one point. Those on two storeys have corners between them.
	if len(bends) > 1 || plan(start.at.Sub(goal.at)).length() > slack {
		bends = append(bends, bend{start.at, s.start.at, s.start.cells[0]})
	}
	slices.Reverse(bends)
	s.found = bends
	return bends
}
