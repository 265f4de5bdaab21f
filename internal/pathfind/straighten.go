package pathfind

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// straightener is the reusable state of the step from a route to a path. No method is exact among unequal costs, since paths
// refract. The route's legs are straightened, and its crossings slide, by turns.
type straightener struct {
	mesh   *Mesh
	search *search
	legs   []leg
	// next is the leg in hand, which is searched in the view confined once searching is set.
	next, round int
	searching   bool
	confined    Mesh
	// tolerance is the share of the cost that is not worth another round.
	tolerance float64
	// weight is that of the searches for the legs.
	weight float64
	// bends and cost are those of the legs before next. best is empty if tiles are missing.
	bends, best []bend
	cost, least float64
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
	// At whole haste, the tolerance is mostTolerance and the searches overrate their heuristic by mostLegGreed.
	mostTolerance, mostLegGreed = 0.008, 0.03
)

// begin starts on the route that a search has found to a point. It reuses s.
func (w *straightener) begin(route *routeSearch, s *search, end PolyPoint) {
	w.mesh, w.search, w.tolerance = route.forward.mesh, s, mostTolerance*route.haste
	w.weight = 1 + float64(mostLegGreed*route.haste)
	w.next, w.round, w.searching = 0, 0, false
	w.bends, w.best, w.cost, w.least = w.bends[:0], w.best[:0], 0, math.Inf(1)
	w.findLegs(&route.forward, route.start, end)
}

// resume reports whether the path is finished before the meter ran out.
func (w *straightener) resume(work *meter) bool {
	for {
		for ; w.next < len(w.legs); w.next++ {
			if l := &w.legs[w.next]; !w.searching {
				w.confined = *w.mesh
				w.confined.confine(l.rate)
				w.search.begin(&w.confined, l.from, l.to, true, math.Inf(1), math.Inf(1), w.weight)
			}
			if w.searching = !w.search.resume(work); w.searching {
				return false
			}
			if w.search.last == none {
				return true
			}
			w.addLeg(w.next)
		}
		// A crossing may have slid behind a corner, so a round can do harm, which the next round undoes.
		if w.cost < w.least {
			w.least, w.best = w.cost, append(w.best[:0], w.bends...)
		}
		if w.round++; w.round == mostRounds || !w.slide(w.tolerance*w.cost) {
			return true
		}
		w.next, w.bends, w.cost = 0, w.bends[:0], 0
	}
}

// findLegs follows the Steiner points back from the end.
func (w *straightener) findLegs(route *steinerSearch, start, end PolyPoint) {
	m := w.mesh
	w.legs = w.legs[:0]
	current := leg{to: end, rate: m.cost(end.poly)}
	for i := route.last; i > 0; i = route.all[i].bend.previous {
		var earlier leg
		if at := &route.all[i]; at.isExit {
			earlier.link = m.link(at.gate)
			earlier.to, current.from = m.endPoints(at.gate)
		} else if m.Area(m.edge(at.gate).beyond).Cost != current.rate {
			earlier.gate = at.gate
			earlier.crossAt(m, at.at, &current)
		} else {
			continue
		}
		earlier.rate = m.cost(earlier.to.poly)
		if last := len(w.legs) - 1; last >= 0 && w.needless(&earlier, &current, &w.legs[last]) {
			current, w.legs = w.legs[last], w.legs[:last]
			continue
		}
		w.legs, current = append(w.legs, current), earlier
	}
	current.from = start
	w.legs = append(w.legs, current)
	slices.Reverse(w.legs)
}

// needless reports whether a leg only touches other ground, between two legs that could as well be one. Ways along the edge
// of a cheap area tie with such ones.
func (w *straightener) needless(before, l, after *leg) bool {
	if before.rate != after.rate || before.link != nil || l.link != nil || l.to.at.Sub(l.from.at).XZ().Length() > together {
		return false
	}
	w.confined = *w.mesh
	w.confined.confine(after.rate)
	return w.confined.joins(before.to.poly, after.from, 2*together)
}

// crossAt ends a leg, and starts the next, at a point of its gate.
func (l *leg) crossAt(m *Mesh, at geom.XZ, next *leg) {
	next.from = m.pointOn(m.polyOf(l.gate), at)
	l.to = PolyPoint{next.from.at, m.polyOf(m.edge(l.gate).twin)}
}

// addLeg adds the shortest way over ground of one cost, which the search has found for a leg.
func (w *straightener) addLeg(i int) {
	l, first := &w.legs[i], len(w.bends)
	w.bends = w.search.appendBends(w.bends, l.from, l.to)
	own := w.bends[first:]
	w.cost += float64(l.rate * w.mesh.lengthOf(own))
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
		w.cost += w.mesh.linkCost(l.link)
	}
}

// slide moves each crossing along its gate to where it suits the points beside it, and reports whether that saves more than
// some cost.
func (w *straightener) slide(negligible float64) bool {
	total := 0.0
	for range mostSweeps {
		saved := 0.0
		for i := range w.legs[1:] {
			if w.legs[i].link == nil {
				saved += w.slideCrossing(&w.legs[i], &w.legs[i+1])
			}
		}
		total += saved
		if saved*mostSweeps <= negligible {
			break
		}
	}
	return total > negligible
}

// slideCrossing returns the cost that it saves if both legs keep their corners.
func (w *straightener) slideCrossing(l, next *leg) float64 {
	m, from, to := w.mesh, l.from.at.XZ(), next.to.at.XZ()
	if l.bent {
		from = l.corners[1]
	}
	if next.bent {
		to = next.corners[0]
	}
	costThrough := func(at geom.XZ) float64 {
		return float64(l.rate*at.Sub(from).Length()) + float64(next.rate*to.Sub(at).Length())
	}
	a, b := m.edge(l.gate).from, m.edge(m.after(l.gate)).from
	before, at := l.to.at.XZ(), a.float().Add(b.sub(a).float().Scale(refract(a, b, from, to, l.rate, next.rate)))
	if at.Sub(before).Length() <= 0.5 {
		return 0
	}
	l.crossAt(m, at, next)
	return max(0, costThrough(before)-costThrough(at))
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
			if float64(before*in.X*out.Length())+float64(after*out.X*in.Length()) > 0 {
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
