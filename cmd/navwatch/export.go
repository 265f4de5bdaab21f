package main

import (
	"context"
	"math"
	"os"

	"github.com/spf13/cobra"

	"navwatch/internal/diag"
	"navwatch/internal/export"
	"navwatch/internal/export/picture"
	"navwatch/internal/scene"
	"navwatch/manifest"
)

type exportFlags struct {
	navmeshFlags
	output  string
	format  export.Format
	picture picture.Options
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	var below float64
	cmd := &cobra.Command{
		Use:   "export -o FILE",
		Short: "Write the navmesh as a mesh, a picture or a Detour tile set",
		Long: `Write the navmesh of the last build to a file. Its extension chooses the format:

  .obj      one welded mesh of triangles, in the manifest's frame
  .png      a map from above: the level, the navmesh with a colour for each island, and the tile grid
  .navmesh  a tile set for Detour, always Y-up`,
		Example: "  navwatch export -o navmesh.png\n  navwatch export -o ground-floor.png --below 2.5\n  navwatch export -o out/level.navmesh",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("below") {
				f.picture.Below = &below
			}
			if err := f.check(cmd); err != nil {
				return err
			}
			return a.export(cmd.Context(), f)
		},
	}
	f.register(cmd)
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "the `FILE` to write: .obj, .png or .navmesh")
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
	case f.format != export.PNG && (hasWidth || below != nil):
		return usageError(cmd, "--width and --below apply only to a .png file")
	case hasWidth && (width < picture.MinWidth || width > picture.MaxWidth):
		return usageError(cmd, "--width must be from %d to %d", picture.MinWidth, picture.MaxWidth)
	case below != nil && (math.IsNaN(*below) || math.IsInf(*below, 0)):
		return usageError(cmd, "--below must be a finite height")
	}
	return nil
}

func (a *app) export(ctx context.Context, f exportFlags) error {
	s, m, err := a.openStore(f.navmeshFlags)
	if err != nil {
		return err
	}
	project := m
	if project == nil { // --store needs no manifest, but the files of one that is at hand are still worth keeping
		project, _ = a.loadManifest()
	}
	if role := inputRole(f.output, f.store, project); role != "" {
		return diag.New("output_is_input", "this is %s, and the export would overwrite it; choose another file", role).In(f.output, 0)
	}
	world, err := s.World(f.agent)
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
	summary, err := export.File(ctx, f.output, world, export.Options{Picture: f.picture})
	if err != nil {
		return err
	}
	summary.Warnings = append(summary.Warnings, warnings...)
	a.printWarnings(summary.Warnings)
	if a.json {
		return a.printJSON(summary)
	}
	return a.printf("Wrote %s: polygons %d, tiles %d, islands %d, bytes %d\n",
		printable(summary.File), summary.Polygons, summary.Tiles, summary.Islands, summary.Bytes)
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
