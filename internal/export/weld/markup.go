package weld

import (
	"iter"

	"navwatch/internal/geom"
	"navwatch/internal/tile"
)

// Connections yields a world's links, the two-way ones only once.
func Connections(world *tile.World) iter.Seq[tile.Connection] {
	return func(yield func(tile.Connection) bool) {
		for _, placed := range world.Tiles {
			for _, c := range placed.Stitch.Connections {
				if !c.Back && !yield(c) {
					return
				}
			}
		}
	}
}

// Position returns where a link ends, in the level's units.
func Position(grid geom.Grid, end tile.End) geom.Vec {
	return grid.Position(grid.Global(end.Tile, end.At))
}

// AreaOf returns the area that a polygon numbers.
func AreaOf(world *tile.World, number geom.Area) tile.Area {
	if int(number) < len(world.Areas) {
		return world.Areas[number]
	}
	return tile.Ground
}
