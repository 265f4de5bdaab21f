package convex

import (
	"math"

	"navwatch/internal/base/geom"
)

// fits reports whether a counter-clockwise triangle is within a tolerance of all the listed ground that it overlaps.
// Both are flat and its corners are on the ground, so they differ most at an end of a ground edge, clipped to the triangle.
func (m *mesh) fits(t [3]geom.Point, covers []int32, tolerance float64) bool {
	surface := planeOf(t)
	for _, number := range covers {
		ground := &m.ground[number]
		errors := [3]float64{surface.above(ground[0]), surface.above(ground[1]), surface.above(ground[2])}
		if math.Abs(errors[0]) <= tolerance && math.Abs(errors[1]) <= tolerance && math.Abs(errors[2]) <= tolerance || beside(&t, ground) {
			continue
		}
		for k := range 3 {
			next := (k + 1) % 3
			within := geom.Stretch{First: 0, Last: 1}
			for side, a := range t {
				b := t[(side+1)%3]
				within.Keep(float64(geom.Turn(a, b, ground[k])), float64(geom.Turn(a, b, ground[next])))
			}
			errorAt := func(share float64) float64 { return math.Abs(errors[k] + float64(share*(errors[next]-errors[k]))) }
			if within.First <= within.Last && max(errorAt(within.First), errorAt(within.Last)) > tolerance {
				return false
			}
		}
	}
	return true
}

// overlapped returns the listed ground that a counter-clockwise triangle overlaps.
func (m *mesh) overlapped(t [3]geom.Point, covers []int32) []int32 {
	under := make([]int32, 0, len(covers)/2+1)
	for _, number := range covers {
		if ground := &m.ground[number]; !beside(&t, ground) && !beside(ground, &t) {
			under = append(under, number)
		}
	}
	return under
}

// beside reports whether no part of the other triangle is on the inner side of one of a triangle's edges.
func beside(t, other *[3]geom.Point) bool {
	a := t[2]
	for _, b := range t {
		if geom.Turn(a, b, other[0]) <= 0 && geom.Turn(a, b, other[1]) <= 0 && geom.Turn(a, b, other[2]) <= 0 {
			return true
		}
		a = b
	}
	return false
}

// plane is given by a point and by its slopes along X and Z.
type plane struct {
	point  geom.Point
	slopes geom.XZ
}

// planeOf takes a triangle that has area in XZ.
func planeOf(t [3]geom.Point) plane {
	x, y, z := geom.Normal(&t[0], &t[1], &t[2])
	return plane{t[0], geom.XZ{X: -float64(x) / float64(y), Z: -float64(z) / float64(y)}}
}

// above returns how far above the plane a point is.
func (s plane) above(p geom.Point) float64 {
	return float64(p.Y-s.point.Y) - s.slopes.Dot(p.XZ().Sub(s.point.XZ()))
}
