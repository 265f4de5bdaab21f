package store

import (
	"cmp"
	"slices"

	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
)

// leastCache is the smallest that the limit on spare tiles is by default.
const leastCache = 4 << 20

// tileCache knows the stored tiles. One that no row names is spare: an earlier version kept for an undo, or the work of
// a build that did not finish. The oldest spares go when there are too many.
type tileCache struct {
	entries map[tile.Key]*entry
	// spares is oldest first. An item is out of date if its entry has been used since.
	spares                []unusedTile
	usedBytes, spareBytes int64
	// unsettled holds the keys that may have changed between used and spare.
	unsettled []tile.Key
}

type entry struct {
	// Built has no bytes for a spare that has not been fetched.
	tile.Built
	size int64
	uses int
	// spareSince is the generation that left it spare, if it is counted as such; aged is set if the file records that.
	spareSince    uint64
	isSpare, aged bool
}

type unusedTile struct {
	key   tile.Key
	since uint64
}

// recordOverhead is roughly what a tile takes in the file besides its bytes: two keys, checksums and page entries.
const recordOverhead = 96

// put adds or replaces a tile. A new one is spare until it is used.
func (s *tileCache) put(key tile.Key, built tile.Built, generation uint64) {
	e := s.entries[key]
	if e == nil {
		e = &entry{}
		s.entries[key] = e
		s.shelve(key, e, generation)
	}
	s.resize(e, int64(len(built.Bytes))+recordOverhead)
	e.Built = built
}

func (s *tileCache) resize(e *entry, size int64) {
	if e.isSpare {
		s.spareBytes += size - e.size
	} else {
		s.usedBytes += size - e.size
	}
	e.size = size
}

func (s *tileCache) shelve(key tile.Key, e *entry, generation uint64) {
	e.isSpare, e.spareSince = true, generation
	s.spares = append(s.spares, unusedTile{key, generation})
	s.usedBytes, s.spareBytes = s.usedBytes-e.size, s.spareBytes+e.size
}

// use counts a row more or less that names some stored records.
func (s *tileCache) use(keys []tile.Key, rows int) {
	for _, key := range keys {
		s.entries[key].uses += rows
	}
	s.unsettled = append(s.unsettled, keys...)
}

// settle moves tiles between used and spare after the rows have changed, and drops the spares beyond the limit.
func (s *tileCache) settle(b *batch, generation uint64, limit int64) {
	for _, key := range s.unsettled {
		switch e := s.entries[key]; {
		case e.uses > 0 && e.isSpare:
			s.usedBytes, s.spareBytes = s.usedBytes+e.size, s.spareBytes-e.size
			if e.aged {
				b.delete(ageBucket, key[:])
			}
			e.isSpare, e.aged = false, false
		case e.uses == 0 && !e.isSpare:
			s.shelve(key, e, generation)
			var age wire.Writer
			age.Uint(generation)
			b.put(ageBucket, key[:], age)
			e.Built, e.aged = tile.Built{}, true
		}
	}
	s.unsettled = nil
	if limit < 0 {
		limit = max(2*s.usedBytes, leastCache)
	}
	for ; s.spareBytes > limit; s.spares = s.spares[1:] {
		if oldest := s.spares[0]; s.isCurrent(oldest) {
			b.delete(tileBucket, oldest.key[:])
			b.delete(ageBucket, oldest.key[:])
			s.spareBytes -= s.entries[oldest.key].size
			delete(s.entries, oldest.key)
		}
	}
	if len(s.spares) > 2*len(s.entries) { // going back and forth between two versions would add items for ever
		s.spares = slices.DeleteFunc(s.spares, func(item unusedTile) bool { return !s.isCurrent(item) })
	}
}

func (s *tileCache) isCurrent(item unusedTile) bool {
	e := s.entries[item.key]
	return e != nil && e.isSpare && e.spareSince == item.since
}

// forget drops a spare whose record has turned out to be damaged. Building it again overwrites the record.
func (s *tileCache) forget(key tile.Key) {
	s.spareBytes -= s.entries[key].size
	delete(s.entries, key)
}

func (s *tileCache) sortSpares() {
	slices.SortStableFunc(s.spares, func(a, b unusedTile) int { return cmp.Compare(a.since, b.since) })
}
