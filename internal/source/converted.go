package source

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/wire"
	"navwatch/internal/format/gltf"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/source/convert"
	"navwatch/manifest"
)

// converter is a converter as a listing found it.
type converter struct {
	*convert.Converter
	cache convert.Cache
	// files are its programs and the inputs that the manifest declares.
	files    []File
	prober   Prober
	byFolder map[string]*conversion
}

// conversion is a converter as the files of one folder use it.
type conversion struct {
	*converter
	// declared names the converter's files from that folder.
	declared []Input
	recipe   uint64
}

// converterKey is an index into the manifest's converters, or -1, and an extension.
type converterKey struct {
	entry     int
	extension string
}

// conversionOf returns nil for a file that is read as it is. The last entry that matches wins, as among rules.
func (l *lister) conversionOf(file File) *conversion {
	key, entry := converterKey{-1, extensionOf(file)}, manifest.Converter{}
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
		c = l.newConverter(entry, key.extension)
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

func (l *lister) newConverter(entry manifest.Converter, extension string) *converter {
	m := l.manifest
	found := convert.New(entry, extension, m.Dir)
	if found == nil {
		return nil
	}
	c := &converter{Converter: found, cache: convert.CacheOf(m.Store), byFolder: map[string]*conversion{}}
	for _, program := range found.Programs {
		// The system's folders are not worth a watch: a watch also lists everything again every few seconds.
		if below, err := filepath.Rel(m.Dir, program); err == nil && filepath.IsLocal(below) {
			l.Named, program = append(l.Named, program), below
		}
		file := locate(m.Dir, program)
		file.Stamp, _ = filestamp.Of(file.Path) // zero if there is none
		c.files = append(c.files, file)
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

func (c *converter) in(folder string) *conversion {
	var w wire.Writer
	c.Describe(&w)
	declared := make([]Input, len(c.files))
	for i, file := range c.files {
		name := file.Path
		if relative, err := filepath.Rel(folder, file.Path); err == nil && !filepath.IsAbs(filepath.FromSlash(file.Name)) {
			name = relative
		}
		declared[i].Name = filepath.ToSlash(name)
		w.Bytes([]byte(declared[i].Name))
	}
	return &conversion{c, declared, xxhash.Sum64(w)}
}

// ConvertBeside makes the listed files use the conversions of another store than the manifest's.
func (l *Listing) ConvertBeside(store string) {
	for _, file := range l.Files {
		if file.conversion != nil {
			file.conversion.cache = convert.CacheOf(store)
		}
	}
}

// isAccessory reports whether a file is no level, but lies among levels because they need it or navwatch put it there.
func (l *lister) isAccessory(file File) bool {
	if file.format().read != nil {
		return false
	}
	_, declared := l.Inputs[file.Path]
	return declared || extensionOf(file) == ".bin" || extensionOf(file) == ".mtl" || unreadableExport().MatchString(file.Name)
}

// The cache has two series for each source file: its GLBs, and the lists of what else its converter reads.
const glbEntry, listEntry = "glb ", "list "

// cacheKey names an entry for the file and its inputs so far, given the hash of its own bytes.
func (r *reading) cacheKey(kind string, own uint64) convert.Key {
	return convert.Key{Series: xxhash.Sum64String(kind + r.Name), Version: r.Sum(own, r.inputs)}
}

// CollectConversions drops from a store's cache all but the latest conversions of the files with these names, and
// returns its size before and after.
func CollectConversions(store string, names []string) (before, after int64) {
	var series []uint64
	for _, name := range names {
		series = append(series, xxhash.Sum64String(glbEntry+name), xxhash.Sum64String(listEntry+name))
	}
	return convert.CacheOf(store).Collect(series)
}

func (r *reading) convertedDocument() (*mesh.Document, error) {
	own, err := hashOf(r.opened)
	if err != nil {
		return nil, err
	}
	glb, err := r.converted(own)
	if err != nil {
		return nil, err
	}
	file := scan.InMemory(r.opened.Pool, glb)
	file.Beside = func(name string) ([]byte, error) {
		return nil, diag.New("converter_failed", "it refers to %q; make the converter write one GLB that holds everything", name)
	}
	document, err := gltf.Read(file)
	if problem, ok := errors.AsType[*diag.Diagnostic](err); ok {
		problem.Message, problem.Line = "in the GLB that its converter wrote: "+problem.Message, 0
		// The cause may pass, as a full disk does, so the next build must run the program again.
		r.conversion.cache.Forget(r.cacheKey(glbEntry, own))
	}
	return document, err
}

// converted returns the file as a GLB. Which other files a program reads is known only once it has run, so the cache
// has two steps: all that is known beforehand leads to their names, and with their hashes to the GLB.
func (r *reading) converted(own uint64) ([]byte, error) {
	c := r.conversion
	if err := r.probe(nil); err != nil {
		return nil, err
	}
	listKey := r.cacheKey(listEntry, own)
	list, _ := c.cache.Get(listKey)
	if err := r.probe(strings.FieldsFunc(string(list), func(c rune) bool { return c == 0 })); err != nil {
		return nil, err
	}
	if glb, ok := c.cache.Get(r.cacheKey(glbEntry, own)); ok {
		return glb, nil
	}
	const attempts = 3
	for range attempts {
		before, started := r.inputs, time.Now()
		glb, read, failure := c.Run(r.opened.Pool.Context(), r.Path)
		if failure != nil && read == nil {
			return nil, failure
		}
		if err := r.probe(read); err != nil {
			return nil, err
		}
		if failure != nil {
			return nil, r.blamePointer(failure)
		}
		if again, err := hashOf(r.opened); err != nil || again != own || checkStamp(r.File) != nil {
			break
		}
		if heldSince(started, before, r.inputs) {
			if len(read) > 0 {
				c.cache.Put(listKey, []byte(strings.Join(read, "\x00")))
			}
			c.cache.Put(r.cacheKey(glbEntry, own), glb)
			return glb, nil
		}
	}
	return nil, Changed(r.Name)
}

// probe makes the declared inputs and these others the reading's.
func (r *reading) probe(names []string) error {
	inputs := slices.Clip(r.conversion.declared)
	for _, name := range names {
		inputs = append(inputs, Input{Name: name})
	}
	inputs, err := r.conversion.prober.Probe(r.opened.Pool, r.File, inputs)
	if err == nil {
		r.inputs = inputs
	}
	return err
}

// heldSince reports whether a program that started at some time must have read the inputs as they are now.
func heldSince(start time.Time, before, now []Input) bool {
	known := make(map[string]Input, len(before))
	for _, input := range before {
		known[input.Name] = input
	}
	for _, input := range now {
		if old, ok := known[input.Name]; ok {
			if old.Stamp != input.Stamp || old.Hash != input.Hash {
				return false
			}
		} else if !input.Stamp.SettledBy(start) {
			return false
		}
	}
	return true
}
