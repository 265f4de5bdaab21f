// Package export writes a navmesh to a file, in the format that the file's extension names.
//
// Every format starts from a [tile.World] and leaves its dropped pieces out. Files are replaced in one step, so an
// engine that watches one never loads half of it.
package export

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"navwatch/internal/atomicfile"
	"navwatch/internal/diag"
	"navwatch/internal/export/detour"
	"navwatch/internal/export/picture"
	"navwatch/internal/tile"
)

// Format is a kind of file, named by its extension.
type Format string

// The formats.
const (
	OBJ    Format = "obj"
	PNG    Format = "png"
	Detour Format = "navmesh"
)

// FormatOf returns the format that a path's extension names, in any case.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if !slices.Contains([]Format{OBJ, PNG, Detour}, format) {
		return "", diag.New("unknown_format",
			"the extension names no known format; use .obj (a mesh), .png (a picture) or .navmesh (Detour)").In(path, 0)
	}
	return format, nil
}

// Options are the settings that only some formats use.
type Options struct {
	Picture picture.Options
}

// Summary describes a finished export.
type Summary struct {
	File       string `json:"file"`
	Format     Format `json:"format"`
	Bytes      int64  `json:"bytes"`
	Generation uint64 `json:"generation"`
	Agent      string `json:"agent"`
	// Tiles, Polygons and Islands count the navmesh, whatever the format makes of it.
	Tiles    int               `json:"tiles"`
	Polygons int               `json:"polygons"`
	Islands  int               `json:"islands"`
	Warnings []diag.Diagnostic `json:"warnings"`
}

// File writes the world to path. If it fails, or the context ends first, an existing file stays as it was.
func File(ctx context.Context, path string, world *tile.World, options Options) (*Summary, error) {
	format, err := FormatOf(path)
	if err != nil {
		return nil, err
	}
	summary := summarise(world)
	summary.File, summary.Format = path, format
	err = atomicfile.Write(path, func(file io.Writer) error {
		w := &meter{ctx, file, &summary.Bytes}
		switch format {
		case PNG:
			return picture.Write(w, world, options.Picture)
		case Detour:
			warnings, err := detour.Write(w, world)
			summary.Warnings = append(summary.Warnings, warnings...)
			return err
		default:
			return writeOBJ(w, world)
		}
	})
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		err = diag.New("write_failed", "cannot write the file (%v); check the path, its permissions and the free space", fault.Err).In(path, 0)
	}
	if err != nil {
		return nil, err
	}
	return summary, nil
}

func summarise(world *tile.World) *Summary {
	summary := &Summary{Generation: world.Generation, Agent: world.Agent.Name, Warnings: []diag.Diagnostic{}}
	islands := map[tile.Component]bool{}
	for _, placed := range world.Tiles {
		before := summary.Polygons
		for _, polygon := range placed.Tile.Polygons {
			if piece := placed.Stitch.Pieces[polygon.Piece]; !piece.Dropped {
				islands[piece.Component] = true
				summary.Polygons++
			}
		}
		summary.Tiles += min(1, summary.Polygons-before)
	}
	if summary.Islands = len(islands); summary.Islands == 0 {
		summary.Warnings = append(summary.Warnings, *diag.New("empty_navmesh",
			`the navmesh is empty; see the warnings of "navwatch build"`))
	}
	return summary
}

// meter counts what is written, and stops writing when its context ends.
type meter struct {
	ctx   context.Context
	to    io.Writer
	bytes *int64
}

func (m *meter) Write(data []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	*m.bytes += int64(len(data))
	return m.to.Write(data)
}
