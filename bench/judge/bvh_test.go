package main

import (
	"math"
	"math/rand/v2"
	"testing"

	"navwatch/bench/internal/geom"
)

func TestBVHAgreesWithBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	random := func() geom.Vec { return v(r.NormFloat64(), r.NormFloat64(), r.NormFloat64()) }
	m := &geom.Mesh{}
	for range 2000 {
		c := random().Scale(5)
		m.AddFan(m.AddVertex(c), m.AddVertex(c.Add(random())), m.AddVertex(c.Add(random())))
	}
	for range 50 { // identical faces cannot be split by position
		m.AddFan(0, 1, 2)
	}
	b := newBVH(m)
	for range 200 {
		p, dir := random().Scale(4), random()
		query := geom.Box{Min: p.Sub(v(1, 2, 1)).Point(), Max: p.Add(v(1, 2, 1)).Point()}
		overlapping, nearest := 0, math.Inf(1)
		for i := range m.Faces {
			face, box := m.Triangle(i), geom.EmptyBox()
			for _, corner := range face {
				box.Include(corner.Point())
			}
			if box.Overlaps(&query) {
				overlapping++
			}
			if distance, facing := pierce(face, p, dir); facing != 0 && distance > 0 {
				nearest = min(nearest, distance)
			}
		}
		visited := 0
		b.around(p, 1, 2, func(geom.Triangle) { visited++ })
		front, back := b.cast(p, dir, 0)
		if visited != overlapping || min(front, back) != nearest {
			t.Fatalf("at %v: visited %d of %d, hit at %v for %v", p, visited, overlapping, min(front, back), nearest)
		}
	}
}
