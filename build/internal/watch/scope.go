package watch

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"navwatch/internal/source"
)

// folded is equal for the spellings of a path that Windows and macOS take for one: events have the disk's, and the
// manifest may have another. Where they are different files, that costs only a needless look.
func folded(path string) string { return strings.ToUpper(norm.NFC.String(path)) }

// scope is the set of paths that matter. As in events, they have no symbolic links.
type scope struct {
	// root is the manifest's folder.
	root string
	// folders holds the folders to watch.
	folders map[string]bool
	// names holds every step on the way to an input, links and missing steps included. Its keys are [folded], and so are
	// those of searches and inputs.
	names    map[string]bool
	searches map[string][]source.Search
	// files leads from a listed file to its places in the listing.
	files map[string][]int
	// inputs holds the listed files' other inputs.
	inputs   map[string]bool
	resolved map[string]string
}

// newScope takes the manifest's absolute path.
func newScope(manifestPath string, listing *source.Listing) *scope {
	s := &scope{folders: map[string]bool{}, names: map[string]bool{},
		searches: map[string][]source.Search{}, files: map[string][]int{}, inputs: map[string]bool{}, resolved: map[string]string{}}
	s.root = s.resolve(filepath.Dir(manifestPath))
	for _, search := range listing.Searches {
		s.folders[search.Folder] = true
		key := folded(search.Folder)
		s.searches[key] = append(s.searches[key], search)
	}
	s.include(manifestPath)
	for _, path := range listing.Named {
		s.include(path)
	}
	for path := range listing.Inputs {
		s.inputs[folded(s.target(path))] = true
	}
	for i, file := range listing.Files {
		path := s.target(file.Path)
		s.files[path] = append(s.files[path], i)
	}
	return s
}

// include makes a path matter. Its folder is watched, since a watch on a file dies when a save replaces the file. So
// are the folders between that and the root, which would see a part of the path renamed.
func (s *scope) include(path string) {
	if path = s.resolve(path); path == s.root {
		return
	}
	for folder := filepath.Dir(path); !s.folders[folder]; path, folder = folder, filepath.Dir(folder) {
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			s.folders[folder] = true
			if !strings.HasPrefix(folded(folder), folded(s.root)+string(filepath.Separator)) {
				return
			}
		}
		if folder == path {
			return
		}
	}
}

// resolve returns a path without its links. Unlike [filepath.EvalSymlinks] it notes each step, and needs none to exist.
func (s *scope) resolve(path string) string {
	if known, ok := s.resolved[path]; ok {
		return known
	}
	s.resolved[path] = path // ends a loop of links
	if filepath.Dir(path) == path {
		return path
	}
	folder := s.resolve(filepath.Dir(path))
	step := filepath.Join(folder, filepath.Base(path))
	s.names[folded(step)] = true
	if step != path {
		if known, ok := s.resolved[step]; ok {
			s.resolved[path] = known
			return known
		}
		s.resolved[step] = step
	}
	end := step
	if target, err := os.Readlink(step); err == nil {
		s.folders[folder] = true
		if !filepath.IsAbs(target) {
			target = filepath.Join(folder, target)
		}
		end = s.resolve(filepath.Clean(target))
	}
	s.resolved[path], s.resolved[step] = end, end
	return end
}

// target is resolve for a listed file, which is no link unless the listing has named it.
func (s *scope) target(path string) string {
	if known, ok := s.resolved[path]; ok {
		return known
	}
	return filepath.Join(s.resolve(filepath.Dir(path)), filepath.Base(path))
}

// isRead reports whether a path is that of a listed file, or of one of their inputs.
func (s *scope) isRead(path string) bool { return s.files[path] != nil || s.inputs[folded(path)] }

// matters reports whether an event on a path could change the listing.
func (s *scope) matters(path string) bool {
	if s.names[folded(path)] || s.folders[path] {
		return true
	}
	for _, search := range s.searches[folded(filepath.Dir(path))] {
		if !search.Takes(filepath.Base(path)) {
			continue
		}
		if !search.Folders {
			return true
		}
		if info, err := os.Lstat(path); err == nil && info.Mode()&(fs.ModeDir|fs.ModeSymlink|fs.ModeIrregular) != 0 {
			return true
		}
	}
	return false
}
