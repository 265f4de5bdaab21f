package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"navwatch/bench/internal/geom"
)

// sink receives the world one cell at a time.
type sink interface {
	writeCell(cell) error
	close() error
}

var formats = map[string]func(dir string) (sink, error){
	"obj":    func(dir string) (sink, error) { return newOBJFile(filepath.Join(dir, "world.obj")) },
	"glb":    func(dir string) (sink, error) { return newGLBFile(filepath.Join(dir, "world.glb")) },
	"chunks": newChunkFolder,
}

// export writes the world in the named formats, with pairs.txt and info.json.
func export(w *world, dir string, formatNames []string) error {
	for _, name := range formatNames {
		if formats[name] == nil {
			return fmt.Errorf("unknown format %q: choose from obj, chunks and glb", name)
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	sinks := map[string]sink{"info": newInfoFile(w, filepath.Join(dir, "info.json"))}
	err := func() error {
		for _, name := range formatNames {
			if sinks[name] != nil {
				continue
			}
			s, err := formats[name](dir)
			if err != nil {
				return err
			}
			sinks[name] = s
		}
		return stream(w, sinks)
	}()
	for _, s := range sinks {
		err = errors.Join(err, s.close())
	}
	if err != nil {
		return err
	}
	return writePairs(w, filepath.Join(dir, "pairs.txt"))
}

func stream(w *world, sinks map[string]sink) error {
	for c := range w.cells {
		for _, s := range sinks {
			if err := s.writeCell(c); err != nil {
				return err
			}
		}
	}
	return nil
}

func writePairs(w *world, path string) error {
	var text bytes.Buffer
	for _, p := range w.pairs() {
		fmt.Fprintf(&text, "%.3f %.3f %.3f %.3f %.3f %.3f\n", p[0].X, p[0].Y, p[0].Z, p[1].X, p[1].Y, p[1].Z)
	}
	return os.WriteFile(path, text.Bytes(), 0o666)
}

// infoFile gathers the contents of info.json.
type infoFile struct {
	path      string
	Size      int    `json:"size"`
	Seed      uint64 `json:"seed"`
	Triangles int    `json:"triangles"`
	Objects   int    `json:"objects"`
	Bounds    struct {
		Min geom.Point `json:"min"`
		Max geom.Point `json:"max"`
	} `json:"bounds"`
	Crate struct {
		Name     string     `json:"name"`
		Chunk    string     `json:"chunk"`
		Position geom.Point `json:"position"` // centre of its base
	} `json:"crate"`
	PairKinds []string `json:"pair_kinds"`
}

func newInfoFile(w *world, path string) *infoFile {
	f := &infoFile{path: path, Size: w.size, Seed: w.seed, PairKinds: pairKinds}
	f.Bounds.Min, f.Bounds.Max = geom.EmptyBox().Min, geom.EmptyBox().Max
	return f
}

func (f *infoFile) writeCell(c cell) error {
	for _, o := range c.objects {
		f.Objects++
		f.Triangles += len(o.model.mesh.Faces)
		for _, p := range o.worldVerts() {
			(*geom.Box)(&f.Bounds).Include(p)
		}
		if o.name == movableCrateName {
			f.Crate.Name, f.Crate.Chunk, f.Crate.Position = o.name, chunkFile(c.x, c.z), o.position.Point()
		}
	}
	return nil
}

func (f *infoFile) close() error {
	text, err := json.MarshalIndent(f, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(f.path, append(text, '\n'), 0o666)
}
