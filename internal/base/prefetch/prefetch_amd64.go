package prefetch

import "unsafe"

//go:noescape
func around(address unsafe.Pointer)

//go:noescape
func lines(address unsafe.Pointer, bytes int)
