package main

import (
	"context"
	"math"
	"os"

	"github.com/spf13/cobra"

	"navwatch/internal/diag"
	"navwatch/internal/export"
	"navwatch/internal/export/picture"
	"navwatch/internal/geom"
	"navwatch/internal/scene"
	"navwatch/internal/tiledb"
	"navwatch/manifest"
)

type exportFlags struct {
	navmeshFlags
	output  string
	format  export.Format
	layer   manifest.Layer
	origin  geom.Vec
	picture picture.Options
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	var below float64
	cmd := &cobra.Command{
		Use:   "export -o FILE",
		Short: "Write the navmesh as a mesh, a picture or a Detour tile set, or the placed level as a mesh",
		Long: `Write the navmesh of the last build to a file. Its extension chooses the format:

  .obj      one welded mesh of triangles, in the manifest's frame
  .glb      the same as binary glTF, always Y-up
  .png      a map from above: the level, the navmesh with a colour for each island, and the tile grid
  .navmesh  a tile set for Detour, always Y-up

With --layer scene, write the level as the manifest places it, to .obj or .glb. That needs no build.`,
		Example: "  navwatch export -o navmesh.png\n  navwatch export -o ground-floor.png --below 2.5\n  navwatch export -o out/level.navmesh --origin 50000,0,-20000\n" +
			"  navwatch export -o level.glb --layer scene",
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
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "the `FILE` to write: .obj, .glb, .png or .navmesh")
	cmd.Flags().StringVar((*string)(&f.layer), "layer", string(manifest.LayerNavmesh), "the `LAYER` to write: navmesh, or scene for the placed level")
	cmd.Flags().Var(pointFlag(func(p [3]float64) error {
		f.origin = p
		return nil
	}), "origin", "subtract this point from all coordinates, for a world far from 0,0,0")
	cmd.Flags().IntVar(&f.picture.Width, "width", 0, "a picture's width in `PIXELS` (default: suited to the world)")
	cmd.Flags().Float64Var(&below, "below", 0, "in a picture, cut away everything above this `HEIGHT`")
	_ = cmd.MarkFlagRequired("output") // fails only for a flag that does not exist
	return cmd
}

func (f *exportFlags) check(cmd *cobra.Command) (err error) {
	if f.format, err = export.FormatOf(f.output); err != nil {
		return err
	}
	width, below, hasWidth := f.picture.Width, f.picture.Below, cmd.Flags().Changed("width")
	switch {
	case f.layer != manifest.LayerNavmesh && f.layer != manifest.LayerScene:
		return usageError(cmd, "there is no layer %q; use navmesh or scene", f.layer)
	case f.layer != manifest.LayerNavmesh && !f.format.HoldsModels():
		return usageError(cmd, "--layer %s needs an .obj or .glb file", f.layer)
	case f.layer != manifest.LayerNavmesh && f.store != "":
		return usageError(cmd, "--layer %s is made from the manifest's sources, which a store does not hold; remove --store", f.layer)
	case f.layer == manifest.LayerScene && f.agent != "":
		return usageError(cmd, "the scene is the same for every agent; remove --agent")
	case f.format == export.PNG && cmd.Flags().Changed("origin"):
		return usageError(cmd, "a picture is always in world coordinates; remove --origin")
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
	if err := f.spareInputs(m); err != nil {
		return err
	}
	level, err := scene.Load(ctx, m, 0)
	if err != nil {
		return err
	}
	layer, err := export.Layer(f.layer, m, level)
	if err != nil {
		return err
	}
	summary, err := export.ModelFile(ctx, f.output, layer, f.origin)
	if err != nil {
		return err
	}
	return a.printExport(summary)
}

func (a *app) exportNavmesh(ctx context.Context, f exportFlags) error {
	s, m, err := a.openStore(f.navmeshFlags)
	if err != nil {
		return err
	}
	project := m
	if project == nil { // --store needs no manifest, but the files of one that is at hand are still worth keeping
		project, _ = a.loadManifest()
	}
	if err := f.spareInputs(project); err != nil {
		return err
	}
	world, err := tiledb.ReadWorld(s.Path(), f.agent)
	if err != nil {
		return err
	}
	var warnings []diag.Diagnostic
	if f.format == export.PNG && m != nil {
		if f.picture.Level, err = scene.Load(ctx, m, 0); err != nil {
			f.picture.Level = nil
			warnings = append(warnings, *diag.New("level_not_drawn", "the picture shows the navmesh without the level: %v", diag.All(err)[0]))
		}
	}
	summary, err := export.File(ctx, f.output, world, export.Options{Picture: f.picture, Origin: f.origin})
	if err != nil {
		return err
	}
	summary.Warnings = append(summary.Warnings, warnings...)
	return a.printExport(summary)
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

func (f *exportFlags) spareInputs(m *manifest.Manifest) error {
	if role := inputRole(f.output, f.store, m); role != "" {
		return diag.New("output_is_input", "this is %s, and the export would overwrite it; choose another file", role).In(f.output, 0)
	}
	return nil
}

// inputRole says which of the project's inputs a path is, under any name, or returns "". The manifest may be nil.
func inputRole(path, store string, m *manifest.Manifest) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	is := func(input string) bool {
		other, err := os.Stat(input)
		return err == nil && os.SameFile(info, other)
	}
	switch {
	case is(store) || m != nil && is(m.Store):
		return "the store"
	case m == nil:
		return ""
	case is(m.Path):
		return "the manifest"
	case scene.IsSource(m, path):
		return "a source of the level"
	}
	return ""
}
