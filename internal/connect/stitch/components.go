package stitch

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// graph lists for each island the islands to which its links lead.
type graph struct {
	// Island i owns onward[first[i]:first[i+1]].
	first, onward []int32
}

func forwards(e linkEdge) (from, to int32)  { return e.from, e.to }
func backwards(e linkEdge) (from, to int32) { return e.to, e.from }

func newGraph(islands int, edges []linkEdge, ends func(linkEdge) (from, to int32)) graph {
	g := graph{make([]int32, islands+1), make([]int32, len(edges))}
	for _, edge := range edges {
		from, _ := ends(edge)
		g.first[from]++
	}
	for i := range islands {
		g.first[i+1] += g.first[i]
	}
	for _, edge := range edges { // each island's list is filled from its end
		from, to := ends(edge)
		g.first[from]--
		g.onward[g.first[from]] = to
	}
	return g
}

func (g graph) islands() int { return len(g.first) - 1 }

func (g graph) from(island int32) []int32 { return g.onward[g.first[island]:g.first[island+1]] }

// reach says for each island whether it is one of the starts, or links lead to it from one.
func (g graph) reach(starts []int32) []bool {
	reached := make([]bool, g.islands())
	for open := slices.Clone(starts); len(open) > 0; open = open[1:] {
		if i := open[0]; !reached[i] {
			reached[i], open = true, append(open, g.from(i)...)
		}
	}
	return reached
}

// components calls found with the islands of each strongly connected component (Tarjan, 1972).
func (g graph) components(found func(islands []int32)) {
	// depths holds each island's place on the stack, from 1, and is closed once its component has been found.
	const closed = math.MaxInt32
	depths := make([]int32, g.islands())
	var stack []int32
	// visit returns the least depth that can be reached from an island.
	var visit func(island int32) int32
	visit = func(island int32) int32 {
		if depths[island] != 0 {
			return depths[island]
		}
		stack = append(stack, island)
		depth := int32(len(stack))
		depths[island] = depth
		least := depth
		for _, next := range g.from(island) {
			least = min(least, visit(next))
		}
		if least < depth {
			return least
		}
		for _, member := range stack[depth-1:] {
			depths[member] = closed
		}
		found(stack[depth-1:])
		stack = stack[:depth-1]
		return closed
	}
	for island := range g.islands() {
		visit(int32(island))
	}
}

// compareNames orders local islands for naming an island or a component, which takes the least as its name: by their tiles'
// hashes, and then by number.
//
// A new name changes the record of each tile of the component. By coordinate, every tile added at the world's low
// corner would cause that; by hash, a tile added to n others does so once in n+1 times, wherever it lies.
func compareNames(a, b tile.Component) int {
	return cmp.Or(cmp.Compare(scatter(a.Tile), scatter(b.Tile)), cmp.Compare(a.Island, b.Island))
}

// scatter is a step of SplitMix64 (Steele, Lea and Flood, 2014). It is a bijection, so no two tiles tie.
func scatter(c geom.Coord) uint64 {
	h := uint64(uint32(c.J))<<32 | uint64(uint32(c.I))
	h += 0x9e3779b97f4a7c15
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// componentNames returns for each island the name of its component.
func (s *Stitcher) componentNames(edges []linkEdge) []tile.Component {
	names := make([]tile.Component, len(s.islands))
	newGraph(len(s.islands), edges, forwards).components(func(islands []int32) {
		first := slices.MinFunc(islands, func(a, b int32) int { return compareNames(s.islands[a].name, s.islands[b].name) })
		for _, i := range islands {
			names[i] = s.islands[first].name
		}
	})
	return names
}
