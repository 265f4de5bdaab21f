package tracker

import (
	"math"
	"strings"

	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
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
	w.Bytes([]byte(name))
	w.Hash(id)
	w.Count(repeat)
	return string(w)
}

// Restore returns the level that summaries describe. It passes over any that is damaged, and so reads that file again.
func Restore(traits tiling.MethodTraits, summaries map[string][]byte) *Tracker {
	l := New(traits)
	for key, value := range summaries {
		r := wire.NewReader(value)
		if name, ok := strings.CutPrefix(key, filePrefix); ok {
			if f := decodeFile(name, r); r.Close() == nil {
				l.files[name] = f
				continue
			}
		} else if strings.HasPrefix(key, placementPrefix) {
			if p := decodePlacement(key, r); r.Close() == nil {
				l.placements[key] = p
				continue
			}
		} else {
			if key == shapesSummary {
				l.storedShapes = decodeShapes(r)
			}
			continue
		}
		l.unsaved[key] = true
	}
	return l
}

// Rebase tells the level that the store holds these summaries, which are not its own.
func (l *Tracker) Rebase(summaries map[string][]byte) {
	for key := range summaries {
		if strings.HasPrefix(key, filePrefix) || strings.HasPrefix(key, placementPrefix) {
			l.unsaved[key] = true
		}
	}
	for name := range l.files {
		l.unsaved[fileKey(name)] = true
	}
	for key := range l.placements {
		l.unsaved[key] = true
	}
}

// Unsaved returns the summaries that may have changed since the level was last saved; nil for one that is gone.
func (l *Tracker) Unsaved() map[string][]byte {
	summaries := make(map[string][]byte, len(l.unsaved))
	for key := range l.unsaved {
		summaries[key] = nil
		if p := l.placements[key]; p != nil {
			summaries[key] = p.encode()
		} else if name, ok := strings.CutPrefix(key, filePrefix); ok && l.files[name] != nil {
			summaries[key] = l.files[name].encode()
		} else if key == shapesSummary {
			summaries[key] = l.encodeShapes()
		}
	}
	return summaries
}

// Saved tells the level that the store holds its summaries, and a navmesh built from it.
func (l *Tracker) Saved() {
	l.unsaved = map[string]bool{}
	for _, layer := range l.layers {
		layer.touched = map[geom.Coord][]Cause{}
	}
}

// encode leaves out a stamp that proves nothing, so that a build which finds nothing new writes nothing.
func (f *file) encode() []byte {
	var w wire.Writer
	w.Hash(f.hash)
	w.Bool(f.hasFaces)
	w.Hash(f.recipe)
	encodeStamp(&w, f.stamp, f.settled)
	w.Count(len(f.inputs))
	for _, input := range f.inputs {
		w.Bytes([]byte(input.Name))
		w.Hash(input.Hash)
		w.Bool(input.Part)
		encodeStamp(&w, input.Stamp, input.Settled)
	}
	return w
}

func decodeFile(name string, r *wire.Reader) *file {
	f := &file{name: name, hash: r.Hash(), hasFaces: r.Bool(), recipe: r.Hash()}
	f.stamp, f.settled = decodeStamp(r)
	for range r.Count() {
		input := source.Input{Name: string(r.Bytes()), Hash: r.Hash(), Part: r.Bool()}
		input.Stamp, input.Settled = decodeStamp(r)
		f.inputs = append(f.inputs, input)
	}
	return f
}

func encodeStamp(w *wire.Writer, s filestamp.Stamp, settled bool) {
	w.Bool(settled)
	if settled {
		for _, v := range [...]uint64{uint64(s.Size), uint64(s.Modified), uint64(s.Changed), s.Identity} {
			w.Uint(v)
		}
	}
}

func decodeStamp(r *wire.Reader) (s filestamp.Stamp, settled bool) {
	if !r.Bool() {
		return s, false
	}
	return filestamp.Stamp{Size: int64(r.Uint()), Modified: int64(r.Uint()), Changed: int64(r.Uint()), Identity: r.Uint()}, true
}

// FileNames returns those of the files that summaries describe.
func FileNames(summaries map[string][]byte) (names []string) {
	for key := range summaries {
		if name, ok := strings.CutPrefix(key, filePrefix); ok {
			names = append(names, name)
		}
	}
	return names
}

func (p *placement) encode() []byte {
	w := make(wire.Writer, 0, 64+len(p.objects)*(80+70*len(p.layouts)))
	w.Bytes([]byte(p.fileName))
	w.Hash(p.hash)
	w.Count(len(p.layouts))
	for _, layout := range p.layouts {
		w.Hash(layout)
	}
	w.Count(len(p.matched))
	for _, matched := range p.matched {
		w.Bool(matched)
	}
	w.Count(len(p.markers))
	for _, marker := range p.markers {
		w.Bytes([]byte(marker.Name))
		for _, x := range marker.At {
			w.Float(x)
		}
	}
	w.Count(len(p.objects))
	for _, o := range p.objects {
		w.Bytes([]byte(o.name))
		w.Hash(o.id)
		w.Count(o.triangles)
		for axis := range 3 {
			w.Float(o.box.Min[axis])
			w.Float(o.box.Max[axis])
		}
		for i := range o.binnings {
			encodeFootprint(&w, &o.binnings[i].Footprint)
		}
	}
	return w
}

func decodePlacement(key string, r *wire.Reader) *placement {
	p := &placement{key: key, fileName: string(r.Bytes()), hash: r.Hash(), layouts: wire.List[uint64](r)}
	keyed := wire.NewReader([]byte(strings.TrimPrefix(key, placementPrefix)))
	r.Require(string(keyed.Bytes()) == p.fileName) // the level finds a placement by one, and its file by the other
	for i := range p.layouts {
		p.layouts[i] = r.Hash()
	}
	p.matched = wire.List[bool](r)
	for i := range p.matched {
		p.matched[i] = r.Bool()
	}
	p.markers = wire.List[scene.Marker](r)
	for i := range p.markers {
		p.markers[i] = scene.Marker{Name: string(r.Bytes()), At: geom.Vec{r.Float(), r.Float(), r.Float()}, Origin: scene.Origin{File: p.fileName}}
	}
	p.objects = wire.List[*object](r)
	for i := range p.objects {
		o := &object{owner: p, name: string(r.Bytes()), id: r.Hash(), triangles: int(r.Index(math.MaxInt32))}
		for axis := range 3 {
			o.box.Min[axis], o.box.Max[axis] = r.Float(), r.Float()
		}
		if !r.Require(true) {
			return nil
		}
		o.binnings = make([]binning, len(p.layouts))
		for at := range o.binnings {
			o.binnings[at].Footprint = decodeFootprint(r)
		}
		p.objects[i] = o
	}
	p.total()
	return p
}

func encodeFootprint(w *wire.Writer, f *tiling.Footprint) {
	w.Float(f.Facing.Up)
	w.Float(f.Facing.Down)
	w.Count(len(f.Hashes))
	for _, share := range f.Hashes {
		w.Int(share.Coord.I)
		w.Int(share.Coord.J)
		w.Hash(share.Low)
		w.Hash(share.High)
		w.Uint(uint64(share.Count))
	}
}

func decodeFootprint(r *wire.Reader) tiling.Footprint {
	f := tiling.Footprint{Facing: tiling.Facing{Up: r.Float(), Down: r.Float()}, Hashes: wire.List[tiling.TileHash](r)}
	for i := range f.Hashes {
		f.Hashes[i] = tiling.TileHash{
			Coord:       geom.Coord{I: r.Int(), J: r.Int()},
			PartialHash: tiling.PartialHash{Low: r.Hash(), High: r.Hash(), Count: int64(r.Index(math.MaxInt32))},
		}
	}
	return f
}
