package stitch

import (
	"slices"

	"navwatch/internal/geom"
	"navwatch/internal/tile"
)

// pieceAreas returns twice the area in plan of each of a tile's pieces.
func pieceAreas(t *tile.Tile) []int64 {
	areas := make([]int64, t.Pieces)
	for i := range t.Polygons {
		areas[t.Polygons[i].Piece] += t.DoubleArea(&t.Polygons[i])
	}
	return areas
}

func (s *Stitcher) tooSmall(area int64) bool { return float64(area) < s.leastArea }

// resize gives a node's pieces new areas within their old components. It reports false if that is not enough: the
// number of pieces differs, or a component crosses the least area.
func (s *Stitcher) resize(n *node, areas []int64) bool {
	if len(areas) != len(n.pieces) {
		return false
	}
	for i, piece := range n.pieces {
		s.areas[piece.Component] += areas[i] - n.areas[i]
		if s.tooSmall(s.areas[piece.Component]) != piece.Dropped {
			return false
		}
	}
	return true
}

// regroup finds the components of the whole world, and marks the nodes whose pieces changed.
func (s *Stitcher) regroup(e *edit) {
	nodes := s.orderedNodes()
	var names []tile.Component
	var areas []int64
	for _, n := range nodes {
		n.firstPiece = int32(len(names))
		for piece := range n.tile.Pieces {
			names = append(names, tile.Component{Tile: n.coord, Piece: piece})
		}
		areas = append(areas, n.areas...)
	}
	groups := connect(nodes, len(names))
	for piece := range int32(len(names)) {
		if root := groups.root(piece); root != piece {
			areas[root] += areas[piece]
		}
	}
	s.areas = make(map[tile.Component]int64, len(s.areas))
	var pieces []tile.Piece
	for _, n := range nodes {
		pieces = pieces[:0]
		for piece := n.firstPiece; piece < n.firstPiece+n.tile.Pieces; piece++ {
			root := groups.root(piece)
			pieces = append(pieces, tile.Piece{Component: names[root], Dropped: s.tooSmall(areas[root])})
			if root == piece {
				s.areas[names[root]] = areas[root]
			}
		}
		if !slices.Equal(pieces, n.pieces) {
			n.pieces = slices.Clone(pieces)
			e.touch(n)
		}
	}
}

// forest is a union-find whose roots are the least members of their sets, which is what names a component.
type forest []int32

func connect(nodes []*node, pieces int) forest {
	f := make(forest, pieces)
	for i := range f {
		f[i] = int32(i)
	}
	for _, n := range nodes {
		for _, side := range [...]geom.Side{geom.PlusX, geom.PlusZ} {
			for _, j := range n.seams[side].joins {
				a, b := f.root(n.firstPiece+j.piece), f.root(n.beyond[side].firstPiece+j.beyond)
				f[max(a, b)] = min(a, b)
			}
		}
	}
	return f
}

func (f forest) root(i int32) int32 {
	for f[i] != i {
		f[i] = f[f[i]]
		i = f[i]
	}
	return i
}
