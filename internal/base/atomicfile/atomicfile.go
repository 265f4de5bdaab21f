// Package atomicfile replaces files in one step, so that a reader sees the old content or the new, never a part.
//
// The new content goes to a temporary beside the file. A temporary that a kill leaves behind is removed by the next write to
// that folder.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// Write makes path's parent folders and replaces the file with what fill writes. On any error the old file stays.
// An existing file keeps its permissions, and a symbolic link is followed rather than replaced. The writer is
// buffered and remembers its first error, so fill need not check each write.
func Write(path string, fill func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := replaceable(path)
	if err != nil {
		return err
	}
	name, err := newTemporary(filepath.Dir(path))
	if err != nil {
		return err
	}
	// Unlike os.CreateTemp, this leaves the permissions to the umask.
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	if err = errors.Join(flush(file, fill), file.Close()); err == nil {
		err = Rename(name, path)
	}
	if err != nil {
		_ = os.Remove(name)
	}
	return err
}

// replaceable describes the file that is to be replaced, and returns nil if there is none.
func replaceable(path string) (os.FileInfo, error) {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return nil, &os.PathError{Op: "replace", Path: path, Err: errors.New("not a regular file")}
	}
	return old, nil
}

func flush(file *os.File, fill func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err := fill(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return file.Sync()
}

// Rename is [os.Rename], but tries again for two seconds while another process holds either file, which on Windows
// forbids it. That outlasts an engine that is loading the file. Its error is an [*os.PathError] that names the target.
func Rename(from, to string) error {
	err := robustio.Rename(from, to)
	failure, ok := errors.AsType[*os.LinkError](err)
	if !ok {
		return err
	}
	cause := failure.Err
	if robustio.IsEphemeralError(cause) && !errors.Is(cause, os.ErrNotExist) {
		cause = fmt.Errorf("another program may hold it open: %w", cause)
	}
	return &os.PathError{Op: "replace", Path: to, Err: cause}
}
