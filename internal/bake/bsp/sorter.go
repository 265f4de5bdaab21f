package bsp

import (
	"slices"

	"navwatch/internal/base/scratch"
)

// sorter is the scratch for a radix sort, which is several times faster than comparing for a tile's thousands of items.
type sorter[T any] struct {
	ranks, spare []rank
	items        []T
}

type rank struct {
	key   uint64
	index int32
}

// sort orders items by a key, and is quicker the smaller that is. Ties are compared, or keep their order if compare is nil.
func (s *sorter[T]) sort(items []T, key func(*T) uint64, compare func(a, b T) int) {
	ranks, bits := scratch.Resize(s.ranks, len(items)), uint64(0)
	for i := range ranks {
		ranks[i] = rank{key(&items[i]), int32(i)}
		bits |= ranks[i].key
	}
	ranks, s.spare = sortRanks(ranks, scratch.Resize(s.spare, len(items)), bits)
	s.ranks, s.items = ranks, append(s.items[:0], items...)
	for i, r := range ranks {
		items[i] = s.items[r.index]
	}
	for first, end := 0, 1; compare != nil && end <= len(ranks); end++ {
		if end == len(ranks) || ranks[end].key != ranks[first].key {
			if end-first > 1 {
				slices.SortFunc(items[first:end], compare)
			}
			first = end
		}
	}
}

// sortRanks returns the ranks in one of the two slices, and the other. No key has a bit that bits lacks.
func sortRanks(ranks, spare []rank, bits uint64) (sorted, unused []rank) {
	for shift := uint8(0); shift < 64 && bits>>shift != 0; shift += 8 {
		var places [256]int32
		for _, r := range ranks {
			places[uint8(r.key>>(shift&63))]++
		}
		total := int32(0)
		for digit, count := range &places {
			places[digit], total = total, total+count
		}
		for _, r := range ranks {
			place := &places[uint8(r.key>>(shift&63))]
			spare[*place] = r
			*place++
		}
		ranks, spare = spare, ranks
	}
	return ranks, spare
}
