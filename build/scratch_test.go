package build

import (
	"bytes"
	"flag"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"navwatch/internal/bake"
	"navwatch/internal/base/geom"
	"navwatch/internal/connect/offmesh"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/testing/poison"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

var soups = flag.Int("soups", 24, "how many random triangle soups to build in poisoned memory")

// carriedOver names the scratch that a builder reads on purpose: tables that last while the settings do, and planes
// that it clears where its last tile wrote.
var carriedOver = []string{
	"Stamp.acrossX", "Stamp.alongZ", "Stamp.extent", "floorGraph.places", "floorGraph.outermost",
	"Candidates.Heads", "Candidates.filters", "regionGround.heights",
}

// soupInput returns a tile's input for a level in voxels. It gives each face any flags that fit its slope.
func soupInput(level []testscene.Object, agent tile.Settings, at geom.Coord) *tile.Input {
	kinds := []tile.TriangleFlags{0, 0, tile.Closed, tile.Closed | tile.Capped, tile.Obstacle, tile.Sheet}
	input := testscene.Input()
	input.Settings = agent
	for i, object := range level {
		moved := object.Moved(geom.Vec{float64(-at.I * testscene.InputVoxels), 0, float64(-at.J * testscene.InputVoxels)})
		for _, t := range testscene.Input(moved).Triangles {
			if t.Flags = t.Flags&tile.Walkable | kinds[i%len(kinds)]; t.Flags&tile.Obstacle != 0 {
				t.Flags = tile.Obstacle
			}
			input.Triangles = append(input.Triangles, t)
		}
	}
	return input
}

// Packages shell and tiling have the same test for the stages before these.
func TestStaleScratchAndOrderChangeNoNavmesh(t *testing.T) {
	grid := geom.Grid{VoxelSize: 1, TileVoxels: testscene.InputVoxels}
	var builder bake.Builder
	var generator offmesh.Generator
	polygons, linked := 0, 0
	for round := range *soups {
		rng := rand.New(rand.NewPCG(15, uint64(round)))
		level := []testscene.Object{testscene.Floor(geom.Vec{-22, -6, -22}, geom.Vec{22, -6, 22})}
		for range 1 + rng.IntN(6) {
			level = append(level, testscene.Soup(rng, 44))
		}
		agent, tiles := testscene.Input().Settings, map[geom.Coord]*tile.Tile{}
		agent.Method, agent.Radius = tile.Method(round%2), (3+rng.Int32N(5))*geom.Voxel/2
		for _, at := range []geom.Coord{{I: -1, J: -1}, {I: -1}, {J: -1}, {}} {
			want, err := new(bake.Builder).Build(soupInput(level, agent, at))
			must(t, err)
			input := soupInput(level, agent, at)
			rng.Shuffle(len(input.Triangles), reflect.Swapper(input.Triangles))
			poison.Slices(rng, &builder, carriedOver...)
			got, err := builder.Build(input)
			must(t, err)
			if !bytes.Equal(got.Encode(), want.Encode()) {
				t.Fatalf("round %d: tile %v differs from that built in fresh memory", round, at)
			}
			tiles[at], polygons = want, polygons+len(want.Polygons)
		}

		settings, _ := offmesh.NewSettings("", agent, grid, bake.Margin(agent), offmesh.Limits{Drop: 15, Jump: 8, Climb: 10})
		around := offmesh.Surroundings{Tiles: tiles, Fill: func(input *tile.Input, at geom.Coord) { *input = *soupInput(level, agent, at) }}
		links := new(offmesh.Generator).Generate(&settings, around)
		poison.Slices(rng, &generator)
		if !slices.Equal(generator.Generate(&settings, around), links) {
			t.Fatalf("round %d: the links differ from those generated in fresh memory", round)
		}
		linked += len(links)

		stitcher, records := stitch.New(grid, 4), map[geom.Coord]*tile.Stitch{}
		coords := slices.SortedFunc(maps.Keys(tiles), geom.Coord.Compare)
		stitcher.SetRules(stitch.Rules{Links: links})
		for _, i := range rng.Perm(len(coords)) {
			for _, placed := range stitcher.Update(map[geom.Coord]*tile.Tile{coords[i]: tiles[coords[i]]}) {
				records[placed.Coord] = placed.Stitch
			}
		}
		for _, want := range stitch.World(grid, 4, tiles, stitch.Rules{Links: links}).Tiles {
			if !bytes.Equal(records[want.Coord].Encode(), want.Stitch.Encode()) {
				t.Fatalf("round %d: the stitch of %v depends on the order of the tiles", round, want.Coord)
			}
		}
	}
	if polygons == 0 || linked == 0 {
		t.Errorf("the soups gave %d polygons and %d links", polygons, linked)
	}
}
