//go:build !windows

package main

import "io"

// enableColor has a terminal act on escape sequences, and reports whether it does. These always do.
func enableColor(io.Writer) bool { return true }
