package pathfind

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// weightedSearch is the reusable state of a search among unequal costs. No method is exact there, since paths refract. The
// Steiner points choose a route, whose legs are then straightened, and whose crossings slide, by turns.
type weightedSearch struct {
	steiner steinerSearch
	legs    []leg
	// confined is the view in which a leg is straightened.
	confined    Mesh
	bends, best []bend
}

// leg is a part of a path over ground of one cost.
type leg struct {
	from, to PolyPoint
	rate     float64
	// Unless it is the last, the leg ends at a link, or else crosses the edge gate of the next leg's first polygon.
	link *tile.OffMeshLink
	gate ref
	// corners are the first and the last bend between its ends, if it is bent.
	corners [2]geom.XZ
	bent    bool
}

const (
	// mostRounds bounds the turns of straightening and sliding, and mostSweeps the passes over the crossings in a turn.
	mostRounds, mostSweeps = 4, 32
	// worthwhile is the share of its cost that a path must save to be preferred to the shortest, which has fewer points.
	worthwhile = 1e-4
)

// cheapen returns a path that is nearly the cheapest, and its cost, which is infinite if tiles are missing. It reuses s.
func (w *weightedSearch) cheapen(m *Mesh, s *search, start, goal PolyPoint) (bends []bend, least float64) {
	least = math.Inf(1)
	if !w.steiner.run(m, start, goal) {
		return nil, least
	}
	w.findLegs(m, start, goal)
	for range mostRounds {
		// A crossing may have slid behind a corner, so a round can do harm, which the next round undoes.
		if cost := w.straighten(m, s); cost < least {
			least, w.best = cost, append(w.best[:0], w.bends...)
		}
		if !w.slide(m) {
			break
		}
	}
	return w.best, least
}

// findLegs follows the Steiner points back from the goal.
func (w *weightedSearch) findLegs(m *Mesh, start, goal PolyPoint) {
	w.legs = w.legs[:0]
	current := leg{to: goal, rate: m.cost(goal.poly)}
	for i := w.steiner.last; i > 0; i = w.steiner.all[i].previous {
		var earlier leg
		if at := &w.steiner.all[i]; at.isExit {
			earlier.link = m.link(at.gate)
			earlier.to, current.from = m.endPoints(at.gate)
		} else if m.Area(m.edge(at.gate).beyond).Cost != current.rate {
			earlier.gate = at.gate
			earlier.crossAt(m, at.at, &current)
		} else {
			continue
		}
		earlier.rate = m.cost(earlier.to.poly)
		w.legs, current = append(w.legs, current), earlier
	}
	current.from = start
	w.legs = append(w.legs, current)
	slices.Reverse(w.legs)
}

// crossAt ends a leg, and starts the next, at a point of its gate.
func (l *leg) crossAt(m *Mesh, at geom.XZ, next *leg) {
	next.from = m.pointOn(m.polyOf(l.gate), at)
	l.to = PolyPoint{next.from.at, m.polyOf(m.edge(l.gate).twin)}
}

// straighten makes each leg the shortest over ground of its cost, and returns the cost of the whole.
func (w *weightedSearch) straighten(m *Mesh, s *search) (cost float64) {
	w.bends = w.bends[:0]
	for i := range w.legs {
		l, first := &w.legs[i], len(w.bends)
		w.confined = *m
		w.confined.confine(l.rate)
		if !s.run(&w.confined, l.from, l.to, true) {
			return math.Inf(1)
		}
		w.bends = s.appendBends(w.bends, l.from, l.to)
		own := w.bends[first:]
		for k := 1; k < len(own); k++ {
			cost += l.rate * own[k].at.Sub(own[k-1].at).XZ().Length()
		}
		if l.bent = len(own) > 2; l.bent {
			l.corners = [2]geom.XZ{own[1].at.XZ(), own[len(own)-2].at.XZ()}
		}
		if i == 0 { // a leg too short to have two bends has only its end
			own[0].at = l.from.at
		}
		last := &own[len(own)-1]
		own[0].joint = i > 0
		last.joint = i < len(w.legs)-1
		if l.link != nil {
			last.link = l.link
			cost += m.linkCost(l.link)
		}
	}
	return cost
}

// slide moves each crossing along its gate to where it suits the points beside it, and reports whether any moved.
func (w *weightedSearch) slide(m *Mesh) (moved bool) {
	for range mostSweeps {
		settled := true
		for i := range w.legs[1:] {
			l, next := &w.legs[i], &w.legs[i+1]
			if l.link != nil {
				continue
			}
			from, to := l.from.at.XZ(), next.to.at.XZ()
			if l.bent {
				from = l.corners[1]
			}
			if next.bent {
				to = next.corners[0]
			}
			a, b := m.edge(l.gate).from, m.edge(m.after(l.gate)).from
			at := a.float().Add(b.sub(a).float().Scale(refract(a, b, from, to, l.rate, next.rate)))
			if at.Sub(l.to.at.XZ()).Length() > 0.5 {
				l.crossAt(m, at, next)
				settled, moved = false, true
			}
		}
		if settled {
			break
		}
	}
	return moved
}

// refract returns the share of the segment from a to b at which a way between two points touches it most cheaply, given
// the costs before and after. Between the ends that is Snell's law. Within a unit of an end it is the end.
func refract(a, b point, from, to geom.XZ, before, after float64) float64 {
	length := b.sub(a).length()
	along := b.sub(a).float().Scale(1 / length)
	from, to = from.Sub(a.float()), to.Sub(a.float())
	// Now x runs along the segment, and z is the distance from its line.
	from, to = geom.XZ{X: along.Dot(from), Z: math.Abs(along.Cross(from))}, geom.XZ{X: along.Dot(to), Z: math.Abs(along.Cross(to))}
	var x float64
	if before == after && from.Z+to.Z > 0 {
		x = from.X + (to.X-from.X)*from.Z/(from.Z+to.Z)
	} else {
		const precision = 1.0 / 8
		low, high := max(0, min(from.X, to.X, length)), min(length, max(from.X, to.X, 0))
		for x = (low + high) / 2; high-low > precision; x = (low + high) / 2 {
			in, out := geom.XZ{X: x - from.X, Z: from.Z}, geom.XZ{X: x - to.X, Z: to.Z}
			if before*in.X*out.Length()+after*out.X*in.Length() > 0 {
				high = x
			} else {
				low = x
			}
		}
	}
	switch {
	case x < 1:
		return 0
	case x > length-1:
		return 1
	}
	return x / length
}
