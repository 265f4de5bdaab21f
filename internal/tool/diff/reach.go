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
		r.reached[from] = r.search(from, nil)
	}
	return r.reached[from][to]
}

// search returns the components that links lead to from one. It does not go on from those that are keys of ends.
func (r routes) search(from tile.Component, ends map[tile.Component]int) map[tile.Component]bool {
	reached := map[tile.Component]bool{}
	for queue := slices.Clone(r.onward[from]); len(queue) > 0; queue = queue[1:] {
		if _, isEnd := ends[queue[0]]; !isEnd && !reached[queue[0]] {
			queue = append(queue, r.onward[queue[0]]...)
		}
		reached[queue[0]] = true
	}
	return reached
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
			smaller.pairing = pairs[max(from, to)]
			smaller.in, smaller.out = smaller.in || to > from, smaller.out || from > to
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
		// The search goes on through components that have no successor, such as a stepping stone that is gone.
		for reached := range before.search(component, successors) {
			if next, has := successors[reached]; has {
				demand(successor, next)
			}
		}
	}
	return slices.DeleteFunc(found, func(p parting) bool { return !p.in && !p.out })
}

func compareComponents(a, b tile.Component) int {
	return cmp.Or(a.Tile.Compare(b.Tile), cmp.Compare(a.Island, b.Island))
}
