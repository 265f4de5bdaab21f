// Package scratch makes and reuses the slices that stages work in. It has the system map a new slice's pages in one call.
// Otherwise the first touch of each page costs a page fault, and those faults take a fifth of a small build.
package scratch

import (
	"sync/atomic"
	"unsafe"
)

// Below leastBytes, the system call costs as much as the page faults. A slice over mostBytes may be filled by many cores,
// which share the page faults.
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

type length interface{ ~int | ~int32 }

// Resize returns a scratch slice of length n, which holds stale values if s was large enough.
func Resize[T any, N length](s []T, n N) []T {
	if cap(s) < int(n) {
		return Ready(make([]T, n, max(int(n), 2*cap(s))))
	}
	return s[:n]
}

// Zeroed is [Resize] with every value zero.
func Zeroed[T any, N length](s []T, n N) []T {
	s = Resize(s, n)
	clear(s)
	return s
}

// allocations counts the allocations of [Extend].
var allocations atomic.Uint32

// Extend is [Resize] for slices that one loop runs through side by side. It keeps the values of s. New memory has as
// much again to spare, which costs nothing until it is touched.
//
// Large slices would all start on a page. A processor takes a load for dependent on an earlier store at the same place in
// another page, which stalls such a loop. So each slice starts at another cache line of its page.
func Extend[T any, N length](s []T, n N) []T {
	if int(n) <= cap(s) {
		return s[:n]
	}
	const line, linesInPage, apart = 64, 64, 11
	skipped := int(allocations.Add(apart)%linesInPage) * line / int(unsafe.Sizeof(*new(T)))
	return append(make([]T, skipped, skipped+2*int(n)), s...)[skipped:][:n]
}
