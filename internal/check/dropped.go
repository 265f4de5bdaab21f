package check

import (
	"cmp"
	"context"

	"navwatch/internal/base/geom"
	"navwatch/internal/connect/offmesh"
	"navwatch/internal/tile"
	"navwatch/store"
)

// storedGround is all of an agent's polygons, including the dropped islands that queries do not see.
type storedGround struct {
	offmesh.Ground
	// err is the first error in reading a tile.
	err error
}

func newStoredGround(ctx context.Context, path string, mesh *store.Mesh) *storedGround {
	g, tiles := &storedGround{}, map[geom.Coord]*tile.Tile{}
	g.Ground = offmesh.Ground{Grid: mesh.Grid, Tile: func(coord geom.Coord) *tile.Tile {
		if _, known := tiles[coord]; !known {
			var err error
			tiles[coord], err = readTile(ctx, path, mesh.Agent.Name, coord)
			g.err = cmp.Or(g.err, err)
		}
		return tiles[coord]
	}}
	return g
}

// readTile returns nil where there are no polygons.
func readTile(ctx context.Context, path, agent string, coord geom.Coord) (*tile.Tile, error) {
	stored, err := store.Get(ctx, path, func(r *store.Reader) (*store.Stored, error) { return r.Tile(agent, coord) })
	if stored == nil || err != nil {
		return nil, err
	}
	placed, err := stored.Decode()
	if err != nil {
		return nil, err
	}
	return placed.Tile, nil
}
