package source

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/wire"
	"navwatch/internal/config/sourceformat"
	"navwatch/internal/source/convert"
	"navwatch/manifest"
)

// converter is a converter as a listing found it.
type converter struct {
	*convert.Converter
	// up is the up axis of its GLB.
	up    manifest.Axis
	cache convert.Cache
	// program has no path if there is no telling where it would be.
	program File
	// files are its scripts and the inputs that the manifest declares.
	files    []File
	prober   Prober
	byFolder map[string]*conversion
}

// conversion is a converter as the files of one folder use it.
type conversion struct {
	*converter
	// programName and declared name the converter's program and files from that folder.
	programName string
	declared    []Input
	// recipe leaves out the program, and installation tells where that is and whether it is there.
	recipe, installation uint64
}

// converterKey is an index into the manifest's converters, or -1, and a format.
type converterKey struct {
	entry  int
	format sourceformat.Format
}

// conversionOf returns nil for a file that is read as it is. The last entry that matches wins, as among rules.
func (l *lister) conversionOf(file File) *conversion {
	key, entry := converterKey{-1, sourceformat.Of(file.Name)}, manifest.Converter{}
	for i, candidate := range l.manifest.Converters {
		name := file.Name
		if !strings.Contains(candidate.Match, "/") {
			name = path.Base(name)
		}
		if doublestar.MatchUnvalidated(strings.ToLower(path.Clean(candidate.Match)), strings.ToLower(name)) {
			key.entry, entry = i, candidate
		}
	}
	c, known := l.converters[key]
	if !known {
		c = l.newConverter(entry, key.format)
		l.converters[key] = c
	}
	if c == nil {
		return nil
	}
	folder := filepath.Dir(file.Path)
	if c.byFolder[folder] == nil {
		c.byFolder[folder] = c.in(folder)
	}
	return c.byFolder[folder]
}

func (l *lister) newConverter(entry manifest.Converter, format sourceformat.Format) *converter {
	m := l.manifest
	found := convert.New(entry, format, m.Dir)
	if found == nil {
		return nil
	}
	c := &converter{Converter: found, up: manifest.UpY, cache: convert.CacheOf(m.Store), byFolder: map[string]*conversion{}}
	if len(entry.Command) == 0 {
		c.up = formats[format].up
	}
	if found.Program != "" {
		c.program = l.executable(found.Program)
		l.Inputs[c.program.Path] = c.program.Stamp
	}
	for _, script := range found.Scripts {
		c.files = append(c.files, l.executable(script))
	}
	for _, pattern := range entry.Inputs {
		files, problem := l.expand(pattern)
		if problem != nil && (problem.Code != "source_missing" || !hasWildcard(pattern)) {
			l.converterProblems = append(l.converterProblems, problem.In(m.Path, entry.Line))
		}
		c.files = append(c.files, files...)
	}
	for _, file := range c.files {
		l.Inputs[file.Path] = file.Stamp
	}
	return c
}

// executable lists a converter's program or script.
func (l *lister) executable(path string) File {
	// The system's folders are not worth a watch: a watch also lists everything again every few seconds.
	if below, err := filepath.Rel(l.manifest.Dir, path); err == nil && filepath.IsLocal(below) {
		l.Named, path = append(l.Named, path), below
	}
	file := locate(l.manifest.Dir, path)
	file.Stamp, _ = filestamp.Of(file.Path) // zero if there is none
	return file
}

func (c *converter) in(folder string) *conversion {
	var w wire.Writer
	c.Describe(&w)
	declared := make([]Input, len(c.files))
	for i, file := range c.files {
		declared[i].Name = file.nameFrom(folder)
		w.Bytes([]byte(declared[i].Name))
	}
	programName := c.program.nameFrom(folder)
	return &conversion{c, programName, declared, xxhash.Sum64(w), xxhash.Sum64(fmt.Append(nil, programName, c.Installed))}
}

// nameFrom returns the file's [Input.Name] for the source files of a folder.
func (f File) nameFrom(folder string) string {
	if relative, err := filepath.Rel(folder, f.Path); err == nil && !filepath.IsAbs(filepath.FromSlash(f.Name)) {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(f.Path)
}

// ConvertBeside makes the listed files use the conversions of another store than the manifest's.
func (l *Listing) ConvertBeside(store string) {
	for _, file := range l.Files {
		if file.conversion != nil {
			file.conversion.cache = convert.CacheOf(store)
		}
	}
}

// Converters returns the converters of the listed files.
func (l *Listing) Converters() (converters []*convert.Converter) {
	for _, file := range l.Files {
		if file.conversion != nil && !slices.Contains(converters, file.conversion.Converter) {
			converters = append(converters, file.conversion.Converter)
		}
	}
	return converters
}

// isAccessory reports whether a file is no level, but lies among levels because they need it or navwatch put it there.
func (l *lister) isAccessory(file File) bool {
	if file.format().known() {
		return false
	}
	_, declared := l.Inputs[file.Path]
	return declared || slices.Contains([]string{".bin", ".mtl", ".import"}, extensionOf(file)) || unreadableExport().MatchString(file.Name)
}
