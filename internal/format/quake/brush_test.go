package quake

import (
	"context"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene/shell"
)

var seeds = flag.Int("seeds", 1000, "how many random brushes to try")

func volumeOf(m *mesh.Mesh) (volume float64) {
	for _, t := range m.Triangles {
		corner := func(i int) geom.Vec { return m.Vertices[t[i]].Sub(m.Vertices[0]) }
		volume += corner(0).Cross(corner(1)).Dot(corner(2))
	}
	return volume / 6
}

func edgesPair(m *mesh.Mesh) bool {
	balance := map[[2]uint32]int{}
	for _, t := range m.Triangles {
		for i, from := range t {
			balance[[2]uint32{from, t[(i+1)%3]}]++
			balance[[2]uint32{t[(i+1)%3], from}]--
		}
	}
	for _, n := range balance {
		if n != 0 {
			return false
		}
	}
	return true
}

// cone returns the faces of a turned cone, whose sides all meet in one vertex, and its volume.
func cone(r *rand.Rand) (faces []face, volume float64) {
	sides, radius, height := 3+r.IntN(22), 8+r.Float64()*500, 8+r.Float64()*500
	place := mesh.Rotation(0, r.Float64()*360).Then(mesh.Rotation(2, r.Float64()*360))
	place.Offset = geom.Vec{r.Float64(), r.Float64(), r.Float64()}.Scale(math.Pow(10, float64(r.IntN(9))))
	rim := func(i int) geom.Vec {
		sin, cos := geom.SinCos(360 * float64(i) / float64(sides))
		return place.Apply(geom.Vec{radius * cos, radius * sin, 0})
	}
	faces = []face{{points: [3]geom.Vec{rim(0), rim(sides / 3), rim(2 * sides / 3)}}}
	for i := range sides {
		faces = append(faces, face{points: [3]geom.Vec{rim(i + 1), rim(i), place.Apply(geom.Vec{0, 0, height})}})
	}
	return faces, float64(sides) * math.Sin(2*math.Pi/float64(sides)) * radius * radius * height / 6
}

func TestBrushesAreClosedDespiteRoundingAndRepeatedPlanes(t *testing.T) {
	pool := parallel.NewPool(context.Background(), 1)
	tried := []int{2222, 8466, 21850} // a shared diagonal, a collapsed edge, a sliver that is inside out
	for seed := range *seeds {
		tried = append(tried, seed)
	}
	for _, seed := range tried {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		faces, want := cone(r)
		for range r.IntN(20) {
			faces = append(faces, faces[r.IntN(len(faces))])
		}
		blur := math.Pow(10, -2-r.Float64()*6)
		for i := range faces {
			for k, point := range faces[i].points {
				faces[i].points[k] = point.Add(geom.Vec{r.Float64() - 0.5, r.Float64() - 0.5, r.Float64() - 0.5}.Scale(blur))
			}
		}
		faces = append(faces, face{points: [3]geom.Vec{faces[0].points[0], faces[0].points[0], faces[0].points[1]}})
		r.Shuffle(len(faces), func(i, j int) { faces[i], faces[j] = faces[j], faces[i] })
		m := brushMesh(faces)
		if m == nil {
			t.Fatalf("seed %d: the brush is lost", seed)
		}
		if got := volumeOf(m); math.Abs(got/want-1) > 0.01 {
			t.Errorf("seed %d: volume %g, want %g", seed, got, want)
		}
		if err := shell.Find(pool, m); err != nil {
			t.Fatal(err)
		}
		if !edgesPair(m) || slices.ContainsFunc(m.Shells, func(s mesh.Shell) bool { return s != mesh.Closed }) {
			t.Errorf("seed %d: not closed: %v", seed, m.Shells)
		}
	}
}

func TestBrushMayReachFarBeyondItsPoints(t *testing.T) {
	// The top falls by 1 in 4096, to meet the bottom 65536 units away.
	m := brushMesh([]face{
		{points: [3]geom.Vec{{0, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
		{points: [3]geom.Vec{{0, 0, 0}, {0, 0, 1}, {1, 0, 0}}},
		{points: [3]geom.Vec{{0, 32, 0}, {1, 32, 0}, {0, 32, 1}}},
		{points: [3]geom.Vec{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}},
		{points: [3]geom.Vec{{0, 0, 16}, {0, 1, 16}, {1, 0, 16 - 1.0/4096}}},
	})
	if m == nil || boundsOf(m).Max.Sub(geom.Vec{65536, 32, 16}).Length() > 1e-3 {
		t.Errorf("got %+v", m)
	}
}
