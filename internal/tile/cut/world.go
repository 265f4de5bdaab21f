package cut

import (
	"iter"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// World cuts all of a world's tiles with [Remove] or [Mark]. It returns the new world, whose links name the new polygons
// at both ends and whose pieces have their own detail triangles, and the tiles that shapes touch.
func World(world *tile.World, shapes []*Shape, divide func(tile.Placed, geom.Grid, []*Shape) *Tile) (*tile.World, map[geom.Coord]*Tile) {
	stored, touching := make(map[geom.Coord]tile.Placed, len(world.Tiles)), map[geom.Coord][]*Shape{}
	for _, placed := range world.Tiles {
		stored[placed.Coord] = placed
	}
	for _, shape := range shapes {
		for coord := range Touched(shape, world.Grid, stored) {
			touching[coord] = append(touching[coord], shape)
		}
	}
	tiles := make(map[geom.Coord]*Tile, len(touching))
	for coord, list := range touching {
		tiles[coord] = divide(stored[coord], world.Grid, list)
	}
	next := *world
	next.Tiles = make([]tile.Placed, len(world.Tiles))
	for i, placed := range world.Tiles {
		t := tiles[placed.Coord]
		if t == nil {
			t = divide(placed, world.Grid, nil)
		}
		next.Tiles[i] = t.Stitched(Beside(placed.Coord, func(coord geom.Coord) *Tile { return tiles[coord] }))
		stitch := *next.Tiles[i].Stitch
		stitch.Welds, stitch.Links = t.welds(), locateEnds(stitch.Links, tiles)
		next.Tiles[i].Tile, next.Tiles[i].Stitch = t.detailed(), &stitch
	}
	return &next, tiles
}

// Touched yields the coordinates of the tiles that a shape touches, among the keys of a map, in no order.
func Touched[T any](s *Shape, grid geom.Grid, tiles map[geom.Coord]T) iter.Seq[geom.Coord] {
	low, high := s.Tiles(grid)
	return geom.KeysWithin(tiles, low, high)
}

// Beside returns the tiles beyond a tile's sides.
func Beside(coord geom.Coord, tileAt func(geom.Coord) *Tile) (beyond [4]*Tile) {
	for side := range geom.Side(4) {
		beyond[side] = tileAt(coord.Beyond(side))
	}
	return beyond
}

func (t *Tile) welds() (welds []tile.Weld) {
	for _, weld := range t.Stored.Stitch.Welds {
		for portal, end := t.portalsOf(weld.Portal); portal < end; portal++ {
			along := t.ground.Portals[portal].Side.Along(weld.At)
			if part, _ := t.within(tile.PortalSpan{From: along - 1, To: along + 1}, &t.ground.Portals[portal]); part.To-part.From == 2 {
				welds = append(welds, tile.Weld{Portal: portal, At: weld.At})
			}
		}
	}
	return welds
}

func locateEnds(links []tile.OffMeshLink, tiles map[geom.Coord]*Tile) []tile.OffMeshLink {
	kept := slices.Clone(links)[:0]
	for _, link := range links {
		found := true
		if t := tiles[link.To.Tile]; t != nil {
			link.To, found = t.Locate(link.To)
		}
		if found {
			kept = append(kept, link)
		}
	}
	return kept
}
