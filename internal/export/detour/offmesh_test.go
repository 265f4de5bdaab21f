package detour

import (
	"bytes"
	"encoding/binary"
	"testing"

	"navwatch/internal/testing/testworld"
	"navwatch/internal/tile"
)

func TestAConnectionsUserIDIsTheHashOfItsName(t *testing.T) {
	world := testworld.Named("plain").World(0)
	placed := world.Tiles[0]
	corners := placed.Tile.Polygons[0].Corners
	end := func(k int) tile.LinkEnd {
		return tile.LinkEnd{Tile: placed.Coord, At: placed.Tile.Vertices[corners[k]]}
	}
	placed.Stitch.Links = []tile.OffMeshLink{{From: end(0), To: end(1), LinkProperties: tile.LinkProperties{Name: "foobar"}}}
	tiles, err := Adapt(world, Options{})
	if err != nil {
		t.Fatal(err)
	}
	// Connections end a tile's data. The hash is one of FNV's published test vectors.
	if data, err := tiles.Data(placed.Coord); err != nil || !bytes.HasSuffix(data, binary.LittleEndian.AppendUint32(nil, 0xbf9cf968)) {
		t.Errorf("the tile ends in %x, %v", data[max(0, len(data)-4):], err)
	}
}
