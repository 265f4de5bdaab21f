package bake

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
)

// BenchmarkBSPSlivers should show ten times the cost for ten times the slivers.
func BenchmarkBSPSlivers(b *testing.B) {
	chooseBSP(b)
	const size = 8
	strips := func(share, slope float64) func(i, count float64) [][3]geom.Vec {
		return func(i, count float64) [][3]geom.Vec {
			from, to := size*(i/count-0.5), size*((i+share)/count-0.5)
			return extruded([2]float64{from, slope * from}, [2]float64{to, slope * to}).Triangles
		}
	}
	cone := func(i, count float64) [][3]geom.Vec {
		rim := func(i float64) geom.Vec {
			return placement{yaw: 2 * math.Pi * i / count}.point(geom.Vec{size / 2, 0, 0})
		}
		return [][3]geom.Vec{{{0, 1, 0}, rim(i), rim(i + 1)}}
	}
	for _, shape := range []struct {
		name   string
		sliver func(i, count float64) [][3]geom.Vec
	}{{"grating", strips(0.25, 0)}, {"sloping grating", strips(0.25, 0.3)}, {"sloping strips", strips(1, 0.3)}, {"cone", cone}} {
		for _, count := range []float64{100, 1000} {
			var ground testscene.Object
			for i := range int(count) {
				ground.Triangles = append(ground.Triangles, shape.sliver(float64(i), count)...)
			}
			input := human.input(placement{0.6, 6.4, 6.4}.scene(testscene.Scene{ground}), geom.Coord{})
			b.Run(fmt.Sprint(shape.name, "/", count), func(b *testing.B) {
				for b.Loop() {
					if built := build(b, input); built.Islands != 1 {
						b.Fatalf("there are %d islands", built.Islands)
					}
				}
			})
		}
	}
}

// BenchmarkBSPCrowdedPoles has thin obstacles so close together that each is within the radius of many others.
func BenchmarkBSPCrowdedPoles(b *testing.B) {
	chooseBSP(b)
	for _, count := range []int{100, 1000} {
		rng, scene := rand.New(rand.NewPCG(1, 2)), testscene.Scene{box(1, -1, 1, 11, 0, 11)}
		for range count {
			x, z := 4+4*rng.Float64(), 4+4*rng.Float64()
			scene = append(scene, box(x, 0, z, x+0.02, 3, z+0.02))
		}
		input := human.input(scene, geom.Coord{})
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				build(b, input)
			}
		})
	}
}
