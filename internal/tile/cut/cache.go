package cut

import (
	"slices"
	"sync"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Cache keeps the tiles that it has cut last. It is safe for concurrent use. A nil Cache keeps nothing.
type Cache struct {
	mutex sync.Mutex
	// When recent is full it replaces older, so a tile that is not asked for again is soon forgotten.
	recent, older map[tile.Placed]*Tile
}

// Remove is the package's [Remove]. The cache has room for at least so many tiles, and at most twice as many.
func (c *Cache) Remove(stored tile.Placed, grid geom.Grid, shapes []*Shape, room int) *Tile {
	if c == nil {
		return Remove(stored, grid, shapes)
	}
	t := c.find(stored)
	if t == nil || slices.CompareFunc(t.Shapes, shapes, Compare) != 0 {
		t = Remove(stored, grid, shapes)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.recent == nil || len(c.recent) >= room && c.recent[stored] == nil {
		c.recent, c.older = map[tile.Placed]*Tile{}, c.recent
	}
	c.recent[stored] = t
	return t
}

func (c *Cache) find(stored tile.Placed) *Tile {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if t := c.recent[stored]; t != nil {
		return t
	}
	return c.older[stored]
}
