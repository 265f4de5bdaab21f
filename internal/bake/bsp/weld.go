package bsp

import (
	"math"
	"slices"
)

// weld closes the cracks of each storey that are no wider than a distance. It leads edges through the vertices beside
// them, and merges vertices that are close, so that a crack's two sides become one line.
func (o *overlay) weld(distance float64, rounds int) {
	o.vertices = o.vertices[:0]
	o.listVertices(true)
	// The parts of an edge that was led aside pass other vertices, and so would the crack's other side, unless both are
	// led again.
	pending := o.edges
	for round := 1; len(pending) > 0; round++ {
		var bent []edge
		for _, e := range pending {
			start, limit := len(o.next), int64(distance*e.to.vec().sub(e.from.vec()).length())
			o.route(e, distance, limit, true)
			if len(o.next) > start+1 && round < rounds {
				bent, o.next = append(bent, o.next[start:]...), o.next[:start]
			}
		}
		pending = bent
	}
	o.cancel()
	o.vertices = o.vertices[:0]
	o.listVertices(true)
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
		o.add(moved(e.from, e.level), moved(e.to, e.level), e.level, e.weight)
	}
	o.cancel()
}

// cluster returns the vertices that move, and the spot that each is merged into. Clusters stay small, or a finely divided
// outline would shrink to a point.
func (o *overlay) cluster(distance float64) map[vertex]spot {
	type group struct {
		parent int32
		box    rect
	}
	groups := make([]group, len(o.vertices))
	for i, v := range o.vertices {
		groups[i] = group{int32(i), rect{v.spot.vec(), v.spot.vec()}}
	}
	root := func(i int32) int32 {
		for groups[i].parent != i {
			i = groups[i].parent
		}
		return i
	}
	var earlier []int32
	for i, v := range o.vertices {
		at, most := v.spot.point(), int64(distance*distance)
		o.near.inRect(rect{planOf(at), planOf(at)}.grown(distance), func(first, last int32) {
			earlier = earlier[:0]
			start, end := o.near.places(first, last)
			for _, other := range o.filed[start:end] {
				if int(other.index) >= i {
					continue
				}
				if dx, dz := int64(other.at.X-at.X), int64(other.at.Z-at.Z); dx*dx+dz*dz <= most && o.paddedTile.near(v.level, other.level) {
					earlier = append(earlier, other.index)
				}
			}
			slices.Sort(earlier) // the squares' size must not show
			for _, j := range earlier {
				a, b := root(j), root(int32(i))
				both := rectOf([]vec{groups[a].box.low, groups[a].box.high, groups[b].box.low, groups[b].box.high})
				if size := both.high.sub(both.low); a == b || math.Max(size.x, size.z) > 1.5*distance {
					continue
				}
				if o.pins(o.vertices[b].spot) > o.pins(o.vertices[a].spot) {
					a, b = b, a
				}
				groups[b].parent, groups[a].box = a, both
			}
		})
	}
	moves := map[vertex]spot{}
	for i, v := range o.vertices {
		if leader := o.vertices[root(int32(i))]; leader.spot != v.spot {
			moves[v] = leader.spot
		}
	}
	return moves
}

// pins counts the area's lines that a spot is on.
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
