package voxelize

import (
	"encoding/binary"
	"iter"
	"math/bits"
)

// nodeSet has a bit for each node.
type nodeSet []byte

func (s *nodeSet) reset(nodes int32) {
	*s = resized(*s, (nodes+63)/64*8)
	clear(*s)
}

func (s nodeSet) add(n int32) { s[n>>3] |= 1 << (n & 7) }

func (s nodeSet) has(n int32) bool { return s[n>>3]>>(n&7)&1 != 0 }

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
