package atomicfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

// Batch changes many files under one folder. All are written to a temporary folder before the first is replaced, so a
// file that cannot be made changes nothing, and a reader sees old files beside new ones only for a moment.
//
// Unlike [Write], it does not wait for the disk, so its user must be able to tell a file that a power cut has spoiled.
// Its errors are of the type [*os.PathError].
type Batch struct {
	Folder string
	// Paths are where the staged files go, in order.
	Paths []string

	staging string
}

// Put stages a file unless it has this content already, and reports whether it did.
func (b *Batch) Put(path string, data []byte) (bool, error) {
	old, err := replaceable(path)
	if err != nil {
		return false, err
	}
	if old != nil && old.Size() == int64(len(data)) {
		if held, err := os.ReadFile(path); err == nil && bytes.Equal(held, data) {
			return false, nil
		}
	}
	if b.staging == "" {
		if b.staging, err = newTemporary(b.Folder); err == nil {
			err = os.Mkdir(b.staging, 0o700)
		}
		if err != nil {
			return false, err
		}
	}
	staged := b.staged(len(b.Paths))
	if err := os.WriteFile(staged, data, 0o666); err != nil {
		return false, err
	}
	if old != nil {
		_ = os.Chmod(staged, old.Mode().Perm()) // some file systems have no permissions
	}
	b.Paths = append(b.Paths, path)
	return true, nil
}

func (b *Batch) staged(n int) string { return filepath.Join(b.staging, strconv.Itoa(n)+".tmp") }

// Commit puts the staged files in place, and then removes others, with the folders that this empties.
func (b *Batch) Commit(gone []string) error {
	for n, path := range b.Paths {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := Rename(b.staged(n), path); err != nil {
			return err
		}
	}
	for _, path := range gone {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for folder := filepath.Dir(path); folder != b.Folder; folder = filepath.Dir(folder) {
			if info, err := os.Lstat(folder); err != nil || !info.IsDir() || os.Remove(folder) != nil {
				break
			}
		}
	}
	return nil
}

// Close removes the temporary folder, if there is one.
func (b *Batch) Close() { _ = os.RemoveAll(b.staging) } // a later write tries again
