package stitch

import (
	"cmp"
	"maps"
	"slices"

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

func (r Rules) equal(other Rules) bool {
	return r.KeepReachable == other.KeepReachable && slices.Equal(r.Links, other.Links) &&
		slices.EqualFunc(r.Starts, other.Starts, slices.Equal)
}

// linkEdge is a link in one direction between islands.
type linkEdge struct {
	link tile.OffMeshLink
	// node is where it starts.
	node     *node
	from, to int32
}

// locate returns the node and the island of an end, or no node.
func (s *Stitcher) locate(end tile.LinkEnd) (*node, int32) {
	n := s.nodes[end.Tile]
	if n == nil {
		return nil, 0
	}
	n.named = true
	if int(end.Polygon) >= len(n.tile.Polygons) {
		return nil, 0
	}
	i := n.islands[n.tile.Polygons[end.Polygon].Island]
	if s.islands[i].inside() {
		return nil, 0
	}
	return n, i
}

// keptEdges decides which islands are dropped, and returns the links among the rest.
func (s *Stitcher) keptEdges() []linkEdge {
	edges := make([]linkEdge, 0, len(s.rules.Links))
	for _, link := range s.rules.Links {
		start, from := s.locate(link.From)
		end, to := s.locate(link.To)
		if start == nil || end == nil {
			continue
		}
		link.Back = false
		edges = append(edges, linkEdge{link, start, from, to})
		if link.TwoWay {
			link.From, link.To, link.Back = link.To, link.From, true
			edges = append(edges, linkEdge{link, end, to, from})
		}
		if link.Kind == tile.Manual {
			s.islands[from].pinned, s.islands[to].pinned = true, true
		}
	}
	s.findSmallIslands(edges)
	edges = slices.DeleteFunc(edges, func(w linkEdge) bool { return s.islands[w.from].droppedAsSmall() || s.islands[w.to].droppedAsSmall() })
	if s.rules.KeepReachable {
		for i, reached := range newGraph(len(s.islands), edges).reach(s.startIslands()) {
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
	g := newGraph(len(s.islands), edges)
	entered, left := g.reach(large), g.reversed().reach(large)
	for i := range s.islands {
		s.islands[i].steppingStone = s.islands[i].small && entered[i] && left[i]
	}
}

func (s *Stitcher) startIslands() (islands []int32) {
	for _, floors := range s.rules.Starts {
		for _, floor := range floors {
			if n, i := s.locate(floor); n != nil && !s.islands[i].droppedAsSmall() {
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
	edges := s.keptEdges()
	names := s.componentNames(edges)
	leaving, oneWayReach := map[*node][]tile.OffMeshLink{}, map[*node][]tile.OneWayReach{}
	for i := range edges {
		w := &edges[i]
		leaving[w.node] = append(leaving[w.node], w.link)
		if from, to := names[w.from], names[w.to]; from != to {
			n := s.nodes[from.Tile]
			oneWayReach[n] = append(oneWayReach[n], tile.OneWayReach{Island: from.Island, To: to})
		}
	}
	var locals []tile.LocalIsland
	for _, n := range s.ordered {
		locals = locals[:0]
		for _, i := range n.islands {
			island := &s.islands[i]
			locals = append(locals, tile.LocalIsland{
				Component: names[i], Dropped: island.droppedAsSmall() || island.unreached || island.inside(),
				Unreached: island.unreached, Inside: island.inside(),
			})
		}
		slices.SortFunc(leaving[n], compareLinks)
		slices.SortFunc(oneWayReach[n], compareReach)
		adopt(e, n, &n.locals, locals)
		adopt(e, n, &n.links, slices.Compact(leaving[n]))
		adopt(e, n, &n.oneWayReach, slices.Compact(oneWayReach[n]))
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

func compareLinks(a, b tile.OffMeshLink) int {
	if a.From != b.From {
		return compareEnds(a.From, b.From)
	}
	return cmp.Or(compareEnds(a.To, b.To), cmp.Compare(a.Kind, b.Kind), cmp.Compare(direction(a), direction(b)))
}

func compareEnds(a, b tile.LinkEnd) int {
	return cmp.Or(a.Tile.Compare(b.Tile), cmp.Compare(a.Polygon, b.Polygon),
		cmp.Compare(a.At.X, b.At.X), cmp.Compare(a.At.Z, b.At.Z), cmp.Compare(a.At.Y, b.At.Y))
}

// direction ranks a one-way link before a two-way link, and that before its way back.
func direction(link tile.OffMeshLink) int {
	switch {
	case link.Back:
		return 2
	case link.TwoWay:
		return 1
	}
	return 0
}
