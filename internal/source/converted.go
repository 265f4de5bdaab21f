package source

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/wire"
	"navwatch/internal/format/gltf"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/source/convert"
	"navwatch/manifest"
)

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
