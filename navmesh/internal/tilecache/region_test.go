package tilecache

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestRowsHoldJustTheSquaresThatADiscTouches(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		number := func(scale float64) float64 { // often on a border
			v := scale * r.Float64()
			return []float64{v, math.Round(v), math.Round(2*v) / 2}[r.IntN(3)]
		}
		x, z, radius := number(8)-4, number(8)-4, number(6)
		got := map[[2]int32]int{}
		discRows(x, z, radius, func(j, first, last int32) {
			for i := first; i <= last; i++ {
				got[[2]int32{i, j}]++
			}
		})
		for square := range int32(24 * 24) {
			i, j := square%24-12, square/24-12
			gap := math.Hypot(x-max(float64(i), min(float64(i+1), x)), z-max(float64(j), min(float64(j+1), z)))
			if n := got[[2]int32{i, j}]; gap <= radius && n != 1 || gap > radius+1e-5 && n != 0 {
				t.Fatalf("a disc of %v around %v,%v has the square %d,%d %d times", radius, x, z, i, j, n)
			}
		}
	}
}
