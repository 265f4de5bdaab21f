package tracker

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/source"
)

// survey finds what is now true of each listed file, and brings up to date the uses of those that are new, have changed
// or are needed anyway. It keeps the very same value for a file that is as it was.
func (u *update) survey(sources Sources, needed []bool) error {
	s := &surveyor{Sources: sources, pool: u.pool, stamps: map[string]filestamp.Stamp{}}
	listed := sources.Listing.Files
	inputs, proven := make([][]source.Input, len(listed)), make([]bool, len(listed))
	u.found, u.origins = make([]*file, len(listed)), make([][]mesh.Origin, len(listed))
	var pending []int
	for i := range listed {
		f := u.files[listed[i].Name]
		u.found[i] = f
		if f != nil {
			inputs[i], u.origins[i] = f.inputs, f.origins
		}
		proven[i] = f != nil && s.isAsItWas(f, listed[i])
		if proven[i] {
			f.listed = listed[i]
		}
		if !proven[i] || needed[i] {
			pending = append(pending, i)
		}
	}
	readErrors, placeErrors := make([]error, len(listed)), make([]error, len(listed))
	var failed bool
	var binErr error
	if err := inWaves(u.pool, u.memory.waveBytes(), pending, func(i int) int64 { return listed[i].ExpectedBytes() }, func(i int) int64 {
		if !proven[i] || u.found[i].content == nil {
			known := u.found[i]
			u.found[i] = &file{name: listed[i].Name} // in case of a panic
			readErrors[i] = diag.Guard(listed[i].Name, "", func() (err error) {
				u.found[i], err = s.examine(listed[i], known, needed[i])
				return err
			})
			if u.found[i].inputs != nil || readErrors[i] == nil {
				inputs[i] = u.found[i].inputs
			}
		}
		if readErrors[i] != nil {
			u.found[i].held = held{}
			return 0
		}
		u.origins[i] = u.found[i].origins
		var bytes int64
		bytes, placeErrors[i] = u.placeUses(i)
		return bytes
	}, func(wave []int, last bool) error {
		// After an error the rest are still read, so that all their errors are reported at once.
		failed = failed || slices.ContainsFunc(wave, func(i int) bool { return readErrors[i] != nil || placeErrors[i] != nil })
		if !failed {
			binErr = u.binFiles(wave, last)
			failed = binErr != nil
		}
		if failed {
			u.abandon(wave)
		}
		if last {
			return nil
		}
		return u.makeRoom(u.pool, u)
	}); err != nil {
		return err
	}
	u.needs = nil
	for i := range listed {
		for _, input := range inputs[i] {
			u.needs = append(u.needs, source.Need{Of: listed[i].Path, Input: input})
		}
	}
	return cmp.Or(errors.Join(readErrors...), cmp.Or(placeErrors...), binErr)
}

// Needs returns the files' other inputs as the last update saw them, even if it failed.
func (t *Tracker) Needs() []source.Need { return t.needs }

// HasRead reports whether an update has read the file with the stamp that it is listed with.
func (t *Tracker) HasRead(listed source.File) bool {
	f := t.files[listed.Name]
	return f != nil && f.stamp == listed.Stamp
}

type surveyor struct {
	Sources
	pool   *parallel.Pool
	prober source.Prober
	// stamps holds the stamps of inputs that the listing lacks.
	stamps map[string]filestamp.Stamp
}

// isAsItWas reports whether stamps alone prove that a file has not changed.
func (s *surveyor) isAsItWas(f *file, listed source.File) bool {
	moved := f.listed.Path != "" && f.listed.Path != listed.Path
	if f.provisional || !f.settled || f.stamp != listed.Stamp || f.recipe != listed.Recipe() || moved {
		return false
	}
	for _, input := range f.inputs {
		if !input.Settled || input.Stamp != s.stampOf(source.Need{Of: listed.Path, Input: input}.Path()) {
			return false
		}
	}
	return true
}

func (s *surveyor) stampOf(path string) filestamp.Stamp {
	if listed, ok := s.Listing.Inputs[path]; ok {
		return listed
	}
	if _, ok := s.stamps[path]; !ok {
		s.stamps[path], _ = filestamp.Of(path) // zero if there is none
	}
	return s.stamps[path]
}

// examine hashes a file before it parses it. A save in between then leaves a hash that the next look finds wrong, where
// the other order would leave a right hash on stale geometry. A new file whose stamp would show any save needs only one
// pass. With an error, only the file's inputs are of use.
func (s *surveyor) examine(listed source.File, known *file, needed bool) (*file, error) {
	f := &file{name: listed.Name, listed: listed, stamp: listed.Stamp, settled: listed.Stamp.SettledBy(time.Now()), recipe: listed.Recipe()}
	var own uint64
	var err error
	if known == nil && f.settled {
		f.content, own, err = source.ReadAndHash(s.pool, listed)
		return f, s.takeContent(f, nil, own, err)
	}
	if own, err = source.Hash(s.pool, listed); err != nil {
		return f, err
	}
	if known != nil {
		if f.inputs, err = s.prober.Probe(s.pool, listed, known.inputs); err != nil {
			return f, err
		}
		f.hash = listed.Sum(own, f.inputs)
		if f.hash == known.hash && !known.provisional && (known.content != nil || !needed) {
			f.hasFaces, f.origins, f.held = known.hasFaces, known.origins, known.held
			return f, s.checkInputs(f)
		}
	}
	var earlier *source.Content
	if known != nil {
		earlier = known.content
	}
	f.content, err = source.ReadAgain(s.pool, listed, earlier)
	return f, s.takeContent(f, known, own, err)
}

// takeContent completes a file that has just been read, given the hash of its own bytes and the error of reading it.
func (s *surveyor) takeContent(f, known *file, own uint64, err error) error {
	if err == nil || f.content.Inputs != nil {
		f.inputs = f.content.Inputs
	}
	if err := cmp.Or(s.checkInputs(f), err); err != nil {
		return err
	}
	f.hash, f.hasFaces, f.bytes = f.listed.Sum(own, f.inputs), f.content.HasFaces(), f.content.Bytes()
	f.origins, f.provisional = f.content.Origins, f.content.IsProvisional()
	if !f.hasFaces && known != nil && known.hasFaces && !s.hasRested(f) {
		return diag.New("source_unsettled", "the file has lost all its faces; it may still be being written").In(f.name, 0)
	}
	return nil
}

// checkInputs refuses inputs that are newer than the listing, since they may belong with a newer source file.
func (s *surveyor) checkInputs(f *file) error {
	for _, input := range f.inputs {
		if listed, ok := s.Listing.Inputs[source.Need{Of: f.listed.Path, Input: input}.Path()]; ok && listed != input.Stamp {
			return source.Changed(f.name)
		}
	}
	return nil
}

func (s *surveyor) hasRested(f *file) bool {
	return s.Settled == nil || s.Settled(f.listed) && !slices.ContainsFunc(f.inputs, func(input source.Input) bool {
		return !s.Settled(source.File{Path: source.Need{Of: f.listed.Path, Input: input}.Path()})
	})
}

// adopt makes files the tracker's own.
func (t *Tracker) adopt(files []*file) {
	listed := make(map[string]*file, len(files))
	for _, f := range files {
		listed[f.name] = f
		if t.files[f.name] != f {
			t.unsaved[fileKey(f.name)] = true
		}
	}
	for name := range t.files {
		if listed[name] == nil {
			t.unsaved[fileKey(name)] = true
		}
	}
	t.files = listed
}
