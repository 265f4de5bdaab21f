package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/wire"
	"navwatch/internal/format/scan"
)

// Input is another file on which a source file's content depends, as it was at some moment.
type Input struct {
	// Name is absolute, or starts from the source file's folder, so that a copy of a project finds its own.
	Name string
	// Stamp and Hash are zero if there is no such file. Settled tells that the same stamp proves the same hash.
	Stamp   filestamp.Stamp
	Settled bool
	Hash    uint64
	// Part marks an input that is saved together with the source file, and means nothing with another version of it.
	Part bool
}

// Need is an input of the source file at a path.
type Need struct {
	Of string
	Input
}

// Path opens the input.
func (n Need) Path() string { return locate(filepath.Dir(n.Of), n.Name).Path }

// isProgram reports whether an input is the converter's program, which comes first among a converted file's inputs.
func (f File) isProgram(input int) bool { return f.conversion != nil && input == 0 }

// Sum returns a hash of all that decides a file's content, given the [Hash] of its own bytes.
func (f File) Sum(own uint64, inputs []Input) uint64 {
	var w wire.Writer
	w.Hash(own)
	w.Hash(f.settings())
	for i, input := range inputs {
		if !f.isProgram(i) { // where that is installed makes no difference
			w.Bytes([]byte(input.Name))
		}
		w.Hash(input.Hash)
	}
	return xxhash.Sum64(w)
}

// settings is equal for files for which the manifest asks for the same reading.
func (f File) settings() uint64 {
	settings := uint64(f.Samples[0])<<32 | uint64(f.Samples[1])
	if f.allHidden {
		settings = ^settings
	}
	if f.conversion != nil {
		settings ^= f.conversion.recipe
	} else if f.scene != nil {
		settings ^= f.scene.recipe
	}
	return settings
}

// Recipe is equal for files that are read in the same way, and by a program in the same place.
func (f File) Recipe() uint64 {
	if f.conversion != nil {
		return f.settings() ^ f.conversion.installation
	}
	return f.settings()
}

// Prober looks at inputs, and hashes only once those that many files share. It is safe for concurrent use.
type Prober struct{ hashes sync.Map }

// Probe returns a file's inputs as they are now. One that is missing or unreadable is no error, since it may be needed
// no longer. A converter's program that is not installed keeps its hash, so that a current project needs none. The
// error is the context's, or "source_changed".
func (p *Prober) Probe(pool *parallel.Pool, file File, inputs []Input) ([]Input, error) {
	now := make([]Input, len(inputs))
	for i, input := range inputs {
		if file.isProgram(i) {
			input.Name = cmp.Or(file.conversion.programName, input.Name)
		}
		other := File{Path: Need{file.Path, input}.Path(), Name: file.Name}
		other.Stamp, _ = filestamp.Of(other.Path) // zero if there is none
		now[i] = Input{Name: input.Name, Part: input.Part, Stamp: other.Stamp, Settled: true}
		if file.isProgram(i) && !file.conversion.Installed {
			now[i].Hash = input.Hash
			continue
		}
		if other.Stamp == (filestamp.Stamp{}) {
			continue
		}
		now[i].Settled = other.Stamp.SettledBy(time.Now())
		key := File{Path: other.Path, Stamp: other.Stamp}
		if hash, known := p.hashes.Load(key); known {
			now[i].Hash = hash.(uint64)
			continue
		}
		hash, err := Hash(pool, other)
		if problem, ok := errors.AsType[*diag.Diagnostic](err); ok && problem.Code != "source_changed" {
			// Nothing but its stamp tells one such file from another.
			hash = xxhash.Sum64(wire.MemoryOf([]filestamp.Stamp{other.Stamp}))
		} else if err != nil {
			return nil, err
		} else if now[i].Settled {
			p.hashes.Store(key, hash)
		}
		now[i].Hash = hash
	}
	return now, nil
}

// needed returns a problem with an input as one of the file that needs it.
func needed(name string, err error) error {
	return diag.Prefixed(fmt.Sprintf("it needs %q: ", name), err)
}

// blamePointer names an input that is a Git LFS pointer in place of a converter's report that something is missing.
func (r *reading) blamePointer(failure error) error {
	if !errors.Is(failure, diag.Kind("source_missing")) {
		return failure
	}
	for _, input := range r.inputs {
		file := File{Path: Need{r.Path, input}.Path(), Stamp: input.Stamp}
		if err := withFile(r.opened.Pool, file, refuseLFSPointer); errors.Is(err, diag.Kind("lfs_pointer")) {
			return needed(input.Name, err)
		}
	}
	return failure
}

// beside reads the whole of a file that this one names, by a path that is absolute or starts from its folder.
func (r *reading) beside(name string) ([]byte, error) { return r.input(Input{Name: name, Part: true}) }

// input reads the whole of an input that has only its name.
func (r *reading) input(input Input) (data []byte, err error) {
	name, path := input.Name, Need{r.Path, input}.Path()
	input.Stamp, err = filestamp.Of(path)
	input.Settled = input.Stamp.SettledBy(time.Now())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = diag.New("source_missing", "it needs %q, which does not exist; restore that file, or export again", name)
	case err != nil:
		err = unreadable(name, err)
	default:
		err = needed(name, withFile(r.opened.Pool, File{Path: path, Name: name, Stamp: input.Stamp}, func(opened *scan.File) error {
			err := refuseLFSPointer(opened)
			if err == nil {
				data, err = opened.Bytes(0, opened.Size)
			}
			return err
		}))
	}
	if err == nil {
		input.Hash, err = hashOf(scan.InMemory(r.opened.Pool, data))
	}
	r.inputs = append(r.inputs, input)
	return data, err
}
