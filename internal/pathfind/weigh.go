package pathfind

import (
	"math"
	"slices"
	"sync"

	"navwatch/internal/tile"
)

// weightedSearch is the reusable state of a search among unequal costs. No method is exact there, since paths refract. The
// stations choose a route, whose legs are then straightened, and whose crossings slide, by turns.
type weightedSearch struct {
	stations steinerSearch
	legs     []leg
	// confined is the view in which a leg is straightened.
	confined    Mesh
	bends, best []bend
}

// leg is a part of a path over ground of one cost.
type leg struct {
	from, to PolyPoint
	rate     float64
	// Unless it is the last, the leg ends at a connection, or else crosses the edge gate of the next leg's first cell.
	connection *tile.OffMeshLink
	gate       ref
	// corners are the first and the last bend between its ends, if it is bent.
	corners [2]vec2
	bent    bool
}

const (
	// mostRounds bounds the turns of straightening and sliding, and mostSweeps the passes over the crossings in one.
	mostRounds, mostSweeps = 4, 32
	// worthwhile is the share of its cost that a path must save to be preferred to the shortest, which has fewer points.
	worthwhile = 1e-4
)

var weighings = sync.Pool{New: func() any { return new(weightedSearch) }}

func (w *weightedSearch) release() {
	w.stations.mesh, w.confined = nil, Mesh{}
	weighings.Put(w)
}

// cheapen returns a path that is nearly the cheapest, and its cost, which is infinite if tiles are missing. It reuses s.
func (w *weightedSearch) cheapen(m *Mesh, s *search, start, goal PolyPoint) (bends []bend, least float64) {
	least = math.Inf(1)
	if !w.stations.run(m, start, goal) {
		return nil, least
	}
	w.findLegs(m, start, goal)
	for range mostRounds {
		// A crossing may have slid behind a corner, so a round can do harm, which the next mends.
		if cost := w.straighten(m, s); cost < least {
			least, w.best = cost, append(w.best[:0], w.bends...)
		}
		if !w.slide(m) {
			break
		}
	}
	return w.best, least
}

// findLegs follows the stations back from the goal.
func (w *weightedSearch) findLegs(m *Mesh, start, goal PolyPoint) {
	w.legs = w.legs[:0]
	current := leg{to: goal, rate: m.cost(goal.cell)}
	for i := w.stations.last; i > 0; i = w.stations.all[i].previous {
		var earlier leg
		if at := &w.stations.all[i]; at.isExit {
			c := m.connection(at.gate)
			entry, exit := m.ends(c)
			cell, _ := m.exitCell(c)
			current.from, earlier = PolyPoint{vec(exit), cell}, leg{to: PolyPoint{vec(entry), ref{at.gate.slot, c.From.Polygon}}, connection: c}
		} else if m.Area(m.edge(at.gate).beyond).Cost != current.rate {
			earlier.gate = at.gate
			earlier.crossAt(m, at.at, &current)
		} else {
			continue
		}
		earlier.rate = m.cost(earlier.to.cell)
		w.legs, current = append(w.legs, current), earlier
	}
	current.from = start
	w.legs = append(w.legs, current)
	slices.Reverse(w.legs)
}

// crossAt ends a leg, and starts the next, at a point of its gate.
func (l *leg) crossAt(m *Mesh, at vec2, next *leg) {
	next.from = m.settle(m.cellOf(l.gate), at)
	l.to = PolyPoint{next.from.at, m.cellOf(m.edge(l.gate).twin)}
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
			cost += l.rate * plan(own[k].at.Sub(own[k-1].at)).length()
		}
		if l.bent = len(own) > 2; l.bent {
			l.corners = [2]vec2{plan(own[1].at), plan(own[len(own)-2].at)}
		}
		if i == 0 { // a leg too short to have two bends has only its end
			own[0].at = l.from.at
		}
		last := &own[len(own)-1]
		own[0].joint = i > 0
		last.joint = i < len(w.legs)-1
		if l.connection != nil {
			last.hops, last.kind = true, l.connection.Kind
			cost += m.least * w.legs[i+1].from.at.Sub(l.to.at).Length()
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
			if l.connection != nil {
				continue
			}
			from, to := plan(l.from.at), plan(next.to.at)
			if l.bent {
				from = l.corners[1]
			}
			if next.bent {
				to = next.corners[0]
			}
			a, b := m.edge(l.gate).from, m.edge(m.after(l.gate)).from
			at := a.float().add(b.sub(a).float().scale(refract(a, b, from, to, l.rate, next.rate)))
			if at.sub(plan(l.to.at)).length() > 0.5 {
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
