package main

import (
	"math"
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestTheCollectorsLimitStaysAboveWhatIsInUse(t *testing.T) {
	const inUse = 100 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64))
	lift, kept := limitCollector(1), make([]byte, inUse)
	for deadline := time.Now().Add(time.Minute); debug.SetMemoryLimit(-1) < inUse; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("the limit stays at %d", debug.SetMemoryLimit(-1))
		}
	}
	runtime.KeepAlive(kept)
	if limit := debug.SetMemoryLimit(-1); limit == math.MaxInt64 {
		t.Error("no limit was set")
	}
	lift()
	if debug.SetMemoryLimit(-1) != math.MaxInt64 {
		t.Error("the limit was not lifted")
	}
}
