package farm

import (
	"testing"
	"time"

	"navwatch/internal/bake"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/tile"
)

// FuzzResult stitches whatever tile is accepted to itself.
func FuzzResult(f *testing.F) {
	built, err := new(bake.Builder).Build(new(floor(0, tile.Voxels)))
	must(f, err)
	var content wire.Writer
	appendResult(&content, tile.Key{1}, tile.Built{Bytes: built.Encode(), Took: time.Second})
	f.Add([]byte(content))
	f.Fuzz(func(_ *testing.T, data []byte) {
		tiles, _ := decodeResult(data)
		grid := geom.Grid{VoxelSize: 0.2, TileVoxels: 8}
		for key := range tiles {
			if t, err := tiles.take(Task{Key: key, Side: grid.TileUnits()}); err == nil {
				stitch.New(grid, 1).Update(map[geom.Coord]*tile.Tile{{}: t.Decoded, {I: 1}: t.Decoded, {J: 1}: t.Decoded})
			}
		}
	})
}
