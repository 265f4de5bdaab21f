package weld

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/base/unionfind"
	"navwatch/internal/tile"
)

// Islands counts the parts of a navmesh within which every point can reach every other, by ground or by links.
func Islands(world *tile.World) int {
	components := map[tile.Component]bool{}
	for _, placed := range world.Tiles {
		for _, island := range placed.Stitch.Islands {
			if !island.Dropped {
				components[island.Component] = true
			}
		}
	}
	return len(components)
}

// GroundIslands is [Islands] for the navmesh without its links.
func GroundIslands(world *tile.World) (count int) {
	type numbered struct {
		*tile.Tile
		first int32
	}
	var sets unionfind.Sets
	tiles := make(map[geom.Coord]numbered, len(world.Tiles))
	for _, placed := range world.Tiles {
		tiles[placed.Coord] = numbered{placed.Tile, int32(len(sets))}
		for _, island := range placed.Stitch.Islands {
			sets.Add()
			if !island.Dropped {
				count++
			}
		}
	}
	for _, placed := range world.Tiles {
		for _, span := range placed.Stitch.PortalSpans {
			portal := placed.Tile.Portals[span.Portal]
			island, beyond := placed.Tile.Polygons[portal.Polygon].Island, tiles[placed.Coord.Beyond(portal.Side)]
			if !placed.Stitch.Islands[island].Dropped && sets.Join(tiles[placed.Coord].first+island, beyond.first+beyond.Polygons[span.Polygon].Island) {
				count--
			}
		}
	}
	return count
}
