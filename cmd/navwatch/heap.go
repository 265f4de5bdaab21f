package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// delayCollector puts off the first collection until the heap has so many bytes. Most of what a build allocates stays in
// use, so collecting at each doubling frees little.
func delayCollector(bytes int64) (stop func()) {
	const firstGoal = 4 << 20 // the runtime's, at 100 percent
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	usual := debug.SetGCPercent(int(max(100, 100*bytes/firstGoal)))
	restore := sync.OnceFunc(func() { debug.SetGCPercent(usual) })
	collected := runtime.AddCleanup(new(*byte), func(struct{}) { restore() }, struct{}{})
	return func() {
		collected.Stop()
		restore()
	}
}
