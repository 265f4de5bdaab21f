package pathfind

import "slices"

// table holds a number for each edge and link, which is 0 at first. It has memory only for the tiles that are
// used, so a short search in a large world stays cheap; a map is several times slower.
type table struct {
	// starts holds, for each slot in used, 1 + the place of its tile's numbers.
	starts  []int32
	used    []int32
	numbers []int32
}

func (t *table) reset() {
	for _, slot := range t.used {
		t.starts[slot] = 0
	}
	t.used, t.numbers = t.used[:0], t.numbers[:0]
}

// at returns the number of an edge. The pointer lasts until the next call.
func (t *table) at(m *Mesh, r ref) *int32 {
	if int(r.slot) >= len(t.starts) || t.starts[r.slot] == 0 {
		t.add(m, r.slot)
	}
	return &t.numbers[t.starts[r.slot]-1+r.index]
}

// atLink returns the number of a link.
func (t *table) atLink(m *Mesh, r ref) *int32 {
	return t.at(m, ref{r.slot, int32(len(m.tile(r.slot).edges)) + r.index})
}

// atPoly uses the number of the polygon's first edge.
func (t *table) atPoly(m *Mesh, r ref) *int32 {
	return t.at(m, ref{r.slot, m.tile(r.slot).polys[r.index].first})
}

func (t *table) add(m *Mesh, slot int32) {
	if missing := int(m.tiles.Len()) - len(t.starts); missing > 0 {
		t.starts = append(t.starts, make([]int32, missing)...)
	}
	start, size := len(t.numbers), m.tile(slot).size()
	t.starts[slot], t.used = int32(start)+1, append(t.used, slot)
	t.numbers = slices.Grow(t.numbers, size)[:start+size]
	clear(t.numbers[start:])
}
