package viewer

import (
	"context"
	"slices"
	"sync"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/realpath"
	"navwatch/internal/export/cubes"
	"navwatch/internal/tool/explain"
	"navwatch/manifest"
	"navwatch/tiling/tracker"
)

// Sources is the viewer's own copy of a level. It reads nothing until a page asks, and shares nothing with a build.
// It is safe for concurrent use.
type Sources struct {
	// place is the path made absolute, so that it outlasts the working folder.
	path, place string
	method      manifest.Method

	mutex sync.Mutex
	// manifest and explainer are the last that could be read together, or nil.
	manifest  *manifest.Manifest
	explainer *explain.Explainer
	// keys are the last good manifest's key bindings, even if its sources are missing.
	keys map[string][]string
}

// NewSources takes the manifest's path, which is empty if there is only a store, and a method that replaces its own.
func NewSources(path string, method manifest.Method) *Sources {
	place, _ := realpath.Anchored(path) // without a working folder, loading says that there is no such manifest
	return &Sources{path: path, place: place, method: method}
}

// update follows the files. After an error the level is as it was.
func (s *Sources) update(ctx context.Context) error {
	if s.path == "" {
		return nil
	}
	m, err := manifest.LoadAs(s.place, s.path)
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

// agentGrid returns an agent's tiles, or nil if the sources are not at hand or have no such agent.
func (s *Sources) agentGrid(agent string) *tracker.AgentGrid {
	if s.manifest == nil {
		return nil
	}
	if i := slices.IndexFunc(s.manifest.Agents, func(a manifest.Agent) bool { return a.Name == agent }); i >= 0 {
		return s.explainer.Level().AgentGrid(i)
	}
	return nil
}

// Column returns nil for a tile that sees nothing.
func (s *Sources) Column(ctx context.Context, agent string, c geom.Coord) (*Column, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	agentGrid := s.agentGrid(agent)
	if agentGrid == nil || !agentGrid.Has(c) {
		return nil, nil
	}
	if err := s.explainer.Level().Load(ctx, agentGrid, []geom.Coord{c}, 0); err != nil {
		return nil, err
	}
	grid := agentGrid.Layout.Grid
	column := &Column{grid: grid, margin: agentGrid.Layout.Margin, floor: cubes.Floor(grid, s.explainer.Level().Box().Min[1])}
	if err := agentGrid.Fill(&column.input, c); err != nil {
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
