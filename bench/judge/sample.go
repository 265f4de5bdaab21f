package main

import (
	"math"
	"math/rand/v2"

	"navwatch/bench/internal/geom"
)

// samplePoints spreads n points over the accepted triangles of a mesh, in
// proportion to their area, and also returns that area. The area is cut into n
// equal strata with one point in each, which lowers the noise.
func samplePoints(m *geom.Mesh, n int, seed uint64, accept func(geom.Triangle) bool) ([]geom.Vec, float64) {
	total := 0.0
	for i := range m.Faces {
		if t := m.Triangle(i); accept(t) {
			total += t.Area()
		}
	}
	r := rand.New(rand.NewPCG(seed, 0))
	points := make([]geom.Vec, 0, n)
	stratum := total / float64(n)
	next, covered := r.Float64()*stratum, 0.0
	for i := range m.Faces {
		t := m.Triangle(i)
		if !accept(t) {
			continue
		}
		for covered += t.Area(); next < covered && len(points) < n; {
			u, v := math.Sqrt(r.Float64()), r.Float64()
			points = append(points, t[0].Add(t[1].Sub(t[0]).Scale(u*(1-v))).Add(t[2].Sub(t[0]).Scale(u*v)))
			next = (float64(len(points)) + r.Float64()) * stratum
		}
	}
	return points, total
}
