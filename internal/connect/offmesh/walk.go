package offmesh

import (
	"math"

	"navwatch/internal/base/geom"
)

// stride is a way into a cell.
type stride struct {
	*cell
	at geom.Vec
	// walked is the length so far, and least adds the straight line to the goal.
	walked, least float64
}

// canWalk reports whether it finds a walk between two spots that is no longer in plan than a limit. It crosses each
// edge where that looks best at the time, so it may miss a walk near the limit, but never finds one that is not there.
func (m *mesh) canWalk(from, to spot, limit float64) bool {
	if distance(from.at, to.at) > limit || from.component() != to.component() {
		return false
	}
	m.walks++
	goal := plan(to.at)
	for m.open = append(m.open[:0], stride{cell: from.cell, at: plan(from.at)}); len(m.open) > 0; {
		s := m.takeBest()
		if s.cell == to.cell {
			return true
		}
		if s.walk == m.walks {
			continue
		}
		s.walk = m.walks
		for _, d := range m.doorsOf(s.cell) {
			if d.to.walk == m.walks {
				continue
			}
			next := stride{cell: d.to, at: d.bestBetween(s.at, goal)}
			next.walked = s.walked + distance(s.at, next.at)
			if next.least = next.walked + distance(next.at, goal); next.least <= limit {
				m.open = append(m.open, next)
			}
		}
	}
	return false
}

// takeBest needs no heap, since a short walk keeps few strides open.
func (m *mesh) takeBest() stride {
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

// bestBetween returns the point of the door that is the least detour between two others.
func (d portal) bestBetween(p, q geom.Vec) geom.Vec {
	along := d.b.Sub(d.a)
	offP, offQ := math.Abs(leftOf(along, p.Sub(d.a))), math.Abs(leftOf(along, q.Sub(d.a)))
	if offP+offQ > 0 {
		p = between(p, q, offP/(offP+offQ))
	}
	return nearestOn(d.a, d.b, p)
}
