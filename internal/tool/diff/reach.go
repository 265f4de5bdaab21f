package diff

import (
	"cmp"
	"maps"
	"slices"

	"navwatch/internal/tile"
)

// routes says where one-way links lead from each component of a world.
type routes struct {
	onward map[tile.Component][]tile.Component
	// reached holds all that can be reached from each start that has been asked about.
	reached map[tile.Component]map[tile.Component]bool
}

func routesOf(w *tile.World) routes {
	r := routes{map[tile.Component][]tile.Component{}, map[tile.Component]map[tile.Component]bool{}}
	for _, placed := range w.Tiles {
		for _, way := range placed.Stitch.OneWayReach {
			from := placed.Stitch.Islands[way.Island].Component
			r.onward[from] = append(r.onward[from], way.To)
		}
	}
	return r
}

func (r routes) leads(from, to tile.Component) bool {
	if from == to || slices.Contains(r.onward[from], to) {
		return true
	}
	if r.reached[from] == nil {
		reached := map[tile.Component]bool{}
		for queue := []tile.Component{from}; len(queue) > 0; queue = queue[1:] {
			for _, next := range r.onward[queue[0]] {
				if !reached[next] {
					reached[next], queue = true, append(queue, next)
				}
			}
		}
		r.reached[from] = reached
	}
	return r.reached[from][to]
}

// parting is ground that the own world has a way into or out of, and the other has not.
type parting struct {
	pairing
	in, out bool
}

// partings follows each component of the own world into the other, where its successor is the component that has most of
// it. Of two stretches of ground that have lost a way between them, the smaller is the one cut off.
func (o *overlay) partings(shared map[pairing]float64) []parting {
	// Two components that lie side by side may overlap by a sliver.
	pairs := slices.DeleteFunc(slices.Collect(maps.Keys(shared)), func(p pairing) bool { return shared[p] < o.tolerance*o.tolerance })
	slices.SortFunc(pairs, func(a, b pairing) int {
		return cmp.Or(cmp.Compare(shared[b], shared[a]), compareComponents(a.own, b.own), compareComponents(a.other, b.other))
	})
	before, after := routesOf(o.own.World), routesOf(o.other.World)
	found := make([]parting, len(pairs))
	// demand takes two indices of pairs, with a way from the one to the other in the own world.
	demand := func(from, to int) {
		if !after.leads(pairs[from].other, pairs[to].other) {
			smaller := &found[max(from, to)]
			smaller.pairing, smaller.in, smaller.out = pairs[max(from, to)], smaller.in || to > from, smaller.out || from > to
		}
	}
	successors := map[tile.Component]int{}
	for i, pair := range pairs {
		if successor, known := successors[pair.own]; known {
			demand(successor, i)
			demand(i, successor)
		} else {
			successors[pair.own] = i
		}
	}
	for component, successor := range successors {
		for _, next := range before.nextAmong(component, successors) {
			demand(successor, next)
		}
	}
	return slices.DeleteFunc(found, func(p parting) bool { return !p.in && !p.out })
}

// nextAmong returns the successors of the components that links lead to from one. It goes on through those that have none,
// such as a stepping stone that is gone.
func (r routes) nextAmong(from tile.Component, successors map[tile.Component]int) (found []int) {
	seen := map[tile.Component]bool{}
	for queue := slices.Clone(r.onward[from]); len(queue) > 0; queue = queue[1:] {
		if successor, has := successors[queue[0]]; has {
			found = append(found, successor)
		} else if !seen[queue[0]] {
			seen[queue[0]], queue = true, append(queue, r.onward[queue[0]]...)
		}
	}
	return found
}

func compareComponents(a, b tile.Component) int {
	return cmp.Or(a.Tile.Compare(b.Tile), cmp.Compare(a.Island, b.Island))
}
