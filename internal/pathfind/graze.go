package pathfind

import (
	"math"

	"navwatch/internal/base/geom"
)

// A leg of a path grazes corners and runs along walls, and its ends need not be on the grid. So the walk between their
// nearest grid points may be blocked though the leg is not.

const (
	// aside, in grid units, is how far an end is moved across the way. It outweighs rounding twice: for the path, and here.
	aside = 2
	// leeway bounds how far from the first walk another can run, except in a sliver.
	leeway = 3 * aside
)

// nearMiss reports whether a walk within the leeway might get past the wall that stopped a walk. It spares most hits a
// second look.
func (m *Mesh) nearMiss(s stop, from point, end geom.XZ) bool {
	beside := func(p geom.XZ, a point, line geom.XZ) bool {
		return math.Abs(line.Cross(p.Sub(a.float()))) <= leeway*line.Length()
	}
	wall, heading := s.walls[0], end.Sub(from.float())
	a, b := m.edge(wall).from, m.edge(m.after(wall)).from
	return beside(a.float(), from, heading) || beside(b.float(), from, heading) || beside(end, a, b.sub(a).float())
}

// walkAsPath moves a goal that is on the ground onto it as a path does, and tries the grid points that each end may
// stand for.
func (m *Mesh) walkAsPath(start PolyPoint, to geom.Vec, drop float64) (goal PolyPoint, arrives bool) {
	goal, found := m.Nearest(to, geom.Vec{0, drop, 0})
	if !found {
		return goal, false
	}
	way := goal.at.Sub(start.at).XZ()
	across := geom.XZ{X: way.Z, Z: -way.X}.Scale(aside / max(way.Length(), 1))
	var starts, ends [3]gridPolyPoint
	targets := m.appendGridPoints(ends[:0], goal, across)
	for _, from := range m.appendGridPoints(starts[:0], start, across) {
		for _, end := range targets {
			s := m.walk(from.poly, from.at, end.at, nil)
			if s.arrived() && m.joins(s.poly, goal, end.at.float().Sub(goal.at.XZ()).Length()+slack) {
				return goal, true
			}
		}
	}
	return goal, false
}

// gridPolyPoint is a grid point with a polygon that holds it.
type gridPolyPoint struct {
	at   point
	poly ref
}

// appendGridPoints adds the grid point that a path takes for a point and, unless that is the point itself, any to its sides.
func (m *Mesh) appendGridPoints(points []gridPolyPoint, s PolyPoint, across geom.XZ) []gridPolyPoint {
	at, poly := m.gridPointNear(s)
	points = append(points, gridPolyPoint{at, poly})
	if at.float().Sub(s.at.XZ()).Length() <= slack {
		return points
	}
	for _, side := range [2]point{nearestPoint(s.at.XZ().Add(across)), nearestPoint(s.at.XZ().Sub(across))} {
		if s := m.walk(poly, at, side, nil); s.arrived() {
			points = append(points, gridPolyPoint{side, s.poly})
		}
	}
	return points
}
