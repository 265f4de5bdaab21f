package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"navwatch/internal/base/geom"
	"navwatch/internal/config/exportformat"
	"navwatch/internal/config/tilepath"
	"navwatch/internal/export"
	"navwatch/internal/export/picture"
	"navwatch/internal/serve/api"
	"navwatch/manifest"
)

var layers = []string{string(manifest.LayerNavmesh), string(manifest.LayerScene), string(manifest.LayerVoxels), string(manifest.LayerSurface)}

type exportFlags struct {
	navmeshFlags
	manifest.Export
	picture picture.Options
}

func parseBounds(text string) (*manifest.Bounds, error) {
	numbers := strings.Split(text, ",")
	low, lowOK := api.ParsePoint(strings.Join(numbers[:len(numbers)/2], ","))
	high, highOK := api.ParsePoint(strings.Join(numbers[len(numbers)/2:], ","))
	if size := geom.Vec(high).Sub(low); !lowOK || !highOK || slices.Min(size[:]) <= 0 {
		return nil, errors.New("write the least corner and then the greatest, as six numbers such as -20,-5,-20,20,10,20")
	}
	return &manifest.Bounds{Min: low, Max: high}, nil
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
  .tscn     a Godot scene of regions for areas and doors, and of links, always Y-up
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
			return a.export(cmd.Context(), f)
		},
	}
	f.register(cmd)
	cmd.Flags().StringVarP(&f.Path, "output", "o", "", "the `FILE` to write: .obj, .glb, .png, .navmesh, .tres, .tscn or .db")
	cmd.Flags().StringVar((*string)(&f.Layer), "layer", string(manifest.LayerNavmesh), "the `LAYER` to write: navmesh, scene, voxels or surface")
	cmd.Flags().Var(parsed(&f.Bounds, "x,y,z,x,y,z", parseBounds), "bounds", "cut the layer voxels or surface to the box between these corners")
	cmd.Flags().Var(pointFlag(&f.Origin), "origin", "subtract this point from all coordinates, for a world far from 0,0,0")
	cmd.Flags().IntVar(&f.DetourRefs, "detour-refs", 32, "the `BITS` of a Detour reference: 32, or 64 for a Detour compiled with DT_POLYREF64")
	cmd.Flags().IntVar(&f.picture.Width, "width", 0, "a picture's width in `PIXELS` (default: suited to the world)")
	cmd.Flags().Float64Var(&below, "below", 0, "in a picture, cut away everything above this `HEIGHT`")
	_ = cmd.MarkFlagRequired("output") // fails only for a flag that does not exist
	return cmd
}

func (f *exportFlags) check(cmd *cobra.Command) error {
	format, err := export.FormatOf(f.Path)
	if err != nil {
		return err
	}
	if err := tilepath.Check(f.Path); err != nil {
		return usageError(cmd, "%q %v", f.Path, err)
	}
	given := func(key string) bool { return cmd.Flags().Changed(strings.ReplaceAll(key, "_", "-")) }
	_, problem := format.Check(f.Path, string(f.Layer), given, "--")
	width, below := f.picture.Width, f.picture.Below
	switch {
	case !slices.Contains(layers, string(f.Layer)):
		return usageError(cmd, "there is no layer %q; use navmesh, scene, voxels or surface", f.Layer)
	case problem != "":
		return usageError(cmd, "%s", problem)
	case f.Layer != manifest.LayerNavmesh && f.store != "":
		return usageError(cmd, "--layer %s is made from the manifest's sources, which a store does not hold; remove --store", f.Layer)
	case f.Layer == manifest.LayerScene && f.agent != "":
		return usageError(cmd, "the scene is the same for every agent; remove --agent")
	case f.DetourRefs != 32 && f.DetourRefs != 64:
		return usageError(cmd, "--detour-refs must be 32 or 64")
	case format != exportformat.PNG && (given("width") || given("below")):
		return usageError(cmd, "--width and --below apply only to a .png file")
	case given("width") && (width < picture.MinWidth || width > picture.MaxWidth):
		return usageError(cmd, "--width must be from %d to %d", picture.MinWidth, picture.MaxWidth)
	case below != nil && (math.IsNaN(*below) || math.IsInf(*below, 0)):
		return usageError(cmd, "--below must be a finite height")
	}
	return nil
}

func (a *app) export(ctx context.Context, f exportFlags) error {
	path, m, err := a.findStore(f.store)
	if err != nil {
		return err
	}
	f.Agent, f.PerTile = f.agent, tilepath.Has(f.Path)
	exporter := export.Exporter{Store: path, Manifest: m, Picture: f.picture, Guard: export.InputGuard(a.manifestAtHand(m), path)}
	summary, err := exporter.Write(ctx, f.Export, nil)
	if err != nil {
		return err
	}
	a.printWarnings(summary.Warnings)
	return a.printResult(summary, describeExport(summary))
}

func describeExport(s *export.Summary) string {
	switch {
	case s.TileCounts != nil:
		return fmt.Sprintf("Tiles listed in %s: %d written, %d unchanged, %d removed", s.File, s.Written, s.Tiles-s.Written, s.Removed)
	case s.ModelCounts != nil:
		return fmt.Sprintf("Wrote %s: objects %d, triangles %d, bytes %d", s.File, s.Objects, s.Triangles, s.Bytes)
	case s.Islands == nil:
		return fmt.Sprintf("Wrote %s: agents %d, polygons %d, tiles %d, bytes %d", s.File, len(s.Agents), s.Polygons, s.Tiles, s.Bytes)
	}
	links := ""
	if *s.Links > 0 {
		links = fmt.Sprintf(", links %d", *s.Links)
	}
	return fmt.Sprintf("Wrote %s: polygons %d, tiles %d, islands %d%s, bytes %d", s.File, s.Polygons, s.Tiles, *s.Islands, links, s.Bytes)
}
