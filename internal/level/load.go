package level

import (
	"context"
	"errors"
	"maps"
	"slices"

	"navwatch/internal/geom"
	"navwatch/internal/scene"
	"navwatch/internal/scene/work"
)

// Load reads and bins what is needed to fill the jobs of some of a layer's tiles: those objects that they see and that
// the level knows only by their summaries.
func (l *Level) Load(ctx context.Context, layer *Layer, tiles []geom.Coord, jobs int) error {
	var unbinned []*object
	seen, unloaded := map[*object]bool{}, map[string][]*placement{}
	for _, c := range tiles {
		for _, o := range layer.at(c).objects {
			if o.on(layer.id).whole != nil || seen[o] {
				continue
			}
			unbinned, seen[o] = append(unbinned, o), true
			if p := o.owner; !p.loaded && !slices.Contains(unloaded[p.fileName], p) {
				unloaded[p.fileName] = append(unloaded[p.fileName], p)
			}
		}
	}
	pool, names := work.NewPool(ctx, jobs), slices.Sorted(maps.Keys(unloaded))
	faults := make([]error, len(names))
	if err := pool.Each(len(names), func(i int) error {
		faults[i] = l.loadFile(pool, l.files[names[i]], unloaded[names[i]])
		return pool.Err()
	}); err != nil {
		return err
	}
	if err := errors.Join(faults...); err != nil {
		return err
	}
	return layer.bin(pool, unbinned, l.stage.Frame)
}

// loadFile gives placements' objects their geometry.
func (l *Level) loadFile(pool *work.Pool, f *file, placements []*placement) (err error) {
	if f.content == nil {
		f.content, err = scene.Read(pool, f.listed)
		if err == nil && f.listed.Sum(0, f.content.Inputs) != f.listed.Sum(0, f.inputs) {
			err = scene.Changed(f.name)
		}
		if err != nil {
			f.content, f.settled = nil, false
			return err
		}
	}
	for _, p := range placements {
		placement, err := f.content.Place(pool, p.source, l.stage)
		if err != nil {
			return err
		}
		placed := placement.Objects
		if !slices.EqualFunc(p.objects, placed, func(o *object, placed scene.Object) bool { return o.id == placed.ID() }) {
			// The file has changed under its stamp, so the next update must not believe its hash either.
			f.content, f.settled, f.hash = nil, false, ^f.hash
			return scene.Changed(f.name)
		}
		for i, o := range p.objects {
			o.placed = &placed[i]
		}
		p.loaded = true
	}
	return nil
}
