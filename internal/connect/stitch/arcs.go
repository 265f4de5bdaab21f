package stitch

import (
	"maps"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// arc stands for all the placed links, or all the generated ones, from one of a tile's local islands to a local island
// of the same or another tile. Regrouping looks at arcs, and never at the links themselves.
type arc struct {
	localEnds
	// from and to are the islands at its ends.
	from, to int32
	// kept is set if neither island is dropped.
	kept bool
}

type localEnds struct {
	beyond             *node
	fromLocal, toLocal int32
	placed             bool
}

// noArc is the arc of a link that ends on a polygon which is not there.
const noArc = -1

// findArcs gives a node the arcs of the links that start in it.
func (s *Stitcher) findArcs(n *node) {
	links, numbers := s.links.leaving[n.coord], map[localEnds]int32{}
	n.arcs, n.arcOfLink = nil, make([]int32, len(links))
	for i := range links {
		link := &links[i]
		beyond := s.nodes[link.To.Tile]
		if !n.has(link.From) || !beyond.has(link.To) {
			n.arcOfLink[i] = noArc
			continue
		}
		ends := localEnds{beyond, n.localIsland(link.From), beyond.localIsland(link.To), link.Kind == tile.Manual}
		number, known := numbers[ends]
		if !known {
			number = int32(len(n.arcs))
			n.arcs, numbers[ends] = append(n.arcs, arc{localEnds: ends}), number
		}
		n.arcOfLink[i] = number
	}
}

// has reports whether a node, which may be nil, has the polygon of an end.
func (n *node) has(end tile.LinkEnd) bool { return n != nil && int(end.Polygon) < len(n.tile.Polygons) }

func (n *node) localIsland(end tile.LinkEnd) int32 { return n.tile.Polygons[end.Polygon].Island }

// findArcIslands needs the islands of the nodes at both ends.
func (n *node) findArcIslands() {
	for i := range n.arcs {
		a := &n.arcs[i]
		a.from, a.to = n.islands[a.fromLocal], a.beyond.islands[a.toLocal]
	}
}

// linkEdge leads from one island to another, or to the same.
type linkEdge struct {
	from, to int32
	placed   bool
}

func (a *arc) edge() linkEdge { return linkEdge{a.from, a.to, a.placed} }

// edges returns all that the components and the fates of islands depend on of a node's links.
func (n *node) edges() map[linkEdge]bool {
	edges := map[linkEdge]bool{}
	for i := range n.arcs {
		if a := &n.arcs[i]; a.placed || a.from != a.to {
			edges[a.edge()] = true
		}
	}
	return edges
}

// relink finds the arcs of the tiles whose links are stale, and asks to regroup if they join other islands than before.
func (s *Stitcher) relink(stale map[geom.Coord]bool, e *edit) (relinked []*node) {
	for coord := range stale {
		n := s.nodes[coord]
		if n == nil {
			continue
		}
		relinked = append(relinked, n)
		if e.regroup {
			s.findArcs(n)
			continue
		}
		before := n.edges()
		s.findArcs(n)
		n.findArcIslands()
		e.regroup = !maps.Equal(before, n.edges())
	}
	return relinked
}

// keepArcs marks a node's arcs whose islands are kept, and reports whether any mark has changed.
func (s *Stitcher) keepArcs(n *node) (changed bool) {
	for i := range n.arcs {
		a := &n.arcs[i]
		kept := !s.islands[a.from].dropped() && !s.islands[a.to].dropped()
		changed, a.kept = changed || kept != a.kept, kept
	}
	return changed
}

// recordLinks gives a node's record the links of its kept arcs.
func (s *Stitcher) recordLinks(n *node, e *edit) {
	var kept []tile.OffMeshLink
	for i, link := range s.links.leaving[n.coord] {
		if number := n.arcOfLink[i]; number != noArc && n.arcs[number].kept {
			kept = append(kept, link)
		}
	}
	adopt(e, n, &n.links, slices.Compact(kept))
}
