package export

import (
	"context"
	"fmt"
	"slices"

	"navwatch/internal/bake/csg"
	"navwatch/internal/base/geom"
	"navwatch/internal/export/model"
	"navwatch/internal/export/picture"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

// loadScene reads the sources when an export first needs them.
func (x *Exporter) loadScene(ctx context.Context) (_ *scene.Scene, err error) {
	if x.scene == nil {
		x.scene, err = scene.Load(ctx, x.Manifest, x.Jobs)
	}
	return x.scene, err
}

// loadModel makes a layer other than the navmesh.
func (x *Exporter) loadModel(ctx context.Context, e manifest.Export) (*model.Model, error) {
	if e.Layer == manifest.LayerScene {
		level, err := x.loadScene(ctx)
		if err != nil {
			return nil, err
		}
		return model.OfScene(level, x.Manifest), nil
	}
	s, err := x.loadSolids(ctx, e.Agent)
	if err != nil {
		return nil, err
	}
	return s.model(ctx, e.Layer, e.Bounds)
}

// LevelHash is equal for levels that give the same export of a layer other than the navmesh. A build knows nothing of
// names, or of what lies outside its tiles, so only the level itself can tell.
func (x *Exporter) LevelHash(ctx context.Context, e manifest.Export) (string, error) {
	if e.Layer != manifest.LayerScene {
		s, err := x.loadSolids(ctx, e.Agent)
		if err != nil {
			return "", err
		}
		return s.hash(e.Bounds), nil
	}
	level, err := x.loadScene(ctx)
	if err != nil {
		return "", err
	}
	text := fmt.Appendln(nil, level.Frame)
	for _, agent := range x.Manifest.Agents { // for the warning about precision
		text = fmt.Appendln(text, agent.VoxelSize)
	}
	for i := range level.Objects {
		o := &level.Objects[i]
		text = fmt.Appendf(text, "%q %q %v\n", o.File, o.Name, o.ID())
	}
	for _, v := range level.Markup.MeshVolumes {
		text = fmt.Appendf(text, "volume %q %q %v %q\n", v.File, v.Name, v.ID(), scene.AreaName(x.Manifest, v.Area))
	}
	for _, door := range level.Markup.Doors {
		text = fmt.Appendf(text, "door %q %q %v\n", door.File, door.Name, door.ID())
	}
	return hashOf(text), nil
}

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
		patches[i] = patchOf(new(csg.Clipper).Apply(input, agentGrid.Layout.Margin), agentGrid.Layout.Grid, tiles[i])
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
