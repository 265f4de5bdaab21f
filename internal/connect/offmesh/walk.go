package offmesh

import (
	"math"

	"navwatch/internal/base/geom"
)

// walkNode is a way into a polygon.
type walkNode struct {
	*poly
	at geom.Vec
	// walked is the length so far, and least adds the straight line to the goal.
	walked, least float64
}

// canWalk reports whether it finds a walk between two points that is no longer in XZ than a limit. It crosses each
// edge where that looks best at the time, so it may miss a walk near the limit, but never finds a walk that is not there.
func (m *mesh) canWalk(from, to polyPoint, limit float64) bool {
	if geom.DistanceXZ(from.at, to.at) > limit || from.component() != to.component() {
		return false
	}
	if from.poly == to.poly {
		return true
	}
	m.walks++
	goal := flat(to.at)
	for m.open = append(m.open[:0], walkNode{poly: from.poly, at: flat(from.at)}); len(m.open) > 0; {
		s := m.takeBest()
		if s.poly == to.poly {
			return true
		}
		if s.walk == m.walks {
			continue
		}
		s.walk = m.walks
		for _, d := range m.portalsOf(s.poly) {
			if d.to.walk == m.walks {
				continue
			}
			next := walkNode{poly: d.to, at: d.bestBetween(s.at, goal)}
			next.walked = s.walked + geom.DistanceXZ(s.at, next.at)
			if next.least = next.walked + geom.DistanceXZ(next.at, goal); next.least <= limit {
				m.open = append(m.open, next)
			}
		}
	}
	return false
}

// takeBest needs no heap, since a short walk keeps few nodes open.
func (m *mesh) takeBest() walkNode {
	best, last := 0, len(m.open)-1
	for i := range m.open {
		if m.open[i].least < m.open[best].least {
			best = i
		}
	}
	s := m.open[best]
	m.open[best], m.open = m.open[last], m.open[:last]
	return s
}

// bestBetween returns the point of the portal that is the least detour between two others.
func (d portal) bestBetween(p, q geom.Vec) geom.Vec {
	offP, offQ := math.Abs(leftOf(d.a, d.b, p)), math.Abs(leftOf(d.a, d.b, q))
	if offP+offQ > 0 {
		p = p.Lerp(q, offP/(offP+offQ))
	}
	return nearestOn(d.a, d.b, p)
}
