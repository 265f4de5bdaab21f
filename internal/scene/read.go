package scene

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"navwatch/internal/diag"
	"navwatch/internal/scene/input"
	"navwatch/internal/scene/mesh"
	"navwatch/internal/scene/work"
	"navwatch/internal/stamp"
)

// reading is a file that is open for its format's reader.
type reading struct {
	io.ReaderAt
	File
}

// Content is what was read from a file.
type Content struct {
	name      string
	format    format
	instances []mesh.Instance
	// exported is set if navwatch wrote the file.
	exported bool
}

// HasFaces reports whether the file has any.
func (c *Content) HasFaces() bool { return len(c.instances) > 0 }

// Read parses a file. The error is the context's or a diagnostic, whose code is "source_changed" if the file does not
// have its stamp throughout.
func Read(pool *work.Pool, file File) (*Content, error) {
	c := &Content{name: file.Name}
	var err error
	if c.format, err = formatOf(file); err != nil {
		return nil, err
	}
	if err := withFile(pool, file, func(opened io.ReaderAt) (err error) {
		if isLFSPointer(opened) {
			return lfsPointer()
		}
		c.exported = hasExportMark(opened)
		c.instances, err = c.format.read(pool, &reading{ReaderAt: opened, File: file})
		return err
	}); err != nil {
		return nil, err
	}
	return c, hashMeshes(pool, c.instances)
}

// withFile opens a file for as long as read takes, and puts its name on any fault.
func withFile(pool *work.Pool, file File, read func(io.ReaderAt) error) error {
	err := checkStamp(file)
	if err == nil {
		var opened *os.File
		if opened, err = stamp.Open(file.Path); err == nil {
			err = read(opened)
			_ = opened.Close() // nothing was written
		}
		// A fault in a file that has changed meanwhile may be no more than half a save.
		err = cmp.Or(checkStamp(file), err)
	}
	if err == nil || pool.Err() != nil {
		return pool.Err()
	}
	fault, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok {
		fault = unreadable(file.Name, err)
	}
	return fault.In(file.Name, fault.Line)
}

func checkStamp(file File) error {
	now, mode, err := stamp.Stat(file.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && now != file.Stamp:
		return Changed(file.Name)
	case err != nil:
		return err
	case !mode.IsRegular(): // opening a pipe would wait for ever
		return errors.New("not a regular file")
	case now.Size == 0:
		return diag.New("source_empty", "the file is empty; save or export it again")
	case now.Size > mesh.MaxFileBytes:
		return diag.New("too_large", "the file has %d bytes, and the limit is %d; split it into several files",
			now.Size, int64(mesh.MaxFileBytes))
	}
	return nil
}

func lfsPointer() *diag.Diagnostic {
	return diag.New("lfs_pointer", "this is a Git LFS pointer, not the level itself; run \"git lfs pull\"")
}

// beside reads the whole of a file that this one names, by a path that is absolute or starts from its folder.
func (r *reading) beside(name string) ([]byte, error) {
	file := File{Path: locate(filepath.Dir(r.Path), name).Path, Name: name}
	var err error
	if file.Stamp, err = stamp.Of(file.Path); errors.Is(err, fs.ErrNotExist) {
		return nil, diag.New("source_missing", "it needs %q, which does not exist; restore that file, or export again", name)
	}
	if err == nil {
		err = checkStamp(file)
	}
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(file.Path)
	if isLFSPointer(bytes.NewReader(data)) {
		return nil, lfsPointer()
	}
	return data, err
}

// Changed returns the fault of a file that was saved while it was being used.
func Changed(name string) *diag.Diagnostic { return input.Changed().In(name, 0) }

func isLFSPointer(file io.ReaderAt) bool {
	const opening = "version https://git-lfs"
	var head [len(opening)]byte
	n, _ := file.ReadAt(head[:], 0) // the format's reader meets and reports any error
	return string(head[:n]) == opening
}
