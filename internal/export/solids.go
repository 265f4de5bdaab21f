package export

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"navwatch/internal/bake"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/export/cubes"
	"navwatch/internal/export/model"
	"navwatch/internal/export/weld"
	"navwatch/internal/source"
	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/tiling/tracker"
)

const (
	// maxColumns is 1.6 km square at the default settings.
	maxColumns = 1 << 26
	// maxTriangles is a GLB file of about 360 MB, and more than most viewers can show.
	maxTriangles = 20_000_000
)

// solids is a level on one agent's grid, from which the layers "voxels" and "surface" are made.
type solids struct {
	level *tracker.Tracker
	agent string
	// floor is where terrain ends, in grid units.
	floor int32
	jobs  int
}

// loadSolids reads the level when an export first needs it on an agent's grid. The agent "" is the first.
func (x *Exporter) loadSolids(ctx context.Context, agent string) (*solids, error) {
	if x.solids != nil && x.solids.agent == agent {
		return x.solids, nil
	}
	m := x.Manifest
	at, err := tracker.AgentIndex(m, agent)
	if err != nil {
		return nil, err
	}
	chosen, alone := m.Agents[at], *m
	alone.Agents = []manifest.Agent{chosen}
	s := &solids{level: tracker.New(bake.Traits), agent: chosen.Name, jobs: x.Jobs}
	listing, err := source.List(&alone)
	if err == nil {
		err = s.level.Update(ctx, tracker.Sources{Manifest: &alone, Listing: listing}, x.Jobs)
	}
	if err != nil {
		return nil, err
	}
	s.floor = cubes.Floor(s.level.AgentGrid(0).Layout.Grid, s.level.Box().Min[1])
	x.solids = s
	return s, nil
}

// within returns bounds, which are in the manifest's frame or nil, in grid units, and the tiles that they reach.
func (s *solids) within(bounds *manifest.Bounds) (geom.GridBox, []geom.Coord) {
	agentGrid, limits := s.level.AgentGrid(0), geom.Everywhere
	grid := agentGrid.Layout.Grid
	if bounds != nil {
		box := s.level.Frame().BoxIn(geom.Box{Min: bounds.Min, Max: bounds.Max})
		limits = geom.GridBox{Min: box.Min.Scale(1 / grid.Unit()).Round(), Max: box.Max.Scale(1 / grid.Unit()).Round()}
	}
	return limits, slices.DeleteFunc(slices.SortedFunc(agentGrid.All(), geom.Coord.Compare), func(c geom.Coord) bool {
		low, high := geom.Point{Y: -geom.MaxCoordinate}, geom.Point{X: grid.TileUnits(), Y: geom.MaxCoordinate, Z: grid.TileUnits()}
		return !limits.Meets(geom.GridBox{Min: grid.Global(c, low), Max: grid.Global(c, high)})
	})
}

// hash is equal for levels that give the same models within some bounds.
func (s *solids) hash(bounds *manifest.Bounds) string {
	limits, tiles := s.within(bounds)
	text := fmt.Appendf(nil, "%q %v %v %v", s.agent, s.level.Frame(), s.floor, limits)
	for _, c := range tiles {
		key, _ := s.level.AgentGrid(0).Key(c)
		text = append(text, key[:]...)
	}
	return hashOf(text)
}

// eachInput visits the inputs of some tiles in parallel.
func (s *solids) eachInput(ctx context.Context, tiles []geom.Coord, visit func(i int, input *tile.Input) error) error {
	agentGrid := s.level.AgentGrid(0)
	if err := s.level.Load(ctx, agentGrid, tiles, s.jobs); err != nil {
		return err
	}
	return parallel.NewPool(ctx, s.jobs).Each(len(tiles), func(i int) error {
		var input tile.Input
		if err := agentGrid.Fill(&input, tiles[i]); err != nil {
			return err
		}
		return visit(i, &input)
	})
}

// model makes one of the two layers, closed where the bounds cut it.
func (s *solids) model(ctx context.Context, layer manifest.Layer, bounds *manifest.Bounds) (*model.Model, error) {
	agentGrid := s.level.AgentGrid(0)
	grid := agentGrid.Layout.Grid
	limits, tiles := s.within(bounds)
	if columns := int64(len(tiles)) * int64(grid.TileVoxels) * int64(grid.TileVoxels); columns > maxColumns {
		return nil, tooLarge(layer, fmt.Sprintf("covers %d million columns of voxels, and the limit is %d million", columns/1e6, maxColumns/1_000_000))
	}
	surfaces, faces := make([]weld.Mesh, len(tiles)), make([]cubes.Faces, len(tiles))
	var triangles atomic.Int64
	err := s.eachInput(ctx, tiles, func(i int, input *tile.Input) error {
		input.Bounds = narrowed(input.Bounds, limits, grid.Global(tiles[i], geom.Point{}))
		block, err := cubes.Of(input, agentGrid.Layout.Margin, s.floor)
		if err != nil {
			return err
		}
		if layer == manifest.LayerSurface {
			if triangles.Add(2*block.Exposed()) <= maxTriangles {
				surfaces[i] = block.Surface()
			}
		} else {
			faces[i] = block.Faces()
			for _, rectangles := range faces[i] {
				triangles.Add(4 * int64(len(rectangles))) // most have corners of others on their edges
			}
		}
		if triangles.Load() > maxTriangles {
			return cubes.ErrTooLarge
		}
		return nil
	})
	if errors.Is(err, cubes.ErrTooLarge) {
		return nil, tooLarge(layer, fmt.Sprintf("has too much surface for the limit of %d million triangles", maxTriangles/1_000_000))
	} else if err != nil {
		return nil, err
	}
	var joined weld.Mesh
	if layer == manifest.LayerSurface {
		joined = cubes.JoinSurfaces(grid, tiles, surfaces)
	} else {
		joined = cubes.JoinFaces(grid, tiles, faces)
	}
	return model.OfGrid(fmt.Sprintf("the %s of agent %q", layer, s.agent), string(layer), s.level.Frame(), grid, joined), nil
}

// narrowed returns the part of an input's bounds that is in a box, given the tile's corner.
func narrowed(bounds, limits geom.GridBox, corner geom.Point) geom.GridBox {
	low, high := &bounds.Min, &bounds.Max
	low.X, low.Y, low.Z = max(low.X, limits.Min.X-corner.X), max(low.Y, limits.Min.Y), max(low.Z, limits.Min.Z-corner.Z)
	high.X, high.Y, high.Z = min(high.X, limits.Max.X-corner.X), min(high.Y, limits.Max.Y), min(high.Z, limits.Max.Z-corner.Z)
	return bounds
}

func tooLarge(layer manifest.Layer, why string) error {
	return diag.New("too_large", "the layer %q %s; export a part of it with --bounds, or with bounds in the [[export]]", layer, why)
}
