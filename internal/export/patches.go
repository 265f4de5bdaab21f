package export

import (
	"context"
	"slices"

	"navwatch/internal/bake/csg"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/export/picture"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

// LoadPatches returns, for a picture, each of an agent's tiles that a brush touches, as the builder sees it. It reads
// the level on at most jobs goroutines, and not at all if there are no brushes.
func LoadPatches(ctx context.Context, m *manifest.Manifest, agent string, jobs int) ([]picture.Patch, error) {
	if len(scene.MarkupOf(m).Brushes) == 0 {
		return nil, nil
	}
	s, err := LoadSolids(ctx, m, agent, jobs)
	if err != nil {
		return nil, err
	}
	layer := s.level.AgentGrid(0)
	tiles := slices.DeleteFunc(slices.SortedFunc(layer.All(), geom.Coord.Compare), func(c geom.Coord) bool { return !layer.Brushed(c) })
	if err := s.level.Load(ctx, layer, tiles, jobs); err != nil {
		return nil, err
	}
	patches := make([]picture.Patch, len(tiles))
	return patches, parallel.NewPool(ctx, jobs).Each(len(tiles), func(i int) error {
		var job tile.Input
		if err := layer.Fill(&job, tiles[i]); err != nil {
			return err
		}
		patches[i] = patchOf(new(csg.Clipper).Apply(&job, layer.Margin()), layer.Grid(), tiles[i])
		return nil
	})
}

func patchOf(job *tile.Input, grid geom.Grid, c geom.Coord) picture.Patch {
	place := func(p geom.Point) geom.Vec { return grid.Position(grid.Global(c, p)) }
	box := func(v geom.GridBox) geom.Box { return geom.Box{Min: place(v.Min), Max: place(v.Max)} }
	whole := geom.GridBox{Max: geom.Point{X: grid.TileUnits(), Z: grid.TileUnits()}}
	patch := picture.Patch{Box: box(whole)}
	for _, t := range job.Triangles {
		within := whole
		if window := t.Flags.ClipColumn(); window > 0 {
			within = narrowed(whole, job.ClipColumns[window-1], geom.Point{})
		}
		if within.Min.X < within.Max.X && within.Min.Z < within.Max.Z {
			patch.Faces = append(patch.Faces, picture.Face{
				Corners: [3]geom.Vec{place(t.V[0]), place(t.V[1]), place(t.V[2])}, TwoSided: t.Flags&tile.Walkable != 0, Within: box(within),
			})
		}
	}
	return patch
}
