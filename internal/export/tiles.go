package export

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/config/tilepath"
	"navwatch/internal/export/detour"
	"navwatch/internal/source"
)

// TileOptions say what [TileFiles] writes, and how it treats the files that it finds.
type TileOptions struct {
	Options
	// Store is the file to read, and Agent whose navmesh; "" is the default agent.
	Store, Agent string
	// Spare, if set, is asked about each file before any changes. Its error keeps a file from being removed, and fails
	// the export if the file has to be replaced.
	Spare func(path string) error
	// Changing, if set, is called before the first file changes. Its error fails the export.
	Changing func() error
	// Seen, if set, saves reading files back. Pass the same one to each export of a path.
	Seen *Seen
}

// TileSummary describes an export with a file for each tile. Its File is the index, and its Bytes those written.
type TileSummary struct {
	*Summary
	Generation uint64 `json:"generation"`
	Agent      string `json:"agent"`
	Tiles      int    `json:"tiles"`
	Polygons   int    `json:"polygons"`
	// Written and Removed count tiles' files.
	Written int `json:"written"`
	Removed int `json:"removed"`
	// Decoded counts the tiles that had to be read from the store.
	Decoded int `json:"-"`
}

// TileFiles brings up to date a file for each tile that has ground, at a path with {i} and {j} in it, and an index
// beside them. It touches only files that differ, and removes those of navwatch's whose tile is gone.
//
// The index only saves work. What a file holds is checked against it and whose a file is shows in the file, so the next
// export mends whatever a kill has left.
func TileFiles(ctx context.Context, path string, options TileOptions) (*TileSummary, error) {
	format, err := FormatOf(path)
	if err != nil {
		return nil, err
	}
	pattern, err := tilepath.Parse(path)
	if err != nil {
		return nil, diag.New("bad_value", "the path %v", err).In(path, 0)
	}
	if options.Spare == nil {
		options.Spare = func(string) error { return nil }
	}
	if options.Seen == nil {
		options.Seen = &Seen{}
	}
	old := readIndex(pattern)
	old.Tiles = options.Seen.intact(pattern, old.Tiles)
	plan, err := planTiles(ctx, pattern, format, old, options)
	if err != nil {
		return nil, err
	}
	files := &batch{folder: pattern.Folder}
	defer files.close()
	if err := plan.stage(ctx, files); err != nil {
		return nil, err
	}
	for _, path := range files.paths {
		if err := options.Spare(path); err != nil {
			return nil, err
		}
	}
	gone := slices.DeleteFunc(leftovers(pattern, plan.index.Tiles), func(path string) bool { return options.Spare(path) != nil })
	plan.summary.Removed, plan.summary.Bytes = len(gone), files.bytes
	if options.Changing != nil && len(files.paths)+len(gone) > 0 {
		if err := options.Changing(); err != nil {
			return nil, err
		}
	}
	return plan.summary, files.commit(gone)
}

// stage puts the index last, so that an engine that watches it finds all that it lists.
func (p *tilePlan) stage(ctx context.Context, files *batch) error {
	for _, job := range p.jobs {
		if err := ctx.Err(); err != nil {
			return err
		}
		data, err := p.encode(job)
		if err != nil {
			return err
		}
		listed := &p.index.Tiles[job.listed]
		if listed.Hash = hashOf(data); listed.Hash == job.held.Hash {
			continue
		}
		if differs, err := files.put(p.pattern.Path(listed.File), data); err != nil {
			return err
		} else if differs {
			p.summary.Written++
		}
	}
	if p.index.Params != nil {
		if _, err := files.put(p.pattern.Path(p.pattern.Params()), p.index.Params.Bytes()); err != nil {
			return err
		}
	}
	text, err := json.Marshal(p.index)
	if err != nil {
		return err
	}
	// A line for each tile suits version control. Within a string the quotes would be escaped.
	_, err = files.put(p.summary.File, append(bytes.ReplaceAll(text, []byte(`{"tile":`), []byte("\n"+`{"tile":`)), '\n'))
	return err
}

// leftovers returns the files that navwatch wrote for other tiles than those listed.
func leftovers(pattern tilepath.Pattern, listed []indexTile) (paths []string) {
	wanted := make(map[string]bool, len(listed))
	for _, t := range listed {
		wanted[t.File] = true
	}
	for _, name := range pattern.Existing() {
		if !wanted[name] && isMarked(pattern.Path(name)) {
			paths = append(paths, pattern.Path(name))
		}
	}
	return paths
}

func isMarked(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := filestamp.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 256)) // what cannot be read shows no mark
	return detour.Marked(head) || bytes.Contains(head, []byte(source.ExportMark))
}
