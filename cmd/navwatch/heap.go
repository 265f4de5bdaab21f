package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// startHeap puts off the first collection until the heap has 20 MB, so that a small level has none.
func startHeap() (stop func()) {
	const patientPercent = 500 // the runtime starts with 4 MB for each 100
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	usual := debug.SetGCPercent(patientPercent)
	restore := sync.OnceFunc(func() { debug.SetGCPercent(usual) })
	collected := runtime.AddCleanup(new(*byte), func(struct{}) { restore() }, struct{}{})
	return func() {
		collected.Stop()
		restore()
	}
}
