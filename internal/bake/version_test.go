package bake

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// integerLevel is made of whole numbers, so it is the same on every machine.
func integerLevel(seed uint64) *tile.Input {
	rng := rand.New(rand.NewPCG(seed, 0))
	input := &tile.Input{Bounds: geom.Everywhere, Settings: tile.Settings{
		Method: methodUnderTest(), TileVoxels: 64, Height: 2304, Radius: 512, Step: 512, Gap: 128, Rise: 256, HeightTolerance: 128, Simplify: 256,
	}}
	for range 120 {
		size, center := int32(64)<<rng.IntN(9), geom.Point{X: rng.Int32N(16384), Y: rng.Int32N(6000), Z: rng.Int32N(16384)}
		t, tilt := tile.Triangle{}, size>>rng.IntN(6)
		for k := range t.V {
			t.V[k] = geom.Point{X: center.X + rng.Int32N(2*size) - size, Y: center.Y + rng.Int32N(tilt), Z: center.Z + rng.Int32N(2*size) - size}
		}
		if n := t.V[1].Vec().Sub(t.V[0].Vec()).Cross(t.V[2].Vec().Sub(t.V[0].Vec())); n[1] > math.Abs(n[0])+math.Abs(n[2]) {
			t.Flags = tile.Walkable
		}
		input.Triangles = append(input.Triangles, t)
	}
	return input
}

// Stores find tiles by a key that holds Version, so tiles that change without it would be served stale.
func TestVersionChangesWithTheOutput(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		recorded := promised(map[int32]uint64{7: 0x138bf39a78627643}, map[int32]uint64{6: 0xa272366bedc5bc83})[Version(human.settings())]
		hash, polygons := xxhash.New(), 0
		for seed := range uint64(40) {
			built := build(t, integerLevel(seed))
			polygons += len(built.Polygons)
			_, _ = hash.Write(built.Encode())
		}
		if polygons < 500 {
			t.Fatalf("%d polygons are too few to show a change", polygons)
		}
		if got := hash.Sum64(); got != recorded {
			t.Fatalf("the tiles' hash is %#x, not %#x; raise Version and record the new one", got, recorded)
		}
	})
}

func BenchmarkBuild(b *testing.B) {
	input := integerLevel(1)
	var builder Builder
	for b.Loop() {
		if _, err := builder.Build(input); err != nil {
			b.Fatal(err)
		}
	}
}
