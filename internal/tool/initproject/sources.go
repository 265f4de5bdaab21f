package initproject

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/realpath"
)

// sourcePaths turns levels, as they were typed, into the paths of a manifest in dir. It reports every bad one.
func sourcePaths(dir string, levels []string) ([]string, error) {
	var paths []string
	var problems []error
	for _, level := range levels {
		patterns, err := folderPatterns(level)
		problems = append(problems, err)
		for _, pattern := range patterns {
			path, err := sourcePath(dir, level, pattern)
			if err != nil {
				problems = append(problems, err)
			} else if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths, errors.Join(problems...)
}

// folderPatterns returns a glob for each kind of level in a folder, or one empty pattern for anything but a folder.
func folderPatterns(level string) ([]string, error) {
	if info, _ := os.Stat(level); info == nil || !info.IsDir() {
		return []string{""}, nil
	}
	var patterns, pictures []string
	_ = fs.WalkDir(os.DirFS(level), ".", func(name string, entry fs.DirEntry, err error) error {
		switch visible := err == nil && (name == "." || !strings.HasPrefix(entry.Name(), ".")); {
		case !visible && entry != nil && entry.IsDir():
			return fs.SkipDir
		case !visible || entry.IsDir():
		case slices.Contains(meshes, extension(name)):
			patterns = append(patterns, "**/*"+extension(name))
		case slices.Contains(heightmaps, extension(name)):
			pictures = append(pictures, name)
		}
		return nil
	})
	// Pictures beside meshes are textures, and several heightmaps would lie on top of each other.
	if len(patterns) == 0 && len(pictures) == 1 {
		return pictures, nil
	}
	if len(patterns) == 0 {
		return nil, diag.New("source_missing", "this folder has no %s file; name the level or heightmap itself",
			strings.Join(meshes, " ")).In(level, 0)
	}
	slices.Sort(patterns)
	return slices.Compact(patterns), nil
}

// sourcePath escapes no glob signs, since a build takes a path that exists as it is written. The pattern is for a folder.
func sourcePath(dir, level, pattern string) (string, error) {
	fixed := level
	if _, err := os.Stat(level); err != nil {
		// A glob arrives whole when it is quoted, and always on Windows.
		if matches, _ := doublestar.FilepathGlob(level, doublestar.WithFilesOnly(), doublestar.WithCaseInsensitive()); len(matches) == 0 {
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
