package scene

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"navwatch/internal/diag"
	"navwatch/internal/scene/mesh"
	"navwatch/internal/scene/obj"
	"navwatch/internal/scene/work"
	"navwatch/internal/stamp"
)

// A reader parses one file format. Its diagnostics need not name the file.
type reader func(pool *work.Pool, file io.ReaderAt, size int64) ([]mesh.Instance, error)

// readers holds the formats by their extension in lower case.
var readers = map[string]reader{".obj": obj.Read}

// Content is what was read from a file.
type Content struct {
	name      string
	instances []mesh.Instance
}

// HasFaces reports whether the file has any.
func (c *Content) HasFaces() bool { return len(c.instances) > 0 }

// Read parses a file. The error is the context's or a diagnostic, whose code is "source_changed" if the file does not
// have its stamp throughout.
func Read(pool *work.Pool, file File) (*Content, error) {
	extension := path.Ext(file.Name)
	format := readers[strings.ToLower(extension)]
	if format == nil {
		return nil, diag.New("unknown_format", "cannot read files with the extension %q; export the level as %s, "+
			"or narrow the source's glob", extension, strings.Join(slices.Sorted(maps.Keys(readers)), " or ")).In(file.Name, 0)
	}
	c := &Content{name: file.Name}
	if err := withFile(pool, file, func(opened io.ReaderAt) (err error) {
		if isLFSPointer(opened) {
			return diag.New("lfs_pointer", "this is a Git LFS pointer, not the level itself; run \"git lfs pull\"")
		}
		c.instances, err = format(pool, opened, file.Stamp.Size)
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
	}
	return nil
}

// Changed returns the fault of a file that was saved while it was being used.
func Changed(name string) *diag.Diagnostic {
	return diag.New("source_changed", "the file changed while it was being read; build again once it is saved").In(name, 0)
}

func isLFSPointer(file io.ReaderAt) bool {
	const opening = "version https://git-lfs"
	var head [len(opening)]byte
	n, _ := file.ReadAt(head[:], 0) // the format's reader meets and reports any error
	return string(head[:n]) == opening
}
