package tilecache

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// readShortcuts gives the next generation the shortcuts of all blocks, held or not. It reads only those that
// have changed.
func (l *Loader) readShortcuts() {
	old, next := l.old, l.next
	next.shortcuts = map[geom.Coord][]tile.OffMeshLink{}
	changed := next.Search != old.Search
	for _, block := range next.Blocks {
		if block.Shortcuts == 0 || l.err != nil {
			continue
		}
		if held := old.shortcuts[block.Coord]; held != nil && old.Block(block.Coord).Shortcuts == block.Shortcuts {
			next.shortcuts[block.Coord] = held
			continue
		}
		next.shortcuts[block.Coord], l.err = l.reader.Shortcuts(next.Mesh, block)
		changed = true
	}
	l.newShortcuts = changed || len(next.shortcuts) != len(old.shortcuts)
}

// allShortcuts returns the world's shortcuts, in the order of their blocks.
func (c *Cache) allShortcuts() (all []tile.OffMeshLink) {
	for _, block := range c.Blocks {
		all = append(all, c.shortcuts[block.Coord]...)
	}
	return all
}
