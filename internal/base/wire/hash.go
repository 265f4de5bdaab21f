package wire

import (
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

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

// MemoryOf returns the memory of some numbers, without copying it. Its byte order is the machine's, so it suits only
// hashes that spare work and reach no key.
func MemoryOf[T any](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}
