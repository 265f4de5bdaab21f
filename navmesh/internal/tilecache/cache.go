// Package tilecache keeps a navmesh, or a part of it, in memory, and in step with its store.
//
// A [Cache] holds some blocks of the store's index and some of the tiles that they list, all of one generation. It is
// immutable: [Cache.Load] and [Cache.Without] return another that shares what has not changed. A [Partial] is a
// query's own copy of a cache, which loads tiles as the query reaches them.
package tilecache

import (
	"maps"
	"slices"
	"time"

	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
	"navwatch/internal/tile"
	"navwatch/store"
)

// Cache is what is in memory of one agent's navmesh.
type Cache struct {
	Generation uint64
	Frame      geom.Frame
	// Mesh has the settings, and lists all blocks, held or not.
	*store.Mesh
	// Search has the generation's areas, and AreaNames hashes their names. A tile holds only their numbers.
	Search    *pathfind.Mesh
	AreaNames uint64
	Doors     *Doors
	// Identity is equal for caches of one generation.
	Identity uint64
	// Entries holds the entries of the blocks that are in memory, and Tiles the tiles. They must not be changed.
	Entries map[geom.Coord][]store.Entry
	Tiles   map[geom.Coord]*Tile

	path, agent string
	// whole is set if all blocks and tiles are held, in later generations too.
	whole bool
	// listed counts the world's tiles that have a navmesh, and box bounds them.
	listed int
	box    geom.GridBox
	// shortcuts holds those of each block that has any.
	shortcuts map[geom.Coord][]tile.OffMeshLink
}

// Tile is a loaded tile. Placed is empty if it has no polygons.
type Tile struct {
	store.Entry
	Placed  tile.Placed
	Sources []string
	Took    time.Duration
}

func newTile(e store.Entry, stored *store.Stored) *Tile {
	return &Tile{Entry: e, Sources: stored.Sources, Took: stored.Took}
}

// Request names blocks and tiles to load. Any that are held, or that the world lacks, are passed over.
type Request struct{ Blocks, Tiles []geom.Coord }

// Empty reports whether nothing is wanted.
func (w Request) Empty() bool { return len(w.Blocks)+len(w.Tiles) == 0 }

// New returns a cache that has read nothing yet. It is to hold all of an agent's navmesh, or else what is requested. The
// name "" follows whichever agent is the default.
func New(s *store.Store, agent string, whole bool) *Cache {
	return &Cache{path: s.Path(), agent: agent, whole: whole}
}

// Without drops the tiles, and then the blocks without tiles, whose boxes keep refuses.
func (c *Cache) Without(keep func(box geom.GridBox) bool) *Cache {
	var gone []geom.Coord
	used := map[geom.Coord]bool{}
	for coord, t := range c.Tiles {
		if t.Polygons > 0 && keep(t.GlobalBox(c.Grid)) {
			used[store.BlockOf(coord)] = true
		} else {
			gone = append(gone, coord)
		}
	}
	for coord := range c.Entries {
		if !used[coord] && keep(c.square(coord)) {
			used[coord] = true
		}
	}
	if len(gone) == 0 && len(used) == len(c.Entries) {
		return c
	}
	next := c.clone()
	for _, coord := range gone {
		delete(next.Tiles, coord)
	}
	maps.DeleteFunc(next.Entries, func(coord geom.Coord, _ []store.Entry) bool { return !used[coord] })
	next.Search = c.Search.With(nil, gone)
	return next
}

// square returns the column of a block.
func (c *Cache) square(block geom.Coord) geom.GridBox {
	at := func(i int32) int32 {
		return int32(max(-geom.MaxCoordinate, min(geom.MaxCoordinate, int64(i)*store.BlockSide*int64(c.Grid.TileUnits()))))
	}
	return geom.GridBox{
		Min: geom.Point{X: at(block.I), Y: -geom.MaxCoordinate, Z: at(block.J)},
		Max: geom.Point{X: at(block.I + 1), Y: geom.MaxCoordinate, Z: at(block.J + 1)},
	}
}

func (c *Cache) clone() *Cache {
	next := *c
	next.Entries, next.Tiles = maps.Clone(c.Entries), maps.Clone(c.Tiles)
	return &next
}

// Entry returns what the index says of a tile, or nil if it does not list the tile or the tile's block is not held.
func (c *Cache) Entry(coord geom.Coord) *store.Entry {
	entries := c.Entries[store.BlockOf(coord)]
	if i, found := find(entries, coord); found {
		return &entries[i]
	}
	return nil
}

// find returns the place in a block at which a tile is or would be.
func find(entries []store.Entry, coord geom.Coord) (int, bool) {
	return slices.BinarySearchFunc(entries, coord, func(e store.Entry, at geom.Coord) int { return e.Coord.Compare(at) })
}
