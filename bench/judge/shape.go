package main

import (
	"math"

	"navwatch/bench/internal/geom"
)

// badShapes returns the centers of a mesh's slivers, and of its triangles with
// no area seen from above, which are not also counted as slivers.
func badShapes(m *geom.Mesh) (slivers, degenerate []geom.Vec) {
	for i := range m.Faces {
		t := m.Triangle(i)
		center := t[0].Add(t[1]).Add(t[2]).Scale(1.0 / 3)
		if math.Abs(t.Normal().Y)/2 < degenerateArea {
			degenerate = append(degenerate, center)
		} else if smallestAngle(t) < sliverAngle {
			slivers = append(slivers, center)
		}
	}
	return slivers, degenerate
}

func smallestAngle(t geom.Triangle) float64 {
	smallest := math.Pi
	for i := range t {
		a, b := t[(i+1)%3].Sub(t[i]), t[(i+2)%3].Sub(t[i])
		smallest = min(smallest, math.Atan2(a.Cross(b).Len(), a.Dot(b)))
	}
	return smallest
}
