package wire

import "unsafe"

// MemoryOf returns the memory of some numbers, without copying it. Its byte order is the machine's, so it suits only
// hashes that spare work and reach no key.
func MemoryOf[T any](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}
