package search

import (
	"slices"

	"navwatch/internal/geom"
)

// Path returns the corners of the path from start to goal that is shortest in plan, both ends included, and true. If
// the goal cannot be reached it returns the path to the nearest point that can, and false.
func (m *Mesh) Path(start, goal Spot) ([]geom.Vec, bool) {
	connected := m.component(start.cell) == m.component(goal.cell)
	if !connected {
		goal = m.nearestReachable(start, goal)
	}
	s, _ := m.searches.Get().(*search)
	if s == nil {
		s = newSearch(m)
	}
	s.run(start, goal)
	if s.last == none { // the links contradict the components
		goal, connected = start, false
	}
	points := s.points(start, goal)
	m.searches.Put(s)
	return points, connected
}

// points lists the path that the search found, in the level's units.
func (s *search) points(start, goal Spot) []geom.Vec {
	count := 2
	for i := s.last; i > 0; i = s.roots[i].parent {
		count++
	}
	points := append(make([]geom.Vec, 0, count), goal.at)
	ahead := s.goal.at
	for i := s.last; i > 0; i = s.roots[i].parent {
		if r := &s.roots[i]; !r.at.between(s.roots[r.parent].at, ahead) {
			ahead = r.at
			points = append(points, vec(geom.Point{X: r.at.x, Y: s.mesh.edge(r.corner.first).height, Z: r.at.z}))
		}
	}
	// Ends that the grid cannot tell apart are one point. Those on two storeys have corners between them.
	if len(points) > 1 || plan(start.at.Sub(goal.at)).length() > slack {
		points = append(points, start.at)
	}
	slices.Reverse(points)
	for i := range points {
		points[i] = points[i].Scale(s.mesh.grid.Unit())
	}
	return points
}
