package weld

import (
	"iter"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Links yields a world's links, the two-way ones only once.
func Links(world *tile.World) iter.Seq[tile.OffMeshLink] {
	return func(yield func(tile.OffMeshLink) bool) {
		for _, placed := range world.Tiles {
			for _, link := range placed.Stitch.Links {
				if !link.Back && !yield(link) {
					return
				}
			}
		}
	}
}

// Position returns where a link ends, in the level's units.
func Position(grid geom.Grid, end tile.LinkEnd) geom.Vec {
	return grid.Position(grid.Global(end.Tile, end.At))
}

// AreaOf returns the area with an ID.
func AreaOf(world *tile.World, number tile.AreaID) tile.Area {
	if int(number) < len(world.Areas) {
		return world.Areas[number]
	}
	return tile.Ground
}
