package store

import (
	"cmp"
	"container/list"
	"context"
	"errors"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/store/internal/boltfile"
)

// Contents is a copy of what a store holds, but for the bytes of its unused tiles.
type Contents struct {
	current   *Generation
	tiles     tileCache
	summaries map[string][]byte
}

func noContents() Contents {
	return Contents{&Generation{}, tileCache{entries: map[tile.Key]*cachedTile{}, unused: list.New()}, map[string][]byte{}}
}

// Inspect reads a store as a reader does, changing nothing. A store that is missing or older has no contents.
func Inspect(ctx context.Context, path string) (*Contents, error) {
	c := noContents()
	if err := view(ctx, path, true, c.read); err != nil && !errors.Is(err, ErrMissing) && !errors.Is(err, boltfile.ErrOlder) {
		return nil, err
	}
	return &c, nil
}

// Current returns the published generation. It must not be changed, and a writer's next change takes over its tile records.
func (c *Contents) Current() *Generation { return c.current }

// Summaries returns the builder's own records by name. They must not be changed.
func (c *Contents) Summaries() map[string][]byte { return c.summaries }

// UsedBytes returns about the size of the tiles that the published generation uses.
func (c *Contents) UsedBytes() int64 { return c.tiles.totalBytes - c.tiles.unusedBytes }

// Has reports whether a tile is stored, in use or not.
func (c *Contents) Has(key tile.Key) bool { return c.tiles.entries[key] != nil }

// Tile returns a tile that the current generation uses, or that the writer has written ahead or fetched.
func (c *Contents) Tile(key tile.Key) (tile.Built, bool) {
	if e := c.tiles.entries[key]; e != nil && e.Bytes != nil {
		return e.Built, true
	}
	return tile.Built{}, false
}

// read fills in the contents. After damage they hold the sound tiles as unused, and perhaps the generation's number.
func (c *Contents) read(r *Reader) error {
	err := c.readGeneration(r)
	if err == nil {
		// A damaged summary stays empty: it only saves work, and the builder will write it again.
		for key, sealed := range r.each(summaryBucket) {
			c.summaries[string(key)] = unseal(key, sealed).Rest()
		}
		return nil
	}
	number := c.current.Number
	*c = noContents()
	c.current.Number = number
	for key, sealed := range r.each(tileBucket) {
		if built, err := decodeBuilt(unseal(key, sealed)); err == nil && len(key) == len(tile.Key{}) {
			c.tiles.put(tile.Key(key), built)
		}
	}
	return err
}

func (c *Contents) readGeneration(r *Reader) error {
	g, err := r.head()
	if err != nil {
		return err
	}
	c.current = g
	uses := map[tile.Key]int{}
	for i := range g.Meshes {
		mesh := &g.Meshes[i]
		entries, err := r.index(mesh)
		if err != nil {
			return err
		}
		for _, block := range mesh.Blocks {
			if _, err := r.Shortcuts(mesh, block); err != nil {
				return err
			}
		}
		if mesh.Directory, err = r.Directory(mesh); err != nil {
			return err
		}
		mesh.Records = make(map[geom.Coord]TileRecord, len(entries))
		for _, e := range entries {
			record, err := r.tileRecord(mesh, e)
			if err != nil {
				return err
			}
			mesh.Records[e.Coord] = record
			for _, key := range record.keys() {
				uses[key]++
			}
		}
	}
	return c.readTiles(r, uses)
}

// readTiles reads the tiles that have uses, and lists the others by age.
func (c *Contents) readTiles(r *Reader, uses map[tile.Key]int) error {
	type unusedTile struct {
		key   tile.Key
		size  int
		since uint64
		aged  bool
	}
	var unused []unusedTile
	for name, sealed := range r.each(tileBucket) {
		if len(name) != len(tile.Key{}) {
			return r.damaged("a tile's key is malformed")
		}
		key := tile.Key(name)
		if uses[key] == 0 {
			sealedAge := r.tx.Get(ageBucket, name)
			age := unseal(name, sealedAge)
			since := age.Uint()
			if age.Close() != nil { // as for a tile that was just written ahead
				since = c.current.Number
			}
			unused = append(unused, unusedTile{key, len(sealed), since, sealedAge != nil})
			continue
		}
		built, err := decodeBuilt(unseal(name, sealed))
		if err != nil {
			return r.damaged("a tile fails its checksum")
		}
		c.tiles.entries[key] = &cachedTile{uses: uses[key]}
		c.tiles.put(key, built)
	}
	if len(c.tiles.entries) != len(uses) {
		return r.damaged("a tile is missing")
	}
	slices.SortStableFunc(unused, func(a, b unusedTile) int { return cmp.Compare(a.since, b.since) })
	for _, t := range unused {
		c.tiles.add(t.key, t.size).aged = t.aged
	}
	return nil
}

// records returns the writes that make a store of the contents, without the unused tiles whose bytes are not at hand.
func (c *Contents) records() (b batch) {
	b.put(metaBucket, formatKey, []byte{formatVersion})
	b.put(metaBucket, headKey, c.current.encodeHead())
	for _, mesh := range c.current.Meshes {
		if len(mesh.Directory) > 0 {
			b.put(indexBucket, directoryKey(mesh.Agent.Name), mesh.Directory)
		}
		for coord, record := range mesh.Records {
			b.put(tableBucket, placeKey(mesh.Agent.Name, coord), record.encode())
		}
		for _, block := range mesh.Blocks {
			_, record, shortcuts := mesh.makeBlock(block.Coord)
			b.put(indexBucket, placeKey(mesh.Agent.Name, block.Coord), record)
			if len(shortcuts) > 0 {
				b.put(indexBucket, shortcutsKey(mesh.Agent.Name, block.Coord), shortcuts)
			}
		}
	}
	for key, e := range c.tiles.entries {
		if e.Bytes != nil {
			b.put(tileBucket, key[:], encodeBuilt(e.Built))
		}
	}
	for name, value := range c.summaries {
		b.put(summaryBucket, []byte(name), value)
	}
	return b
}
