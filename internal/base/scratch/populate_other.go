//go:build !linux

package scratch

import "unsafe"

func populate(unsafe.Pointer, uintptr) {}
