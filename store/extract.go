package store

import (
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/store/internal/boltfile"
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
		if checks := r.Summary(ChecksSummary); len(checks) > 0 {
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
	if mesh.Directory, err = r.Directory(mesh); err != nil {
		return err
	}
	// The stitch records have the links that were kept, so nothing need name all that were generated.
	mesh.Links, mesh.Records = 0, make(map[geom.Coord]TileRecord, len(world.Stored))
	blocks := map[geom.Coord]bool{}
	for _, t := range world.Stored {
		t.LinkKey = tile.Key{}
		mesh.Records[t.Coord] = t.TileRecord
		blocks[BlockOf(t.Coord)] = true
		x.tiles.put(t.Key, t.Built)
	}
	mesh.reindex(new(batch), blocks)
	return nil
}

// LockFile returns the lock file that builds keep beside a store, or "" if there is no such file or no store.
func LockFile(path string) string {
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return boltfile.LockFile(path)
}

// isBuildSummary reports whether only builds use a summary, so that an extract lacks it.
func isBuildSummary(name string) bool { return name != ReportSummary && name != ChecksSummary }

// IsExtract reports whether a store is as [Extract.WriteTo] left it. Any build adds summaries of its own.
func IsExtract(ctx context.Context, path string) (bool, error) {
	if LockFile(path) != "" {
		return false, nil
	}
	c, err := Inspect(ctx, path)
	if err != nil {
		return false, err
	}
	return !slices.ContainsFunc(slices.Collect(maps.Keys(c.summaries)), isBuildSummary), nil
}

// WriteTo writes a store that holds the extract.
func (x *Extract) WriteTo(w io.Writer) (int64, error) {
	folder, err := os.MkdirTemp("", "navwatch-") // bbolt writes only to a file of its own
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "tiles.db")
	if _, err := fillDraft(path, nil, x.records()); err != nil {
		return 0, err
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return io.Copy(w, file)
}
