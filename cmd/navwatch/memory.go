package main

import (
	"cmp"
	"errors"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/spf13/cobra"

	"navwatch/build"
	"navwatch/internal/config/bytesize"
)

// registerMemory adds --memory to a command that has its RunE, and has the collector keep to it meanwhile.
func registerMemory(cmd *cobra.Command, budget *int64) {
	cmd.Flags().Var(parsed(budget, "size", parseMemory), "memory", "keep memory within about this `SIZE`, such as 400MB (default: 2GB)")
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		defer limitCollector(cmp.Or(*budget, build.DefaultMemory))()
		return run(cmd, args)
	}
}

func parseMemory(text string) (int64, error) {
	bytes, ok := bytesize.Parse(text)
	if !ok || bytes == 0 {
		return 0, errors.New("give a size above zero with its unit, such as 400MB, 1.5GB or 512MiB")
	}
	if bytes > bytesize.Most {
		return 0, errors.New("give at most 1000TB")
	}
	return bytes, nil
}

// limitCollector has garbage collected before the process outgrows a budget, unless GOMEMLIMIT has set a limit. A limit
// below what is in use would have the collector run without pause, so it is set again after each collection.
func limitCollector(budget int64) (lift func()) {
	if debug.SetMemoryLimit(-1) != math.MaxInt64 {
		return func() {}
	}
	var mutex sync.Mutex
	var lifted bool
	var adjust func(struct{})
	adjust = func(struct{}) {
		mutex.Lock()
		defer mutex.Unlock()
		if !lifted {
			live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
			metrics.Read(live)
			debug.SetMemoryLimit(collectorLimit(budget, int64(live[0].Value.Uint64())))
			runtime.AddCleanup(new(*byte), adjust, struct{}{})
		}
	}
	debug.SetMemoryLimit(collectorLimit(budget, 0))
	runtime.AddCleanup(new(*byte), adjust, struct{}{})
	return func() {
		mutex.Lock()
		defer mutex.Unlock()
		lifted = true
		debug.SetMemoryLimit(math.MaxInt64)
	}
}

// collectorLimit always leaves room for garbage, and for the runtime's own memory.
func collectorLimit(budget, live int64) int64 { return max(budget, live+live/3+32<<20) }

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
