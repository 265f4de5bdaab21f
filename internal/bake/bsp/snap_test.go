package bsp

import (
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Among so few grid points, crossings often lie on the sides and corners of squares.
func TestOnePassOfSnapRoundingLeavesNoEdgeInAnothersWay(t *testing.T) {
	o := overlay{paddedTile: newPaddedTile(&tile.Input{Settings: tile.Settings{TileVoxels: 16, Height: geom.Voxel}})}
	var c cells
	for seed := range uint64(5000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		size := 3 + rng.Int32N(20)
		random := func() spot { return spotOf(geom.Point{X: rng.Int32N(size) - 8, Z: rng.Int32N(size) - 8}) }
		for range 2 + rng.IntN(10) {
			o.add(random(), random(), ruled, 0)
		}
		o.cancel()
		o.snapRound()
		if err := c.build(o.paddedTile, o.edges); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}
