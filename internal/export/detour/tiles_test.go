package detour

import (
	"bytes"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/testing/testworld"
	"navwatch/internal/tile"
)

func TestShapeTellsWhenNeighborsChangeATile(t *testing.T) {
	changed, kept := 0, 0
	for _, name := range []string{"plain", "many neighbours", "hills", "close storeys", "narrows"} {
		for seed := range uint64(3) {
			// The second world differs in its middle tile alone.
			first, tiles := testworld.Named(name).World(seed), map[geom.Coord]*tile.Tile{}
			for _, placed := range first.Tiles {
				tiles[placed.Coord] = placed.Tile
			}
			tiles[geom.Coord{}] = testworld.Named(name).World(seed + 100).Tiles[4].Tile
			second := stitch.World(first.Grid, 0, tiles, stitch.Rules{})
			second.Agent = first.Agent
			before, after := adapt(t, first), adapt(t, second)
			for c := range tiles {
				same := bytes.Equal(data(t, before, c), data(t, after, c))
				if !same && before.Shape(c) == after.Shape(c) {
					t.Errorf("%s, seed %d: tile %v changed, and its shape did not", name, seed, c)
				}
				if before.Shape(c) == after.Shape(c) {
					kept++
				} else if !same && c != (geom.Coord{}) {
					changed++
				}
			}
		}
	}
	if changed == 0 || kept == 0 {
		t.Errorf("%d neighbours changed and %d kept their shape, so one case went untested", changed, kept)
	}
}

func adapt(t *testing.T, world *tile.World) *TileSet {
	tiles, err := Adapt(world, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return tiles
}

func data(t *testing.T, tiles *TileSet, c geom.Coord) []byte {
	data, err := tiles.Data(c)
	if err != nil || !Marked(data) {
		t.Fatalf("tile %v has no mark; error %v", c, err)
	}
	return data
}
