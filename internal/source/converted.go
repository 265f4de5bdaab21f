package source

import (
	"context"
	"errors"
	"fmt"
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
	"navwatch/internal/config/sourceformat"
	"navwatch/internal/format/gltf"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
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

// The cache has two series for each source file: its GLBs, and the [inputList] of each.
const glbEntry, listEntry = "glb ", "list "

// cacheKey names an entry for one [File.Sum] of the file.
func (f File) cacheKey(kind string, sum uint64) convert.Key {
	return convert.Key{Series: xxhash.Sum64String(kind + f.Name), Version: sum}
}

// NeedsConversion reports whether the cache has lost the GLB for one [File.Sum] of the file, and [Read] could make it
// again under this context. A build reads such a file even if it has not changed, for the commands that cannot convert.
func (f File) NeedsConversion(ctx context.Context, sum uint64) bool {
	c := f.conversion
	return c != nil && c.Installed && convert.Permitted(ctx) && !c.cache.Has(f.cacheKey(glbEntry, sum))
}

// inputList holds the inputs of a conversion that only running it reveals.
type inputList struct {
	// program is the one that ran. It stands in for a program that is no longer installed.
	program Input
	// read names the other files that the program read.
	read []string
}

func (l inputList) encode() []byte {
	var w wire.Writer
	w.Text(l.program.Name)
	w.Hash(l.program.Hash)
	wire.WriteList(&w, l.read, w.Text)
	return w
}

// decodeInputList returns an empty list for a miss.
func decodeInputList(entry []byte) inputList {
	r := wire.NewReader(entry)
	list := inputList{Input{Name: r.Text(), Hash: r.Hash()}, wire.ReadList(r, r.Text)}
	if r.Close() != nil {
		return inputList{}
	}
	return list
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

// ForgetConversions empties the cache of a manifest's store, but for the latest conversions that no installed program
// could make again.
func ForgetConversions(m *manifest.Manifest) {
	listing, err := List(m)
	if err != nil { // which ends the build too
		return
	}
	var irreplaceable []string
	for _, file := range listing.Files {
		if file.conversion != nil && !file.conversion.Installed {
			irreplaceable = append(irreplaceable, file.Name)
		}
	}
	CollectConversions(m.Store, irreplaceable)
}

func (r *reading) convertedDocument() (*mesh.Document, error) {
	own, err := hashOf(r.opened)
	if err != nil {
		return nil, err
	}
	glb, err := r.converted(own)
	if err != nil {
		// A program that was never found has no path to watch.
		r.inputs = slices.DeleteFunc(r.inputs, func(input Input) bool { return input.Name == "" })
		return nil, err
	}
	file := scan.InMemory(r.opened.Pool, glb)
	file.AllHidden = r.allHidden
	file.Beside = func(name string) ([]byte, error) {
		return nil, diag.New("converter_failed", "it refers to %q; make the converter write one GLB that holds everything", name)
	}
	document, err := gltf.Read(file)
	if problem, ok := errors.AsType[*diag.Diagnostic](err); ok {
		problem.Message, problem.Line = "in the GLB that its converter wrote: "+problem.Message, 0
		// The cause may pass, as a full disk does, so the next build must run the program again.
		r.conversion.cache.Forget(r.cacheKey(glbEntry, r.Sum(own, r.inputs)))
	}
	return document, err
}

// converted returns the file as a GLB. Which other files a program reads is known only once it has run, so the cache
// has two steps: what the manifest declares leads to an [inputList], and that with its hashes to the GLB.
func (r *reading) converted(own uint64) ([]byte, error) {
	c := r.conversion
	if err := r.probe(inputList{}); err != nil {
		return nil, err
	}
	listKey := r.cacheKey(listEntry, r.Sum(own, append([]Input{{}}, r.inputs[1:]...))) // whatever the program
	entry, _ := c.cache.Get(listKey)
	list := decodeInputList(entry)
	if err := r.probe(list); err != nil {
		return nil, err
	}
	if glb, ok := c.cache.Get(r.cacheKey(glbEntry, r.Sum(own, r.inputs))); ok {
		return glb, nil
	}
	const attempts = 3
	for range attempts {
		before, started := r.inputs, time.Now()
		glb, read, failure := c.Run(convert.Job{Path: r.Path, Name: r.Name, File: r.opened})
		if failure != nil && read == nil {
			return nil, failure
		}
		if err := r.probe(inputList{list.program, read}); err != nil {
			return nil, err
		}
		if failure != nil {
			return nil, r.blamePointer(failure)
		}
		if again, err := Hash(r.opened.Pool, r.File); err != nil || again != own {
			break
		}
		if heldSince(started, before, r.inputs) {
			c.cache.Put(listKey, inputList{r.inputs[0], read}.encode())
			c.cache.Put(r.cacheKey(glbEntry, r.Sum(own, r.inputs)), glb)
			return glb, nil
		}
	}
	return nil, Changed(r.Name)
}

// probe makes the program, the declared inputs and the listed ones the reading's.
func (r *reading) probe(list inputList) error {
	inputs := slices.Concat([]Input{list.program}, r.conversion.declared)
	for _, name := range list.read {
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
