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
