package offmesh

import (
	"math/rand/v2"
	"testing"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/bake"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/voxelize"
)

// towers returns blocks of many heights and yaws around the origin, with gaps between. It uses no floats, so it is the
// same on every machine.
func towers(seed uint64) (triangles []tile.Triangle) {
	rng := rand.New(rand.NewPCG(seed, 0))
	add := func(markup tile.TriangleFlags, a, b, c, d geom.Point) {
		triangles = append(triangles, tile.Triangle{V: [3]geom.Point{a, b, c}, Flags: markup}, tile.Triangle{V: [3]geom.Point{a, c, d}, Flags: markup})
	}
	for n := range int32(16) {
		x, y, z := n%4*4000-6000, rng.Int32N(4)*rng.Int32N(1500), n/4*4000-6000
		along, across := 1300+rng.Int32N(700), rng.Int32N(3)*rng.Int32N(300)
		var top [4]geom.Point
		for k := range top {
			top[k], along, across = geom.Point{X: x + along + across, Y: y, Z: z - along + across}, across, -along
		}
		add(tile.Walkable, top[0], top[1], top[2], top[3])
		for k, a := range top {
			b := top[(k+1)%4]
			add(0, b, a, geom.Point{X: a.X, Y: -1000, Z: a.Z}, geom.Point{X: b.X, Y: -1000, Z: b.Z})
		}
	}
	return triangles
}

// Stores find links by a key that holds Version and the tiles' keys, so links that change while neither does would be
// served stale.
func TestVersionChangesWithTheOutput(t *testing.T) {
	type versions struct{ links, tiles int }
	recorded := map[versions]uint64{{3, 7}: 0x841f07a0e36e4128}
	agent := tile.Settings{TileVoxels: 32, Height: 2304, Radius: 512, Step: 512, Gap: 128, Rise: 256, HeightTolerance: 128, Simplify: 256}
	grid := geom.Grid{VoxelSize: 0.2, TileVoxels: agent.TileVoxels}
	s := Settings{agent, grid, voxelize.Margin(agent), 3840, 1920, 1536}
	hash, kinds := xxhash.New(), map[tile.LinkKind]int{}
	for seed := range uint64(12) {
		level := towers(seed)
		around := Surroundings{Tiles: map[geom.Coord]*tile.Tile{}, Fill: func(input *tile.Input, offset geom.Coord) {
			*input = tile.Input{Settings: agent, Bounds: geom.Everywhere}
			corner := grid.Global(offset, geom.Point{})
			for _, triangle := range level {
				for k, v := range triangle.V {
					triangle.V[k] = geom.Point{X: v.X - corner.X, Y: v.Y, Z: v.Z - corner.Z}
				}
				input.Triangles = append(input.Triangles, triangle)
			}
		}}
		for _, offset := range s.Around(geom.Coord{}) {
			var input tile.Input
			around.Fill(&input, offset)
			built, err := new(bake.Builder).Build(&input)
			if err != nil {
				t.Fatal(err)
			}
			around.Tiles[offset] = built
		}
		links := new(Generator).Generate(&s, around)
		for _, c := range links {
			kinds[c.Kind]++
		}
		_, _ = hash.Write(Encode(links))
	}
	if kinds[tile.Drop] < 10 || kinds[tile.Jump] < 10 || kinds[tile.Climb] < 10 {
		t.Fatalf("%v are too few links to show a change", kinds)
	}
	switch want, known := recorded[versions{Version, voxelize.Version}]; {
	case !known:
		t.Fatalf("record %#x for Version %d on tiles of version %d", hash.Sum64(), Version, voxelize.Version)
	case hash.Sum64() != want:
		t.Fatalf("the links' hash is %#x, not %#x; raise Version and record the new one", hash.Sum64(), want)
	}
}
