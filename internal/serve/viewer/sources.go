package viewer

import (
	"context"
	"slices"
	"sync"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/tool/explain"
	"navwatch/manifest"
	"navwatch/tiling/tracker"
)

// bedrock is how far terrain's voxels go on under the level's lowest point, in grid units.
const bedrock = 2 * geom.Voxel

// Sources is the viewer's own copy of a level. It reads nothing until a page asks, and shares nothing with a build.
// It is safe for concurrent use.
type Sources struct {
	path   string
	method manifest.Method

	mutex sync.Mutex
	// manifest and explainer are the last that could be read together, or nil.
	manifest  *manifest.Manifest
	explainer *explain.Explainer
	// keys are those of the last good manifest, even if its sources are missing.
	keys map[string][]string
}

// NewSources takes the manifest's path, which is empty if there is only a store, and a method that replaces its own.
func NewSources(path string, method manifest.Method) *Sources {
	return &Sources{path: path, method: method}
}

// update follows the files. After an error the level is as it was.
func (s *Sources) update(ctx context.Context) error {
	if s.path == "" {
		return nil
	}
	m, err := manifest.Load(s.path)
	if err != nil {
		return err
	}
	m, s.keys = m.WithMethod(s.method), m.Viewer.Keys
	e := s.explainer
	if e == nil {
		e, err = explain.New(ctx, m)
	} else {
		err = e.Update(ctx, m)
	}
	if err == nil {
		s.manifest, s.explainer = m, e
	}
	return err
}

// layer returns an agent's tiles, or nil if the sources are not at hand or have no such agent.
func (s *Sources) layer(agent string) *tracker.AgentGrid {
	if s.manifest == nil {
		return nil
	}
	if i := slices.IndexFunc(s.manifest.Agents, func(a manifest.Agent) bool { return a.Name == agent }); i >= 0 {
		return s.explainer.Level().AgentGrid(i)
	}
	return nil
}

// extent returns the box around the sources and the brushes.
func (s *Sources) extent() geom.Box {
	_, box := s.explainer.Level().Extent()
	for _, brush := range s.explainer.Level().Markup().Brushes {
		box = box.Union(brush.Box())
	}
	return box
}

// Column returns nil for a tile that sees nothing.
func (s *Sources) Column(ctx context.Context, agent string, c geom.Coord) (*Column, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	layer := s.layer(agent)
	if layer == nil || !layer.Has(c) {
		return nil, nil
	}
	if err := s.explainer.Level().Load(ctx, layer, []geom.Coord{c}, 0); err != nil {
		return nil, err
	}
	grid := layer.Grid()
	column := &Column{grid: grid, margin: layer.Margin(), floor: grid.Units(s.extent().Min[1]) - bedrock}
	if err := layer.Fill(&column.job, c); err != nil {
		return nil, err
	}
	return column, nil
}

// Explain says why a point is or is not walkable; or, given two, what separates them. They are in the manifest's frame.
func (s *Sources) Explain(ctx context.Context, agent string, at [3]float64, to *[3]float64) (any, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case s.explainer == nil:
		return nil, diag.New("no_sources", "the level's sources are not at hand; serve it with its manifest, and not with --store")
	case to != nil:
		return s.explainer.Between(ctx, agent, at, *to)
	}
	return s.explainer.At(ctx, agent, at)
}
