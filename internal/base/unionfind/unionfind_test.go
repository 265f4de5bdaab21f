package unionfind

import (
	"math/rand/v2"
	"testing"
)

func TestRootIsTheLeastMember(t *testing.T) {
	const n = 50
	rng := rand.New(rand.NewPCG(1, 0))
	var sets Sets
	for range 20 {
		sets.Reset(n)
		var least [n]int32
		for i := range least {
			least[i] = int32(i)
		}
		for range n {
			a, b := rng.Int32N(n), rng.Int32N(n)
			low, high := min(least[a], least[b]), max(least[a], least[b])
			if apart := sets.Join(a, b); apart != (low != high) {
				t.Fatalf("joining %d and %d reported %v", a, b, apart)
			}
			for i := range least {
				if least[i] == high {
					least[i] = low
				}
				if got := sets.Root(int32(i)); got != least[i] {
					t.Fatalf("the root of %d is %d, not %d", i, got, least[i])
				}
			}
		}
	}
}
