package filestamp

import (
	"errors"

	"golang.org/x/sys/unix"
)

// HasWriter reports whether the system can tell that some process has a file open for writing. Linux tells that by
// refusing a read lease, which only the file's owner may ask for.
func HasWriter(path string) bool {
	if _, kind, err := Stat(path); err != nil || !kind.IsRegular() {
		return false
	}
	file, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(file)
	if _, err = unix.FcntlInt(uintptr(file), unix.F_SETLEASE, unix.F_RDLCK); err == nil {
		_, _ = unix.FcntlInt(uintptr(file), unix.F_SETLEASE, unix.F_UNLCK) // closing ends the lease too, unless a fork shares it
	}
	return errors.Is(err, unix.EAGAIN) && !serverGrantsLeases(file)
}

// serverGrantsLeases reports whether a file is on a network drive, which may refuse a lease with no writer about.
func serverGrantsLeases(file int) bool {
	var system unix.Statfs_t
	if unix.Fstatfs(file, &system) != nil {
		return true
	}
	kind := uint32(system.Type)
	return kind == unix.NFS_SUPER_MAGIC || kind == unix.CIFS_SUPER_MAGIC || kind == unix.SMB2_SUPER_MAGIC
}
