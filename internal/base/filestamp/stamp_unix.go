//go:build unix

package filestamp

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Open opens a file for reading. While it is open, others may still write, replace or delete it.
func Open(path string) (*os.File, error) { return os.Open(path) }

// Stat is [Of] with the file's type, which is zero for a regular file.
func Stat(path string) (Stamp, fs.FileMode, error) {
	var info unix.Stat_t
	err := unix.Stat(path, &info)
	for errors.Is(err, unix.EINTR) {
		err = unix.Stat(path, &info)
	}
	if err != nil {
		return Stamp{}, 0, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	kind := fs.ModeIrregular
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		kind = 0
	case unix.S_IFDIR:
		kind = fs.ModeDir
	}
	return Stamp{Size: info.Size, Modified: info.Mtim.Nano(), Changed: info.Ctim.Nano(), Identity: info.Ino}, kind, nil
}
