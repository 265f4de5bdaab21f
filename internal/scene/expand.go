package scene

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"navwatch/internal/diag"
	"navwatch/manifest"
)

// File is a file that a source names.
type File struct {
	// Path opens the file.
	Path string
	// Name is for people: it has forward slashes, and is relative to the manifest if the source's path is.
	Name string
}

// Expand returns the files of a source, at least one, sorted by name. A path that exists is never taken as a glob.
func Expand(m *manifest.Manifest, source *manifest.Source) ([]File, error) {
	files, fault := expand(m.Dir, source.Path)
	if fault != nil {
		return nil, fault.In(m.Path, source.Line)
	}
	return files, nil
}

func expand(dir, pattern string) ([]File, *diag.Diagnostic) {
	literal := locate(dir, pattern)
	info, err := os.Stat(literal.Path)
	switch {
	case err == nil && info.IsDir():
		return nil, diag.New("source_is_folder", "%q is a folder; name a file, or use a glob such as %q",
			pattern, path.Join(pattern, "**/*.obj"))
	case err == nil:
		return []File{literal}, nil
	case strings.ContainsAny(pattern, "*?[{"):
		return glob(dir, pattern)
	case errors.Is(err, fs.ErrNotExist):
		return nil, diag.New("source_missing", "%q does not exist; correct the path, which starts from %s", pattern, dir)
	}
	return nil, unreadable(pattern, err)
}

func glob(dir, pattern string) ([]File, *diag.Diagnostic) {
	base, rest := splitGlob(dir, pattern)
	matches, err := doublestar.Glob(os.DirFS(locate(dir, base).Path), rest,
		doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	switch {
	case errors.Is(err, doublestar.ErrBadPattern):
		return nil, diag.New("bad_glob", "%q is neither a file nor a valid glob; close each [ and {", pattern)
	case err != nil:
		return nil, unreadable(pattern, err)
	case len(matches) == 0:
		return nil, diag.New("source_missing", "%q matches no file; correct the glob, which starts from %s", pattern, dir)
	}
	slices.Sort(matches)
	var files []File
	for _, match := range slices.Compact(matches) {
		files = append(files, locate(dir, path.Join(base, match)))
	}
	return files, nil
}

// splitGlob parts a glob into the folder to search and the pattern within it. Folders that exist as they are written
// count as plain names, so that "maps [old]/*.obj" needs no escapes.
func splitGlob(dir, pattern string) (base, rest string) {
	base, rest = doublestar.SplitPattern(path.Clean(pattern))
	for {
		folder, below, found := strings.Cut(rest, "/")
		if !found {
			return base, rest
		}
		if info, err := os.Stat(locate(dir, path.Join(base, folder)).Path); err != nil || !info.IsDir() {
			return base, rest
		}
		base, rest = path.Join(base, folder), below
	}
}

func locate(dir, name string) File {
	native := filepath.Clean(filepath.FromSlash(name))
	file := File{Path: native, Name: filepath.ToSlash(native)}
	if !filepath.IsAbs(native) {
		file.Path = filepath.Join(dir, native)
	}
	return file
}

func unreadable(name string, err error) *diag.Diagnostic {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return diag.New("source_unreadable", "cannot read %q: %v; check the path and its permissions", name, err)
}
