package export

import (
	"context"
	"slices"

	"navwatch/internal/bake/csg"
	"navwatch/internal/base/geom"
	"navwatch/internal/export/picture"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
)

// loadPatches returns, for a picture, each of an agent's tiles that a brush touches, as the builder sees it. It does
// not read the level if there are no brushes.
func (x *Exporter) loadPatches(ctx context.Context, agent string) ([]picture.Patch, error) {
	if len(scene.MarkupOf(x.Manifest).Brushes) == 0 {
		return nil, nil
	}
	s, err := x.loadSolids(ctx, agent)
	if err != nil {
		return nil, err
	}
	agentGrid := s.level.AgentGrid(0)
	_, tiles := s.within(nil)
	tiles = slices.DeleteFunc(tiles, func(c geom.Coord) bool { return !agentGrid.Brushed(c) })
	patches := make([]picture.Patch, len(tiles))
	return patches, s.eachInput(ctx, tiles, func(i int, input *tile.Input) error {
		patches[i] = patchOf(new(csg.Clipper).Apply(input, agentGrid.Margin()), agentGrid.Grid(), tiles[i])
		return nil
	})
}

func patchOf(input *tile.Input, grid geom.Grid, c geom.Coord) picture.Patch {
	place := func(p geom.Point) geom.Vec { return grid.Position(grid.Global(c, p)) }
	box := func(v geom.GridBox) geom.Box { return geom.Box{Min: place(v.Min), Max: place(v.Max)} }
	whole := geom.GridBox{Max: geom.Point{X: grid.TileUnits(), Z: grid.TileUnits()}}
	patch := picture.Patch{Box: box(whole)}
	for _, t := range input.Triangles {
		within := whole
		if column := t.Flags.ClipColumn(); column > 0 {
			within = narrowed(whole, input.ClipColumns[column-1], geom.Point{})
		}
		if within.Min.X < within.Max.X && within.Min.Z < within.Max.Z {
			patch.Faces = append(patch.Faces, picture.Face{
				Corners: [3]geom.Vec{place(t.V[0]), place(t.V[1]), place(t.V[2])}, TwoSided: t.Flags&tile.Walkable != 0, Within: box(within),
			})
		}
	}
	return patch
}
