//go:build !linux

package main

// preferHugePages has nothing to ask of other systems.
func preferHugePages(int64) {}
