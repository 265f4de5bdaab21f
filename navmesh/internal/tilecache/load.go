package tilecache

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
	"navwatch/internal/tile"
	"navwatch/store"
)

// Load adds what is requested, in one transaction. If the store has another generation by then, the result is of that
// generation, with the changed tiles read again. If there is nothing to do, it is c itself.
func (c *Cache) Load(want Request) (*Cache, error) {
	l, err := store.Get(context.Background(), c.path, func(r *store.Reader) (*Loader, error) { return c.Read(r, want), nil })
	if err != nil {
		return nil, err
	}
	return l.Finish()
}

// Loader makes one cache from another.
type Loader struct {
	old, next *Cache
	reader    *store.Reader
	// areas are set if the loader has moved to another generation.
	areas []tile.Area
	// newShortcuts is set if the search does not know the shortcuts of that generation.
	newShortcuts bool
	// newInlets is the same for inlets, which are nil if the store does not know them.
	newInlets bool
	inlets    *tile.Inlets
	// queued holds the entries whose tiles are to be read, and stored those tiles.
	queued map[geom.Coord]store.Entry
	stored []store.Stored
	gone   []geom.Coord
	// err is the first failure to read.
	err error
}

// Read is the part of [Cache.Load] that needs the transaction. [Loader.Finish] returns its errors.
func (c *Cache) Read(r *store.Reader, want Request) *Loader {
	current := c.Mesh != nil && r.Identity() == c.Identity
	if current && want.Empty() {
		return &Loader{next: c}
	}
	l := &Loader{old: c, next: c.clone(), reader: r, queued: map[geom.Coord]store.Entry{}}
	if !current {
		l.changeGeneration()
	}
	for _, block := range want.Blocks {
		l.addBlock(block)
	}
	for _, coord := range want.Tiles {
		l.addBlock(store.BlockOf(coord))
		if e := l.next.Entry(coord); e != nil && l.next.Tiles[coord] == nil {
			l.queued[coord] = *e
		}
	}
	if l.err == nil {
		l.stored, l.err = r.Tiles(l.next.Mesh, slices.Collect(maps.Values(l.queued)))
	}
	return l
}

// changeGeneration takes what is held to the store's generation.
func (l *Loader) changeGeneration() {
	g, mesh, err := l.reader.Mesh(l.old.agent)
	if err != nil {
		l.err = err
		return
	}
	old, next := l.old, l.next
	next.Generation, next.Frame, next.Mesh, next.Identity = g.Number, g.Frame, mesh, l.reader.Identity()
	if l.areas = g.Areas; len(l.areas) == 0 {
		l.areas = []tile.Area{tile.Ground}
	}
	next.listed, next.box, next.AreaNames = 0, geom.Nowhere, hashNames(l.areas)
	if old.Mesh == nil || old.Grid != mesh.Grid || old.Agent != mesh.Agent {
		next.Entries, next.Tiles = map[geom.Coord][]store.Entry{}, map[geom.Coord]*Tile{}
		next.Search = pathfind.New(&tile.World{Grid: mesh.Grid, Agent: mesh.Agent})
	}
	l.readShortcuts()
	l.readDirectory()
	for coord := range old.Entries {
		if _, held := next.Entries[coord]; held && (mesh.Block(coord) == nil || mesh.Block(coord).Hash != old.Block(coord).Hash) {
			l.replaceBlock(coord)
		}
	}
	for _, block := range mesh.Blocks {
		next.listed += block.Tiles
		if block.Tiles > 0 {
			next.box = next.box.With(block.Box.Min).With(block.Box.Max)
		}
		if next.whole {
			l.addBlock(block.Coord)
		}
	}
}

func hashNames(areas []tile.Area) uint64 {
	var text []byte
	for _, area := range areas {
		text = strconv.AppendQuote(text, area.Name)
	}
	return xxhash.Sum64(text)
}

func (l *Loader) replaceBlock(coord geom.Coord) {
	next := l.next
	delete(next.Entries, coord)
	l.addBlock(coord)
	for _, was := range l.old.Entries[coord] {
		now := next.Entry(was.Coord)
		if next.Tiles[was.Coord] == nil || now != nil && *now == was {
			continue
		}
		delete(next.Tiles, was.Coord)
		if now == nil || now.Version != was.Version {
			l.gone = append(l.gone, was.Coord)
		}
		if now != nil {
			l.queued[now.Coord] = *now
		}
	}
}

// addBlock reads a block unless it is held. In a whole cache it queues the tiles that are not.
func (l *Loader) addBlock(coord geom.Coord) {
	block := l.next.Block(coord)
	if _, held := l.next.Entries[coord]; held || block == nil || l.err != nil {
		return
	}
	l.next.Entries[coord], l.err = l.reader.Entries(l.next.Mesh, *block)
	for _, e := range l.next.Entries[coord] {
		if l.next.whole && l.next.Tiles[e.Coord] == nil {
			l.queued[e.Coord] = e
		}
	}
}

// Finish decodes the tiles after the transaction, so that a writer need not wait for that.
func (l *Loader) Finish() (*Cache, error) {
	if l.err != nil {
		return nil, l.err
	}
	var added []tile.Placed
	for i := range l.stored {
		stored := &l.stored[i]
		t := newTile(l.queued[stored.Coord], stored)
		l.next.Tiles[t.Coord] = t
		if was := l.old.Tiles[t.Coord]; was != nil && was.Version == t.Version && l.next.Search == l.old.Search {
			t.Placed = was.Placed // only its key or its sources have changed
		} else if t.Version != 0 {
			var err error
			if t.Placed, err = stored.Decode(); err != nil {
				return nil, err
			}
			added = append(added, t.Placed)
		}
	}
	if len(added)+len(l.gone) > 0 {
		l.next.Search = l.next.Search.With(added, l.gone)
	}
	if l.newInlets {
		l.next.Search = l.next.Search.WithInlets(l.inlets)
	}
	if l.newShortcuts {
		l.next.Search = l.next.Search.WithShortcuts(l.next.allShortcuts())
	}
	if l.areas != nil {
		l.next.Search = l.next.Search.Filtered(l.areas, 0)
	}
	return l.next, nil
}
