package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// startHeap puts off the first collection until the heap has 20 MB, so that a small level has none. A level that gets so
// far is large, and has the rest of its heap in huge pages.
func startHeap(budget int64) (stop func()) {
	const patientPercent, mostHuge = 500, 192 << 20 // the runtime starts with 4 MB for each 100
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	usual := debug.SetGCPercent(patientPercent)
	restore := sync.OnceFunc(func() { debug.SetGCPercent(usual) })
	collected := runtime.AddCleanup(new(*byte), func(struct{}) {
		restore()
		preferHugePages(min(budget/2, mostHuge))
	}, struct{}{})
	return func() {
		collected.Stop()
		restore()
	}
}
