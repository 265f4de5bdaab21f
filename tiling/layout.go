package tiling

import (
	"math"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

const (
	// slopeSlackDegrees makes the slope limit inclusive. Rounding a half-metre face to four decimals tilts it by up
	// to half of this.
	slopeSlackDegrees = 0.02
	// maxRise stands in for the rise of a vertical slope limit.
	maxRise = 1 << 20
	// maxReach is the room that geom.MaxCoordinate leaves for a tile and its margins.
	maxReach = 1<<30 - geom.MaxCoordinate
)

// Layout is how one agent's tiles are laid over the world.
type Layout struct {
	Grid     geom.Grid
	Settings tile.Settings
	// Margin is the width of a tile's padding, in grid units.
	Margin int32

	// version is that of the method.
	version int32
	bounds  geom.GridBox
	// tiles are those that may exist.
	tiles span
	// leastUpSquared is the square of the least upward part of a walkable face's unit normal.
	leastUpSquared float64
}

// MethodTraits returns the version of the settings' method, and the padding in grid units that it needs around a tile.
type MethodTraits func(tile.Settings) (version, margin int32)

// NewLayout converts an agent's settings to grid units. The bounds are in the internal frame, or nil for everything.
func NewLayout(agent manifest.Agent, bounds *geom.Box, traits MethodTraits) (*Layout, error) {
	grid := geom.Grid{VoxelSize: agent.VoxelSize, TileVoxels: int32(agent.TileVoxels)}
	l := &Layout{
		Grid: grid,
		Settings: tile.Settings{
			TileVoxels:      grid.TileVoxels,
			Height:          grid.Units(agent.Height),
			Radius:          grid.Units(agent.Radius),
			Step:            grid.Units(agent.MaxStep),
			Gap:             grid.Units(agent.MaxGap),
			Rise:            rise(agent.MaxSlope),
			HeightTolerance: grid.Units(agent.VoxelHeight),
			Simplify:        grid.Units(agent.OptimiseThreshold),
		},
		bounds:         geom.Everywhere,
		leastUpSquared: leastUpSquaredOf(agent.MaxSlope),
	}
	if agent.Method == manifest.MethodBSP {
		l.Settings.Method = tile.BSP
	}
	l.version, l.Margin = traits(l.Settings)
	if l.Margin >= (maxReach-grid.TileUnits())/2 {
		return nil, diag.New("voxel_too_small", "the radius of agent %q is %.0f voxels; raise voxel_size to about %g",
			agent.Name, agent.Radius/agent.VoxelSize, agent.Radius/2)
	}
	if bounds != nil {
		l.bounds = geom.GridBox{Min: l.quantize(bounds.Min), Max: l.quantize(bounds.Max)}
	}
	// A tile that only touches the bounds with its border would have no ground.
	l.tiles = span{
		l.tileOf(l.bounds.Min.X), l.tileOf(l.bounds.Min.Z),
		l.tileOf(l.bounds.Max.X - 1), l.tileOf(l.bounds.Max.Z - 1),
	}
	return l, nil
}

// rise rounds up, so that no slope within the limit is too steep for it.
func rise(slopeDegrees float64) int32 {
	sin, cos := geom.SinCos(slopeDegrees)
	return int32(min(maxRise, math.Ceil(sin/cos*geom.Voxel)))
}

func (l *Layout) quantize(v geom.Vec) geom.Point {
	return geom.Point{X: l.Grid.Units(v[0]), Y: l.Grid.Units(v[1]), Z: l.Grid.Units(v[2])}
}

// localBounds returns the part of the bounds that matters to a tile, so that moving a far face of them leaves its key
// alone.
func (l *Layout) localBounds(c geom.Coord) geom.GridBox {
	if l.bounds == geom.Everywhere {
		return geom.Everywhere
	}
	corner := l.Grid.Global(c, geom.Point{})
	local := func(p geom.Point) geom.Point {
		low, high := -l.Margin, l.Grid.TileUnits()+l.Margin
		return geom.Point{X: max(low, min(high, p.X-corner.X)), Y: p.Y, Z: max(low, min(high, p.Z-corner.Z))}
	}
	return geom.GridBox{Min: local(l.bounds.Min), Max: local(l.bounds.Max)}
}
