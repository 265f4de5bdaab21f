package voxelize

import (
	"encoding/binary"
	"iter"
	"math/bits"

	"navwatch/internal/base/scratch"
	"navwatch/voxelize/internal/kernel"
)

// nodeSet has a bit for each node.
type nodeSet []byte

func (s *nodeSet) reset(nodes int32) {
	s.resize(nodes)
	clear(*s)
}

func (s *nodeSet) resize(nodes int32) {
	*s = scratch.Extend((*s)[:0], (nodes+kernel.WordCells-1)/kernel.WordCells*8)
}

// setBelow makes it the set of the nodes before an end whose value in a plane is less than a limit.
func (s *nodeSet) setBelow(plane []int32, limit, end int32) {
	s.resize(end)
	kernel.Below(plane, limit, *s)
}

// combine replaces each word by what a function makes of it and the word of another set, which is no shorter.
func (s nodeSet) combine(other nodeSet, both func(own, other uint64) uint64) {
	for at := 0; at < len(s); at += 8 {
		binary.LittleEndian.PutUint64(s[at:], both(binary.LittleEndian.Uint64(s[at:]), binary.LittleEndian.Uint64(other[at:])))
	}
}

func (s nodeSet) unite(other nodeSet) { s.combine(other, func(a, b uint64) uint64 { return a | b }) }

func (s nodeSet) subtract(other nodeSet) {
	s.combine(other, func(a, b uint64) uint64 { return a &^ b })
}

// keepLinkedTo removes those of some nodes whose link in a plane leads out of a set.
func (s nodeSet) keepLinkedTo(some nodeSet, links []int32, set nodeSet) {
	for at := 0; at < len(s); at += 8 {
		own := binary.LittleEndian.Uint64(s[at:])
		for word := own & binary.LittleEndian.Uint64(some[at:]); word != 0; word &= word - 1 {
			if !set.has(links[8*at+bits.TrailingZeros64(word)]) {
				own &^= word & -word
			}
		}
		binary.LittleEndian.PutUint64(s[at:], own)
	}
}

// nextLacking returns the first node from n on that the set lacks, which may be beyond its end.
func (s nodeSet) nextLacking(n int32) int32 {
	for ; int(n>>3) < len(s); n = n | 63 + 1 {
		if word := ^binary.LittleEndian.Uint64(s[n>>6*8:]) >> (n & 63); word != 0 {
			return n + int32(bits.TrailingZeros64(word))
		}
	}
	return n
}

func (s nodeSet) add(n int32) { s[n>>3] |= 1 << (n & 7) }

func (s nodeSet) remove(n int32) { s[n>>3] &^= 1 << (n & 7) }

func (s nodeSet) has(n int32) bool { return s[n>>3]>>(n&7)&1 != 0 }

// all is between for the whole set, without its tests of each node.
func (s nodeSet) all(yield func(int32) bool) {
	for at := 0; at < len(s); at += 8 {
		for word := binary.LittleEndian.Uint64(s[at:]); word != 0; word &= word - 1 {
			if !yield(int32(8*at + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

// between yields the nodes from first to last.
func (s nodeSet) between(first, last int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for start := first &^ 63; start <= last; start += 64 {
			for word := binary.LittleEndian.Uint64(s[start/8:]); word != 0; word &= word - 1 {
				if n := start + int32(bits.TrailingZeros64(word)); n >= first && n <= last && !yield(n) {
					return
				}
			}
		}
	}
}
