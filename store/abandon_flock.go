//go:build unix && !solaris && !aix

package store

import (
	"os"
	"syscall"
)

// abandon lets go of a file that bbolt cannot close. Its mapping stays, and would keep the lock after a plain close.
func abandon(file *os.File) {
	_, _ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN), file.Close() // both fail only if it is closed already
}
