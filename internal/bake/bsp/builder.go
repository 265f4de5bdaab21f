// Package bsp builds one tile of a navmesh from the level's polygons themselves, with no grid to alias them.
//
//  1. Each walkable triangle is cut by a binary partition of the plan, which takes out the shadow of everything in the
//     way of an agent standing on it. What remains are convex pieces of floor (floors.go).
//  2. The pieces are sorted into levels: bands of height too thin to hold two storeys. Their outlines are welded,
//     overlaid on the integer grid and triangulated, and winding numbers tell which levels each cell has (overlay.go,
//     cells.go, pinholes.go).
//  3. An edge beyond which the floor does not go on is a wall. The walls are offset by the radius, and that curve is
//     drawn into the triangulation. A flood from each wall removes what is behind it, so it climbs stairs and spares
//     other storeys (walls.go, erode.go).
//  4. What is left is grouped into sheets for the shared back end (sheets.go, outline.go, ground.go).
//
// Shadows are a little thickened. So floors that meet in plan are either within a step or a whole storey apart, and
// all later stages can link them by their levels, without comparing heights.
package bsp

import (
	"slices"

	"navwatch/internal/bake/areas"
	"navwatch/internal/bake/csg"
	"navwatch/internal/bake/polygonize"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Version changes whenever the same job may give another tile. It is part of every tile's key.
const Version = 4

// The tolerances, in grid units. Together they keep the mesh within v/20, 12.8 units, of where it should be.
const (
	// weldDistance closes a crack of v/100 after both its sides have been rounded.
	weldDistance = 4.1
	// thickening is how far a shadow is grown: enough that no weld closes the gap that it makes.
	thickening = 7
	// bulge is how far the polygon around a corner's arc reaches beyond it.
	bulge = 6
	// straightness is how far a wall may be moved to join its edges.
	straightness = 1.5
	// giving is how far a face may be above a step, or below the agent's height, and not be in the way. It covers
	// rounding, and what a crease rises within the thickening.
	giving = 10
	// paintTolerance is how far the line between two areas may be moved.
	paintTolerance = 8
	// heightTolerance holds at the samples, which are spacing apart along edges.
	heightTolerance, spacing = 9, geom.Voxel / 4
)

// reachOf returns how far beyond a tile's border floors are needed: its walls' offsets reach no further.
func reachOf(s tile.Settings) int32 { return s.Radius + 4*bulge }

// Margin returns how far beyond a tile's border geometry can affect the tile, in grid units.
func Margin(s tile.Settings) int32 { return reachOf(s) + widestBevel + 2*thickening }

// Builder is the scratch memory of one worker. The zero value is ready. It is not safe for concurrent use.
type Builder struct {
	carver   csg.Clipper
	paint    areas.Map
	floors   floors
	overlay  overlay
	cells    cells
	eroder   eroder
	sheets   regions
	ground   ground
	polygons polygonize.Builder
}

// Build returns the job's tile, which has no polygons if there is no ground. It shares no memory with b.
func (b *Builder) Build(job *tile.Input) (*tile.Tile, error) {
	job = b.carver.Apply(job, Margin(job.Settings))
	if !slices.ContainsFunc(job.Triangles, func(t tile.Triangle) bool { return t.Flags&tile.Walkable != 0 }) {
		return &tile.Tile{}, nil
	}
	area := newArea(job)
	b.floors.find(area, job)
	if err := b.findCells(area); err != nil {
		return nil, err
	}
	b.ground.index(&b.floors, &b.cells)
	b.cells.dropUseless(func(at geom.Point, level heightBand) bool {
		at.Y = b.ground.height(at.X, at.Z, level) + (area.Step+area.Height)/2
		return b.carver.Encloses(at.Vec())
	})
	b.eroder.erode(&b.cells)
	b.sheets.partition(&b.cells)
	b.ground.sample()
	b.paint.Set(job)
	tracer := newTracer(&b.sheets, &b.ground)
	return b.polygons.Build(limits(job), &b.paint, func() error {
		for sheet := range b.sheets.count() {
			if err := b.polygons.Add(tracer.trace(sheet), &b.ground); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *Builder) findCells(a *paddedTile) error {
	if err := b.overlay.arrange(a, &b.floors); err != nil {
		return err
	}
	if err := b.cells.build(a, b.overlay.edges); err != nil || !b.overlay.patchPinholes(&b.cells) {
		return err
	}
	return b.cells.build(a, b.overlay.edges)
}

func limits(job *tile.Input) polygonize.Limits {
	const noise = 2
	s := job.Settings
	return polygonize.Limits{
		TileSize: s.TileVoxels * geom.Voxel, Bounds: job.Bounds,
		Away: s.Simplify, Towards: min(noise, s.Simplify), Noise: noise,
		Height: heightTolerance, Spacing: spacing, Paint: paintTolerance, Touching: true,
	}
}

// paddedTile is the square that a tile is built in, and how it is divided.
type paddedTile struct {
	tile.Settings
	bounds geom.GridBox
	side   int32
	// lines are where the reach of this tile or a neighbour ends, ascending. Nothing between two of them depends on what
	// is beyond, so tiles agree on their border.
	lines []int32
	// A level is bandHeight high, and floors whose levels are more than linkBands apart are on different storeys.
	bandHeight float64
	linkBands  int32
}

func newArea(job *tile.Input) *paddedTile {
	a := &paddedTile{Settings: job.Settings, bounds: job.Bounds, side: job.Settings.TileVoxels * geom.Voxel}
	a.lines = csg.ZoneLines(a.side, reachOf(a.Settings))
	const mostBands = 64
	storey := max(a.Height-2*giving, 1)
	spare := max(storey-a.Step-2*giving, storey/mostBands, 1)
	bands := max(2, (storey+spare-1)/spare)
	a.bandHeight, a.linkBands = float64(storey)/float64(bands), bands-1
	return a
}

// heightBand numbers a band of height, doubled. It is odd for the part of a band that is outside the bounds.
type heightBand int32

func (l heightBand) band() int32 { return int32(l >> 1) }

func (l heightBand) outside() bool { return l&1 != 0 }

// near reports whether floors of two levels that meet in plan are one storey.
func (a *paddedTile) near(l, m heightBand) bool { return abs(l.band()-m.band()) <= a.linkBands }

func abs[T int32 | int64](v T) T { return max(v, -v) }

// resized returns a slice of n elements that holds whatever the scratch held before.
func resized[T any](scratch []T, n int) []T { return slices.Grow(scratch[:0], n)[:n] }
