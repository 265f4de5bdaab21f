package export

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/bake"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/export/cubes"
	"navwatch/internal/export/model"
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
	// bedrock is how far terrain goes on under the level's lowest point, in grid units.
	bedrock = 2 * geom.Voxel
)

// Solids is a level on one agent's grid, from which the layers "voxels" and "surface" are made.
type Solids struct {
	level *tracker.Tracker
	agent string
	// floor is where terrain ends, in grid units.
	floor int32
	jobs  int
}

// LoadSolids reads a manifest's level on at most jobs goroutines. The agent "" is the first.
func LoadSolids(ctx context.Context, m *manifest.Manifest, agent string, jobs int) (*Solids, error) {
	at, err := tracker.AgentIndex(m, agent)
	if err != nil {
		return nil, err
	}
	chosen, alone := m.Agents[at], *m
	alone.Agents = []manifest.Agent{chosen}
	s := &Solids{level: tracker.New(bake.Traits), agent: chosen.Name, jobs: jobs}
	listing, err := source.List(&alone)
	if err == nil {
		err = s.level.Update(ctx, tracker.Sources{Manifest: &alone, Listing: listing}, jobs)
	}
	if err != nil {
		return nil, err
	}
	_, box := s.level.Extent()
	for _, brush := range s.level.Markup().Brushes { // so that a cave has a floor
		box = box.Union(brush.Box())
	}
	s.floor = s.level.AgentGrid(0).Grid().Units(box.Min[1]) - bedrock
	return s, nil
}

// within returns bounds, which are in the manifest's frame or nil, in grid units, and the tiles that they reach.
func (s *Solids) within(bounds *manifest.Bounds) (geom.GridBox, []geom.Coord) {
	layer, volume := s.level.AgentGrid(0), geom.Everywhere
	grid := layer.Grid()
	if bounds != nil {
		box := s.level.Frame().BoxIn(geom.Box{Min: bounds.Min, Max: bounds.Max})
		volume = geom.GridBox{Min: box.Min.Scale(1 / grid.Unit()).Round(), Max: box.Max.Scale(1 / grid.Unit()).Round()}
	}
	return volume, slices.DeleteFunc(slices.SortedFunc(layer.All(), geom.Coord.Compare), func(c geom.Coord) bool {
		low, high := geom.Point{Y: -geom.MaxCoordinate}, geom.Point{X: grid.TileUnits(), Y: geom.MaxCoordinate, Z: grid.TileUnits()}
		return !volume.Meets(geom.GridBox{Min: grid.Global(c, low), Max: grid.Global(c, high)})
	})
}

// Hash is equal for levels that give the same models within some bounds.
func (s *Solids) Hash(bounds *manifest.Bounds) uint64 {
	volume, tiles := s.within(bounds)
	text := fmt.Appendf(nil, "%q %v %v %v", s.agent, s.level.Frame(), s.floor, volume)
	for _, c := range tiles {
		key, _ := s.level.AgentGrid(0).Key(c)
		text = append(text, key[:]...)
	}
	return xxhash.Sum64(text)
}

// Model makes one of the two layers, closed where the bounds cut it.
func (s *Solids) Model(ctx context.Context, name manifest.Layer, bounds *manifest.Bounds) (*model.Model, error) {
	layer := s.level.AgentGrid(0)
	grid := layer.Grid()
	volume, tiles := s.within(bounds)
	if columns := int64(len(tiles)) * int64(grid.TileVoxels) * int64(grid.TileVoxels); columns > maxColumns {
		return nil, tooLarge(name, fmt.Sprintf("covers %d million columns of voxels, and the limit is %d million", columns/1e6, maxColumns/1_000_000))
	}
	if err := s.level.Load(ctx, layer, tiles, s.jobs); err != nil {
		return nil, err
	}
	surfaces, faces := make([]cubes.Mesh, len(tiles)), make([]cubes.Faces, len(tiles))
	var triangles atomic.Int64
	err := parallel.NewPool(ctx, s.jobs).Each(len(tiles), func(i int) error {
		var job tile.Input
		if err := layer.Fill(&job, tiles[i]); err != nil {
			return err
		}
		job.Bounds = narrowed(job.Bounds, volume, grid.Global(tiles[i], geom.Point{}))
		block, err := cubes.Of(&job, layer.Margin(), s.floor)
		if err != nil {
			return err
		}
		if name == manifest.LayerSurface {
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
		return nil, tooLarge(name, fmt.Sprintf("has too much surface for the limit of %d million triangles", maxTriangles/1_000_000))
	} else if err != nil {
		return nil, err
	}
	title := fmt.Sprintf("the %s of agent %q", name, s.agent)
	if name == manifest.LayerSurface {
		return model.OfVoxels(title, name, s.level.Frame(), grid, cubes.JoinSurfaces(grid, tiles, surfaces)), nil
	}
	return model.OfVoxels(title, name, s.level.Frame(), grid, cubes.JoinFaces(grid, tiles, faces)), nil
}

// narrowed returns the part of a job's bounds that is in a volume, given the tile's corner.
func narrowed(bounds, volume geom.GridBox, corner geom.Point) geom.GridBox {
	low, high := &bounds.Min, &bounds.Max
	low.X, low.Y, low.Z = max(low.X, volume.Min.X-corner.X), max(low.Y, volume.Min.Y), max(low.Z, volume.Min.Z-corner.Z)
	high.X, high.Y, high.Z = min(high.X, volume.Max.X-corner.X), min(high.Y, volume.Max.Y), min(high.Z, volume.Max.Z-corner.Z)
	return bounds
}

func tooLarge(layer manifest.Layer, why string) error {
	return diag.New("too_large", "the layer %q %s; export a part of it with --bounds, or with bounds in the [[export]]", layer, why)
}
