package stitch

import "slices"

// graph says where ways lead: from island i to targets[first[i]:first[i+1]].
type graph struct{ first, targets []int32 }

func newGraph(islands int, ways []linkEdge) graph {
	g := graph{make([]int32, islands+1), make([]int32, len(ways))}
	for _, w := range ways {
		g.first[w.from]++
	}
	for i := range islands {
		g.first[i+1] += g.first[i]
	}
	for _, w := range ways {
		g.first[w.from]--
		g.targets[g.first[w.from]] = w.to
	}
	return g
}

func (g graph) after(i int32) []int32 { return g.targets[g.first[i]:g.first[i+1]] }

// components returns for each island the least one of its strongly connected component. This is Tarjan's algorithm
// (1972) with a stack of its own, since a chain of drops may be as long as the world has islands.
func (g graph) components() []int32 {
	const open = -1
	type call struct{ island, done, depth int32 }
	count := len(g.first) - 1
	least, order, low := slices.Repeat([]int32{open}, count), make([]int32, count), make([]int32, count)
	var calls []call
	var stack []int32
	visited := int32(0)
	visit := func(i int32) {
		visited++
		order[i], low[i] = visited, visited
		calls, stack = append(calls, call{i, 0, int32(len(stack))}), append(stack, i)
	}
	for root := range int32(count) {
		if order[root] == 0 {
			visit(root)
		}
		for len(calls) > 0 {
			c := &calls[len(calls)-1]
			if targets := g.after(c.island); int(c.done) < len(targets) {
				next := targets[c.done]
				if order[next] == 0 {
					visit(next) // and look at this way again afterwards
					continue
				}
				c.done++
				if least[next] == open {
					low[c.island] = min(low[c.island], low[next])
				}
				continue
			}
			if low[c.island] == order[c.island] {
				name := slices.Min(stack[c.depth:])
				for _, member := range stack[c.depth:] {
					least[member] = name
				}
				stack = stack[:c.depth]
			}
			calls = calls[:len(calls)-1]
		}
	}
	return least
}
