package export

import (
	"context"
	"fmt"

	"navwatch/internal/export/model"
	"navwatch/internal/scene"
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
		return model.OfScene(level, x.Manifest.Agents), nil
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
	return hashOf(text), nil
}
