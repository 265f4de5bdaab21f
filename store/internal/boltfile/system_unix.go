//go:build unix && !solaris && !aix

package boltfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// abandon lets go of a file that bbolt cannot close. Its mapping stays, and would keep the lock after a plain close.
func abandon(file *os.File) {
	_, _ = unix.Flock(int(file.Fd()), unix.LOCK_UN), file.Close() // both fail only if it is closed already
}

// ReadAhead prepares for reading much of the file. bbolt maps it for random access, which reads a cold file page by page.
func (tx *Tx) ReadAhead() { _ = unix.Madvise(tx.pages.data, unix.MADV_NORMAL) } // only speed depends on it
