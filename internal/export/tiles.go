package export

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"

	"navwatch/internal/base/atomicfile"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/config/exportformat"
	"navwatch/internal/config/tilepath"
	"navwatch/internal/export/detour"
	"navwatch/internal/source"
	"navwatch/manifest"
)

// writeTiles brings up to date a file for each tile that has ground, at a path with {i} and {j} in it, and an index
// beside them. It touches only files that differ, and removes navwatch's own files whose tile is gone.
//
// The index only saves work. What a file holds is checked against it and whose a file is shows in the file, so the next
// export repairs whatever a kill has left.
func (x *Exporter) writeTiles(ctx context.Context, e manifest.Export, format exportformat.Format, record *Record) (*Summary, error) {
	pattern, err := tilepath.Parse(e.Path)
	if err != nil {
		return nil, diag.New("bad_value", "the path %v", err).In(e.Path, 0)
	}
	old := readIndex(pattern)
	old.Tiles = record.intact(pattern, old.Tiles)
	plan := &tilePlan{pattern: pattern, export: e, store: x.Store, summary: newSummary(pattern.Path(pattern.Index()), format)}
	if err := plan.read(ctx, old); err != nil {
		return nil, err
	}
	files := &atomicfile.Batch{Folder: pattern.Folder}
	defer files.Close()
	if err := plan.stage(ctx, files); err != nil {
		return nil, err
	}
	for _, path := range files.Paths {
		if err := x.Guard(path); err != nil {
			return nil, err
		}
	}
	gone := slices.DeleteFunc(leftovers(pattern, plan.index.Tiles), func(path string) bool { return x.Guard(path) != nil })
	plan.summary.Removed = len(gone)
	if len(files.Paths)+len(gone) > 0 {
		if err := x.BeforeChange(); err != nil {
			return nil, err
		}
	}
	return plan.summary, unwritable("", files.Commit(gone))
}

// stage puts the index last, so that an engine that watches it finds all that it lists.
func (p *tilePlan) stage(ctx context.Context, files *atomicfile.Batch) error {
	put := func(name string, data []byte) (bool, error) {
		differs, err := files.Put(p.pattern.Path(name), data)
		if differs {
			p.summary.Bytes += int64(len(data))
		}
		return differs, unwritable(p.pattern.Path(name), err)
	}
	for _, stale := range p.stale {
		if err := ctx.Err(); err != nil {
			return err
		}
		data, err := p.encode(ctx, stale)
		if err != nil {
			return err
		}
		listed := &p.index.Tiles[stale.listed]
		if listed.Hash = hashOf(data); listed.Hash == p.held[listed.Tile].Hash {
			continue
		}
		if differs, err := put(listed.File, data); err != nil {
			return err
		} else if differs {
			p.summary.Written++
		}
	}
	if p.index.Params != nil {
		if _, err := put(p.pattern.Params(), p.index.Params.Bytes()); err != nil {
			return err
		}
	}
	text, err := json.Marshal(p.index)
	if err != nil {
		return err
	}
	// A line for each tile suits version control. Within a string the quotes would be escaped.
	_, err = put(p.pattern.Index(), append(bytes.ReplaceAll(text, []byte(`{"tile":`), []byte("\n"+`{"tile":`)), '\n'))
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
