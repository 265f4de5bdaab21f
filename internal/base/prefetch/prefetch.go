// Package prefetch asks the CPU to fetch memory that will soon be read. Go has no such operation, and a plain read would
// wait for it.
package prefetch

import "unsafe"

// Around starts to fetch a value, and about 150 bytes on either side of it. It has no other effect, and none at all
// except on amd64.
func Around[T any](value *T) { around(unsafe.Pointer(value)) }

// Start starts to fetch the first few kilobytes of a slice. The CPU then follows a loop through the rest by itself.
func Start[T any](values []T) {
	const mostBytes = 4 << 10
	lines(unsafe.Pointer(unsafe.SliceData(values)), min(len(values)*int(unsafe.Sizeof(*new(T))), mostBytes))
}
