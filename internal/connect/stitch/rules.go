package stitch

import (
	"cmp"
	"slices"

	"navwatch/internal/tile"
)

// Rules are what stitching depends on besides the tiles. Their order is of no account, and an end that names a
// polygon which is not there counts for nothing.
type Rules struct {
	// Connections lists each once; the stitcher adds the way back. A placed one keeps the islands at its ends however
	// small they are, and a generated one goes with them.
	Connections []tile.OffMeshLink
	// KeepReachable drops all that cannot be reached from one of the Starts.
	KeepReachable bool
	Starts        []Start
}

// Start lists the floors on which an agent may start. It takes the first whose island is not too small.
type Start []tile.LinkEnd

func (r Rules) equal(other Rules) bool {
	return r.KeepReachable == other.KeepReachable && slices.Equal(r.Connections, other.Connections) &&
		slices.EqualFunc(r.Starts, other.Starts, slices.Equal)
}

// linkEdge is a connection in one direction between islands.
type linkEdge struct {
	connection *tile.OffMeshLink
	back       bool
	// node is where it starts.
	node     *node
	from, to int32
}

func (w *linkEdge) directed() tile.OffMeshLink {
	c := *w.connection
	c.Back = w.back
	if w.back {
		c.From, c.To = c.To, c.From
	}
	return c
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
	return n, n.islands[n.tile.Polygons[end.Polygon].Island]
}

// keptWays decides which islands are dropped, and returns the ways among the rest.
func (s *Stitcher) keptWays() []linkEdge {
	ways := make([]linkEdge, 0, len(s.rules.Connections))
	for i := range s.rules.Connections {
		c := &s.rules.Connections[i]
		start, from := s.locate(c.From)
		end, to := s.locate(c.To)
		if start == nil || end == nil {
			continue
		}
		ways = append(ways, linkEdge{c, false, start, from, to})
		if c.TwoWay {
			ways = append(ways, linkEdge{c, true, end, to, from})
		}
		if c.Kind == tile.Manual {
			s.islands[from].pinned, s.islands[to].pinned = true, true
		}
	}
	for i := range s.islands {
		island := &s.islands[i]
		island.small = s.tooSmall(island)
		island.unreached = s.rules.KeepReachable && !island.small
	}
	ways = slices.DeleteFunc(ways, func(w linkEdge) bool { return s.islands[w.from].small || s.islands[w.to].small })
	if s.rules.KeepReachable {
		s.reach(newGraph(len(s.islands), ways))
	}
	return slices.DeleteFunc(ways, func(w linkEdge) bool { return s.islands[w.from].unreached })
}

// reach unmarks the islands that can be reached from a start.
func (s *Stitcher) reach(g graph) {
	var open []int32
	for _, floors := range s.rules.Starts {
		for _, floor := range floors {
			if n, i := s.locate(floor); n != nil && !s.islands[i].small {
				open = append(open, i)
				break
			}
		}
	}
	for len(open) > 0 {
		i := open[len(open)-1]
		open = open[:len(open)-1]
		if s.islands[i].unreached {
			s.islands[i].unreached, open = false, append(open, g.after(i)...)
		}
	}
}

// regroup finds the components of the whole world, and marks the nodes whose records change with them.
func (s *Stitcher) regroup(e *edit) {
	nodes := s.orderedNodes()
	s.findIslands(nodes)
	ways := s.keptWays()
	names := s.componentNames(ways)
	leaving, onward := map[*node][]*linkEdge{}, map[*node][]tile.OneWayReach{}
	for i := range ways {
		w := &ways[i]
		leaving[w.node] = append(leaving[w.node], w)
		if from, to := names[w.from], names[w.to]; from != to {
			n := s.nodes[from.Tile]
			onward[n] = append(onward[n], tile.OneWayReach{Island: from.Island, To: to})
		}
	}
	var pieces []tile.LocalIsland
	var connections []tile.OffMeshLink
	for _, n := range nodes {
		pieces, connections = pieces[:0], connections[:0]
		for _, i := range n.islands {
			island := &s.islands[i]
			pieces = append(pieces, tile.LocalIsland{
				Component: names[i], Dropped: island.small || island.unreached, Unreached: island.unreached,
			})
		}
		for _, w := range leaving[n] {
			connections = append(connections, w.directed())
		}
		slices.SortFunc(connections, compareConnections)
		slices.SortFunc(onward[n], compareOnward)
		adopt(e, n, &n.pieces, pieces)
		adopt(e, n, &n.connections, slices.Compact(connections))
		adopt(e, n, &n.onward, slices.Compact(onward[n]))
	}
}

// adopt gives a part of a node a copy of its next value, if that differs.
func adopt[T comparable](e *edit, n *node, part *[]T, next []T) {
	if !slices.Equal(*part, next) {
		*part = append([]T(nil), next...)
		e.touch(n)
	}
}

func compareOnward(a, b tile.OneWayReach) int {
	return cmp.Or(cmp.Compare(a.Island, b.Island), a.To.Tile.Compare(b.To.Tile), cmp.Compare(a.To.Island, b.To.Island))
}

func compareConnections(a, b tile.OffMeshLink) int {
	if a.From != b.From {
		return compareEnds(a.From, b.From)
	}
	return cmp.Or(compareEnds(a.To, b.To), cmp.Compare(a.Kind, b.Kind), compareFlags(a.TwoWay, b.TwoWay), compareFlags(a.Back, b.Back))
}

func compareEnds(a, b tile.LinkEnd) int {
	return cmp.Or(a.Tile.Compare(b.Tile), cmp.Compare(a.Polygon, b.Polygon),
		cmp.Compare(a.At.X, b.At.X), cmp.Compare(a.At.Z, b.At.Z), cmp.Compare(a.At.Y, b.At.Y))
}

func compareFlags(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
