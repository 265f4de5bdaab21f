package hull

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
)

func TestHullsAreClosedHoldEveryPointAndIgnoreOrder(t *testing.T) {
	random, pool := rand.New(rand.NewPCG(1, 2)), parallel.NewPool(t.Context(), 1)
	normal := func() geom.Vec { return geom.Vec{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()} }
	for name, draw := range []func() geom.Vec{
		normal,
		func() geom.Vec { v := normal(); return v.Scale(1 / v.Length()) },
		func() geom.Vec {
			return geom.Vec{float64(random.IntN(5)), float64(random.IntN(3)), float64(random.IntN(3))}
		},
		func() geom.Vec {
			sin, cos := geom.SinCos(float64(5 * random.IntN(72)))
			return geom.Vec{sin, float64(random.IntN(3)), cos}
		},
	} {
		for round := range 40 {
			place := mesh.Rotation(0, float64(round%3*31)).Then(mesh.Rotation(1, float64(round%2*17)))
			place.Offset[0] = 1e5
			points := make([]geom.Vec, 20+8*round)
			for i := range points {
				points[i] = place.Apply(draw())
			}
			m, edges := Of(pool, points), map[[2]uint32]int{}
			snapped := snap(slices.Concat(m.Vertices, points))
			for _, c := range m.Triangles {
				f := newFace(&vertex{point: snapped[c[0]]}, &vertex{point: snapped[c[1]]}, &vertex{point: snapped[c[2]]})
				if f.normal == (point{}) || slices.ContainsFunc(snapped, func(p point) bool { return f.height(&vertex{point: p}) > 0 }) {
					t.Fatalf("cloud %d, round %d: face %v is a line, or has a point above it", name, round, c)
				}
				for k := range c {
					edges[[2]uint32{c[k], c[(k+1)%3]}]++
				}
			}
			for e, count := range edges {
				if count != 1 || edges[[2]uint32{e[1], e[0]}] != 1 || len(m.Triangles) != 2*len(m.Vertices)-4 {
					t.Fatalf("cloud %d, round %d: not a sphere at edge %v", name, round, e)
				}
			}
			points = slices.Concat(points, points[:9])
			random.Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
			if !reflect.DeepEqual(m, Of(pool, points)) {
				t.Fatalf("cloud %d, round %d: the order matters", name, round)
			}
		}
	}
}

func TestFlatThingsHaveNoHull(t *testing.T) {
	var tilted []geom.Vec
	for _, v := range []geom.Vec{{0, 0, 0}, {7, 0, 0}, {7, 0, 5}, {2, 0, 2}, {0, 0, 5}} {
		place := mesh.Rotation(0, 23).Then(mesh.Rotation(2, 41))
		v = place.Apply(v).Scale(1e4)
		tilted = append(tilted, geom.Vec{math.Round(v[0]), math.Round(v[1]), math.Round(v[2])})
	}
	huge := []geom.Vec{{-1e308, 0, 0}, {1e308, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	for _, points := range [][]geom.Vec{{{1, 2, 3}}, {{0, 0, 0}, {1, 1, 1}, {3, 3, 3}}, tilted, huge} {
		if m := Of(parallel.NewPool(t.Context(), 1), points); m != nil {
			t.Errorf("%v has the hull %v", points, m)
		}
	}
}
