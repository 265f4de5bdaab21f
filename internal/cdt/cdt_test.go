package cdt

import (
	"math/rand/v2"
	"testing"

	"navwatch/internal/geom"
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
