package kernel_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"regexp"
	"testing"

	"navwatch/internal/bake"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/voxelize/internal/kernel"
)

// randomJob has triangles of all sizes and slopes over rough ground, at any height, for any agent.
func randomJob(seed uint64) *tile.Input {
	rng := rand.New(rand.NewPCG(seed, 0))
	voxels, base := 8+rng.Int32N(50), (rng.Int32N(3)-1)*rng.Int32N(1<<29)
	input := &tile.Input{Bounds: geom.Everywhere, Settings: tile.Settings{
		TileVoxels: voxels, Height: 700 + rng.Int32N(2000), Radius: rng.Int32N(128 << rng.IntN(5)), Step: rng.Int32N(600),
		Rise: 1 + rng.Int32N(128<<rng.IntN(5)), HeightTolerance: 2 + rng.Int32N(200), Simplify: 256,
	}}
	side := voxels * geom.Voxel
	if seed%4 == 0 {
		input.Bounds = geom.GridBox{Min: geom.Point{X: side / 5, Y: base, Z: -side}, Max: geom.Point{X: side, Y: base + 3000, Z: side * 2 / 3}}
	}
	ground := func(x, z int32) geom.Point { return geom.Point{X: x, Y: base + (x*7+z*13)%301, Z: z} }
	const pace = 1100
	for z := int32(-pace); z < side; z += pace {
		for x := int32(-pace); x < side; x += pace {
			a, b, c, d := ground(x, z), ground(x, z+pace), ground(x+pace, z+pace), ground(x+pace, z)
			input.Triangles = append(input.Triangles, tile.Triangle{V: [3]geom.Point{a, b, c}, Flags: tile.Walkable}, tile.Triangle{V: [3]geom.Point{a, c, d}, Flags: tile.Walkable})
		}
	}
	for range rng.IntN(80) {
		center := geom.Point{X: rng.Int32N(side), Y: base + rng.Int32N(9000), Z: rng.Int32N(side)}
		input.Triangles = append(input.Triangles, kernel.RandomTriangle(rng, center, 14))
	}
	return input
}

func FuzzAssemblyGivesTheSameTile(f *testing.F) {
	for seed := range uint64(200) {
		f.Add(seed)
	}
	var builder bake.Builder
	f.Fuzz(func(t *testing.T, seed uint64) {
		input := randomJob(seed)
		assembly, portable := kernel.BothWays(t, func() []byte {
			built, err := builder.Build(input)
			if err != nil {
				t.Fatal(err)
			}
			return built.Encode()
		})
		if !bytes.Equal(assembly, portable) {
			t.Fatal("the tiles differ")
		}
		fresh, err := new(bake.Builder).Build(input)
		if err != nil || !bytes.Equal(fresh.Encode(), assembly) {
			t.Fatalf("the tile depends on those built before it; error %v", err)
		}
	})
}

// The generator's allocator takes the registers of AVX-512 without a word when it runs out of others.
func TestAssemblyKeepsToAVX2(t *testing.T) {
	text, err := os.ReadFile("avx2_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	if found := regexp.MustCompile(`.*(\b[XYZ](1[6-9]|[23]\d)\b|Requires:.*(AVX512|BMI2|FMA)).*`).Find(text); found != nil {
		t.Errorf("not every processor with AVX2 and BMI1 can run %s", found)
	}
}
