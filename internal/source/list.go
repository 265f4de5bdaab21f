// Package source finds, hashes and reads the files that a manifest's sources name.
//
// [List] expands the sources' paths and globs into a [Listing] of stamped files, and notes where it looked, so that a
// watch knows what can change the listing. [Hash] hashes a file's bytes. [Read] parses a file, by way of a converter if
// it has one, into a [Content], which is still in the file's own frame; package scene places it. A content never changes
// once it is read, so that any number of placements and goroutines can share it.
//
// A new file format is a package under internal/format, with an extension in package sourceformat and a row in formats.go.
package source

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/realpath"
	"navwatch/internal/config/tilepath"
	"navwatch/manifest"
)

// File is a file that a source names.
type File struct {
	// Path opens the file.
	Path string
	// Name is for people: it has forward slashes, and is relative to the manifest if the source's path is.
	Name string
	// Stamp is the file's stamp when it was listed.
	Stamp filestamp.Stamp
	// Samples holds the columns and rows that the file's sources give it.
	Samples [2]int
	// allHidden is set if one of its sources takes hidden objects.
	allHidden bool
	// conversion is nil if the file is read as it is.
	conversion *conversion
	// scene is set for a Godot scene.
	scene *sceneSettings
}

// Listing is what a manifest's sources name at one moment.
type Listing struct {
	// Files holds each file once, however often it is placed.
	Files []File
	// Uses are in the order of their sources, and within a source by name. Ignored sources have none, unless they give
	// markers.
	Uses []Use
	// Inputs holds, by path, the stamps of the converters' programs and declared inputs. The stamp of a missing file is
	// zero.
	Inputs map[string]filestamp.Stamp

	// Named and Searches say where the listing looked, and so what can change it. Named holds the paths that were
	// asked for outright, whether they exist or not, and the symbolic links that a glob met.
	Named    []string
	Searches []Search
}

// Use is one placing of a file.
type Use struct {
	Source *manifest.Source
	// File is an index into [Listing.Files].
	File int
}

// List finds and stamps the files of a manifest's sources, without opening any. The error joins a diagnostic for each
// bad source, and comes with all that could be listed.
func List(m *manifest.Manifest) (*Listing, error) {
	l := newLister(m)
	var problems []error
	scenes := sync.OnceValue(func() *sceneSettings { return newSceneSettings(m) })
	byPath := map[string]int{}
	byPattern := map[string][]File{}
	for i := range m.Sources {
		source := &m.Sources[i]
		files, known := byPattern[source.Path]
		if !known {
			var err error
			if files, err = l.source(source); err != nil {
				problems = append(problems, err)
			} else {
				byPattern[source.Path] = files
			}
		}
		if ignoresAll(source) && len(source.Markers) == 0 {
			continue
		}
		l.Files, l.Uses = slices.Grow(l.Files, len(files)), slices.Grow(l.Uses, len(files))
		for _, file := range files {
			index, listed := byPath[file.Path]
			file.Samples = source.Samples
			if !listed {
				if file.format().godot {
					file.scene = scenes()
				}
				index, byPath[file.Path] = len(l.Files), len(l.Files)
				l.Files = append(l.Files, file)
			} else if l.Files[index].Samples != file.Samples {
				problems = append(problems, diag.New("bad_value", "an earlier source gives %q other samples; "+
					"write the same in each source that places it", file.Name).In(m.Path, source.Line))
				continue
			}
			l.Files[index].allHidden = l.Files[index].allHidden || source.Hidden
			l.Uses = append(l.Uses, Use{source, index})
		}
	}
	return &l.Listing, errors.Join(append(problems, l.converterProblems...)...)
}

// Search is one part of a glob, tried on the entries of one folder.
type Search struct {
	// Folder has no symbolic links in it.
	Folder string
	// Pattern is what stands between two slashes of the glob.
	Pattern string
	// Folders tells that the search is for folders to enter, not for files to take.
	Folders bool
	outputs *outputs
}

// Takes reports whether the search would take an entry of this name. Letter case does not count.
func (s Search) Takes(name string) bool {
	if !strings.EqualFold(name, s.Pattern) {
		// As in a shell, only a dot matches the dot of a hidden name.
		hidden := name[0] == '.' && s.Pattern[0] != '.'
		if hidden || !matches(s.Pattern, name) || s.Folders && isBackupFolder(name) || !s.Folders && isBackup(name) {
			return false
		}
	}
	return !s.outputs.has(s.Folder, name)
}

func matches(pattern, name string) bool {
	pattern, name = strings.ToLower(pattern), strings.ToLower(name)
	if suffix, ok := strings.CutPrefix(pattern, "*"); ok && !strings.ContainsAny(suffix, special) {
		return strings.HasSuffix(name, suffix) // the usual case, many times faster
	}
	return doublestar.MatchUnvalidated(pattern, name)
}

func isBackupFolder(name string) bool {
	return slices.Contains([]string{"autosave", "autosaves", "autoback", "__macosx"}, strings.ToLower(name))
}

// isBackup reports whether a file's name is that of an editor's backup, autosave, lock or unfinished save.
func isBackup(name string) bool {
	last := name[len(name)-1]
	if last == '~' || last == '@' || last == '#' || name[0] == '~' || strings.HasSuffix(name, "___") {
		return true
	}
	_, extensions, _ := strings.Cut(strings.ToLower(name), ".")
	for extension := range strings.SplitSeq(extensions, ".") {
		switch strings.TrimRight(extension, "0123456789") {
		case "bak", "tmp", "swp", "orig", "autosave":
			return true
		case "blend":
			if extension != "blend" {
				return true
			}
		}
	}
	// Godot writes NAME-XXXXXX, and then renames it.
	_, random, _ := strings.Cut(filepath.Ext(name), "-")
	return len(random) == len("XXXXXX")
}

// outputs are the files that navwatch itself writes. No path here has symbolic links in it.
type outputs struct {
	store   string
	exports []*regexp.Regexp
}

func outputsOf(m *manifest.Manifest) *outputs {
	o := &outputs{store: realpath.OrAsIs(m.Store)}
	tile := strings.NewReplacer(`\{i\}`, `-?\d+`, `\{j\}`, `-?\d+`)
	for _, export := range m.Exports {
		path := tile.Replace(regexp.QuoteMeta(realpath.OrAsIs(export.Path)))
		if tiles, err := tilepath.Parse(realpath.OrAsIs(export.Path)); export.PerTile && err == nil {
			path += "|" + regexp.QuoteMeta(tiles.Path(tiles.Index())) + "|" + regexp.QuoteMeta(tiles.Path(tiles.Params()))
		}
		// Only a name that is not UTF-8 fails to compile.
		if pattern, err := regexp.Compile("^(?:" + path + ")$"); err == nil {
			o.exports = append(o.exports, pattern)
		}
	}
	return o
}

func (o *outputs) has(folder, name string) bool {
	path := child(folder, name)
	// The store's lock files bear its name.
	if path == filepath.Dir(o.store) || path == o.store || strings.HasPrefix(path, o.store+".") {
		return true
	}
	return slices.ContainsFunc(o.exports, func(export *regexp.Regexp) bool { return export.MatchString(path) })
}

// child is [filepath.Join] for a clean folder and a single name.
func child(folder, name string) string {
	return strings.TrimSuffix(folder, string(filepath.Separator)) + string(filepath.Separator) + name
}

// ignoresAll reports whether no geometry of a source can take part.
func ignoresAll(source *manifest.Source) bool {
	restores := func(r manifest.Rule) bool { return r.Role != "" && r.Role != manifest.RoleIgnore }
	return source.Role == manifest.RoleIgnore && !slices.ContainsFunc(source.Rules, restores)
}
