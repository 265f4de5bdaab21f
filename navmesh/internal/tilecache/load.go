package tilecache

import (
	"strconv"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
	"navwatch/internal/tile"
	"navwatch/store"
)

// loader makes one set from another.
type loader struct {
	// next is old itself until something changes.
	old, next *Cache
	reader    *store.Reader
	// areas are those of a generation that it has moved to.
	areas []tile.Area
	// queued holds the entries to read, and stored what they gave.
	queued map[geom.Coord]store.Entry
	stored []store.Stored
	gone   []geom.Coord
}

func (l *loader) change() *Cache {
	if l.next == l.old {
		l.next = l.old.clone()
	}
	return l.next
}

func (l *loader) read(r *store.Reader, want Request) (err error) {
	l.reader, l.queued = r, map[geom.Coord]store.Entry{}
	if l.old.Mesh == nil || r.Identity() != l.old.identity {
		if err := l.moveOn(); err != nil {
			return err
		}
	}
	for _, block := range want.Blocks {
		if err := l.addBlock(block); err != nil {
			return err
		}
	}
	for _, coord := range want.Tiles {
		if err := l.addBlock(store.BlockOf(coord)); err != nil {
			return err
		}
		if e, _ := l.next.Entry(coord); e != nil && l.next.tiles[coord] == nil {
			l.queued[coord] = *e
		}
	}
	entries := make([]store.Entry, 0, len(l.queued))
	for _, e := range l.queued {
		entries = append(entries, e)
	}
	l.stored, err = r.Tiles(l.next.Mesh, entries)
	return err
}

// moveOn takes what is held to the store's generation.
func (l *loader) moveOn() error {
	g, mesh, err := l.reader.Mesh(l.old.agent)
	if err != nil {
		return err
	}
	old, next := l.old, l.change()
	next.Generation, next.Frame, next.Mesh, next.identity = g.Number, g.Frame, mesh, l.reader.Identity()
	if l.areas = g.Areas; len(l.areas) == 0 {
		l.areas = []tile.Area{tile.Ground}
	}
	next.listed, next.box, next.AreaNames = 0, geom.Nowhere, hashNames(l.areas)
	for _, block := range mesh.Blocks {
		next.listed += block.Tiles
		if block.Tiles > 0 {
			next.box = next.box.With(block.Box.Min).With(block.Box.Max)
		}
	}
	if old.Mesh == nil || old.Grid != mesh.Grid || old.Agent != mesh.Agent {
		next.blocks, next.tiles = map[geom.Coord][]store.Entry{}, map[geom.Coord]*Tile{}
		next.Search = pathfind.New(&tile.World{Grid: mesh.Grid, Agent: mesh.Agent})
	}
	for coord := range old.blocks {
		if _, held := next.blocks[coord]; held && (mesh.Block(coord) == nil || mesh.Block(coord).Hash != old.Block(coord).Hash) {
			if err := l.replaceBlock(coord); err != nil {
				return err
			}
		}
	}
	for i := 0; next.whole && i < len(mesh.Blocks); i++ {
		if err := l.addBlock(mesh.Blocks[i].Coord); err != nil {
			return err
		}
	}
	return nil
}

func hashNames(areas []tile.Area) uint64 {
	var text []byte
	for _, area := range areas {
		text = strconv.AppendQuote(text, area.Name)
	}
	return xxhash.Sum64(text)
}

func (l *loader) replaceBlock(coord geom.Coord) error {
	next := l.next
	delete(next.blocks, coord)
	if err := l.addBlock(coord); err != nil {
		return err
	}
	for _, was := range l.old.blocks[coord] {
		now, _ := next.Entry(was.Coord)
		if next.tiles[was.Coord] == nil || now != nil && *now == was {
			continue
		}
		delete(next.tiles, was.Coord)
		if now == nil || now.Version != was.Version {
			l.gone = append(l.gone, was.Coord)
		}
		if now != nil {
			l.queued[now.Coord] = *now
		}
	}
	return nil
}

// addBlock reads a block unless it is held. In a whole set it queues the tiles that are not.
func (l *loader) addBlock(coord geom.Coord) error {
	block := l.next.Block(coord)
	if _, held := l.next.blocks[coord]; held || block == nil {
		return nil
	}
	entries, err := l.reader.Entries(l.next.Mesh, *block)
	l.change().blocks[coord] = entries
	for _, e := range entries {
		if l.next.whole && l.next.tiles[e.Coord] == nil {
			l.queued[e.Coord] = e
		}
	}
	return err
}

// finish decodes the tiles after the transaction, so that a writer need not wait for that.
func (l *loader) finish() (*Cache, error) {
	var added []tile.Placed
	for i := range l.stored {
		stored := &l.stored[i]
		t := &Tile{Entry: l.queued[stored.Coord], Sources: stored.Sources, Took: stored.Took}
		l.change().tiles[t.Coord] = t
		if was := l.old.tiles[t.Coord]; was != nil && was.Version == t.Version && l.next.Search == l.old.Search {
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
	if l.areas != nil {
		l.next.Search = l.next.Search.Filtered(l.areas, 0)
	}
	return l.next, nil
}
