package export

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"navwatch/internal/base/atomicfile"
)

const (
	// stagingPrefix starts the name of a hidden folder, which no source's glob enters.
	stagingPrefix = ".navwatch-tiles-"
	// abandonedAfter is how long a staging folder must lie untouched to count as left by a kill.
	abandonedAfter = time.Hour
)

// batch changes many files under one folder. All are written aside before the first is replaced, so a tile that cannot
// be made changes nothing, and an engine sees old tiles beside new ones only for a moment.
//
// It does not use [atomicfile.Write], which lists the folder and waits for the disk once for each file. A file that a
// power cut spoils fails its hash, and is written again.
type batch struct {
	folder, staging string
	// paths are where the staged files go, in order.
	paths []string
	bytes int64
}

// put stages a file unless it has this content already, and reports whether it did.
func (b *batch) put(path string, data []byte) (bool, error) {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return false, unwritable(path, &fs.PathError{Err: errors.New("not a regular file")})
	}
	if err == nil && old.Size() == int64(len(data)) {
		if held, err := os.ReadFile(path); err == nil && bytes.Equal(held, data) {
			return false, nil
		}
	}
	if err := b.open(); err != nil {
		return false, unwritable(path, err)
	}
	staged := b.staged(len(b.paths))
	if err := os.WriteFile(staged, data, 0o666); err != nil {
		return false, unwritable(path, err)
	}
	if old != nil {
		_ = os.Chmod(staged, old.Mode().Perm()) // some file systems have no permissions
	}
	b.paths = append(b.paths, path)
	b.bytes += int64(len(data))
	return true, nil
}

func (b *batch) staged(n int) string { return filepath.Join(b.staging, strconv.Itoa(n)+".tmp") }

func (b *batch) open() (err error) {
	if b.staging != "" {
		return nil
	}
	if err := os.MkdirAll(b.folder, 0o777); err != nil {
		return err
	}
	entries, _ := os.ReadDir(b.folder) // whatever fails here is left for the next batch
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), stagingPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(b.folder, entry.Name()))
		}
	}
	b.staging, err = os.MkdirTemp(b.folder, stagingPrefix)
	return err
}

// commit puts the staged files in place, and then removes others, with the folders that this empties.
func (b *batch) commit(gone []string) error {
	for n, path := range b.paths {
		err := os.MkdirAll(filepath.Dir(path), 0o777)
		if err == nil {
			err = atomicfile.Rename(b.staged(n), path)
		}
		if err != nil {
			return unwritable(path, err)
		}
	}
	for _, path := range gone {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return unwritable(path, err)
		}
		for folder := filepath.Dir(path); folder != b.folder; folder = filepath.Dir(folder) {
			if info, err := os.Lstat(folder); err != nil || !info.IsDir() || os.Remove(folder) != nil {
				break
			}
		}
	}
	return nil
}

func (b *batch) close() {
	if b.staging != "" {
		_ = os.RemoveAll(b.staging) // a later batch tries again
	}
}
