package main

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/config/tilepath"
	"navwatch/internal/export"
	"navwatch/internal/export/model"
	"navwatch/internal/export/picture"
	"navwatch/internal/scene"
	"navwatch/internal/serve/api"
	"navwatch/internal/source"
	"navwatch/manifest"
	"navwatch/store"
)

type exportFlags struct {
	navmeshFlags
	output  string
	format  export.Format
	layer   manifest.Layer
	origin  geom.Vec
	bounds  boundsFlag
	refs    int
	picture picture.Options
}

// boundsFlag is a box, which is nil until it is set.
type boundsFlag struct{ box *manifest.Bounds }

func (*boundsFlag) Type() string { return "x,y,z,x,y,z" }

func (*boundsFlag) String() string { return "" }

func (f *boundsFlag) Set(text string) error {
	numbers := strings.Split(text, ",")
	low, lowOK := api.ParsePoint(strings.Join(numbers[:len(numbers)/2], ","))
	high, highOK := api.ParsePoint(strings.Join(numbers[len(numbers)/2:], ","))
	if size := geom.Vec(high).Sub(low); !lowOK || !highOK || slices.Min(size[:]) <= 0 {
		return errors.New("write the least corner and then the greatest, as six numbers such as -20,-5,-20,20,10,20")
	}
	f.box = &manifest.Bounds{Min: low, Max: high}
	return nil
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	var below float64
	cmd := &cobra.Command{
		Use:   "export -o FILE",
		Short: "Write the navmesh for an engine, or as a mesh, a picture or a compact store",
		Long: `Write the navmesh of the last build to a file. Its extension chooses the format:

  .obj      one welded mesh of triangles, in the manifest's frame
  .glb      the same as binary glTF, always Y-up
  .png      a map from above: the level, the navmesh with a colour for each island, and the tile grid
  .navmesh  a tile set for Detour, always Y-up
  .tres     a NavigationMesh for Godot 4, always Y-up
  .db       a compact store of this generation alone, with every agent unless --agent names one

With {i} and {j} in the path, write a file for each tile and an index beside them. Only the files that differ are
written, and those of tiles that are gone are removed.

The other layers go to .obj or .glb, and need no build:

  scene     the sources as the manifest places them, without brushes
  voxels    the exposed faces of the solid voxels, with brushes applied
  surface   a smooth, closed mesh of the same voxels`,
		Example: "  navwatch export -o navmesh.png\n  navwatch export -o ground-floor.png --below 2.5\n  navwatch export -o out/level.navmesh --origin 50000,0,-20000\n" +
			"  navwatch export -o 'tiles/{i}_{j}.navmesh' --detour-refs 64\n  navwatch export -o server/level.db\n  navwatch export -o level.glb --layer scene\n" +
			"  navwatch export -o cave.glb --layer surface --bounds -20,-10,-20,20,5,20",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("below") {
				f.picture.Below = &below
			}
			if err := f.check(cmd); err != nil {
				return err
			}
			if f.layer != manifest.LayerNavmesh {
				return a.exportLayer(cmd.Context(), f)
			}
			return a.exportNavmesh(cmd.Context(), f)
		},
	}
	f.register(cmd)
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "the `FILE` to write: .obj, .glb, .png, .navmesh, .tres or .db")
	cmd.Flags().StringVar((*string)(&f.layer), "layer", string(manifest.LayerNavmesh), "the `LAYER` to write: navmesh, scene, voxels or surface")
	cmd.Flags().Var(&f.bounds, "bounds", "cut the layer voxels or surface to the box between these corners")
	cmd.Flags().Var(pointFlag(func(p [3]float64) error {
		f.origin = p
		return nil
	}), "origin", "subtract this point from all coordinates, for a world far from 0,0,0")
	cmd.Flags().IntVar(&f.refs, "detour-refs", 32, "the `BITS` of a Detour reference: 32, or 64 for a Detour compiled with DT_POLYREF64")
	cmd.Flags().IntVar(&f.picture.Width, "width", 0, "a picture's width in `PIXELS` (default: suited to the world)")
	cmd.Flags().Float64Var(&below, "below", 0, "in a picture, cut away everything above this `HEIGHT`")
	_ = cmd.MarkFlagRequired("output") // fails only for a flag that does not exist
	return cmd
}

func (f *exportFlags) check(cmd *cobra.Command) (err error) {
	if f.format, err = export.FormatOf(f.output); err != nil {
		return err
	}
	perTile := tilepath.Has(f.output)
	if err := tilepath.Check(f.output); perTile && err != nil {
		return usageError(cmd, "%q %v", f.output, err)
	}
	width, below, hasWidth := f.picture.Width, f.picture.Below, cmd.Flags().Changed("width")
	ofVoxels := f.layer == manifest.LayerVoxels || f.layer == manifest.LayerSurface
	switch {
	case f.layer != manifest.LayerNavmesh && f.layer != manifest.LayerScene && !ofVoxels:
		return usageError(cmd, "there is no layer %q; use navmesh, scene, voxels or surface", f.layer)
	case f.bounds.box != nil && !ofVoxels:
		return usageError(cmd, "--bounds applies only to the layers voxels and surface; for the others, set bounds in [build]")
	case f.layer != manifest.LayerNavmesh && !f.format.HoldsModels():
		return usageError(cmd, "--layer %s needs an .obj or .glb file", f.layer)
	case f.layer != manifest.LayerNavmesh && f.store != "":
		return usageError(cmd, "--layer %s is made from the manifest's sources, which a store does not hold; remove --store", f.layer)
	case f.layer == manifest.LayerScene && f.agent != "":
		return usageError(cmd, "the scene is the same for every agent; remove --agent")
	case f.format == export.PNG && cmd.Flags().Changed("origin"):
		return usageError(cmd, "a picture is always in world coordinates; remove --origin")
	case f.format == export.Store && cmd.Flags().Changed("origin"):
		return usageError(cmd, "a store is always in world coordinates; remove --origin")
	case f.format != export.Detour && cmd.Flags().Changed("detour-refs"):
		return usageError(cmd, "--detour-refs applies only to a .navmesh file")
	case f.refs != 32 && f.refs != 64:
		return usageError(cmd, "--detour-refs must be 32 or 64")
	case perTile && !f.format.HoldsTiles():
		return usageError(cmd, "a .%s file cannot be divided into tiles; remove {i} and {j}", f.format)
	case perTile && f.layer != manifest.LayerNavmesh:
		return usageError(cmd, "only the navmesh can be divided into tiles; remove {i} and {j}")
	case f.format != export.PNG && (hasWidth || below != nil):
		return usageError(cmd, "--width and --below apply only to a .png file")
	case hasWidth && (width < picture.MinWidth || width > picture.MaxWidth):
		return usageError(cmd, "--width must be from %d to %d", picture.MinWidth, picture.MaxWidth)
	case below != nil && (math.IsNaN(*below) || math.IsInf(*below, 0)):
		return usageError(cmd, "--below must be a finite height")
	}
	return nil
}

func (a *app) exportLayer(ctx context.Context, f exportFlags) error {
	m, err := a.loadManifest()
	if err != nil {
		return err
	}
	if err := inputGuard(f.store, m)(f.output); err != nil {
		return err
	}
	layer, err := f.model(ctx, m)
	if err != nil {
		return err
	}
	summary, err := export.ModelFile(ctx, f.output, layer, f.origin)
	if err != nil {
		return err
	}
	return a.printExport(summary)
}

func (f *exportFlags) model(ctx context.Context, m *manifest.Manifest) (*model.Model, error) {
	if f.layer == manifest.LayerScene {
		level, err := scene.Load(ctx, m, 0)
		if err != nil {
			return nil, err
		}
		return model.OfScene(level, m.Agents), nil
	}
	solids, err := export.LoadSolids(ctx, m, f.agent, 0)
	if err != nil {
		return nil, err
	}
	return solids.Model(ctx, f.layer, f.bounds.box)
}

func (a *app) exportNavmesh(ctx context.Context, f exportFlags) error {
	s, m, err := a.openStore(f.navmeshFlags)
	if err != nil {
		return err
	}
	spare := inputGuard(f.store, a.manifestAtHand(m))
	if tilepath.Has(f.output) {
		return a.exportTiles(ctx, f, s.Path(), spare)
	}
	if err := spare(f.output); err != nil {
		return err
	}
	if f.format == export.Store {
		return a.exportStore(ctx, f, s.Path())
	}
	world, err := store.ReadWorld(s.Path(), f.agent)
	if err != nil {
		return err
	}
	var warnings []diag.Diagnostic
	if f.format == export.PNG && m != nil {
		if f.picture.Level, err = scene.Load(ctx, m, 0); err == nil {
			f.picture.Patches, err = export.LoadPatches(ctx, m, world.Agent.Name, 0)
		}
		if err != nil {
			f.picture.Level = nil
			warnings = append(warnings, *diag.New("level_not_drawn", "the picture shows the navmesh without the level: %v", diag.All(err)[0]))
		}
	}
	summary, err := export.File(ctx, f.output, world, f.options())
	if err != nil {
		return err
	}
	summary.Warnings = append(summary.Warnings, warnings...)
	return a.printExport(summary)
}

func (f *exportFlags) options() export.Options {
	return export.Options{Picture: f.picture, Origin: f.origin, DetourRefs: f.refs}
}

func (a *app) exportTiles(ctx context.Context, f exportFlags, store string, spare func(string) error) error {
	s, err := export.TileFiles(ctx, f.output, export.TileOptions{Options: f.options(), Store: store, Agent: f.agent, Spare: spare})
	if err != nil {
		return err
	}
	a.printWarnings(s.Warnings)
	if a.json {
		return a.printJSON(s)
	}
	return a.printf("Tiles listed in %s: %d written, %d unchanged, %d removed\n", printable(s.File), s.Written, s.Tiles-s.Written, s.Removed)
}

func (a *app) exportStore(ctx context.Context, f exportFlags, store string) error {
	s, err := export.StoreFile(ctx, f.output, store, f.agent)
	if err != nil {
		return err
	}
	a.printWarnings(s.Warnings)
	if a.json {
		return a.printJSON(s)
	}
	return a.printf("Wrote %s: agents %d, polygons %d, tiles %d, bytes %d\n", printable(s.File), len(s.Agents), s.Polygons, s.Tiles, s.Bytes)
}

func (a *app) printExport(summary *export.Summary) error {
	a.printWarnings(summary.Warnings)
	if a.json {
		return a.printJSON(summary)
	}
	if summary.ModelCounts != nil {
		return a.printf("Wrote %s: objects %d, triangles %d, bytes %d\n", printable(summary.File), summary.Objects, summary.Triangles, summary.Bytes)
	}
	return a.printf("Wrote %s: polygons %d, tiles %d, islands %d, bytes %d\n",
		printable(summary.File), summary.Polygons, summary.Tiles, summary.Islands, summary.Bytes)
}

// manifestAtHand returns a command's manifest, or any other that can be read, or nil. A command with --store needs
// none, but the files of one that is at hand are still worth keeping.
func (a *app) manifestAtHand(m *manifest.Manifest) *manifest.Manifest {
	if m == nil {
		m, _ = a.loadManifest()
	}
	return m
}

// inputGuard returns a function that refuses a path that is, under any name, one of the project's inputs. The manifest
// may be nil.
func inputGuard(store string, m *manifest.Manifest) func(path string) error {
	isSource := source.IsSourceFunc(m)
	return func(path string) error {
		info, err := os.Stat(path)
		if err != nil {
			return nil
		}
		is := func(input string) bool {
			other, err := os.Stat(input)
			return err == nil && os.SameFile(info, other)
		}
		var role string
		switch {
		case is(store) || m != nil && is(m.Store):
			role = "the store"
		case m != nil && is(m.Path):
			role = "the manifest"
		case m != nil && isSource(path):
			role = "a source of the level"
		default:
			return nil
		}
		return diag.New("output_is_input", "this is %s, and the export would overwrite it; choose another file", role).In(path, 0)
	}
}
