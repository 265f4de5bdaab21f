package tracker

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/scene"
	"navwatch/internal/source"
)

// wanted is the objects of one file that are to be binned.
type wanted struct {
	file    *file
	objects []*object
	err     error
}

// Load reads and bins what is needed to fill the inputs of some of a grid's tiles: those objects that they see and that
// the tracker knows only by their summaries. The inputs can be filled until the next update or [Tracker.Release].
func (t *Tracker) Load(ctx context.Context, grid *AgentGrid, tiles []geom.Coord, jobs int) error {
	pool, files := parallel.NewPool(ctx, jobs), t.wantedFor(grid, tiles)
	isParsed := func(w *wanted) bool { return w.file.content != nil }
	unread := slices.DeleteFunc(slices.Clone(files), isParsed)
	parsed := slices.DeleteFunc(slices.Clone(files), func(w *wanted) bool { return !isParsed(w) })
	load := func(w *wanted) (bytes int64) {
		w.err = diag.Guard(w.file.name, "", func() (err error) {
			bytes, err = t.loadFile(pool, w.file, w.objects)
			return err
		})
		return bytes
	}
	failed := false
	bin := func(wave []*wanted, last bool) error {
		var objects []*object
		for _, w := range wave {
			objects, failed = append(objects, w.objects...), failed || w.err != nil
		}
		if !failed { // or else the rest are read only for their errors
			if err := grid.bin(pool, objects, t.world.Frame); err != nil {
				return err
			}
		}
		if last {
			return nil
		}
		return t.makeRoom(pool, nil)
	}
	// What is parsed already comes first, before it must make room for the rest.
	if err := pool.Each(len(parsed), func(i int) error { load(parsed[i]); return pool.Err() }); err != nil {
		return err
	}
	if err := bin(parsed, len(unread) == 0); err != nil {
		return err
	}
	if err := inWaves(pool, t.memory.waveBytes(), unread, func(w *wanted) int64 { return w.file.listed.ExpectedBytes() }, load, bin); err != nil {
		return err
	}
	var problems []error
	for _, w := range files {
		problems = append(problems, w.err)
	}
	return errors.Join(problems...)
}

// wantedFor returns the files that some tiles need, in the order of their names.
func (t *Tracker) wantedFor(grid *AgentGrid, tiles []geom.Coord) []*wanted {
	seen, files := map[*object]bool{}, map[string]*wanted{}
	for _, c := range tiles {
		for _, o := range grid.at(c).objects {
			if o.on(grid.id).fillsInputs() || seen[o] {
				continue
			}
			w := files[o.owner.fileName]
			if w == nil {
				w = &wanted{file: t.files[o.owner.fileName]}
				files[o.owner.fileName] = w
			}
			w.objects, seen[o] = append(w.objects, o), true
		}
	}
	return slices.SortedFunc(maps.Values(files), func(a, b *wanted) int { return cmp.Compare(a.file.name, b.file.name) })
}

// loadFile gives their geometry to the placements of some of a file's objects, and returns the memory that this takes.
func (t *Tracker) loadFile(pool *parallel.Pool, f *file, objects []*object) (bytes int64, err error) {
	for _, o := range objects {
		p := o.owner
		if p.loaded {
			continue
		}
		if f.content == nil {
			if err := f.readAgain(pool); err != nil {
				return 0, err
			}
		}
		placement, err := scene.Place(pool, f.content, p.source, t.world)
		if err != nil {
			return 0, err
		}
		placed := placement.Objects
		if !slices.EqualFunc(p.objects, placed, func(o *object, placed scene.Object) bool { return o.id == placed.ID() }) {
			// The file has changed under its stamp, so the next update must not believe its hash either.
			f.held, f.settled, f.hash = held{}, false, ^f.hash
			return 0, source.Changed(f.name)
		}
		for i, o := range p.objects {
			o.placed = &placed[i]
		}
		p.loaded, p.bytes = true, placedBytes(&placement, len(p.layouts))
		bytes += p.bytes
	}
	t.memory.note(f, f.bytes+bytes)
	return f.bytes + bytes, nil
}

func (f *file) readAgain(pool *parallel.Pool) error {
	content, err := source.Read(pool, f.listed)
	if err == nil && f.listed.Sum(0, content.Inputs) != f.listed.Sum(0, f.inputs) {
		err = source.Changed(f.name)
	}
	if err != nil {
		f.settled = false
		return err
	}
	f.content, f.bytes = content, content.Bytes()
	return nil
}
