package tilecache

import (
	"context"
	"errors"
	"maps"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
	"navwatch/internal/tile"
	"navwatch/store"
)

// ErrMoved says that a tile could not be loaded because the store has gone on to another generation.
var ErrMoved = errors.New("the store has another generation")

// Partial is one goroutine's copy of a cache, which loads what its queries reach. It holds the store only for each read.
type Partial struct {
	Cache
	// Err is the first failure, after which nothing is loaded. The answers of queries then mean nothing.
	Err error

	base   *Cache
	search pathfind.Partial
	// refusal, if set, is the error of any load.
	refusal error
	// ahead holds the tiles that have been read and not yet needed. While it is nil, the maps are those of base.
	ahead map[geom.Coord]*store.Stored
	// added lists the tiles that have been loaded, and lastRead is where the last read was.
	added    []geom.Coord
	lastRead geom.Coord
}

// Reset starts from a cache, which stays as it is. If refusal is set, the store is never read, and each load fails with it.
func (p *Partial) Reset(base *Cache, refusal error) {
	*p = Partial{Cache: *base, base: base, refusal: refusal}
	p.search.Reset(base.Search, p)
	p.Search = &p.search.Mesh
}

// Grown reports whether anything has been loaded.
func (p *Partial) Grown() bool { return p.ahead != nil }

// Failed reports whether Err is set.
func (p *Partial) Failed() bool { return p.Err != nil }

// read runs a transaction on the cache's generation, for the sake of a tile.
func (p *Partial) read(coord geom.Coord, run func(*store.Reader) error) {
	if p.Err == nil {
		p.Err = p.refusal
	}
	if p.Failed() {
		return
	}
	p.lastRead = coord
	p.Err = store.Read(context.Background(), p.path, func(r *store.Reader) error {
		if r.Identity() != p.Identity {
			return ErrMoved
		}
		if !p.Grown() {
			p.Cache, p.ahead = *p.clone(), map[geom.Coord]*store.Stored{}
		}
		if block := store.BlockOf(coord); !p.holdsBlock(block) {
			entries, err := r.Entries(p.Mesh, *p.Block(block))
			if err != nil {
				return err
			}
			p.Entries[block] = entries
		}
		return run(r)
	})
}

// holdsBlock is also true of a block that the world lacks.
func (c *Cache) holdsBlock(block geom.Coord) bool {
	_, held := c.Entries[block]
	return held || c.Block(block) == nil
}

// LoadBlock loads a block of the index, unless it is held.
func (p *Partial) LoadBlock(block geom.Coord) {
	if !p.holdsBlock(block) {
		p.read(geom.Coord{I: block.I * store.BlockSide, J: block.J * store.BlockSide}, func(*store.Reader) error { return nil })
	}
}

// Load loads a tile if it has a navmesh.
func (p *Partial) Load(coord geom.Coord) {
	p.LoadBlock(store.BlockOf(coord))
	if e := p.Entry(coord); e != nil && e.Polygons > 0 {
		p.LoadRecord(coord)
	}
}

// LoadRecord loads a tile if it is stored, with a navmesh or without.
func (p *Partial) LoadRecord(coord geom.Coord) {
	p.LoadBlock(store.BlockOf(coord))
	e := p.Entry(coord)
	if e == nil || p.Tiles[coord] != nil {
		return
	}
	if p.ahead[coord] == nil {
		p.read(coord, func(r *store.Reader) error { return p.readAround(r, coord) })
	}
	if p.Failed() {
		return
	}
	t := newTile(*e, p.ahead[coord])
	if t.Version != 0 {
		if t.Placed, p.Err = p.ahead[coord].Decode(); p.Failed() {
			return
		}
		p.search.Add(t.Placed)
	}
	delete(p.ahead, coord)
	p.Tiles[coord], p.added = t, append(p.added, coord)
}

// Opening the store costs as much as reading many tiles. So once a query has loaded aheadAfter tiles, each read takes a
// square of 1<<aheadShift tiles a side. They are decoded only when they are needed.
const aheadAfter, aheadShift = 2, 2

func (p *Partial) readAround(r *store.Reader, coord geom.Coord) error {
	var entries []store.Entry
	for _, e := range p.Entries[store.BlockOf(coord)] {
		inSquare := e.Coord.I>>aheadShift == coord.I>>aheadShift && e.Coord.J>>aheadShift == coord.J>>aheadShift
		if e.Coord == coord || inSquare && len(p.added) >= aheadAfter && e.Polygons > 0 && p.Tiles[e.Coord] == nil {
			entries = append(entries, e)
		}
	}
	stored, err := r.Tiles(p.Mesh, entries)
	for i := range stored {
		p.ahead[stored[i].Coord] = &stored[i]
	}
	return err
}

// LoadNearest loads the nearest blocks or tiles that touch a region, and reports whether it has loaded any.
func (p *Partial) LoadNearest(region pathfind.Region, most int) bool {
	if p.Failed() {
		return false
	}
	var want Request
	p.RequestNearest(&want, []pathfind.Region{region}, most)
	for _, block := range want.Blocks {
		p.LoadBlock(block)
	}
	for _, coord := range want.Tiles {
		p.LoadRecord(coord)
	}
	return !want.Empty() && !p.Failed()
}

// AddTo returns a cache with what has been loaded added to it, or the same cache if that is of another generation.
// Nothing may be loaded afterwards.
func (p *Partial) AddTo(c *Cache) *Cache {
	if c.Identity != p.Identity {
		return c
	}
	if c == p.base {
		next := p.Cache
		next.Search = p.search.Finish()
		return &next
	}
	next := c.clone()
	maps.Copy(next.Entries, p.Entries)
	var added []tile.Placed
	for _, coord := range p.added {
		if t := p.Tiles[coord]; next.Tiles[coord] == nil {
			next.Tiles[coord] = t
			if t.Version != 0 {
				added = append(added, t.Placed)
			}
		}
	}
	if len(added) > 0 {
		next.Search = c.Search.With(added, nil)
	}
	return next
}

// Wanted returns all that is held, and the tiles within a reach of the last read.
func (p *Partial) Wanted(reach int32) Request {
	want := Request{slices.Collect(maps.Keys(p.Entries)), slices.Collect(maps.Keys(p.Tiles))}
	for j := -reach; j <= reach; j++ {
		for i := -reach; i <= reach; i++ {
			want.Tiles = append(want.Tiles, geom.Coord{I: p.lastRead.I + i, J: p.lastRead.J + j})
		}
	}
	return want
}
