package starter

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"navwatch/internal/diag"
	"navwatch/internal/realpath"
)

// sourcePaths turns levels, as they were typed, into the paths of a manifest in dir. It reports every bad one.
func sourcePaths(dir string, levels []string) ([]string, error) {
	var paths []string
	var faults []error
	for _, level := range levels {
		path, err := sourcePath(dir, level)
		if err != nil {
			faults = append(faults, err)
		} else if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths, errors.Join(faults...)
}

// sourcePath escapes no glob signs, since a build takes a path that exists as it is written.
func sourcePath(dir, level string) (string, error) {
	info, err := os.Stat(level)
	fixed, pattern := level, ""
	switch {
	case err == nil && info.IsDir():
		return "", diag.New("source_is_folder", "this is a folder; name its files, or a glob in quotes such as \"%s\"",
			filepath.ToSlash(filepath.Join(level, "*.obj"))).In(level, 0)
	case err != nil:
		// A glob arrives whole when it is quoted, and always on Windows.
		if matches, _ := doublestar.FilepathGlob(level, doublestar.WithFilesOnly()); len(matches) == 0 {
			return "", diag.New("source_missing", "no such file; check the path, which starts from the current folder").In(level, 0)
		}
		fixed, pattern = doublestar.SplitPattern(filepath.ToSlash(level))
	}
	path, err := relative(dir, fixed)
	if err != nil {
		return "", err
	}
	path = filepath.ToSlash(filepath.Join(path, pattern))
	if !utf8.ValidString(path) || strings.Contains(path, `\`) || strings.ContainsFunc(path, unicode.IsControl) {
		return "", diag.New("bad_source_name",
			"a manifest cannot hold a name that has a backslash or a control character, or is not UTF-8; rename it").In(level, 0)
	}
	return path, nil
}

// relative returns the way from dir to target, or an absolute path if there is none, as between Windows drives.
func relative(dir, target string) (string, error) {
	// Inside dir, keep the names as they were typed: a link there is part of the project.
	if way, err := filepath.Rel(dir, target); err == nil && filepath.IsLocal(way) {
		return way, nil
	}
	from, err := realpath.Of(dir)
	if err != nil {
		return "", err
	}
	to, err := realpath.Of(target)
	if err != nil {
		return "", err
	}
	if way, err := filepath.Rel(from, to); err == nil {
		return way, nil
	}
	return to, nil
}
