package source

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/scene/shell"
	"navwatch/manifest"
)

// reading is a file that is open for its format's reader.
type reading struct {
	io.ReaderAt
	File
	pool *parallel.Pool
	// inputs are the other files that have been read, or tried, so far.
	inputs []Input
	mutex  sync.Mutex
	spots  []mesh.Empty
}

// Content is what was read from a file.
type Content struct {
	// Inputs are the other files that it came from.
	Inputs []Input

	// Name is the file's [File.Name].
	Name string
	mesh.Document
	// Up is the file's up axis, if its format decides that.
	Up manifest.Axis
	// Heightmap tells that the instances fill the unit cube, Y-up, and are to be stretched to a source's size.
	Heightmap bool
	// exported is set if navwatch wrote the file.
	exported bool
}

// HasFaces reports whether the file has any, or is an export, which needs none.
func (c *Content) HasFaces() bool { return len(c.Instances) > 0 || c.exported }

// IsPicture reports whether the file is a drawing of a navmesh, which shares its extension with heightmaps.
func (c *Content) IsPicture() bool { return c.exported && c.Heightmap }

// Read parses a file. The error is the context's or a diagnostic, whose code is "source_changed" if the file does not
// have its stamp throughout. With an error the content has only its inputs, a change in which may mend it.
func Read(pool *parallel.Pool, file File) (*Content, error) { return read(pool, file, nil) }

// ReadAndHash is [Read] and [Hash] in one pass. Only a settled stamp shows that both saw the same bytes.
func ReadAndHash(pool *parallel.Pool, file File) (c *Content, hash uint64, err error) {
	c, err = read(pool, file, &hash)
	return c, hash, err
}

func read(pool *parallel.Pool, file File, hash *uint64) (*Content, error) {
	c := &Content{Name: file.Name}
	format, err := formatOf(file)
	if err != nil {
		return c, err
	}
	c.Up, c.Heightmap = format.up, format.heightmap
	if err := withFile(pool, file, func(opened io.ReaderAt) (err error) {
		if hash != nil {
			hasher := newHasher(opened, file.Stamp.Size)
			opened = hasher
			defer func() {
				if err == nil {
					*hash, err = hasher.sum(pool)
				}
			}()
		}
		if isLFSPointer(opened) {
			return lfsPointer()
		}
		c.exported = hasExportMark(opened)
		if c.IsPicture() {
			return nil
		}
		r := &reading{ReaderAt: opened, File: file, pool: pool}
		c.Instances, err = format.read(pool, r)
		c.Inputs, c.Empties = r.inputs, r.spots
		if file.conversion == nil { // a reader may ask for them in parallel
			slices.SortFunc(c.Inputs, func(a, b Input) int { return strings.Compare(a.Name, b.Name) })
		}
		return err
	}); err != nil {
		return c, err
	}
	return c, shell.HashMeshes(pool, c.Instances)
}

// withFile opens a file for as long as read takes, and puts its name on any fault.
func withFile(pool *parallel.Pool, file File, read func(io.ReaderAt) error) error {
	err := checkStamp(file)
	if err == nil {
		var opened *os.File
		if opened, err = filestamp.Open(file.Path); err == nil {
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
	now, mode, err := filestamp.Stat(file.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && now != file.Stamp:
		return Changed(file.Name)
	case err != nil:
		return err
	case !mode.IsRegular(): // opening a pipe would wait for ever
		return errors.New("not a regular file")
	case now.Size == 0:
		return diag.New("source_empty", "the file is empty; save or export it again")
	}
	return checkSize(now.Size)
}

func checkSize(size int64) error {
	if size > mesh.MaxFileBytes {
		return diag.New("too_large", "the file has %d bytes, and the limit is %d; split it into several files",
			size, int64(mesh.MaxFileBytes))
	}
	return nil
}

func lfsPointer() *diag.Diagnostic {
	return diag.New("lfs_pointer", "this is a Git LFS pointer, not the level itself; run \"git lfs pull\"")
}

// Changed returns the fault of a file that was saved while it was being used.
func Changed(name string) *diag.Diagnostic { return scan.Changed().In(name, 0) }

func isLFSPointer(file io.ReaderAt) bool {
	const opening = "version https://git-lfs"
	var head [len(opening)]byte
	n, _ := file.ReadAt(head[:], 0) // the format's reader meets and reports any error
	return string(head[:n]) == opening
}
