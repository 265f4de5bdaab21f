package store

import (
	"container/list"

	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
)

const (
	// leastCache is the smallest that the limit on unused tiles is by default.
	leastCache = 4 << 20
	// recordOverhead is roughly what a tile takes in the file besides its bytes: two keys, checksums and page entries.
	recordOverhead = 96
)

// tileCache knows the stored tiles. A tile that no tile record names is unused: an earlier version kept for an undo, or
// the work of a build that did not finish. The oldest unused tiles go when there are too many.
type tileCache struct {
	entries map[tile.Key]*cachedTile
	// unused lists keys, oldest first.
	unused                  *list.List
	totalBytes, unusedBytes int64
	// unsettled holds the keys that may have changed between used and unused.
	unsettled []tile.Key
}

type cachedTile struct {
	// Built has no bytes for an unused tile that has not been fetched.
	tile.Built
	size int64
	uses int
	// unused is the tile's place in the cache's list, or nil. aged is set if the file records since when it is there.
	unused *list.Element
	aged   bool
}

// add lists a tile of a size in bytes, or changes its size. A new tile is unused.
func (c *tileCache) add(key tile.Key, size int) *cachedTile {
	t := c.entries[key]
	if t == nil {
		t = &cachedTile{unused: c.unused.PushBack(key)}
		c.entries[key] = t
	}
	growth := int64(size) + recordOverhead - t.size
	t.size += growth
	c.totalBytes += growth
	if t.unused != nil {
		c.unusedBytes += growth
	}
	return t
}

// put adds or replaces a tile with its bytes.
func (c *tileCache) put(key tile.Key, built tile.Built) { c.add(key, len(built.Bytes)).Built = built }

// remove forgets an unused tile.
func (c *tileCache) remove(key tile.Key) {
	t := c.entries[key]
	c.markUsed(t)
	c.totalBytes -= t.size
	delete(c.entries, key)
}

func (c *tileCache) markUsed(t *cachedTile) {
	c.unused.Remove(t.unused)
	c.unusedBytes -= t.size
	t.unused, t.aged = nil, false
}

// use adds to the count of tile records that name some keys.
func (c *tileCache) use(keys []tile.Key, records int) {
	for _, key := range keys {
		c.entries[key].uses += records
	}
	c.unsettled = append(c.unsettled, keys...)
}

// settle moves tiles between used and unused after the tile records have changed, and drops unused tiles beyond the limit.
func (c *tileCache) settle(b *batch, generation uint64, limit int64) {
	for _, key := range c.unsettled {
		switch t := c.entries[key]; {
		case t.uses > 0 && t.unused != nil:
			if t.aged {
				b.delete(ageBucket, key[:])
			}
			c.markUsed(t)
		case t.uses == 0 && t.unused == nil:
			var age wire.Writer
			age.Uint(generation)
			b.put(ageBucket, key[:], age)
			t.Built, t.unused, t.aged = tile.Built{}, c.unused.PushBack(key), true
			c.unusedBytes += t.size
		}
	}
	c.unsettled = nil
	if limit < 0 {
		limit = max(2*(c.totalBytes-c.unusedBytes), leastCache)
	}
	for c.unusedBytes > limit {
		oldest, _ := c.unused.Front().Value.(tile.Key)
		b.delete(tileBucket, oldest[:])
		b.delete(ageBucket, oldest[:])
		c.remove(oldest)
	}
}
