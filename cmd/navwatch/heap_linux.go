package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// preferHugePages has the next so many bytes of the heap come in pages of 2 MB, where the system gives those only to
// programs that ask. Faulting in small ones is a tenth of a clean build. Go has no way to ask, so this allocates the
// memory without touching it, asks for it, and frees it for the runtime to use again.
func preferHugePages(bytes int64) {
	if unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
