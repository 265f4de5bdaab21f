// Package stitch joins separately built tiles into one navmesh.
//
// Across each border it matches portals into portal spans, each with a twin, and finds the welds that remove T-junctions.
// A local island is a group of polygons that is connected within one tile. Over the small graph of local islands the
// package then finds the world's islands, within which an agent can walk, and drops those too small or inside a solid.
// Off-mesh links join islands into components, and islands that no start reaches may be dropped too.
//
// A [Stitcher] keeps this work between updates, so that an edit costs the borders and the links that it touches, and
// a pass over the local islands only if it changes how they are joined. Its records
// depend only on the tiles and the [Rules] that it holds, never on how it came to hold them. It is not safe for
// concurrent use.
package stitch

import (
	"context"
	"maps"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/tile"
)

// Version changes whenever the same tiles may get other records.
const Version = 6

// Stitcher holds one agent's tiles and their records.
type Stitcher struct {
	// Jobs is how many goroutines may match borders at once. Zero means one.
	Jobs int
	// leastArea and all other areas are doubled, in square grid units.
	leastArea float64
	rules     Rules
	links     linkTable
	// newKeep is set until an update has applied a change of KeepReachable.
	newKeep bool
	// starts are the islands of the rules' starts.
	starts []int32
	// edges is scratch.
	edges []linkEdge
	// islands are ordered by their least local island.
	islands []island
	nodes   map[geom.Coord]*node
	// ordered holds the nodes by coordinate, or is nil when a node has come or gone.
	ordered []*node
}

// node is a tile with all that is known of its surroundings.
type node struct {
	coord  geom.Coord
	tile   *tile.Tile
	areas  []int64 // of each local island
	beyond [4]*node
	seams  [4]seam
	// islands holds each local island's island.
	islands     []int32
	locals      []tile.LocalIsland
	links       []tile.OffMeshLink
	oneWayReach []tile.OneWayReach
	record      *tile.Stitch
	// arcOfLink numbers the arc of each link that the table has for the tile.
	arcs      []arc
	arcOfLink []int32
	// firstLocal is the place of the tile's local islands among the world's while islands are found.
	firstLocal int32
	// During an update, replaced marks a new tile, and touched a record that may have changed.
	replaced, touched bool
}

func byCoord(a, b *node) int { return a.coord.Compare(b.coord) }

// edit gathers the effects of one update.
type edit struct {
	touched []*node
	// regroup is set if the components, or which of them are dropped, may have changed.
	regroup bool
}

func (e *edit) touch(n *node) {
	if !n.touched {
		n.touched = true
		e.touched = append(e.touched, n)
	}
}

// New returns a stitcher with no tiles that drops islands smaller, in XZ, than minIslandArea in the level's units.
func New(grid geom.Grid, minIslandArea float64) *Stitcher {
	return &Stitcher{leastArea: 2 * minIslandArea / (grid.Unit() * grid.Unit()), links: newLinkTable(), nodes: map[geom.Coord]*node{}}
}

// World stitches tiles under rules in one go. The caller fills in the world's generation, frame and agent.
func World(grid geom.Grid, minIslandArea float64, tiles map[geom.Coord]*tile.Tile, rules Rules) *tile.World {
	s := New(grid, minIslandArea)
	s.SetRules(rules)
	return &tile.World{Grid: grid, Tiles: s.Update(tiles)}
}

// SetRules replaces the rules from the next update on, whose tiles they refer to. They must not change afterwards.
func (s *Stitcher) SetRules(rules Rules) {
	s.ReplaceLinks(s.rules.Links, rules.Links)
	s.newKeep = s.newKeep || rules.KeepReachable != s.rules.KeepReachable
	s.rules = rules
}

// Tile returns a tile that the stitcher holds, or nil.
func (s *Stitcher) Tile(coord geom.Coord) *tile.Tile {
	if n := s.nodes[coord]; n != nil {
		return n.tile
	}
	return nil
}

// Update replaces tiles; a tile that is nil or has no polygons is removed. It returns, ordered by coordinate, the tiles
// that it was given and still holds, and every other tile whose record changed.
func (s *Stitcher) Update(changes map[geom.Coord]*tile.Tile) []tile.Placed {
	e := edit{regroup: s.newKeep}
	s.newKeep = false
	var replaced []*node
	// In order, so that a tile is still in the processor's cache when its neighbours come.
	for _, coord := range slices.SortedFunc(maps.Keys(changes), geom.Coord.Compare) {
		if t := changes[coord]; t == nil || len(t.Polygons) == 0 {
			s.remove(coord, &e)
		} else {
			replaced = append(replaced, s.replace(coord, t, &e))
		}
	}
	s.matchBorders(s.bordersOf(replaced), &e)
	relinked := s.relink(s.links.update(changes), &e)
	if e.regroup || !slices.Equal(s.starts, s.startIslands()) {
		s.regroup(&e)
	}
	for _, n := range relinked {
		s.keepArcs(n)
		s.recordLinks(n, &e)
	}
	slices.SortFunc(e.touched, byCoord)
	var changed []tile.Placed
	for _, n := range e.touched {
		if s.nodes[n.coord] == n && (n.refreshRecord() || n.replaced) {
			changed = append(changed, tile.Placed{Coord: n.coord, Tile: n.tile, Stitch: n.record})
		}
		n.replaced, n.touched = false, false
	}
	return changed
}

func (s *Stitcher) remove(coord geom.Coord, e *edit) {
	n := s.nodes[coord]
	if n == nil {
		return
	}
	delete(s.nodes, coord)
	s.ordered, e.regroup = nil, true
	for side, other := range n.beyond {
		if other != nil {
			facing := geom.Side(side).Opposite()
			other.beyond[facing], other.seams[facing] = nil, seam{}
			e.touch(other)
		}
	}
}

func (s *Stitcher) replace(coord geom.Coord, t *tile.Tile, e *edit) *node {
	n := s.nodes[coord]
	if n == nil {
		n = &node{coord: coord}
		s.nodes[coord], s.ordered = n, nil
	}
	areas := localAreas(t)
	e.regroup = e.regroup || !s.resize(n, areas) || !slices.Equal(n.tile.Enclosures, t.Enclosures) ||
		!slices.Equal(n.tile.Overlooks, t.Overlooks)
	n.tile, n.areas, n.replaced = t, areas, true
	e.touch(n)
	return n
}

// border lies on one side of a tile, and has another beyond it.
type border struct {
	near, far         *node
	side              geom.Side
	nearSeam, farSeam seam
}

// bordersOf lists each border of the replaced tiles once.
func (s *Stitcher) bordersOf(replaced []*node) []border {
	borders := make([]border, 0, 2*len(replaced))
	for _, n := range replaced {
		for side := range geom.Side(4) {
			if other := s.nodes[n.coord.Beyond(side)]; other != nil && (!other.replaced || side >= geom.MinusX) {
				borders = append(borders, border{near: n, far: other, side: side})
			}
		}
	}
	return borders
}

func (s *Stitcher) matchBorders(borders []border, e *edit) {
	const block = 128
	_ = parallel.NewPool(context.Background(), max(s.Jobs, 1)).Blocks(len(borders), block, func(from, to int) { // nothing cancels it
		var m matcher
		for i := from; i < to; i++ {
			b := &borders[i]
			b.nearSeam, b.farSeam = m.match(b.near.tile, b.far.tile, b.side)
		}
	})
	for _, b := range borders {
		facing := b.side.Opposite()
		e.regroup = e.regroup || !slices.Equal(b.nearSeam.joins, b.near.seams[b.side].joins)
		b.near.beyond[b.side], b.near.seams[b.side] = b.far, b.nearSeam
		b.far.beyond[facing], b.far.seams[facing] = b.near, b.farSeam
		e.touch(b.far)
	}
}

// refreshRecord reports whether the node's record changed. Records are immutable, so it makes a new record.
func (n *node) refreshRecord() bool {
	record := &tile.Stitch{
		Islands:     n.locals,
		PortalSpans: slices.Concat(n.seams[0].spans, n.seams[1].spans, n.seams[2].spans, n.seams[3].spans),
		Welds:       slices.Concat(n.seams[0].welds, n.seams[1].welds, n.seams[2].welds, n.seams[3].welds),

		Links:       n.links,
		OneWayReach: n.oneWayReach,
	}
	old := n.record
	if old != nil && slices.Equal(old.Islands, record.Islands) && slices.Equal(old.PortalSpans, record.PortalSpans) && slices.Equal(old.Welds, record.Welds) &&
		slices.Equal(old.Links, record.Links) && slices.Equal(old.OneWayReach, record.OneWayReach) {
		return false
	}
	n.record = record
	return true
}
