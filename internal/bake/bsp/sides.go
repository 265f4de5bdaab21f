package bsp

import (
	"math/bits"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
)

// side is an edge of a face or a fragment, in space.
type side struct{ from, to geom.Point }

// sideSet is a hash table with open addressing. A map took a quarter of the time of sampling.
type sideSet struct {
	// slots index sides, counting from 1. The number is negated for a side that was added more than once.
	slots []int32
	sides []side
}

func (s *sideSet) reset(most int) {
	s.slots, s.sides = scratch.Zeroed(s.slots, 2<<bits.Len(uint(most))), s.sides[:0]
}

// slot returns the slot that has a side, or else the empty slot for it.
func (s *sideSet) slot(key side) *int32 {
	hash := (uint64(spotOf(key.from))*scatter + uint64(spotOf(key.to)) + uint64(key.from.Y)) * scatter
	for i := int(hash >> 33); ; i++ {
		slot := &s.slots[i&(len(s.slots)-1)]
		if *slot == 0 || s.sides[geom.Abs(*slot)-1] == key {
			return slot
		}
	}
}

func (s *sideSet) add(key side) {
	s.sides = append(s.sides, key)
	if slot := s.slot(key); *slot == 0 {
		*slot = int32(len(s.sides))
	} else {
		*slot = -geom.Abs(*slot)
	}
}

func (s *sideSet) has(key side) bool { return *s.slot(key) != 0 }
