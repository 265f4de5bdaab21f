// Package stitch joins separately built tiles into one navmesh.
//
// Across each border it matches portals into links, each with a twin, and finds the welds that remove T-junctions.
// Over the small graph of the tiles' pieces it then finds the connected components, and drops those that are too
// small.
//
// A [Stitcher] keeps this work between updates, so that an edit costs the borders that it touches. Its records
// depend only on the tiles that it holds, never on how it came to hold them. It is not safe for concurrent use.
package stitch

import (
	"maps"
	"slices"

	"navwatch/internal/geom"
	"navwatch/internal/tile"
)

// Version changes whenever the same tiles may get other records.
const Version = 1

// Stitcher holds one agent's tiles and their records.
type Stitcher struct {
	// leastArea and areas are doubled, in square grid units.
	leastArea float64
	areas     map[tile.Component]int64
	nodes     map[geom.Coord]*node
	// ordered holds the nodes by coordinate, or is nil when one has come or gone.
	ordered []*node
	matcher matcher
}

// node is a tile with all that is known of its surroundings.
type node struct {
	coord  geom.Coord
	tile   *tile.Tile
	areas  []int64 // of each piece
	beyond [4]*node
	seams  [4]seam
	pieces []tile.Piece
	record *tile.Stitch
	// firstPiece is the place of the tile's pieces among the world's while components are found.
	firstPiece int32
}

// edit gathers the effects of one update.
type edit struct {
	// replaced are the nodes that have a new tile, and touched those whose record may have changed.
	replaced, touched map[*node]bool
	// regroup is set if the components, or which of them are dropped, may have changed.
	regroup bool
}

// New returns a stitcher with no tiles that drops islands smaller, in plan, than minIslandArea in the level's units.
func New(grid geom.Grid, minIslandArea float64) *Stitcher {
	return &Stitcher{leastArea: 2 * minIslandArea / (grid.Unit() * grid.Unit()), nodes: map[geom.Coord]*node{}}
}

// World stitches tiles in one go. The caller fills in the world's generation, frame and agent.
func World(grid geom.Grid, minIslandArea float64, tiles map[geom.Coord]*tile.Tile) *tile.World {
	return &tile.World{Grid: grid, Tiles: New(grid, minIslandArea).Update(tiles)}
}

// Update replaces tiles; one that is nil or has no polygons is removed. It returns, ordered by coordinate, the tiles
// that it was given and still holds, and every other whose record changed.
func (s *Stitcher) Update(changes map[geom.Coord]*tile.Tile) []tile.Placed {
	e := edit{replaced: make(map[*node]bool, len(changes)), touched: make(map[*node]bool, len(changes))}
	for coord, t := range changes {
		if t == nil || len(t.Polygons) == 0 {
			s.remove(coord, &e)
		} else {
			s.replace(coord, t, &e)
		}
	}
	for n := range e.replaced {
		s.sew(n, &e)
	}
	if e.regroup {
		s.regroup(&e)
	}
	var changed []tile.Placed
	for n := range e.touched {
		if s.nodes[n.coord] == n && (n.refreshRecord() || e.replaced[n]) {
			changed = append(changed, tile.Placed{Coord: n.coord, Tile: n.tile, Stitch: n.record})
		}
	}
	slices.SortFunc(changed, func(a, b tile.Placed) int { return a.Coord.Compare(b.Coord) })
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
			e.touched[other] = true
		}
	}
}

func (s *Stitcher) replace(coord geom.Coord, t *tile.Tile, e *edit) {
	n := s.nodes[coord]
	if n == nil {
		n = &node{coord: coord}
		s.nodes[coord], s.ordered = n, nil
	}
	areas := pieceAreas(t)
	e.regroup = e.regroup || !s.resize(n, areas)
	n.tile, n.areas = t, areas
	e.replaced[n], e.touched[n] = true, true
}

// sew matches the four borders of a replaced tile.
func (s *Stitcher) sew(n *node, e *edit) {
	for side := range geom.Side(4) {
		other := s.nodes[n.coord.Beyond(side)]
		// Between two replaced tiles, the lower one does the work.
		if other == nil || side >= geom.MinusX && e.replaced[other] {
			continue
		}
		facing := side.Opposite()
		near, far := s.matcher.match(n.tile, other.tile, side)
		e.regroup = e.regroup || !slices.Equal(near.joins, n.seams[side].joins)
		n.beyond[side], n.seams[side] = other, near
		other.beyond[facing], other.seams[facing] = n, far
		e.touched[other] = true
	}
}

// refreshRecord reports whether the node's record changed. Records are immutable, so it makes a new one.
func (n *node) refreshRecord() bool {
	record := &tile.Stitch{
		Pieces: n.pieces,
		Links:  slices.Concat(n.seams[0].links, n.seams[1].links, n.seams[2].links, n.seams[3].links),
		Welds:  slices.Concat(n.seams[0].welds, n.seams[1].welds, n.seams[2].welds, n.seams[3].welds),
	}
	old := n.record
	if old != nil && slices.Equal(old.Pieces, record.Pieces) && slices.Equal(old.Links, record.Links) && slices.Equal(old.Welds, record.Welds) {
		return false
	}
	n.record = record
	return true
}

func (s *Stitcher) orderedNodes() []*node {
	if s.ordered == nil {
		s.ordered = slices.SortedFunc(maps.Values(s.nodes), func(a, b *node) int { return a.coord.Compare(b.coord) })
	}
	return s.ordered
}
