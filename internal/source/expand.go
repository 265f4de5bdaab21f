package source

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/realpath"
	"navwatch/manifest"
)

// special holds the characters that mean something in a glob.
const special = `*?[{\`

func hasWildcard(path string) bool { return strings.ContainsAny(path, "*?[{") }

// lister expands sources, and notes where it looks.
type lister struct {
	Listing
	manifest *manifest.Manifest
	outputs  *outputs
	entries  map[string][]fs.DirEntry
	// converters holds nil for a kind of file that needs none.
	converters        map[converterKey]*converter
	converterProblems []error
}

func newLister(m *manifest.Manifest) *lister {
	return &lister{manifest: m, outputs: outputsOf(m), entries: map[string][]fs.DirEntry{},
		converters: map[converterKey]*converter{}, Listing: Listing{Inputs: map[string]filestamp.Stamp{}}}
}

// source returns a source's files, at least one, sorted by name. A path that exists is never taken as a glob. A glob
// passes over hidden files, backups, the store and the manifest's exports.
func (l *lister) source(source *manifest.Source) ([]File, error) {
	files, problem := l.expand(source.Path)
	for i := range files {
		files[i].conversion = l.conversionOf(files[i])
	}
	if slices.ContainsFunc(files, func(file File) bool { return !l.isAccessory(file) }) {
		files = slices.DeleteFunc(files, l.isAccessory)
	}
	if problem != nil {
		return files, problem.In(l.manifest.Path, source.Line)
	}
	return files, nil
}

func (l *lister) expand(pattern string) ([]File, *diag.Diagnostic) {
	dir := l.manifest.Dir
	literal := locate(dir, pattern)
	version, kind, err := filestamp.Stat(literal.Path)
	if err != nil && hasWildcard(pattern) {
		return l.glob(pattern)
	}
	l.Named = append(l.Named, literal.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, diag.New("source_missing", "%q does not exist; correct the path, which starts from %s", pattern, dir)
	case err != nil:
		return nil, unreadable(pattern, err)
	case kind.IsDir():
		return nil, diag.New("source_is_folder", "%q is a folder; name a file, or use a glob such as %q",
			pattern, path.Join(pattern, "**/*.obj"))
	}
	literal.Stamp = version
	return []File{literal}, nil
}

func (l *lister) glob(pattern string) ([]File, *diag.Diagnostic) {
	dir := l.manifest.Dir
	base, rest := splitGlob(dir, pattern)
	if !doublestar.ValidatePattern(rest) {
		return nil, diag.New("bad_glob", "%q is neither a file nor a valid glob; close each [ and {", pattern)
	}
	w := walk{lister: l}
	for _, choice := range choices(rest) {
		below, glob := doublestar.SplitPattern(path.Clean(choice))
		start := locate(dir, path.Join(base, below))
		l.Named = append(l.Named, start.Path)
		start, glob = nearestStart(dir, start, glob)
		w.run(folder{start, realpath.OrAsIs(start.Path)}, glob)
	}
	slices.SortFunc(w.files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	files := slices.CompactFunc(w.files, func(a, b File) bool { return a.Name == b.Name })
	if len(files) == 0 && w.problem == nil {
		return nil, diag.New("source_missing", "%q matches no file; correct the glob, which starts from %s", pattern, dir)
	}
	return files, w.problem
}

// splitGlob splits a glob into the folder to search and the pattern within it. Folders that exist as they are written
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

// nearestStart moves into the glob those of its first folders that do not exist as they are written, since they may in
// another letter case.
func nearestStart(dir string, start File, glob string) (File, string) {
	for {
		above, name := path.Split(start.Name)
		if _, err := os.Lstat(start.Path); !errors.Is(err, fs.ErrNotExist) || name == "" || name == "." || name == ".." {
			return start, glob
		}
		start, glob = locate(dir, above), escapeGlob.Replace(name)+"/"+glob
	}
}

var escapeGlob = strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, `\`, `\\`)

// choices writes out the braces of a valid glob, whose alternatives may hold slashes.
func choices(glob string) []string {
	var marks []int // the first brace, and the commas that belong to it
	depth, inClass := 0, false
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '\\':
			i++
		case inClass || c == '[':
			inClass = c != ']'
		case c == '{':
			depth++
			if depth == 1 {
				marks = append(marks, i)
			}
		case c == ',' && depth == 1:
			marks = append(marks, i)
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			var all []string
			for k, end := range append(marks[1:], i) {
				all = append(all, choices(glob[:marks[0]]+glob[marks[k]+1:end]+glob[i+1:])...)
			}
			return all
		}
	}
	return []string{glob}
}

// walk searches for one glob. The library's own search cannot say where it looked, and follows loops of links.
type walk struct {
	*lister
	files   []File
	problem *diag.Diagnostic
	// seen lets each folder meet each part of the glob once, however many links lead to it.
	seen map[visit]bool
	// linked holds folders behind links. They come last, so that a file goes by its real name if it can.
	linked []step
}

// folder is a folder as the glob reached it, and its path without links.
type folder struct {
	File
	real string
}

func (f folder) entry(name string) File {
	return File{Path: child(f.Path, name), Name: strings.TrimPrefix(strings.TrimSuffix(f.Name, "/")+"/", "./") + name}
}

type step struct {
	folder
	parts []string
}

type visit struct {
	real      string
	partsLeft int
}

func (w *walk) run(start folder, glob string) {
	parts := strings.FieldsFunc(glob, func(c rune) bool { return c == '/' })
	if len(parts) == 0 {
		return
	}
	if parts[len(parts)-1] == "**" {
		parts = append(parts, "*")
	}
	w.seen, w.linked = map[visit]bool{}, []step{{start, parts}}
	for i := 0; i < len(w.linked); i++ {
		w.search(w.linked[i].folder, w.linked[i].parts)
	}
}

func (w *walk) search(in folder, parts []string) {
	if w.seen[visit{in.real, len(parts)}] {
		return
	}
	w.seen[visit{in.real, len(parts)}] = true
	search, below := Search{in.real, parts[0], len(parts) > 1, w.outputs}, parts[1:]
	if parts[0] == "**" {
		w.search(in, below)
		search.Pattern, below = "*", parts
	}
	entries, ok := w.read(in)
	if !ok {
		return
	}
	w.Searches = append(w.Searches, search)
	for _, entry := range entries {
		// Windows reports a junction as irregular.
		link := entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0
		if !link && entry.IsDir() != search.Folders || !search.Takes(entry.Name()) {
			continue
		}
		switch file := in.entry(entry.Name()); {
		case link:
			w.follow(file, below)
		case search.Folders:
			w.search(folder{file, child(in.real, entry.Name())}, below)
		default:
			w.take(file, false)
		}
	}
}

func (w *walk) read(in folder) ([]fs.DirEntry, bool) {
	entries, known := w.entries[in.real]
	if !known {
		var err error
		if entries, err = os.ReadDir(in.real); err != nil {
			if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
				w.problem = unreadable(in.Name, err)
			}
			return nil, false
		}
		w.entries[in.real] = entries
	}
	return entries, true
}

func (w *walk) follow(link File, below []string) {
	w.Named = append(w.Named, link.Path)
	target := realpath.OrAsIs(link.Path)
	if w.outputs.has(filepath.Dir(target), filepath.Base(target)) {
		return
	}
	if len(below) == 0 {
		w.take(link, true)
	} else if info, err := os.Stat(link.Path); err == nil && info.IsDir() {
		w.linked = append(w.linked, step{folder{link, target}, below})
	}
}

func (w *walk) take(file File, link bool) {
	version, kind, err := filestamp.Stat(file.Path)
	switch gone := errors.Is(err, fs.ErrNotExist); {
	case gone && link:
		w.problem = diag.New("source_missing", "%q is a link to nothing; restore its target, or remove it", file.Name)
	case gone: // since the folder was read
	case err != nil:
		w.problem = unreadable(file.Name, err)
	case !kind.IsDir():
		file.Stamp = version
		w.files = append(w.files, file)
	}
}

func locate(dir, name string) File {
	return File{Path: realpath.From(dir, name), Name: filepath.ToSlash(filepath.Clean(name))}
}

func unreadable(name string, err error) *diag.Diagnostic {
	return diag.New("source_unreadable", "cannot read %q: %v; check the path and its permissions", name, diag.Cause(err))
}
