package stitch

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// pieceAreas returns twice the area in plan of each of a tile's pieces.
func pieceAreas(t *tile.Tile) []int64 {
	areas := make([]int64, t.Islands)
	for i := range t.Polygons {
		areas[t.Polygons[i].Island] += t.DoubleArea(&t.Polygons[i])
	}
	return areas
}

// island is a set of pieces that are joined on foot.
type island struct {
	// name is the piece that outranks its others.
	name tile.Component
	area int64
	// pinned marks one on which a placed connection ends, and which is therefore never too small.
	pinned, small, unreached bool
}

func (s *Stitcher) tooSmall(i *island) bool { return !i.pinned && float64(i.area) < s.leastArea }

// resize gives a node's pieces new areas within their old islands. It reports false if that is not enough: the
// number of pieces differs, or an island crosses the least area.
func (s *Stitcher) resize(n *node, areas []int64) bool {
	if len(areas) != len(n.islands) {
		return false
	}
	for piece, i := range n.islands {
		island := &s.islands[i]
		island.area += areas[piece] - n.areas[piece]
		if s.tooSmall(island) != island.small {
			return false
		}
	}
	return true
}

// findIslands finds those of the whole world.
func (s *Stitcher) findIslands(nodes []*node) {
	pieces := int32(0)
	for _, n := range nodes {
		n.firstPiece, pieces = pieces, pieces+n.tile.Islands
	}
	groups, islands := connect(nodes, int(pieces)), make([]int32, pieces)
	s.islands = s.islands[:0]
	for _, n := range nodes {
		for piece, area := range n.areas {
			own, name := n.firstPiece+int32(piece), tile.Component{Tile: n.coord, Island: int32(piece)}
			if root := groups.root(own); root != own {
				islands[own] = islands[root]
			} else {
				islands[own] = int32(len(s.islands))
				s.islands = append(s.islands, island{name: name})
			}
			island := &s.islands[islands[own]]
			island.area += area
			if outranks(name, island.name) {
				island.name = name
			}
		}
		n.islands, n.named = islands[n.firstPiece:][:n.tile.Islands], false
	}
}

// forest is a union-find whose roots are the least members of their sets, so a root is met before the rest.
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
