package convex

import (
	"fmt"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/unionfind"
	"navwatch/internal/base/wire"
	"navwatch/internal/tile"
	"navwatch/internal/tile/cut"
)

// blockShift is the base-2 logarithm of the tiles along a block. Larger blocks give fewer polygons, and make an edit
// cost more.
const blockShift = 3

// part is some of a world's tiles, with the doors that are there. Its polygons depend on nothing else.
type part struct {
	world   tile.World
	options Options
}

// blockOf puts the origin in the middle of a block, so that a small level is one part.
func blockOf(c geom.Coord) geom.Coord {
	const half = 1 << (blockShift - 1)
	return geom.Coord{I: (c.I + half) >> blockShift, J: (c.J + half) >> blockShift}
}

// partsOf divides a world into blocks of tiles. It joins the blocks within a tile of a door, since dividing the ground
// along a door must leave a part's border alone.
func partsOf(world *tile.World, options Options) (parts []*part) {
	var sets unionfind.Sets
	blocks := map[geom.Coord]int32{}
	for _, placed := range world.Tiles {
		if _, known := blocks[blockOf(placed.Coord)]; !known {
			blocks[blockOf(placed.Coord)] = sets.Add()
		}
	}
	homes := map[*cut.Shape]int32{}
	for _, shape := range options.Doors {
		low, high := shape.Tiles(world.Grid)
		for block := range geom.KeysWithin(blocks, blockOf(geom.Coord{I: low.I - 1, J: low.J - 1}), blockOf(geom.Coord{I: high.I + 1, J: high.J + 1})) {
			if home, found := homes[shape]; found {
				sets.Join(home, blocks[block])
			}
			homes[shape] = blocks[block]
		}
	}
	byRoot := map[int32]*part{}
	for _, placed := range world.Tiles {
		root := sets.Root(blocks[blockOf(placed.Coord)])
		if byRoot[root] == nil {
			byRoot[root] = &part{tile.World{Grid: world.Grid}, options}
			byRoot[root].options.Doors, parts = nil, append(parts, byRoot[root])
		}
		byRoot[root].world.Tiles = append(byRoot[root].world.Tiles, placed)
	}
	for _, shape := range options.Doors {
		if home, found := homes[shape]; found {
			p := byRoot[sets.Root(home)]
			p.options.Doors = append(p.options.Doors, shape)
		}
	}
	return parts
}

// key hashes all that the part's polygons are made from.
func (p *part) key() [2]uint64 {
	data := fmt.Append(nil, p.world.Grid, p.options.Tolerance, p.options.Spacing, p.options.Areas)
	for _, shape := range p.options.Doors {
		data = fmt.Append(data, *shape)
	}
	for _, placed := range p.world.Tiles {
		data = fmt.Append(data, placed.Coord, wire.Hash128(placed.Tile.Encode(), placed.Stitch.Encode()))
	}
	return wire.Hash128(data)
}

// Cache keeps the polygons of a world's parts, so that after an edit only those that it has changed are made again.
// It never changes a result. The zero value is empty.
type Cache struct {
	parts map[[2]uint64][]Region
	// Made counts the parts that have had to be made.
	Made int
}

// regionsOf returns the regions of each part, which must not be changed, and forgets all other parts.
func (c *Cache) regionsOf(pool *parallel.Pool, parts []*part) ([][]Region, error) {
	keys, regions := make([][2]uint64, len(parts)), make([][]Region, len(parts))
	if err := pool.Each(len(parts), func(i int) (err error) {
		keys[i] = parts[i].key()
		if regions[i] = c.parts[keys[i]]; regions[i] == nil {
			regions[i], err = parts[i].regions(pool)
		}
		return err
	}); err != nil {
		return nil, err
	}
	kept := make(map[[2]uint64][]Region, len(parts))
	for i, key := range keys {
		if c.parts[key] == nil {
			c.Made++
		}
		kept[key] = regions[i]
	}
	c.parts = kept
	return regions, nil
}
