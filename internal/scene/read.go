package scene

import (
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"navwatch/internal/diag"
	"navwatch/internal/scene/mesh"
	"navwatch/internal/scene/obj"
	"navwatch/internal/scene/shell"
	"navwatch/internal/scene/work"
)

// A reader parses one file format. Its diagnostics need not name the file.
type reader func(pool *work.Pool, file io.ReaderAt, size int64) ([]mesh.Instance, error)

// readers holds the formats by their extension in lower case.
var readers = map[string]reader{".obj": obj.Read}

// read returns a file's instances, with the shells of their meshes found.
func read(pool *work.Pool, file File) ([]mesh.Instance, error) {
	instances, err := parse(pool, file)
	if err != nil {
		fault, ok := errors.AsType[*diag.Diagnostic](err)
		if !ok {
			fault = unreadable(file.Name, err)
		}
		return nil, fault.In(file.Name, fault.Line)
	}
	return instances, findShells(pool, instances)
}

// findShells examines each mesh once, and the parts together.
func findShells(pool *work.Pool, instances []mesh.Instance) error {
	const parts = 0
	surfaces := [][]*mesh.Mesh{parts: nil}
	seen := map[*mesh.Mesh]bool{}
	for _, instance := range instances {
		switch {
		case seen[instance.Mesh]:
		case instance.Part:
			surfaces[parts] = append(surfaces[parts], instance.Mesh)
		default:
			surfaces = append(surfaces, []*mesh.Mesh{instance.Mesh})
		}
		seen[instance.Mesh] = true
	}
	return pool.Each(len(surfaces), func(i int) error { return shell.Find(pool, surfaces[i]...) })
}

func parse(pool *work.Pool, file File) ([]mesh.Instance, error) {
	extension := path.Ext(file.Name)
	format := readers[strings.ToLower(extension)]
	if format == nil {
		return nil, diag.New("unknown_format", "cannot read files with the extension %q; export the level as %s, "+
			"or narrow the source's glob", extension, strings.Join(slices.Sorted(maps.Keys(readers)), " or "))
	}
	info, err := os.Stat(file.Path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a pipe would wait for ever
		return nil, errors.New("not a regular file")
	}
	opened, err := os.Open(file.Path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()

	// A save may have replaced the file since the first look.
	if info, err = opened.Stat(); err != nil {
		return nil, err
	}
	if isLFSPointer(opened) {
		return nil, diag.New("lfs_pointer", "this is a Git LFS pointer, not the level itself; run \"git lfs pull\"")
	}
	return format(pool, opened, info.Size())
}

func isLFSPointer(file io.ReaderAt) bool {
	const opening = "version https://git-lfs"
	var head [len(opening)]byte
	n, _ := file.ReadAt(head[:], 0) // the format's reader meets and reports any error
	return string(head[:n]) == opening
}
