package cubes

import "slices"

// column lists, ascending, the heights at which voxels start and stop being solid.
type column []int32

func (c column) has(y int32) bool {
	passed, _ := slices.BinarySearch(c, y+1)
	return passed%2 == 1
}

// with adds voxels that start no lower than any so far.
func (c column) with(from, to int32) column {
	switch last := len(c) - 1; {
	case from >= to:
	case last >= 0 && from <= c[last]:
		c[last] = max(c[last], to)
	default:
		c = append(c, from, to)
	}
	return c
}

func either(a, b bool) bool { return a || b }

func both(a, b bool) bool { return a && b }

func onlyFirst(a, b bool) bool { return a && !b }

// combine writes to an empty column the voxels for which a rule holds.
func combine(out, a, b column, rule func(inA, inB bool) bool) column {
	for len(a)+len(b) > 0 {
		var y int32
		if len(b) == 0 || len(a) > 0 && a[0] < b[0] {
			y = a[0]
		} else {
			y = b[0]
		}
		if len(a) > 0 && a[0] == y {
			a = a[1:]
		}
		if len(b) > 0 && b[0] == y {
			b = b[1:]
		}
		if rule(len(a)%2 == 1, len(b)%2 == 1) != (len(out)%2 == 1) {
			out = append(out, y)
		}
	}
	return out
}
