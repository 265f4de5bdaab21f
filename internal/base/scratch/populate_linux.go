package scratch

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// populate is only advice: before Linux 5.14 it fails, and the pages come one by one.
func populate(start unsafe.Pointer, bytes uintptr) {
	before := uintptr(start) % uintptr(os.Getpagesize())
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, uintptr(start)-before, before+bytes, unix.MADV_POPULATE_WRITE)
}
