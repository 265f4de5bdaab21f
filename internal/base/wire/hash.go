package wire

import "github.com/cespare/xxhash/v2"

// Hash128 returns two differently seeded xxhashes of some parts end to end. It resists accidents, not forgery.
func Hash128(parts ...[]byte) (halves [2]uint64) {
	for seed := range halves {
		var h xxhash.Digest
		h.ResetWithSeed(uint64(seed))
		for _, part := range parts {
			_, _ = h.Write(part) // never fails
		}
		halves[seed] = h.Sum64()
	}
	return halves
}
