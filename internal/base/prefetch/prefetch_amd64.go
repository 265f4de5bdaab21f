package prefetch

import "unsafe"

//go:noescape
func around(address unsafe.Pointer)
