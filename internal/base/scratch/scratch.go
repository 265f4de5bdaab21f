// Package scratch makes and reuses the slices that stages work in. It gets new memory from the system in one piece, since a
// page that is first touched on its own costs a page fault, and those take a fifth of a small build.
package scratch

import "unsafe"

// Below leastBytes a call costs as much as the faults. A slice over mostBytes may be filled by many cores, which share them.
const leastBytes, mostBytes = 12 << 10, 2 << 20

// Ready returns a new slice that is about to be written all over. It changes no value.
func Ready[T any](s []T) []T {
	if bytes := len(s) * int(unsafe.Sizeof(*new(T))); leastBytes <= bytes && bytes <= mostBytes {
		populate(unsafe.Pointer(unsafe.SliceData(s)), uintptr(bytes))
	}
	return s
}

// Make returns n zero values that are about to be written.
func Make[T any](n int) []T { return Ready(make([]T, n)) }

// Clone returns a copy, which is nil if there is nothing to copy.
func Clone[T any](s []T) []T {
	if len(s) == 0 {
		return nil
	}
	clone := Make[T](len(s))
	copy(clone, s)
	return clone
}

// Resize returns a scratch slice of length n, which holds stale values if s was large enough.
func Resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return Ready(make([]T, n, max(n, 2*cap(s))))
	}
	return s[:n]
}
