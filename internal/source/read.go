package source

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"unsafe"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/format/tscn"
	"navwatch/internal/scene/shell"
	"navwatch/manifest"
)

// reading is a file that is open for its format's reader.
type reading struct {
	File
	opened *scan.File
	// inputs are the other files that have been read, or tried, so far.
	inputs []Input
	// memo is what the last reading of a Godot scene has left, and then what this one leaves.
	memo *tscn.Memo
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
	memo     *tscn.Memo
}

// HasFaces reports whether the file has faces, or is an export, which needs none.
func (c *Content) HasFaces() bool { return len(c.Instances) > 0 || c.exported }

// IsProvisional reports whether the content may change though the file and its inputs do not.
func (c *Content) IsProvisional() bool { return c.memo != nil && c.memo.LacksUID }

// IsPicture reports whether the file is a drawing of a navmesh, which shares its extension with heightmaps.
func (c *Content) IsPicture() bool { return c.exported && c.Heightmap }

// Bytes returns about how much memory the content takes.
func (c *Content) Bytes() int64 {
	total := int64(len(c.Instances)) * int64(unsafe.Sizeof(mesh.Instance{}))
	if c.memo != nil {
		total += c.memo.Bytes + int64(len(c.Empties))*int64(unsafe.Sizeof(mesh.Empty{}))
	}
	for _, m := range mesh.MeshesOf(c.Instances) {
		total += m.Bytes()
	}
	return total
}

// Read parses a file. The error is the context's or a diagnostic, whose code is "source_changed" if the file does not
// have its stamp throughout. With an error the content has only its inputs, a change in which may fix it.
func Read(pool *parallel.Pool, file File) (*Content, error) { return read(pool, file, nil, nil) }

// ReadAgain is [Read] for a file whose earlier content, which may be nil, is at hand. Of the files that a Godot scene
// needs, it parses only those that have changed.
func ReadAgain(pool *parallel.Pool, file File, earlier *Content) (*Content, error) {
	return read(pool, file, nil, earlier)
}

// ReadAndHash is [Read] and [Hash] in one pass. Only a settled stamp shows that both saw the same bytes.
func ReadAndHash(pool *parallel.Pool, file File) (c *Content, hash uint64, err error) {
	c, err = read(pool, file, &hash, nil)
	return c, hash, err
}

func read(pool *parallel.Pool, file File, hash *uint64, earlier *Content) (*Content, error) {
	format := file.format()
	c := &Content{Name: file.Name, Up: format.up, Heightmap: format.heightmap}
	if earlier != nil {
		c.memo = earlier.memo
	}
	if !format.known() {
		return c, unknownFormat(file)
	}
	if err := withContents(pool, file, func(opened *scan.File) error {
		if hash == nil {
			return c.parse(file, opened)
		}
		hasher := newHasher(opened.Data, opened.Size)
		opened.Data = hasher
		err := c.parse(file, opened)
		if err == nil {
			*hash, err = hasher.sum(pool)
		}
		return err
	}); err != nil {
		return c, err
	}
	return c, shell.HashMeshes(pool, c.Instances)
}

func (c *Content) parse(file File, opened *scan.File) error {
	if err := refuseLFSPointer(opened); err != nil {
		return err
	}
	c.exported = hasExportMark(opened.Data)
	if c.IsPicture() {
		return nil
	}
	r := &reading{File: file, opened: opened, memo: c.memo}
	document, err := r.document()
	c.Inputs, c.memo = r.inputs, r.memo
	if err == nil {
		c.Document = *document
	}
	return err
}

func (r *reading) document() (document *mesh.Document, err error) {
	r.opened.AllHidden = r.allHidden
	if r.conversion != nil {
		return r.convertedDocument()
	}
	r.opened.Beside, r.opened.Samples = r.beside, r.Samples
	if r.format().godot {
		document, err = r.godotDocument()
	} else {
		document, err = r.format().read(r.opened)
	}
	slices.SortFunc(r.inputs, func(a, b Input) int { return strings.Compare(a.Name, b.Name) })
	return document, err
}

// withContents is withFile for work that takes longer than reading. Where an open file would block a save, the work is
// done on a copy in memory.
func withContents(pool *parallel.Pool, file File, work func(*scan.File) error) error {
	if !filestamp.ReaderBlocksSaves {
		return withFile(pool, file, work)
	}
	var data []byte
	if err := withFile(pool, file, func(opened *scan.File) (err error) {
		data, err = opened.Bytes(0, opened.Size)
		return err
	}); err != nil {
		return err
	}
	err := work(scan.InMemory(pool, data))
	if err != nil { // a converter reads the file itself, and may have met half a save
		err = cmp.Or(checkStamp(file), err)
	}
	return named(pool, file, err)
}

// withFile opens a file for as long as read takes, and puts its name on any error.
func withFile(pool *parallel.Pool, file File, read func(*scan.File) error) error {
	err := checkStamp(file)
	if err == nil {
		var opened filestamp.Borrowed
		if opened, err = filestamp.Borrow(file.Path); err == nil {
			err = read(&scan.File{Pool: pool, Data: opened, Size: file.Stamp.Size})
			_ = opened.Close() // nothing was written
		}
		// An error in a file that has changed meanwhile may be no more than half a save.
		err = cmp.Or(checkStamp(file), err)
	}
	return named(pool, file, err)
}

// named returns the context's error, or else any other as a diagnostic of the file.
func named(pool *parallel.Pool, file File, err error) error {
	if err == nil || pool.Err() != nil {
		return pool.Err()
	}
	problem, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok {
		problem = unreadable(file.Name, err)
	}
	return problem.In(file.Name, problem.Line)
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
	return mesh.CheckSize(now.Size)
}

// Changed returns the error for a file that was saved while it was being used.
func Changed(name string) *diag.Diagnostic { return scan.Changed().In(name, 0) }

func refuseLFSPointer(file *scan.File) error {
	const opening = "version https://git-lfs"
	head, err := file.Bytes(0, int64(len(opening)))
	if string(head) == opening {
		return diag.New("lfs_pointer", "this is a Git LFS pointer, not the level itself; run \"git lfs pull\"")
	}
	return err
}
