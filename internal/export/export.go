// Package export writes a layer to a file, in the format that the file's extension names.
//
// [File] writes the navmesh, without its dropped pieces, [TileFiles] the same with a file for each tile, and
// [StoreFile] a compact store. Any other layer is a mesh for [ModelFile], made from the scene or by [Solids]. Files
// are replaced in one step, so an engine that watches one never loads half of it.
package export

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"navwatch/internal/base/atomicfile"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/export/detour"
	"navwatch/internal/export/godot"
	"navwatch/internal/export/model"
	"navwatch/internal/export/picture"
	"navwatch/internal/tile"
)

// Format is a kind of file, named by its extension.
type Format string

// The formats.
const (
	OBJ    Format = "obj"
	GLB    Format = "glb"
	PNG    Format = "png"
	Detour Format = "navmesh"
	Godot  Format = "tres"
	Store  Format = "db"
)

// FormatOf returns the format that a path's extension names, in any case.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if !slices.Contains([]Format{OBJ, GLB, PNG, Detour, Godot, Store}, format) {
		return "", diag.New("unknown_format",
			"the extension names no known format; use .obj or .glb (a mesh), .png (a picture), .navmesh (Detour), .tres (Godot) or .db (a store)").In(path, 0)
	}
	return format, nil
}

// Options are the settings that only some formats use.
type Options struct {
	Picture picture.Options
	// Origin is in the manifest's frame, and is subtracted from every position. A picture has none.
	Origin geom.Vec
	// DetourRefs is 64 for a Detour whose references have that many bits. Any other value means 32.
	DetourRefs int
}

func (o Options) detour() detour.Options {
	return detour.Options{Origin: o.Origin, Wide: o.DetourRefs == 64}
}

// Summary describes a finished export. It has the counts of either a navmesh or a model.
type Summary struct {
	File   string `json:"file"`
	Format Format `json:"format"`
	Bytes  int64  `json:"bytes"`
	*NavmeshCounts
	*ModelCounts
	Warnings []diag.Diagnostic `json:"warnings"`
}

// NavmeshCounts describe the navmesh, whatever the format makes of it.
type NavmeshCounts struct {
	Generation uint64 `json:"generation"`
	Agent      string `json:"agent"`
	Tiles      int    `json:"tiles"`
	Polygons   int    `json:"polygons"`
	Islands    int    `json:"islands"`
}

// ModelCounts describe any other layer.
type ModelCounts struct {
	Objects   int `json:"objects"`
	Triangles int `json:"triangles"`
}

// File writes the navmesh to path. If it fails, or the context ends first, an existing file stays as it was.
func File(ctx context.Context, path string, world *tile.World, options Options) (*Summary, error) {
	return write(ctx, path, summarise(world), func(w io.Writer, format Format) ([]diag.Diagnostic, error) {
		return writeNavmesh(w, format, world, options)
	})
}

func writeNavmesh(w io.Writer, format Format, world *tile.World, options Options) ([]diag.Diagnostic, error) {
	switch format {
	case PNG:
		return nil, picture.Write(w, world, options.Picture)
	case Detour:
		return detour.Write(w, world, options.detour())
	case Godot:
		return godot.Write(w, world, options.Origin)
	case GLB:
		return model.OfNavmeshInFull(world).WriteGLB(w, options.Origin)
	default:
		return writeModel(w, format, model.OfNavmesh(world), options.Origin)
	}
}

// ModelFile is [File] for a model, which only OBJ and GLB can hold.
func ModelFile(ctx context.Context, path string, m *model.Model, origin geom.Vec) (*Summary, error) {
	summary := &Summary{ModelCounts: &ModelCounts{Objects: len(m.Objects)}, Warnings: []diag.Diagnostic{}}
	for i := range m.Objects {
		summary.Triangles += len(m.Objects[i].Triangles)
	}
	if summary.Triangles == 0 {
		summary.Warnings = append(summary.Warnings, *diag.New("empty_layer",
			"%s has no triangles; check the sources, their roles and the bounds", m.Title))
	}
	return write(ctx, path, summary, func(w io.Writer, format Format) ([]diag.Diagnostic, error) {
		return writeModel(w, format, m, origin)
	})
}

// HoldsModels reports whether the format can hold a layer other than the navmesh.
func (f Format) HoldsModels() bool { return f == OBJ || f == GLB }

// HoldsTiles reports whether the format can have a file for each tile.
func (f Format) HoldsTiles() bool { return f != PNG && f != Store }

func writeModel(w io.Writer, format Format, m *model.Model, origin geom.Vec) ([]diag.Diagnostic, error) {
	switch format {
	case GLB:
		return m.WriteGLB(w, origin)
	case OBJ:
		return nil, m.WriteOBJ(w, origin)
	default:
		return nil, diag.New("unknown_format", "a .%s file cannot hold %s; use .obj or .glb", format, m.Title)
	}
}

// write completes the summary.
func write(ctx context.Context, path string, summary *Summary, encode func(io.Writer, Format) ([]diag.Diagnostic, error)) (*Summary, error) {
	format, err := FormatOf(path)
	if err != nil {
		return nil, err
	}
	summary.File, summary.Format = path, format
	err = atomicfile.Write(path, func(file io.Writer) error {
		warnings, err := encode(&meter{ctx, file, &summary.Bytes}, format)
		summary.Warnings = append(summary.Warnings, warnings...)
		return err
	})
	if err != nil {
		return nil, unwritable(path, err)
	}
	return summary, nil
}

// unwritable explains an error of the file system, and returns any other as it is.
func unwritable(path string, err error) error {
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		err = fault.Err
	} else if fault, ok := errors.AsType[*os.LinkError](err); ok {
		err = fault.Err
	} else {
		return err
	}
	return diag.New("write_failed", "cannot write the file (%v); check the path, its permissions and the free space", err).In(path, 0)
}

func emptyNavmesh() diag.Diagnostic {
	return *diag.New("empty_navmesh", `the navmesh is empty; see the warnings of "navwatch build"`)
}

func summarise(world *tile.World) *Summary {
	summary := &Summary{NavmeshCounts: &NavmeshCounts{Generation: world.Generation, Agent: world.Agent.Name}, Warnings: []diag.Diagnostic{}}
	islands := map[tile.Component]bool{}
	for _, placed := range world.Tiles {
		before := summary.Polygons
		for _, polygon := range placed.Tile.Polygons {
			if piece := placed.Stitch.Islands[polygon.Island]; !piece.Dropped {
				islands[piece.Component] = true
				summary.Polygons++
			}
		}
		summary.Tiles += min(1, summary.Polygons-before)
	}
	if summary.Islands = len(islands); summary.Islands == 0 {
		summary.Warnings = append(summary.Warnings, emptyNavmesh())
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
