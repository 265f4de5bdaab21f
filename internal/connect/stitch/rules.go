package stitch

import (
	"cmp"
	"maps"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Rules are what stitching depends on besides the tiles. Their order is of no account, and an end that names a
// polygon which is not there, or is inside a solid, counts for nothing.
type Rules struct {
	// Links lists each link once; the stitcher adds the way back. A placed link keeps the islands at its ends however
	// small they are. Generated links keep a small island only if they lead both to it and on from it.
	Links []tile.OffMeshLink
	// KeepReachable drops all that cannot be reached from one of the Starts.
	KeepReachable bool
	Starts        []Start
}

// Start lists the floors on which an agent may start. It takes the first whose island is not too small.
type Start []tile.LinkEnd

// findFates decides which islands are dropped, and returns the edges among the rest.
func (s *Stitcher) findFates() []linkEdge {
	edges := s.edges[:0]
	for _, n := range s.ordered {
		n.findArcIslands()
		for i := range n.arcs {
			edge := n.arcs[i].edge()
			from, to := &s.islands[edge.from], &s.islands[edge.to]
			if from.inside() || to.inside() {
				continue
			}
			if edge.placed {
				from.pinned, to.pinned = true, true
			}
			if from != to {
				edges = append(edges, edge)
			}
		}
	}
	s.edges = edges
	s.findSmallIslands(edges)
	edges = slices.DeleteFunc(edges, func(w linkEdge) bool { return s.islands[w.from].droppedAsSmall() || s.islands[w.to].droppedAsSmall() })
	s.starts = s.startIslands()
	if s.rules.KeepReachable {
		for i, reached := range newGraph(len(s.islands), edges, forwards).reach(s.starts) {
			island := &s.islands[i]
			island.unreached = !reached && !island.droppedAsSmall() && !island.inside()
		}
	}
	return slices.DeleteFunc(edges, func(w linkEdge) bool { return s.islands[w.from].unreached })
}

// findSmallIslands marks the small islands, and the stepping stones among them.
func (s *Stitcher) findSmallIslands(edges []linkEdge) {
	var large []int32
	for i := range s.islands {
		island := &s.islands[i]
		if island.small = s.tooSmall(island); !island.small {
			large = append(large, int32(i))
		}
	}
	entered := newGraph(len(s.islands), edges, forwards).reach(large)
	left := newGraph(len(s.islands), edges, backwards).reach(large)
	for i := range s.islands {
		s.islands[i].steppingStone = s.islands[i].small && entered[i] && left[i]
	}
}

func (s *Stitcher) startIslands() (islands []int32) {
	for _, floors := range s.rules.Starts {
		for _, floor := range floors {
			n := s.nodes[floor.Tile]
			if !n.has(floor) {
				continue
			}
			if i := n.islands[n.localIsland(floor)]; !s.islands[i].inside() && !s.islands[i].droppedAsSmall() {
				islands = append(islands, i)
				break
			}
		}
	}
	return islands
}

// regroup finds the components of the whole world, and marks the nodes whose records change with them.
func (s *Stitcher) regroup(e *edit) {
	if s.ordered == nil {
		s.ordered = slices.SortedFunc(maps.Values(s.nodes), byCoord)
	}
	s.findIslands(s.ordered)
	edges := s.findFates()
	names := s.componentNames(edges)
	oneWayReach := map[geom.Coord][]tile.OneWayReach{}
	for _, edge := range edges {
		if from, to := names[edge.from], names[edge.to]; from != to {
			oneWayReach[from.Tile] = append(oneWayReach[from.Tile], tile.OneWayReach{Island: from.Island, To: to})
		}
	}
	var locals []tile.LocalIsland
	for _, n := range s.ordered {
		locals = locals[:0]
		for _, i := range n.islands {
			island := &s.islands[i]
			locals = append(locals, tile.LocalIsland{Component: names[i], Dropped: island.dropped(), Unreached: island.unreached, Inside: island.inside()})
		}
		reach := oneWayReach[n.coord]
		slices.SortFunc(reach, compareReach)
		adopt(e, n, &n.locals, locals)
		adopt(e, n, &n.oneWayReach, slices.Compact(reach))
		if s.keepArcs(n) {
			s.recordLinks(n, e)
		}
	}
}

// adopt gives a part of a node a copy of its next value, if that differs.
func adopt[T comparable](e *edit, n *node, part *[]T, next []T) {
	if !slices.Equal(*part, next) {
		*part = append([]T(nil), next...)
		e.touch(n)
	}
}

func compareReach(a, b tile.OneWayReach) int {
	return cmp.Or(cmp.Compare(a.Island, b.Island), a.To.Tile.Compare(b.To.Tile), cmp.Compare(a.To.Island, b.To.Island))
}
