package main

import (
	"math"

	"navwatch/bench/internal/geom"
)

const pairCount = 1000

// pairKinds is the repeating order of the lines of pairs.txt.
var pairKinds = []string{"near", "far", "upstairs"}

// pairs returns path queries between points on the walkable surface: near ones
// are 5 to 30 m apart, far ones at least 40% of the world's side, and upstairs
// ones lead from outdoors to an upper floor 12 to 40 m away.
func (w *world) pairs() [][2]geom.Vec {
	r := newRandom(w.seed, saltPairs)
	size := float64(w.size)
	pairs := make([][2]geom.Vec, 0, pairCount)
	for len(pairs) < pairCount {
		goal := geom.V(r.between(-size/2, size/2), 0, r.between(-size/2, size/2))
		var distance float64
		var ok bool
		switch pairKinds[len(pairs)%len(pairKinds)] {
		case "near":
			goal, ok = w.openGround(goal)
			distance = r.between(5, 30)
		case "far":
			goal, ok = w.openGround(goal)
			distance = r.between(0.4*size, 1.2*size)
		case "upstairs":
			goal, ok = w.upperFloor(goal, r)
			distance = r.between(12, 40)
		}
		if !ok {
			continue
		}
		if start, ok := w.openGround(goal.Add(geom.V(distance, 0, 0).Yaw(r.angle()))); ok {
			pairs = append(pairs, [2]geom.Vec{start, goal})
		}
	}
	return pairs
}

// openGround drops p onto the terrain and reports whether the metre around it
// is gentle and free of obstacles.
func (w *world) openGround(p geom.Vec) (geom.Vec, bool) {
	const maxGradient = 0.6 // 31 degrees
	if !w.contains(p, 2) {
		return p, false
	}
	for i := range 8 {
		if _, gradient := w.ground(p.Add(geom.V(0.9, 0, 0).Yaw(float64(i) * math.Pi / 4))); gradient > maxGradient {
			return p, false
		}
	}
	p, gradient := w.ground(p)
	return p, gradient <= maxGradient && w.lotAt(p).isFree(p, lotMargin)
}

// upperFloor picks a place upstairs in the lot that holds p, if it has one.
func (w *world) upperFloor(p geom.Vec, r *random) (geom.Vec, bool) {
	places := w.lotAt(p).upstairs
	if len(places) == 0 {
		return p, false
	}
	return places[r.intn(len(places))], true
}

func (w *world) lotAt(p geom.Vec) *lot { return w.lot(lotIndex(p.X), lotIndex(p.Z)) }
