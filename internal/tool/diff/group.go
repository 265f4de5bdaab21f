package diff

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/unionfind"
)

// cell is a cube of space, by its place in a lattice.
type cell [3]int

func cellAt(p geom.Vec, side float64) cell {
	return cell{int(math.Floor(p[0] / side)), int(math.Floor(p[1] / side)), int(math.Floor(p[2] / side))}
}

// around yields the cell and then the 26 that touch it.
func (c cell) around(yield func(cell) bool) {
	steps := [3]int{0, -1, 1}
	for n := range 27 {
		if !yield(cell{c[0] + steps[n%3], c[1] + steps[n/3%3], c[2] + steps[n/9]}) {
			return
		}
	}
}

// dice cuts a patch along the lattice in X and Z, and calls visit with each part and the cell that holds its middle.
func dice(p patch, side float64, visit func(patch, cell)) {
	strips(p, 0, side, func(strip patch) {
		strips(strip, 2, side, func(part patch) { visit(part, cellAt(geom.Mean(part), side)) })
	})
}

func strips(p patch, axis int, side float64, visit func(patch)) {
	for line := math.Floor(geom.BoxOf(p).Min[axis]/side) + 1; p != nil; line++ {
		var h halfSpace
		var strip patch
		h.from[axis], h.direction[axis] = line*side, 1
		if strip, p = p.split(h); strip != nil {
			visit(strip)
		}
	}
}

// groups returns the ground of a change that is in or beside a cell with a core, in a group for each run of such cells.
// The rest is slivers, where two builds have simplified one wall in two ways.
func (c change) groups(side float64) []change {
	const mostCells = 250_000 // where half a world has changed, a few more slivers do not matter
	side = max(side, math.Sqrt(areaOf(c.cores)/mostCells))
	var runs unionfind.Sets
	numbers := map[cell]int32{}
	for _, core := range c.cores {
		dice(core, side, func(_ patch, at cell) {
			if _, known := numbers[at]; known {
				return
			}
			numbers[at] = runs.Add()
			for near := range at.around {
				if other, known := numbers[near]; known {
					runs.Join(numbers[at], other)
				}
			}
		})
	}
	if len(runs) == 0 {
		return nil
	}
	groups, groupOf := make([]change, len(runs)), map[cell]int{}
	for at, number := range numbers {
		groupOf[at] = int(runs.Root(number))
	}
	for _, p := range c.patches {
		for group, parts := range divide(p, side, groupOf) {
			groups[group].patches = append(groups[group].patches, parts...)
		}
	}
	for _, core := range c.cores {
		for group, parts := range divide(core, side, groupOf) {
			groups[group].cores = append(groups[group].cores, parts...)
		}
	}
	return slices.DeleteFunc(groups, func(group change) bool { return group.cores == nil })
}

// divide returns the parts of a patch by the group that they are in or beside. It stays whole if one group has them all.
func divide(p patch, side float64, groupOf map[cell]int) map[int][]patch {
	taken, parts := map[int][]patch{}, 0
	dice(p, side, func(part patch, at cell) {
		parts++
		for near := range at.around {
			if group, isCore := groupOf[near]; isCore {
				taken[group] = append(taken[group], part)
				break
			}
		}
	})
	for group, own := range taken {
		if len(own) == parts {
			taken[group] = []patch{p}
		}
	}
	return taken
}
