package tracker

import (
	"math"
	"strings"

	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene"
	"navwatch/internal/source"
	"navwatch/tiling"
)

// A file's summary is small and apart from those of its placements, since its stamp changes more often than they do.
const (
	filePrefix      = "f"
	placementPrefix = "p"
)

func fileKey(name string) string { return filePrefix + name }

// placementKey tells apart a file's placements by their settings, and equal ones by how many came before.
func placementKey(name string, id uint64, repeat int) string {
	w := append(make(wire.Writer, 0, len(name)+16), placementPrefix...)
	w.Text(name)
	w.Hash(id)
	w.Count(repeat)
	return string(w)
}

// Restore returns the tracker that summaries describe. It passes over any that is damaged, and so reads that file again.
func Restore(traits tiling.MethodTraits, summaries map[string][]byte) *Tracker {
	t := New(traits)
	for key, value := range summaries {
		r := wire.NewReader(value)
		if name, ok := strings.CutPrefix(key, filePrefix); ok {
			t.files[name] = decodeFile(name, r)
			if r.Close() != nil {
				delete(t.files, name)
				t.unsaved[key] = true
			}
		} else if strings.HasPrefix(key, placementPrefix) {
			t.placements[key] = decodePlacement(key, r)
			if r.Close() != nil {
				delete(t.placements, key)
				t.unsaved[key] = true
			}
		} else if key == shapesSummary {
			t.storedShapes = decodeShapes(r)
		}
	}
	for _, p := range t.placements {
		t.savedMarkup.Append(&p.annotations.Markup)
	}
	return t
}

// Rebase tells the tracker that the store holds these summaries, which are not its own.
func (t *Tracker) Rebase(summaries map[string][]byte) {
	for key := range summaries {
		if strings.HasPrefix(key, filePrefix) || strings.HasPrefix(key, placementPrefix) {
			t.unsaved[key] = true
		}
	}
	for name := range t.files {
		t.unsaved[fileKey(name)] = true
	}
	for key := range t.placements {
		t.unsaved[key] = true
	}
}

// Unsaved returns the summaries that may have changed since the tracker was last saved; nil for one that is gone.
func (t *Tracker) Unsaved() map[string][]byte {
	summaries := make(map[string][]byte, len(t.unsaved))
	for key := range t.unsaved {
		summaries[key] = nil
		if p := t.placements[key]; p != nil {
			summaries[key] = p.encode()
		} else if name, ok := strings.CutPrefix(key, filePrefix); ok && t.files[name] != nil {
			summaries[key] = t.files[name].encode()
		} else if key == shapesSummary {
			summaries[key] = t.encodeShapes()
		}
	}
	return summaries
}

// Saved tells the tracker that the store holds its summaries, and a navmesh built from it.
func (t *Tracker) Saved() {
	t.unsaved, t.savedMarkup = map[string]bool{}, t.markup
	for _, grid := range t.grids {
		grid.touched, grid.blamed = map[geom.Coord][]Cause{}, nil
	}
}

// encode leaves out a stamp that proves nothing, so that a build which finds nothing new writes nothing.
func (f *file) encode() []byte {
	var w wire.Writer
	w.Hash(f.hash)
	w.Bool(f.hasFaces)
	w.Hash(f.recipe)
	encodeStamp(&w, f.stamp, f.settled)
	wire.WriteList(&w, f.inputs, func(input source.Input) {
		w.Text(input.Name)
		w.Hash(input.Hash)
		w.Bool(input.Part)
		encodeStamp(&w, input.Stamp, input.Settled)
	})
	wire.WriteList(&w, f.origins, func(origin mesh.Origin) {
		w.Text(origin.File)
		wire.WriteList(&w, origin.Objects, w.Text)
		w.Bool(origin.Whole)
	})
	w.Bool(f.provisional)
	return w
}

func decodeFile(name string, r *wire.Reader) *file {
	f := &file{name: name, hash: r.Hash(), hasFaces: r.Bool(), recipe: r.Hash()}
	f.stamp, f.settled = decodeStamp(r)
	f.inputs = wire.ReadList(r, func() source.Input {
		input := source.Input{Name: r.Text(), Hash: r.Hash(), Part: r.Bool()}
		input.Stamp, input.Settled = decodeStamp(r)
		return input
	})
	f.origins = wire.ReadList(r, func() mesh.Origin {
		return mesh.Origin{File: r.Text(), Objects: wire.ReadList(r, r.Text), Whole: r.Bool()}
	})
	f.provisional = r.Bool()
	return f
}

func encodeStamp(w *wire.Writer, s filestamp.Stamp, settled bool) {
	w.Bool(settled)
	if settled {
		wire.WriteEach(w.Uint, uint64(s.Size), uint64(s.Modified), uint64(s.Changed), s.Identity)
	}
}

func decodeStamp(r *wire.Reader) (s filestamp.Stamp, settled bool) {
	if !r.Bool() {
		return s, false
	}
	return filestamp.Stamp{Size: int64(r.Uint()), Modified: int64(r.Uint()), Changed: int64(r.Uint()), Identity: r.Uint()}, true
}

// FileNames returns the names of the files that summaries describe, and of those that Godot scenes among them need.
func FileNames(summaries map[string][]byte) (names []string) {
	for key, summary := range summaries {
		if name, ok := strings.CutPrefix(key, filePrefix); ok {
			names = append(names, name)
			if source.IsGodotScene(name) {
				for _, input := range decodeFile(name, wire.NewReader(summary)).inputs {
					names = append(names, input.NameBeside(name))
				}
			}
		}
	}
	return names
}

func (p *placement) encode() []byte {
	w := make(wire.Writer, 0, 64+p.annotations.EncodedBytes()+len(p.objects)*(80+70*len(p.layouts)))
	w.Text(p.fileName)
	w.Hash(p.hash)
	wire.WriteList(&w, p.layouts, w.Hash)
	wire.WriteList(&w, p.matched, w.Bool)
	w.Hash(p.names)
	p.annotations.Encode(&w)
	wire.WriteList(&w, p.objects, func(o *object) {
		w.Text(o.name)
		w.Count(o.line)
		w.Hash(o.id)
		w.Count(o.triangles)
		for axis := range 3 {
			w.Float(o.box.Min[axis])
			w.Float(o.box.Max[axis])
		}
		for i := range o.binnings {
			encodeFootprint(&w, &o.binnings[i].Footprint)
		}
	})
	return w
}

func decodePlacement(key string, r *wire.Reader) *placement {
	p := &placement{key: key, fileName: r.Text(), hash: r.Hash()}
	keyed := wire.NewReader([]byte(strings.TrimPrefix(key, placementPrefix)))
	r.Require(keyed.Text() == p.fileName) // the tracker finds a placement by its key, and its file by this name
	p.layouts = wire.ReadList(r, r.Hash)
	p.matched = wire.ReadList(r, r.Bool)
	p.names = r.Hash()
	p.annotations = scene.DecodeAnnotations(r, p.fileName)
	p.objects = wire.ReadList(r, func() *object {
		o := &object{owner: p, name: r.Text(), line: int(r.Index(math.MaxInt32)), id: r.Hash(), triangles: int(r.Index(math.MaxInt32))}
		for axis := range 3 {
			o.box.Min[axis], o.box.Max[axis] = r.Float(), r.Float()
		}
		for range p.layouts {
			o.binnings = append(o.binnings, binning{Footprint: decodeFootprint(r)})
		}
		return o
	})
	p.total()
	return p
}

func encodeFootprint(w *wire.Writer, f *tiling.Footprint) {
	w.Float(f.Facing.Up)
	w.Float(f.Facing.Down)
	wire.WriteList(w, f.Hashes, func(h tiling.TileHash) {
		w.Coord(h.Coord)
		w.Hash(h.Low)
		w.Hash(h.High)
		w.Uint(uint64(h.Count))
	})
}

func decodeFootprint(r *wire.Reader) (f tiling.Footprint) {
	f.Facing = tiling.Facing{Up: r.Float(), Down: r.Float()}
	f.Hashes = wire.ReadList(r, func() tiling.TileHash {
		return tiling.TileHash{
			Coord:       r.Coord(),
			PartialHash: tiling.PartialHash{Low: r.Hash(), High: r.Hash(), Count: int64(r.Index(math.MaxInt32))},
		}
	})
	return f
}
