package store

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"navwatch/internal/base/geom"
)

// Extract is a copy of a generation without a store's caches.
type Extract struct{ Contents }

// ReadExtract copies one agent's part of the current generation, or all of it if the name is "".
func ReadExtract(ctx context.Context, path, agent string) (*Extract, error) {
	x := &Extract{noContents()}
	err := Read(ctx, path, func(r *Reader) error {
		g, mesh, err := r.Mesh(agent)
		if err != nil {
			return err
		}
		if agent != "" && len(g.Meshes) > 1 {
			g.Meshes = []Mesh{*mesh}
		} else if report := r.Report(); len(report) > 0 { // it describes all agents
			x.summaries[ReportSummary] = report
		}
		if checks := r.summary(ChecksSummary); len(checks) > 0 {
			x.summaries[ChecksSummary] = checks
		}
		x.current = g
		for i := range g.Meshes {
			if err := x.copyTiles(r, &g.Meshes[i]); err != nil {
				return err
			}
		}
		return nil
	})
	return x, err
}

func (x *Extract) copyTiles(r *Reader, mesh *Mesh) error {
	world, err := r.World(mesh.Agent.Name, nil)
	if err != nil {
		return err
	}
	tiles := world.Stored
	mesh.Records = make(map[geom.Coord]TileRecord, len(tiles))
	blocks := map[geom.Coord]bool{}
	for _, t := range tiles {
		mesh.Records[t.Coord], blocks[BlockOf(t.Coord)] = TileRecord{TileSummary: t.TileSummary, Stitch: t.Stitch, Sources: t.Sources, Links: t.links}, true
		x.tiles.put(t.Key, t.Built, 0)
	}
	// The stitch records have the links that were kept, so the rows need not name all that were generated.
	mesh.Links = 0
	mesh.reindex(new(batch), blocks)
	return nil
}

// isBuiltInto reports whether builds keep a store at path, as opposed to a copy of one lying there.
func isBuiltInto(path string) bool { return LockFile(path) != "" }

// LockFile returns the one that a writer has left beside a file, or "".
func LockFile(path string) string {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return ""
	}
	for _, lock := range []string{path + lockSuffix, target + lockSuffix} {
		if _, err := os.Stat(lock); err == nil {
			return lock
		}
	}
	return ""
}

// IsExtract reports whether a store is as [Extract.WriteTo] left it. Any build adds summaries of its own.
func IsExtract(ctx context.Context, path string) (bool, error) {
	if isBuiltInto(path) {
		return false, nil
	}
	c, err := Inspect(ctx, path)
	if err != nil {
		return false, err
	}
	for name := range c.summaries {
		if name != ReportSummary && name != ChecksSummary {
			return false, nil
		}
	}
	return true, nil
}

// WriteTo writes a store that holds the extract.
func (x *Extract) WriteTo(w io.Writer) (int64, error) {
	folder, err := os.MkdirTemp("", "navwatch-") // bbolt writes only to a file of its own
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "tiles.db")
	if err := writeFile(path, x.records()); err != nil {
		return 0, err
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return io.Copy(w, file)
}
