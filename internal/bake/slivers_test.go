package bake

import (
	"fmt"
	"math"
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
