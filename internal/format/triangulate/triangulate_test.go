package triangulate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
)

// checkPolygon tilts a counter-clockwise outline, starts it at each corner, and checks that the triangles cover its
// area exactly, which they cannot if one is flipped or lies outside.
func checkPolygon(t *testing.T, outline [][2]float64, tilt mesh.Transform) {
	t.Helper()
	var vertices []geom.Vec
	var corners []uint32
	want := 0.0
	for i, p := range outline {
		next := outline[(i+1)%len(outline)]
		vertices, corners = append(vertices, tilt.Apply(geom.Vec{p[0], p[1], 0})), append(corners, uint32(i))
		want += p[0]*next[1] - p[1]*next[0]
	}
	cutter := Triangulator{Pool: parallel.NewPool(t.Context(), 1), Vertex: func(i uint32) *geom.Vec { return &vertices[i] }}
	for start := range corners {
		triangles := AppendFan(nil, slices.Concat(corners[start:], corners[:start]))
		if err := cutter.Redo(triangles); err != nil || len(triangles) != len(outline)-2 {
			t.Fatalf("%d triangles, error %v", len(triangles), err)
		}
		area := 0.0
		for _, f := range triangles {
			area += vertices[f[1]].Sub(vertices[f[0]]).Cross(vertices[f[2]].Sub(vertices[f[0]])).Length()
		}
		if math.Abs(area-want) > 1e-6 {
			t.Fatalf("area %v, want %v, of %v under %v", area/2, want/2, outline, tilt)
		}
	}
}

func TestConcavePolygons(t *testing.T) {
	outlines := [][][2]float64{
		{{0, 0}, {2, 1}, {4, 0}, {2, 4}},                                                             // dart
		{{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}},                                             // L
		{{0, 0}, {1, 0}, {2, 0}, {2, 0}, {2, 2}, {1, 1}, {0, 2}, {0, 1}},                             // repeats and straights
		{{0, 0}, {1, 0}, {1, 2}, {2, 2}, {2, 0}, {3, 0}, {3, 3}, {0, 3}},                             // doorway
		{{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}},             // window
		{{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 1}, {1, 1}, {1, 3}, {3, 3}, {3, 1}, {1, 1}, {0, 1}},     // slit
		{{0, 0}, {3, 0}, {3, 3}, {2, 3}, {2, 2}, {1, 2}, {1, 1}, {0.5, 1}, {0.5, 3}, {0, 3}, {0, 1}}, // steps
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 60 {
		var star, skyline [][2]float64
		for i, n := 0, 4+random.IntN(16); i < n; i++ {
			sin, cos := geom.SinCos(360 * float64(i) / float64(n))
			radius, depth := 0.2+random.Float64(), -float64(1+random.IntN(4))
			star = append(star, [2]float64{radius * cos, radius * sin})
			skyline = append(skyline, [2]float64{float64(i), depth}, [2]float64{float64(i + 1), depth})
		}
		outlines = append(outlines, star, append(skyline, [2]float64{skyline[len(skyline)-1][0], 0}, [2]float64{}))
	}
	for i, outline := range outlines {
		checkPolygon(t, outline, mesh.Rotation(i%3, float64(90*(i%4))))
		for range 1 + 20/(i+1) {
			checkPolygon(t, outline, mesh.Rotation(0, 360*random.Float64()).Then(mesh.Rotation(1, 360*random.Float64())))
		}
	}
}

func TestTenTimesTheCornersCostAboutTenTimesAsMuch(t *testing.T) {
	// Each returns the i'th of n corners.
	shapes := map[string]func(i, n int) (x, y float64){
		"spiral": func(i, n int) (x, y float64) {
			step := float64(min(i, n-1-i))
			sin, cos := geom.SinCos(3 * step)
			reach := 2 + 0.002*step - 0.1*float64(2*i/n)
			return reach * cos, reach * sin
		},
		"zigzag": func(i, n int) (x, y float64) {
			step := min(i, n-1-i)
			return float64(step%2) - 0.1*float64(2*i/n), float64(step)
		},
		"star": func(i, n int) (x, y float64) {
			sin, cos := geom.SinCos(360 * float64(i) / float64(n))
			return float64(1+i%2) * cos, float64(1+i%2) * sin
		},
		"comb": func(i, n int) (x, y float64) {
			if i >= n-2 {
				return float64((n - 1 - i) * n / 2), 2
			}
			return float64(i / 2), float64((i + 1) / 2 % 2)
		},
		"strip": func(i, n int) (x, y float64) { return -float64(2 * i / n), float64(min(i, n-1-i)) },
	}
	for name, corner := range shapes {
		visits := func(n int) int {
			vertices, corners := make([]geom.Vec, n), make([]uint32, n)
			for i := range n {
				vertices[i][0], vertices[i][1] = corner(i, n)
				corners[i] = uint32(i)
			}
			cutter := Triangulator{Pool: parallel.NewPool(t.Context(), 1), Vertex: func(i uint32) *geom.Vec { return &vertices[i] }}
			if err := cutter.Redo(AppendFan(nil, corners)); err != nil {
				t.Fatal(err)
			}
			return cutter.dents.visits
		}
		if few, many := visits(2000), visits(20_000); many > 20*few {
			t.Errorf("%s: the visits grow from %d to %d", name, few, many)
		}
	}
}
