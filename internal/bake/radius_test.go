package bake

import (
	"math"
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
)

func TestTheLargestRadiusKeepsItsPassagesAndItsClearance(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 9))
		for _, voxels := range []float64{50, geom.MaxRadiusVoxels} {
			a := human
			a.voxel = a.radius / voxels
			a.simplify = a.voxel
			for _, width := range []float64{2*a.radius + 2*a.voxel, 2*a.radius - a.voxel} {
				for range *rounds {
					p := placement{2 * math.Pi * rng.Float64(), 2 * a.radius, 2 * a.radius}
					input := a.input(p.scene(testscene.Scene{box(-4, -1, -3, 4, 0, 3), box(-0.01, 0, -4, 0.01, 9, -width/2), box(-0.01, 0, width/2, 0.01, 9, 4)}), geom.Coord{})
					input.Settings.TileVoxels = 4 * int32(voxels)
					built := build(t, input)
					if from, to := a.islandAt(built, p.point(geom.Vec{-0.7, 0, 0})), a.islandAt(built, p.point(geom.Vec{0.7, 0, 0})); min(from, to) < 0 || (from == to) != (width > 2*a.radius) {
						t.Errorf("%v voxels: a door %v wide has the islands %d and %d on its sides", voxels, width, from, to)
					}
					a.eachOnWalls(built, func(at geom.Vec) {
						at = p.undo(at)
						away := math.Hypot(max(math.Abs(at[0])-0.01, 0), max(width/2-math.Abs(at[2]), 0))
						if away < a.radius-a.voxel/promised(2.0, 20) || away > a.radius+1.5*a.voxel {
							t.Fatalf("%v voxels: the mesh ends %.2f voxels from the wall", voxels, away/a.voxel)
						}
					})
				}
			}
		}
	})
}

func TestNeighboursAgreeWhenTheMarginIsWiderThanTheTile(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		forRandomLevels(t, 16, func(t *testing.T, rng *rand.Rand, a agent, scene testscene.Scene) {
			a.voxel, a.radius, a.simplify = 0.01, 0.3+0.5*rng.Float64(), 0.01
			a.buildFour(t, placement{0, 8*rng.Float64() - 4, 8*rng.Float64() - 4}.scene(scene))
		})
	})
}
