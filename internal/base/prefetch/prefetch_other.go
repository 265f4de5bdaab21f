//go:build !amd64

package prefetch

import "unsafe"

func around(unsafe.Pointer) {}

func lines(unsafe.Pointer, int) {}
