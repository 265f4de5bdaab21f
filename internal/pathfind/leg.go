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

// nearMiss reports whether a walk within the leeway might get past the wall that stopped one. It spares most hits a
// second look.
func (m *Mesh) nearMiss(s stop, from point, end vec2) bool {
	beside := func(p vec2, a point, line vec2) bool {
		return math.Abs(line.cross(p.sub(a.float()))) <= leeway*line.length()
	}
	wall, heading := s.walls[0], end.sub(from.float())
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
	way := plan(goal.at.Sub(start.at))
	across := vec2{way.z, -way.x}.scale(aside / max(way.length(), 1))
	var starts, ends [3]gridPolyPoint
	targets := m.appendFootings(ends[:0], goal, across)
	for _, from := range m.appendFootings(starts[:0], start, across) {
		for _, end := range targets {
			s := m.walk(from.cell, from.at, end.at, nil)
			if s.arrived() && math.Abs(m.settle(s.cell, end.at.float()).at[1]-goal.at[1]) <= m.step+sameFloor {
				return goal, true
			}
		}
	}
	return goal, false
}

// gridPolyPoint is a grid point with a cell that holds it.
type gridPolyPoint struct {
	at   point
	cell ref
}

// appendFootings adds the grid point that a path takes for a spot and, unless that is the spot itself, any to its sides.
func (m *Mesh) appendFootings(footings []gridPolyPoint, s PolyPoint, across vec2) []gridPolyPoint {
	at, cell := m.gridPointNear(s)
	footings = append(footings, gridPolyPoint{at, cell})
	if at.float().sub(plan(s.at)).length() <= slack {
		return footings
	}
	for _, side := range [2]point{plan(s.at).add(across).round(), plan(s.at).sub(across).round()} {
		if s := m.walk(cell, at, side, nil); s.arrived() {
			footings = append(footings, gridPolyPoint{side, s.cell})
		}
	}
	return footings
}
