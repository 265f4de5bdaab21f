package voxelize

import (
	"math/bits"

	"navwatch/internal/base/scratch"
	"navwatch/voxelize/internal/kernel"
)

// nodeSet has a bit for each node.
type nodeSet []uint64

func (s *nodeSet) reset(nodes int32) {
	s.resize(nodes)
	clear(*s)
}

func (s *nodeSet) resize(nodes int32) {
	*s = scratch.Extend((*s)[:0], (nodes+kernel.WordCells-1)/kernel.WordCells)
}

// setBelow makes it the set of the nodes before an end whose value in a plane is less than a limit.
func (s *nodeSet) setBelow(plane []int32, limit, end int32) {
	s.resize(end)
	kernel.Below(plane, limit, *s)
}

// combine replaces each word by what a function makes of it and the word of another set, which is no shorter.
func (s nodeSet) combine(other nodeSet, both func(own, other uint64) uint64) {
	for i, word := range other[:len(s)] {
		s[i] = both(s[i], word)
	}
}

func (s nodeSet) unite(other nodeSet) { s.combine(other, func(a, b uint64) uint64 { return a | b }) }

func (s nodeSet) subtract(other nodeSet) {
	s.combine(other, func(a, b uint64) uint64 { return a &^ b })
}

// keepLinkedTo removes those of some nodes whose link in a plane leads out of a set.
func (s nodeSet) keepLinkedTo(some nodeSet, links []int32, set nodeSet) {
	for i, own := range s {
		for word := own & some[i]; word != 0; word &= word - 1 {
			bit := bits.TrailingZeros64(word)
			link := links[64*i+bit]
			own &^= ^set[link>>6] >> (link & 63) & 1 << bit
		}
		s[i] = own
	}
}

// nextLacking returns the first node from n on that the set lacks, which may be beyond its end.
func (s nodeSet) nextLacking(n int32) int32 {
	for ; int(n>>6) < len(s); n = n | 63 + 1 {
		if word := ^s[n>>6] >> (n & 63); word != 0 {
			return n + int32(bits.TrailingZeros64(word))
		}
	}
	return n
}

// from returns the bits of the 64 nodes from n on.
func (s nodeSet) from(n int32) uint64 {
	word := s[n>>6] >> (n & 63)
	if next := int(n>>6) + 1; next < len(s) {
		word |= s[next] << (64 - n&63)
	}
	return word
}

func (s nodeSet) add(n int32) { s[n>>6] |= 1 << (n & 63) }

func (s nodeSet) remove(n int32) { s[n>>6] &^= 1 << (n & 63) }

func (s nodeSet) has(n int32) bool { return s[n>>6]>>(n&63)&1 != 0 }

func (s nodeSet) all(yield func(int32) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(int32(64*i + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}
