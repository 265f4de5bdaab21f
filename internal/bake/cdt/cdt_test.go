package cdt

import (
	"math"
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
)

// checkMesh demands triangles that fill the frame, and are Delaunay except across fixed edges.
func checkMesh(t *testing.T, m *Mesh, size int32) {
	t.Helper()
	var area int64
	for e := range m.Edges() {
		if e < 2*FrameVertices && e%2 == 1 { // the outside of the frame
			continue
		}
		a, b, c := m.Start(e), m.Start(e.Twin()), m.Points[m.apex(e)]
		if m.Next(m.Next(m.Next(e))) != e || m.From(m.Next(e)) != m.To(e) || geom.Turn(a, b, c) <= 0 {
			t.Fatalf("edge %d is in no triangle with area", e)
		}
		if d := &m.Points[m.apex(e.Twin())]; !m.Fixed(e) && inCircle(between(d, &a), between(d, &b), between(d, &c)) {
			t.Fatalf("edge %d is not Delaunay", e)
		}
		area += geom.Turn(a, b, c)
	}
	if want := 3 * 2 * 9 * int64(size) * int64(size); area != want {
		t.Fatalf("the area is %d, not %d", area, want)
	}
}

func opposite(p, q int64) bool { return p < 0 && q > 0 || p > 0 && q < 0 }

// obstructed reports by brute force whether a vertex or one of the segments is in the way of another.
func obstructed(points []geom.Point, segments [][2]int32, from, to int32) bool {
	a, b := points[from], points[to]
	for _, p := range points {
		if geom.Turn(a, b, p) == 0 && int64(p.X-a.X)*int64(p.X-b.X)+int64(p.Z-a.Z)*int64(p.Z-b.Z) < 0 {
			return true
		}
	}
	for _, s := range segments {
		c, d := points[s[0]], points[s[1]]
		if s == [2]int32{from, to} || s == [2]int32{to, from} ||
			opposite(geom.Turn(a, b, c), geom.Turn(a, b, d)) && opposite(geom.Turn(c, d, a), geom.Turn(c, d, b)) {
			return true
		}
	}
	return false
}

// Points on a coarse lattice are often repeated, collinear or on one circle.
func TestRandomPointsAndConstraints(t *testing.T) {
	var m Mesh
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		size := int32(geom.MaxTileVoxels*geom.Voxel) >> (seed % 2 * 14)
		spacing := size >> (2 + rng.IntN(3))
		m.Reset(size)
		seen := map[geom.Point]int32{}
		for range 40 {
			p := geom.Point{X: rng.Int32N(size/spacing+1) * spacing, Z: rng.Int32N(size/spacing+1) * spacing}
			vertex, added := m.Add(p)
			if known, repeated := seen[p]; added == repeated || repeated && vertex != known || m.Points[vertex] != p {
				t.Fatalf("seed %d: adding %v gave %d, %v", seed, p, vertex, added)
			}
			seen[p] = vertex
		}
		var segments [][2]int32
		for range 30 {
			from, to := FrameVertices+rng.Int32N(int32(len(seen))), FrameVertices+rng.Int32N(int32(len(seen)))
			if from == to {
				continue
			}
			e, _ := m.Constrain(from, to)
			if (e == None) != obstructed(m.Points, segments, from, to) || e != None && (m.From(e) != from || m.To(e) != to) {
				t.Fatalf("seed %d: joining %v and %v gave edge %d", seed, m.Points[from], m.Points[to], e)
			}
			if e != None {
				segments = append(segments, [2]int32{from, to})
			}
		}
		checkMesh(t, &m, size)
	}
}

// Vertices that hug a long edge on both sides leave no grid point through which to bend it.
func TestAnUnbrokenLineGetsAcrossSlivers(t *testing.T) {
	const size = 8192
	var m Mesh
	for seed := range uint64(500) {
		rng := rand.New(rand.NewPCG(seed, 1))
		sin, cos := math.Sincos(rng.Float64() * math.Pi)
		at := func(along, aside float64) geom.Point {
			return geom.Vec{size/2 + along*cos - aside*sin, 0, size/2 + along*sin + aside*cos}.Round()
		}
		m.Reset(size)
		from, _ := m.Add(at(-2000, 0))
		to, _ := m.Add(at(2000, 0))
		m.Constrain(from, to)
		for range 4 {
			m.Add(at(3000*rng.Float64()-1500, 2*rng.Float64()-1))
		}
		a, b := at(0, -math.Pow(1000, rng.Float64())), at(100*rng.Float64(), 1000)
		m.DrawUnbroken(a, b)
		checkMesh(t, &m, size)

		start, _ := m.Add(a)
		end, _ := m.Add(b)
		reached := map[int32]bool{start: true}
		for range 10 {
			for e := range m.Edges() {
				if aside := geom.Turn(a, b, m.Start(e.Twin())) / 1000; m.Fixed(e) && reached[m.From(e)] && max(aside, -aside) < 8 {
					reached[m.To(e)] = true
				}
			}
		}
		if !reached[end] {
			t.Errorf("seed %d: the line from %v to %v is broken", seed, a, b)
		}
	}
}
