package store

import (
	"context"

	"navwatch/internal/tile"
)

// Contents is a copy of what a store holds, but for the bytes of its spare tiles.
type Contents struct {
	current   *Generation
	tiles     tileCache
	summaries map[string][]byte
}

func noContents() Contents {
	return Contents{&Generation{}, tileCache{entries: map[tile.Key]*entry{}}, map[string][]byte{}}
}

// Inspect reads a store as a reader does, changing nothing. One that is missing or older has no contents.
func Inspect(ctx context.Context, path string) (*Contents, error) {
	c := noContents()
	if err := view(ctx, path, c.read); err != nil && !hasCode(err, codeMissing) && !hasCode(err, codeOlder) {
		return nil, err
	}
	return &c, nil
}

// Current returns the published generation. It must not be changed, and a writer's next change takes over its rows.
func (c *Contents) Current() *Generation { return c.current }

// Summaries returns the builder's own records by name. They must not be changed.
func (c *Contents) Summaries() map[string][]byte { return c.summaries }

// UsedBytes returns about the size of the tiles that the published generation uses.
func (c *Contents) UsedBytes() int64 { return c.tiles.usedBytes }

// Has reports whether a tile is stored, in use or spare.
func (c *Contents) Has(key tile.Key) bool { return c.tiles.entries[key] != nil }

// Tile returns a tile that the current generation uses, or that the writer has written ahead or fetched.
func (c *Contents) Tile(key tile.Key) (tile.Built, bool) {
	if e := c.tiles.entries[key]; e != nil && e.Bytes != nil {
		return e.Built, true
	}
	return tile.Built{}, false
}

// read fills in the contents. After damage they hold the sound tiles as spares, and perhaps the generation's number.
func (c *Contents) read(s *session) error {
	err := c.readGeneration(s)
	if err == nil {
		c.readSummaries(s)
		return nil
	}
	number := c.current.Number
	*c = noContents()
	c.current.Number = number
	cursor := s.tx.Bucket(tileBucket).Cursor()
	for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
		if built, err := decodeBuilt(unseal(key, value)); err == nil && len(key) == len(tile.Key{}) {
			c.tiles.put(tile.Key(key), built, number)
		}
	}
	return err
}

func (c *Contents) readGeneration(s *session) error {
	g, err := s.decodeHead(s.get(metaBucket, headKey))
	if err != nil {
		return err
	}
	c.current = g
	uses := map[tile.Key]int{}
	for i := range g.Meshes {
		mesh := &g.Meshes[i]
		if err := s.readRows(mesh); err != nil {
			return err
		}
		for _, row := range mesh.Records {
			for _, key := range row.keys() {
				uses[key]++
			}
		}
	}
	found, cursor := 0, s.tx.Bucket(tileBucket).Cursor()
	for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
		switch {
		case len(key) != len(tile.Key{}):
			return damaged(s.path, "a tile's key is malformed")
		case uses[tile.Key(key)] == 0:
			c.noteSpare(s, tile.Key(key), len(value))
		default:
			built, err := decodeBuilt(unseal(key, value))
			if err != nil {
				return damaged(s.path, "a tile fails its checksum")
			}
			e := &entry{Built: built, uses: uses[tile.Key(key)]}
			c.tiles.entries[tile.Key(key)] = e
			c.tiles.resize(e, int64(len(built.Bytes))+recordOverhead)
			found++
		}
	}
	if found != len(uses) {
		return damaged(s.path, "a tile is missing")
	}
	c.tiles.sortSpares()
	return nil
}

// noteSpare takes a tile with no sound record of its age for one that was just written ahead.
func (c *Contents) noteSpare(s *session, key tile.Key, size int) {
	age := s.tx.Bucket(ageBucket).Get(key[:])
	r := unseal(key[:], age)
	since := r.Uint()
	if r.Close() != nil {
		since = c.current.Number
	}
	e := &entry{aged: age != nil}
	c.tiles.entries[key] = e
	c.tiles.shelve(key, e, since)
	c.tiles.resize(e, int64(size)+recordOverhead)
}

// readSummaries leaves a damaged summary empty: it only saves work, and the builder will write it again.
func (c *Contents) readSummaries(s *session) {
	cursor := s.tx.Bucket(summaryBucket).Cursor()
	for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
		c.summaries[string(key)] = unseal(key, value).Rest()
	}
}

// records returns the writes that make a store of the contents, without the spares whose bytes are not at hand.
func (c *Contents) records() (b batch) {
	b.put(metaBucket, formatKey, []byte{formatVersion})
	b.put(metaBucket, headKey, c.current.encodeHead())
	for _, mesh := range c.current.Meshes {
		for coord, row := range mesh.Records {
			b.put(tableBucket, placeKey(mesh.Agent.Name, coord), row.encode())
		}
		for _, block := range mesh.Blocks {
			_, record := mesh.makeBlock(block.Coord)
			b.put(indexBucket, placeKey(mesh.Agent.Name, block.Coord), record)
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
