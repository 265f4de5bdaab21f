package tilecache

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/pathfind"
	"navwatch/store"
)

// Hit is a tile whose navmesh's box touches a region, or else a block that is not held and may list such tiles.
type Hit struct {
	// Entry is nil for a block.
	Entry *store.Entry
	Block geom.Coord
	// Distance is from the region's center, in grid units.
	Distance float64
}

// SortHits puts the nearest first.
func SortHits(hits []Hit) {
	slices.SortFunc(hits, func(a, b Hit) int {
		if order := cmp.Compare(a.Distance, b.Distance); order != 0 || a.Entry == nil || b.Entry == nil {
			return order
		}
		return a.Entry.Coord.Compare(b.Entry.Coord)
	})
}

// Touching calls visit with all that touches a region, in no order. A block may come more than once.
func (c *Cache) Touching(region *pathfind.Region, visit func(Hit)) {
	if _, touches := region.Distance(c.box); c.listed == 0 || !touches {
		return
	}
	side := float64(c.Grid.TileUnits())
	radius := min(region.Radius, math.Hypot(region.Reach[0], region.Reach[2]))
	// A disc with more places than the world has tiles is mostly empty, and the list of blocks is the shorter way.
	if across := 2 * radius / side; across*across > float64(c.listed)+64 {
		for i := range c.Blocks {
			if entries, ok := c.open(region, &c.Blocks[i], visit); ok {
				c.visitEntries(region, entries, visit)
			}
		}
		return
	}
	discRows(region.Center[0]/side, region.Center[2]/side, radius/side, func(j, first, last int32) {
		for first <= last {
			at := store.BlockOf(geom.Coord{I: first, J: j})
			end := min(last+1, (at.I+1)*store.BlockSide)
			if entries, ok := c.open(region, c.Block(at), visit); ok {
				from, _ := find(entries, geom.Coord{I: first, J: j})
				to, _ := find(entries, geom.Coord{I: end, J: j})
				c.visitEntries(region, entries[from:to], visit)
			}
			first = end
		}
	})
}

// open returns the entries of a block, if the block exists and touches the region. It visits a block that is not held.
func (c *Cache) open(region *pathfind.Region, block *store.Block, visit func(Hit)) ([]store.Entry, bool) {
	if block == nil || block.Tiles == 0 {
		return nil, false
	}
	distance, touches := region.Distance(block.Box)
	entries, held := c.Entries[block.Coord]
	if touches && !held {
		visit(Hit{Block: block.Coord, Distance: distance})
	}
	return entries, touches && held
}

func (c *Cache) visitEntries(region *pathfind.Region, entries []store.Entry, visit func(Hit)) {
	for i := range entries {
		if distance, touches := region.Distance(entries[i].GlobalBox(c.Grid)); touches && entries[i].Polygons > 0 {
			visit(Hit{Entry: &entries[i], Distance: distance})
		}
	}
}

// discRows gives the span of each row of unit squares that a disc touches.
//
// It is the midpoint circle method: going out from the center's row, a span can only shrink, so one test for each
// step finds all spans. That method tests a square's middle, and so drops squares that the circle only grazes. This
// version tests the point that is nearest to the center.
func discRows(x, z, radius float64, row func(j, first, last int32)) {
	radius += 1e-6 // a box that ends on a border touches what the next square does, whatever the rounding
	gap := func(center float64, square int32) float64 {
		return max(0, float64(square)-center, center-float64(square+1))
	}
	for _, step := range [2]int32{1, -1} {
		first, last := int32(math.Floor(x-radius)), int32(math.Floor(x+radius))
		for j := int32(math.Floor(z)) + min(0, step); gap(z, j) <= radius; j += step {
			room := radius*radius - gap(z, j)*gap(z, j)
			for gap(x, first)*gap(x, first) > room {
				first++
			}
			for gap(x, last)*gap(x, last) > room {
				last--
			}
			row(j, first, last)
		}
	}
}

// RequestNearest adds the nearest of what touches the regions and is not held: at most so many blocks or tiles.
func (c *Cache) RequestNearest(want *Request, regions []pathfind.Region, most int) {
	var hits []Hit
	for i := range regions {
		c.Touching(&regions[i], func(h Hit) {
			if h.Entry == nil || c.Tiles[h.Entry.Coord] == nil {
				hits = append(hits, h)
			}
		})
	}
	SortHits(hits)
	hits = slices.Compact(hits)
	for _, h := range hits[:min(len(hits), most)] {
		if h.Entry == nil {
			want.Blocks = append(want.Blocks, h.Block)
		} else if len(want.Blocks) == 0 { // a nearer block may list nearer tiles
			want.Tiles = append(want.Tiles, h.Entry.Coord)
		}
	}
}
