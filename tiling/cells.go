package tiling

import (
	"iter"
	"math/bits"
	"slices"

	"navwatch/internal/base/geom"
)

// cellIndex finds the items that may reach a tile. An item may cover millions of tiles, so it is listed in at most four
// square cells, on the level whose cells are just large enough for that. The zero value is empty.
type cellIndex[T comparable] struct {
	cells  map[cell][]T
	levels int
}

// cell is a square of 1<<level tiles a side.
type cell struct {
	level int
	i, j  int32
}

func cellsOf(t span) iter.Seq[cell] {
	level := bits.Len32(uint32(max(0, t.highI-t.lowI, t.highJ-t.lowJ)))
	return func(yield func(cell) bool) {
		if t.count() == 0 {
			return
		}
		for j := t.lowJ >> level; j <= t.highJ>>level; j++ {
			for i := t.lowI >> level; i <= t.highI>>level; i++ {
				if !yield(cell{level, i, j}) {
					return
				}
			}
		}
	}
}

func (x *cellIndex[T]) add(item T, tiles span) {
	if x.cells == nil {
		x.cells = map[cell][]T{}
	}
	for c := range cellsOf(tiles) {
		x.cells[c], x.levels = append(x.cells[c], item), max(x.levels, c.level+1)
	}
}

// remove takes out some items, given with their tiles, in one pass over each of their cells.
func (x *cellIndex[T]) remove(items map[T]span) {
	done := map[cell]bool{}
	for _, tiles := range items {
		for c := range cellsOf(tiles) {
			if done[c] {
				continue
			}
			x.cells[c], done[c] = slices.DeleteFunc(x.cells[c], func(item T) bool { _, gone := items[item]; return gone }), true
			if len(x.cells[c]) == 0 {
				delete(x.cells, c)
			}
		}
	}
}

// near returns, in no order, each item whose tiles include this one, and perhaps others.
func (x *cellIndex[T]) near(c geom.Coord) (items []T) {
	for level := range x.levels {
		items = append(items, x.cells[cell{level, c.I >> level, c.J >> level}]...)
	}
	return items
}
