// Package export writes the navmesh, or another layer of the level, in the format that a file's extension names.
//
// [Exporter.Write] is the entry point, for the command and for the manifest's exports alike. Package exportformat has
// the table of formats, and each subpackage encodes one kind. Dropped islands are left out. Files are replaced in one
// step, so an engine that watches one never loads half of it.
package export

import (
	"cmp"
	"context"
	"io"

	"navwatch/internal/base/atomicfile"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/parallel"
	"navwatch/internal/config/exportformat"
	"navwatch/internal/export/detour"
	"navwatch/internal/export/godot"
	"navwatch/internal/export/godot/convex"
	"navwatch/internal/export/model"
	"navwatch/internal/export/picture"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/store"
)

// Exporter writes the exports of one state of a project. It keeps what it has read for the next export, so a new build
// needs a new Exporter. It is not safe for concurrent use.
type Exporter struct {
	// Store is the file from which the navmesh is read.
	Store string
	// Manifest gives the other layers, and the level under a picture. Without one, only the navmesh can be written.
	Manifest *manifest.Manifest
	// Jobs limits the goroutines that read the level or simplify it for Godot; 0 means one for each core.
	Jobs int
	// Picture holds the width and the height limit of a picture.
	Picture picture.Options
	// Guard, if set, is asked about each file before any changes. Its error keeps a file from being removed, and fails
	// the export if the file has to be replaced.
	Guard func(path string) error
	// BeforeChange, if set, is called before an export changes its first file. Its error fails the export.
	BeforeChange func() error
	// World is the navmesh last read. If it is set at first, it is written in place of the store's.
	World *tile.World
	// Caches, if set, carry work over from the Exporter of an earlier build.
	Caches Caches

	scene  *scene.Scene
	solids *solids
}

// Caches holds the polygons of the Godot exports, by their paths.
type Caches map[string]*convex.Cache

// of returns nil if the map is nil.
func (c Caches) of(path string) *convex.Cache {
	if c != nil && c[path] == nil {
		c[path] = &convex.Cache{}
	}
	return c[path]
}

// Write brings an export up to date. If it fails, or the context ends first, existing files stay as they were.
// The export must have passed [exportformat.Format.Check], and its agent "" is the first, or all for a compact store.
//
// Write updates the record, which may be nil. Passing the same one each time saves reading the tiles' files back.
func (x *Exporter) Write(ctx context.Context, e manifest.Export, record *Record) (summary *Summary, err error) {
	format, err := FormatOf(e.Path)
	if err != nil {
		return nil, err
	}
	if x.Guard == nil {
		x.Guard = func(string) error { return nil }
	}
	if x.BeforeChange == nil {
		x.BeforeChange = func() error { return nil }
	}
	if e.PerTile {
		summary, err = x.writeTiles(ctx, e, format, cmp.Or(record, &Record{}))
	} else {
		summary, err = x.writeFile(ctx, e, format)
	}
	if err == nil && record != nil {
		record.Hash, _ = hashFile(summary.File) // a file that cannot be read back will count as altered
		if record.Doors = 0; len(summary.doors) > 0 {
			record.Doors, _ = hashFile(doorTablePath(e.Path))
		}
	}
	return summary, err
}

func (x *Exporter) writeFile(ctx context.Context, e manifest.Export, format exportformat.Format) (*Summary, error) {
	if err := x.Guard(e.Path); err != nil {
		return nil, err
	}
	if format == exportformat.GodotScene {
		if err := guardScene(e.Path); err != nil {
			return nil, err
		}
	}
	prepare := x.prepareNavmesh
	if format == exportformat.Store {
		prepare = x.prepareStore
	} else if e.Layer != manifest.LayerNavmesh {
		prepare = x.prepareModel
	}
	summary := newSummary(e.Path, format)
	encode, err := prepare(ctx, e, summary)
	if err != nil {
		return nil, err
	}
	if err := x.guardDoorTable(e.Path, summary.doors); err != nil {
		return nil, err
	}
	if err := x.BeforeChange(); err != nil {
		return nil, err
	}
	if format == exportformat.Detour { // first, so that an engine that watches the set finds its table
		if err := x.writeDoorTable(e.Path, summary.doors); err != nil {
			return nil, err
		}
	}
	return summary, unwritable(e.Path, atomicfile.Write(e.Path, func(file io.Writer) error {
		warnings, err := encode(&countingWriter{ctx, file, &summary.Bytes})
		summary.Warnings = append(summary.Warnings, warnings...)
		return err
	}))
}

// FormatOf returns the format that a path's extension names.
func FormatOf(path string) (exportformat.Format, error) {
	format, err := exportformat.Of(path)
	if err != nil {
		return format, diag.New("unknown_format", "%v", err).In(path, 0)
	}
	return format, nil
}

// encoder writes the content of a file, and returns warnings about it. A prepare method reads what an export needs,
// counts it in the summary, and returns an encoder.
type encoder func(io.Writer) ([]diag.Diagnostic, error)

func (x *Exporter) prepareNavmesh(ctx context.Context, e manifest.Export, summary *Summary) (_ encoder, err error) {
	if x.World == nil || x.World.Agent.Name != e.Agent && x.Store != "" {
		if x.World, err = store.ReadWorld(x.Store, e.Agent); err != nil {
			return nil, err
		}
	}
	summary.countNavmesh(x.World)
	if summary.format == exportformat.Detour {
		tiles, err := detour.Adapt(x.World, detourOptions(e))
		if err != nil {
			return nil, err
		}
		summary.countDetour(tiles)
		summary.doors = tiles.Doors
		return func(w io.Writer) ([]diag.Diagnostic, error) { return nil, tiles.Write(w) }, nil
	}
	options := x.Picture
	if summary.format == exportformat.PNG && x.Manifest != nil {
		if options.Level, err = x.loadScene(ctx); err == nil {
			options.Patches, err = x.loadPatches(ctx, x.World.Agent.Name)
		}
		if err != nil {
			options.Level = nil
			summary.warn(diag.New("level_not_drawn", "the picture shows the navmesh without the level: %v", diag.All(err)[0]))
		}
	}
	return navmeshEncoder(parallel.NewPool(ctx, x.Jobs), x.World, e, summary.format, options, x.Caches.of(e.Path)), nil
}

func navmeshEncoder(pool *parallel.Pool, world *tile.World, e manifest.Export, format exportformat.Format, options picture.Options, cache *convex.Cache) encoder {
	return func(w io.Writer) ([]diag.Diagnostic, error) {
		switch format {
		case exportformat.PNG:
			return nil, picture.Write(w, world, options)
		case exportformat.Godot:
			return godot.WriteResource(pool, w, world, e.Origin, cache)
		case exportformat.GodotScene:
			return godot.WriteScene(pool, w, world, e.Origin, cache)
		case exportformat.GLB:
			return model.OfNavmesh(world, true).WriteGLB(w, e.Origin)
		default:
			return nil, model.OfNavmesh(world, false).WriteOBJ(w, e.Origin)
		}
	}
}

func detourOptions(e manifest.Export) detour.Options {
	return detour.Options{Origin: e.Origin, Wide: e.DetourRefs == 64}
}

// prepareStore reads a store's current generation alone, for a compact store.
func (x *Exporter) prepareStore(ctx context.Context, e manifest.Export, summary *Summary) (encoder, error) {
	if lock := store.LockFile(e.Path); lock != "" {
		return nil, diag.New("output_is_input", "this is a store that builds write to, and the export would overwrite it; "+
			"choose another file, or delete %s if no manifest has this as its store", lock).In(e.Path, 0)
	}
	extract, err := store.ReadExtract(ctx, x.Store, e.Agent)
	if err != nil {
		return nil, err
	}
	summary.countStore(extract.Current())
	return func(w io.Writer) ([]diag.Diagnostic, error) {
		_, err := extract.WriteTo(w)
		return nil, err
	}, nil
}

// prepareModel makes a layer other than the navmesh.
func (x *Exporter) prepareModel(ctx context.Context, e manifest.Export, summary *Summary) (encoder, error) {
	m, err := x.loadModel(ctx, e)
	if err != nil {
		return nil, err
	}
	summary.countModel(m)
	return func(w io.Writer) ([]diag.Diagnostic, error) {
		if summary.format == exportformat.GLB {
			return m.WriteGLB(w, e.Origin)
		}
		return nil, m.WriteOBJ(w, e.Origin)
	}, nil
}
