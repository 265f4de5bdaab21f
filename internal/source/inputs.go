package source

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/wire"
)

// Input is another file on which a source file's content depends, as it was at some moment.
type Input struct {
	// Name is absolute, or starts from the source file's folder, so that a copy of a project finds its own.
	Name string
	// Stamp and Hash are zero if there is no such file. Settled tells that the same stamp proves the same hash.
	Stamp   filestamp.Stamp
	Settled bool
	Hash    uint64
	// Part marks one that is saved together with the source file, and means nothing with another version of it.
	Part bool
}

// Need is an input of the source file at a path.
type Need struct {
	Of string
	Input
}

// Path opens the input.
func (n Need) Path() string { return locate(filepath.Dir(n.Of), n.Name).Path }

// Sum returns a hash of all that decides a file's content, given the [Hash] of its own bytes.
func (f File) Sum(own uint64, inputs []Input) uint64 {
	var w wire.Writer
	w.Hash(own)
	w.Hash(f.Recipe())
	for _, input := range inputs {
		w.Bytes([]byte(input.Name))
		w.Hash(input.Hash)
	}
	return xxhash.Sum64(w)
}

// Recipe is equal for files that are read in the same way.
func (f File) Recipe() uint64 {
	recipe := uint64(f.Samples[0])<<32 | uint64(f.Samples[1])
	if f.conversion != nil {
		recipe ^= f.conversion.recipe
	}
	return recipe
}

// Prober looks at inputs, and hashes only once those that many files share. It is safe for concurrent use.
type Prober struct{ hashes sync.Map }

// Probe returns a file's inputs as they are now. One that is missing or unreadable is no error, since it may be needed
// no longer. The error is the context's, or "source_changed".
func (p *Prober) Probe(pool *parallel.Pool, file File, inputs []Input) ([]Input, error) {
	now := make([]Input, len(inputs))
	for i, input := range inputs {
		other := File{Path: Need{file.Path, input}.Path(), Name: file.Name}
		other.Stamp, _ = filestamp.Of(other.Path) // zero if there is none
		now[i] = Input{Name: input.Name, Part: input.Part, Stamp: other.Stamp, Settled: true}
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
		if fault, ok := errors.AsType[*diag.Diagnostic](err); ok && fault.Code != "source_changed" {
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

// blamePointer names an input that is a Git LFS pointer in place of a converter's report that something is missing.
func (r *reading) blamePointer(pool *parallel.Pool, failure error) error {
	if fault, ok := errors.AsType[*diag.Diagnostic](failure); !ok || fault.Code != "source_missing" {
		return failure
	}
	for _, input := range r.inputs {
		pointer := false
		_ = withFile(pool, File{Path: Need{r.Path, input}.Path(), Stamp: input.Stamp}, func(opened io.ReaderAt) error {
			pointer = isLFSPointer(opened)
			return nil
		}) // one that cannot be read is no pointer
		if pointer {
			fault := lfsPointer()
			return diag.New(fault.Code, "it needs %q: %s", input.Name, fault.Message)
		}
	}
	return failure
}

// beside reads the whole of a file that this one names, by a path that is absolute or starts from its folder.
func (r *reading) beside(name string) ([]byte, error) {
	input := Input{Name: name, Part: true}
	file := File{Path: Need{r.Path, input}.Path(), Name: name}
	var data []byte
	var err error
	file.Stamp, err = filestamp.Of(file.Path)
	input.Stamp, input.Settled = file.Stamp, file.Stamp.SettledBy(time.Now())
	if err == nil {
		err = withFile(r.pool, file, func(opened io.ReaderAt) (err error) {
			if isLFSPointer(opened) {
				return lfsPointer()
			}
			data = make([]byte, file.Stamp.Size)
			if _, err = io.ReadFull(io.NewSectionReader(opened, 0, file.Stamp.Size), data); err == nil {
				input.Hash, err = hashOf(r.pool, bytes.NewReader(data), file.Stamp.Size)
			}
			return err
		})
	}
	r.mutex.Lock()
	r.inputs = append(r.inputs, input)
	r.mutex.Unlock()
	if fault, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return nil, diag.New(fault.Code, "it needs %q: %s", name, fault.Message)
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.New("source_missing", "it needs %q, which does not exist; restore that file, or export again", name)
	} else if _, ok := errors.AsType[*os.PathError](err); ok {
		return nil, unreadable(name, err)
	}
	return data, err
}
