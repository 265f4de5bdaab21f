// Package tilecache keeps a navmesh, or a part of it, in memory, and in step with its store.
//
// A [Cache] holds some blocks of the store's index and some of the tiles that they list, all of one generation. It is
// immutable: [Cache.Load] and [Cache.Without] return another that shares what has not changed. [Cache.Lacks] turns the trace
// of a query into what to load before asking again.
package tilecache

import (
	"context"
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

	path, agent string
	// whole is set if all blocks and tiles are held, in later generations too.
	whole    bool
	identity uint64
	// listed counts the world's tiles that have a navmesh, and box bounds them.
	listed int
	box    geom.GridBox
	blocks map[geom.Coord][]store.Entry
	tiles  map[geom.Coord]*Tile
}

// Tile is a loaded tile. Placed is empty if it has no polygons.
type Tile struct {
	store.Entry
	Placed  tile.Placed
	Sources []string
	Took    time.Duration
}

// Request names blocks and tiles to load. Those that are held, or that the world lacks, are passed over.
type Request struct{ Blocks, Tiles []geom.Coord }

// Empty reports whether nothing is wanted.
func (w Request) Empty() bool { return len(w.Blocks)+len(w.Tiles) == 0 }

// Open reads an agent's navmesh: all of it, or else only the list of its blocks. The name "" follows whichever agent
// is the default.
func Open(path, agent string, whole bool) (*Cache, error) {
	return (&Cache{path: path, agent: agent, whole: whole}).Load(Request{})
}

// Held returns the number of tiles in memory.
func (s *Cache) Held() int { return len(s.tiles) }

// Tile returns a tile that is held, or nil.
func (s *Cache) Tile(coord geom.Coord) *Tile { return s.tiles[coord] }

// Same reports whether two sets are of one generation.
func (s *Cache) Same(other *Cache) bool { return s.identity == other.identity }

// Load adds what is wanted, in one transaction. If the store has another generation by then, the result is of that
// one, with the changed tiles read again. If there is nothing to do, it is s itself.
func (s *Cache) Load(want Request) (*Cache, error) {
	l := loader{old: s, next: s}
	if err := store.Read(context.Background(), s.path, func(r *store.Reader) error { return l.read(r, want) }); err != nil {
		return nil, err
	}
	return l.finish()
}

// Without drops the tiles, and then the blocks without tiles, whose boxes keep refuses.
func (s *Cache) Without(keep func(box geom.GridBox) bool) *Cache {
	var gone []geom.Coord
	used := map[geom.Coord]bool{}
	for coord, t := range s.tiles {
		if t.Polygons > 0 && keep(t.GlobalBox(s.Grid)) {
			used[store.BlockOf(coord)] = true
		} else {
			gone = append(gone, coord)
		}
	}
	for coord := range s.blocks {
		if !used[coord] && keep(s.square(coord)) {
			used[coord] = true
		}
	}
	if len(gone) == 0 && len(used) == len(s.blocks) {
		return s
	}
	next := s.clone()
	for _, coord := range gone {
		delete(next.tiles, coord)
	}
	maps.DeleteFunc(next.blocks, func(coord geom.Coord, _ []store.Entry) bool { return !used[coord] })
	next.Search = s.Search.With(nil, gone)
	return next
}

// square returns the column of a block.
func (s *Cache) square(block geom.Coord) geom.GridBox {
	at := func(i int32) int32 {
		return int32(max(-geom.MaxCoordinate, min(geom.MaxCoordinate, int64(i)*store.BlockSide*int64(s.Grid.TileUnits()))))
	}
	return geom.GridBox{
		Min: geom.Point{X: at(block.I), Y: -geom.MaxCoordinate, Z: at(block.J)},
		Max: geom.Point{X: at(block.I + 1), Y: geom.MaxCoordinate, Z: at(block.J + 1)},
	}
}

func (s *Cache) clone() *Cache {
	next := *s
	next.blocks, next.tiles = maps.Clone(s.blocks), maps.Clone(s.tiles)
	return &next
}

// Entry returns what the index says of a tile, or nil. It is not known if the tile's block is not held.
func (s *Cache) Entry(coord geom.Coord) (e *store.Entry, known bool) {
	entries, held := s.blocks[store.BlockOf(coord)]
	if !held {
		return nil, s.Block(store.BlockOf(coord)) == nil
	}
	if i, found := find(entries, coord); found {
		return &entries[i], true
	}
	return nil, true
}

// find returns the place in a block at which a tile is or would be.
func find(entries []store.Entry, coord geom.Coord) (int, bool) {
	return slices.BinarySearchFunc(entries, coord, func(e store.Entry, c geom.Coord) int { return e.Coord.Compare(c) })
}

// Entries returns those of a block, and whether it is held.
func (s *Cache) Entries(block geom.Coord) ([]store.Entry, bool) {
	entries, held := s.blocks[block]
	return entries, held
}
