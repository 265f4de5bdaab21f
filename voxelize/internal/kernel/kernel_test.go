package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBelowSetsTheBitsOfTheLesserCells(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 0))
	values := []int32{NoHeight, NoHeight + 1, -1, 0, 1, 256, 1 << 16, math.MaxInt32 - 1, math.MaxInt32}
	for range 200 {
		plane, limit := make([]int32, WordCells*(1+rng.IntN(4))), values[rng.IntN(len(values))]
		want := make([]uint64, len(plane)/WordCells)
		for cell := range plane {
			if plane[cell] = values[rng.IntN(len(values))]; plane[cell] < limit {
				want[cell/WordCells] |= 1 << (cell % WordCells)
			}
		}
		assembly, portable := BothWays(t, func() []uint64 {
			bits := slices.Repeat([]uint64{0x55}, len(want))
			Below(plane, limit, bits)
			return bits
		})
		if !slices.Equal(assembly, want) || !slices.Equal(portable, want) {
			t.Fatalf("below %d in %v:\n%x with assembly and\n%x without, not\n%x", limit, plane, assembly, portable, want)
		}
	}
}
