package bsp

import (
	"slices"

	"navwatch/internal/base/unionfind"
)

// weld closes the cracks of each storey that are no wider than a distance. It leads edges through the vertices beside
// them, and merges vertices that are close, so that a crack's two sides become one line.
func (o *overlay) weld(distance float64, rounds int) {
	o.vertices = o.vertices[:0]
	o.listVertices(true)
	// The parts of an edge that was led aside pass other vertices, and so would the crack's other side, unless both are
	// led again.
	pending, unbent := o.edges, len(o.edges)
	for round := 1; len(pending) > 0; round++ {
		var bent []edge
		for _, e := range pending {
			start, limit := len(o.next), int64(distance*e.to.xz().Sub(e.from.xz()).Length())
			o.route(e, distance, -limit, limit, true)
			if len(o.next) > start+1 && round < rounds {
				bent, o.next = append(bent, o.next[start:]...), o.next[:start]
			}
		}
		pending = bent
	}
	if len(o.next) == unbent {
		o.next = o.next[:0]
	} else {
		o.cancel()
		o.vertices = o.vertices[:0]
		o.listVertices(true)
	}
	moves := o.cluster(distance)
	if len(moves) == 0 {
		return
	}
	var mayMove [256]bool
	for v := range moves {
		mayMove[v.spot.hash()] = true
	}
	moved := func(s spot, l heightBand) spot {
		if mayMove[s.hash()] {
			if to, found := moves[vertex{s, l}]; found {
				return to
			}
		}
		return s
	}
	for _, e := range o.edges {
		o.add(moved(e.from, e.band), moved(e.to, e.band), e.band, e.weight)
	}
	o.cancel()
}

// cluster returns the vertices that move, and the spot that each is merged into. Clusters stay small, or a finely divided
// contour would shrink to a point.
func (o *overlay) cluster(distance float64) map[vertex]spot {
	// A cluster's box and the spot that it is merged into are kept at its root.
	var clusters unionfind.Sets
	clusters.Reset(len(o.vertices))
	boxes, leaders := make([]rect, len(o.vertices)), make([]spot, len(o.vertices))
	for i, v := range o.vertices {
		boxes[i], leaders[i] = rect{v.spot.xz(), v.spot.xz()}, v.spot
	}
	var earlier []int32
	for i, v := range o.vertices {
		at, most := v.spot.point(), int64(distance*distance)
		o.near.inRect(rect{at.XZ(), at.XZ()}.grown(distance), func(first, last int32) {
			earlier = earlier[:0]
			start, end := o.near.first[first], o.near.first[last+1]
			for _, other := range o.filed[start:end] {
				if int(other.index) >= i {
					continue
				}
				if dx, dz := int64(other.at.X-at.X), int64(other.at.Z-at.Z); dx*dx+dz*dz <= most && o.paddedTile.near(v.band, other.band) {
					earlier = append(earlier, other.index)
				}
			}
			slices.Sort(earlier) // the squares' size must not show
			for _, j := range earlier {
				a, b := clusters.Root(j), clusters.Root(int32(i))
				both, leader := boxes[a].union(boxes[b]), leaders[a]
				if size := both.high.Sub(both.low); a == b || max(size.X, size.Z) > 1.5*distance {
					continue
				}
				if o.pins(leaders[b]) > o.pins(leader) {
					leader = leaders[b]
				}
				clusters.Join(a, b)
				boxes[min(a, b)], leaders[min(a, b)] = both, leader
			}
		})
	}
	moves := map[vertex]spot{}
	for i, v := range o.vertices {
		if leader := leaders[clusters.Root(int32(i))]; leader != v.spot {
			moves[v] = leader
		}
	}
	return moves
}

// pins counts the padded tile's lines that a spot is on.
func (a *paddedTile) pins(s spot) (count int) {
	for _, line := range a.lines {
		if s.point().X == line {
			count++
		}
		if s.point().Z == line {
			count++
		}
	}
	return count
}
