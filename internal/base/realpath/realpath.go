// Package realpath makes paths absolute as the system would follow them.
//
// [filepath.Abs] and [filepath.Join] cancel ".." against the name before it, which leads elsewhere when that name is a
// symbolic link, as the shell's idea of the working folder often is.
package realpath

import (
	"os"
	"path/filepath"
)

// Of returns the absolute path of a file or folder with its links resolved. The end of the path need not exist.
func Of(path string) (string, error) {
	path, err := Anchored(path)
	if err != nil {
		return "", err
	}
	return resolve(path), nil
}

// OrAsIs is [Of], but returns the path as it is if the working folder is unknown.
func OrAsIs(path string) string {
	if resolved, err := Of(path); err == nil {
		return resolved
	}
	return path
}

// From returns a clean path that starts from a folder unless it is absolute. It follows no links.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// Anchored returns an absolute path that still leads through the path's own links, wherever they point later. Unlike a
// relative path, it does not follow the working folder when that is moved.
func Anchored(path string) (string, error) {
	if filepath.IsAbs(path) {
		return filepath.Clean(path), nil
	}
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	if filepath.VolumeName(path) == "" && (path == "" || !os.IsPathSeparator(path[0])) {
		return filepath.Join(resolve(here), path), nil
	}
	return filepath.Abs(path) // Windows: C:name or \name
}
