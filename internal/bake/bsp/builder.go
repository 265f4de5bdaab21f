// Package bsp finds the walkable regions of one tile from the level's polygons themselves, with no grid to alias them.
//
//  1. Each walkable triangle is cut by a binary partition in XZ, which takes out the shadow of everything in the
//     way of an agent standing on it. What remains are convex fragments of floor (floors.go).
//  2. The fragments are sorted into height bands, too thin to hold two storeys. Their contours are welded,
//     overlaid on the integer grid and triangulated, and winding numbers tell which bands each cell has (overlay.go,
//     cells.go, pinholes.go).
//  3. An edge beyond which the floor does not go on is a wall. The walls are offset by the radius, and that curve is
//     drawn into the triangulation. A flood from each wall removes what is behind it, so it climbs stairs and spares
//     other storeys (walls.go, erode.go).
//  4. What is left is grouped into regions for polygonize (regions.go, contour.go, ground.go).
//
// Shadows are a little thickened. So floors that meet in XZ are either within a step or a whole storey apart, and
// all later stages can link them by their bands, without comparing heights.
package bsp

import (
	"navwatch/internal/bake/csg"
	"navwatch/internal/bake/polygonize"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Version changes whenever the same input may give another tile. It is part of every tile's key.
const Version = 5

// The tolerances, in grid units. Together they keep the mesh within v/20, 12.8 units, of where it should be.
const (
	// weldDistance is just enough to close a crack.
	weldDistance = surface.Crack + 0.1
	// thickening is how far a shadow is grown: enough that no weld closes the gap that it makes.
	thickening = 7
	// bulge is how far the polygon around a corner's arc reaches beyond it.
	bulge = 6
	// straightness is how far a wall may be moved to join its edges.
	straightness = 1.5
	// areaTolerance is how far the line between two areas may be moved.
	areaTolerance = 8
	// heightTolerance holds at the samples, which are spacing apart along edges.
	heightTolerance, spacing = 9, geom.Voxel / 4
)

// reachOf returns how far beyond a tile's border floors are needed: its walls' offsets reach no further.
func reachOf(s tile.Settings) int32 { return s.Radius + 4*bulge }

// Margin returns how far beyond a tile's border geometry can affect the tile, in grid units.
func Margin(s tile.Settings) int32 { return reachOf(s) + surface.WidestBevel + 2*thickening }

// Builder is the scratch memory of one worker. The zero value is ready. It is not safe for concurrent use.
type Builder struct {
	floors  floors
	overlay overlay
	cells   cells
	eroder  eroder
	regions regions
	ground  ground
}

// FindRegions returns the walkable regions of an input whose brushes the clipper has applied.
func (b *Builder) FindRegions(input *tile.Input, solids *csg.Clipper) (polygonize.Regions, error) {
	padded := newPaddedTile(input)
	b.floors.find(padded, input)
	if err := b.findCells(padded); err != nil {
		return nil, err
	}
	b.ground.index(&b.floors, &b.cells)
	b.cells.dropUseless(func(at geom.Point, band heightBand) bool {
		at.Y = b.ground.height(at.X, at.Z, band) + surface.SolidProbe(&input.Settings)
		return solids.Encloses(at.Vec())
	})
	b.eroder.erode(&b.cells)
	b.regions.partition(&b.cells)
	b.ground.sample()
	return newTracer(&b.regions, &b.ground).traceAll, nil
}

func (b *Builder) findCells(a *paddedTile) error {
	b.overlay.arrange(a, &b.floors)
	err := b.cells.build(a, b.overlay.edges)
	if err == nil && b.overlay.patchPinholes(&b.cells) {
		err = b.cells.build(a, b.overlay.edges)
	}
	if err == nil && b.overlay.openPivots(&b.cells) {
		err = b.cells.build(a, b.overlay.edges)
	}
	return err
}

// Limits returns the tolerances of the polygons.
func Limits(input *tile.Input) polygonize.Limits {
	const noise = 2
	s := input.Settings
	return polygonize.Limits{
		TileSize: s.TileVoxels * geom.Voxel, Bounds: input.Bounds,
		Away: s.Simplify, Towards: min(noise, s.Simplify), Noise: noise,
		Height: heightTolerance, Spacing: spacing, AreaEdge: areaTolerance, SharpCreases: true, Touching: true,
	}
}

// paddedTile is the square that a tile is built in, and how it is divided.
type paddedTile struct {
	tile.Settings
	bounds geom.GridBox
	side   int32
	// lines are where the reach of this tile or a neighbor ends, ascending. Nothing between two of them depends on what
	// is beyond, so tiles agree on their border.
	lines []int32
	// A band is bandHeight high, and floors whose bands are more than linkBands apart are on different storeys.
	bandHeight float64
	linkBands  int32
}

func newPaddedTile(input *tile.Input) *paddedTile {
	a := &paddedTile{Settings: input.Settings, bounds: input.Bounds, side: input.Settings.TileVoxels * geom.Voxel}
	a.lines = csg.ZoneLines(a.side, reachOf(a.Settings))
	const mostBands = 64
	storey := max(a.Height-2*surface.Slack, 1)
	spare := max(storey-a.Step-2*surface.Slack, storey/mostBands, 1)
	bands := max(2, (storey+spare-1)/spare)
	a.bandHeight, a.linkBands = float64(storey)/float64(bands), bands-1
	return a
}

// square returns the tile itself.
func (a *paddedTile) square() rect {
	return rect{high: geom.XZ{X: float64(a.side), Z: float64(a.side)}}
}

// heightBand numbers a band of height, doubled. It is odd for the part of a band that is outside the bounds.
type heightBand int32

func (l heightBand) number() int32 { return int32(l >> 1) }

func (l heightBand) outside() bool { return l&1 != 0 }

// near reports whether floors of two bands that meet in XZ are one storey.
func (a *paddedTile) near(l, m heightBand) bool {
	return geom.Abs(l.number()-m.number()) <= a.linkBands
}
