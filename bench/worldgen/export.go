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

var formats = map[string]func(w *world, dir string) error{"obj": writeOBJ, "glb": writeGLB, "chunks": writeChunks}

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
	for _, name := range formatNames {
		if err := formats[name](w, dir); err != nil {
			return err
		}
	}
	return errors.Join(writeInfo(w, dir), writePairs(w, dir))
}

func writePairs(w *world, dir string) error {
	var text bytes.Buffer
	for _, p := range w.pairs() {
		fmt.Fprintf(&text, "%.3f %.3f %.3f %.3f %.3f %.3f\n", p[0].X, p[0].Y, p[0].Z, p[1].X, p[1].Y, p[1].Z)
	}
	return os.WriteFile(filepath.Join(dir, "pairs.txt"), text.Bytes(), 0o666)
}

// infoFile is the contents of info.json.
type infoFile struct {
	Size      int      `json:"size"`
	Seed      uint64   `json:"seed"`
	Triangles int      `json:"triangles"`
	Objects   int      `json:"objects"`
	Bounds    geom.Box `json:"bounds"`
	Crate     struct {
		Name     string     `json:"name"`
		Chunk    string     `json:"chunk"`
		Position geom.Point `json:"position"` // center of its base
	} `json:"crate"`
	PairKinds []string `json:"pair_kinds"`
}

func writeInfo(w *world, dir string) error {
	f := infoFile{Size: w.size, Seed: w.seed, Bounds: geom.EmptyBox(), PairKinds: pairKinds}
	for c := range w.cells {
		for _, o := range c.objects {
			f.Objects++
			f.Triangles += len(o.model.mesh.Faces)
			for _, p := range o.worldVerts() {
				f.Bounds.Include(p)
			}
			if o.name == movableCrateName {
				f.Crate.Name, f.Crate.Chunk, f.Crate.Position = o.name, chunkFile(c.x, c.z), o.position.Point()
			}
		}
	}
	text, err := json.MarshalIndent(f, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "info.json"), append(text, '\n'), 0o666)
}
