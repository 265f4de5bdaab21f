package search

import (
	"math"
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
	// A point within slack of the one before is the same point.
	distinct := func(a, b geom.Vec) bool { return math.Abs(a[0]-b[0])+math.Abs(a[2]-b[2]) > slack }
	ahead := s.goal.at
	for i := s.last; i > 0; i = s.roots[i].parent {
		r := &s.roots[i]
		if r.at.between(s.roots[r.parent].at, ahead) {
			continue
		}
		ahead = r.at
		at := vec(geom.Point{X: r.at.x, Y: s.mesh.edge(r.corner.first).height, Z: r.at.z})
		if distinct(at, goal.at) && distinct(at, start.at) {
			points = append(points, at)
		}
	}
	if len(points) > 1 || distinct(start.at, goal.at) {
		points = append(points, start.at)
	}
	slices.Reverse(points)
	for i := range points {
		points[i] = points[i].Scale(s.mesh.grid.Unit())
	}
	return points
}
