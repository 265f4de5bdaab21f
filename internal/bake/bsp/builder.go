// Package bsp finds the walkable regions of one tile from the level's polygons themselves, with no grid to alias them.
//
//  1. Each walkable triangle is cut by a binary partition in XZ, which takes out the shadow of everything in the
//     way of an agent standing on it. What remains are convex fragments of floor (floors.go). Gaps are bridged
//     first (outline.go, gaps.go), and steep or narrow fragments must be part of a foothold or a step (footholds.go).
//  2. The fragments are sorted into height bands, too thin to hold two storeys. Their contours are welded,
//     overlaid on the integer grid and triangulated, and winding numbers tell which bands each cell has (overlay.go,
//     cells.go, holes.go, pivots.go).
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
const Version = 6

// The tolerances, in grid units. Together they keep the mesh within v/20, 12.8 units, of where it should be.
const (
	// roundingDistance is how far rounding can part two edges.
	roundingDistance = 1.6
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

// Margin returns how far beyond a tile's border geometry can affect the tile, in grid units.
func Margin(s tile.Settings) int32 {
	a := paddedTile{Settings: s}
	return a.reach() + int32(a.sectionReach()) + 2*thickening
}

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
	b.ground.index(&b.floors, &b.cells)
	b.overlay.arrange(a, &b.floors)
	err := b.cells.build(a, b.overlay.edges)
	if err == nil && b.overlay.patchHoles(&b.cells, &b.ground) {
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
	a.lines = csg.ZoneLines(a.side, a.reach())
	const mostBands = 64
	storey := max(a.Height-2*surface.Slack, 1)
	spare := max(storey-a.Step-2*surface.Slack, storey/mostBands, 1)
	bands := max(2, (storey+spare-1)/spare)
	a.bandHeight, a.linkBands = float64(storey)/float64(bands), bands-1
	return a
}

// reach returns how far beyond the border floors are needed: for the walls whose offsets enter the tile, and to see the
// whole of a small hole that has such a wall.
func (a *paddedTile) reach() int32 { return a.Radius + 4*bulge + a.longestHole() }

// widestStep is never less than a gap, which may have steep faces in it too.
func (a *paddedTile) widestStep() float64 {
	return float64(max(surface.WidestStep(&a.Settings), surface.WidestGap(&a.Settings)))
}

// footholdReach returns how far a foothold may reach from a point of it, with a gap in it.
func (a *paddedTile) footholdReach() float64 {
	return float64(surface.NarrowestFoothold(&a.Settings) + surface.WidestGap(&a.Settings))
}

// sectionReach returns how far from a point of a step its footholds may reach.
func (a *paddedTile) sectionReach() float64 { return a.widestStep() + a.footholdReach() }

// steepestSlope returns the rise over run of the agent's slope limit.
func (a *paddedTile) steepestSlope() float64 { return float64(float64(a.Rise) / geom.Voxel) }

// riseOver returns how far the floor may climb across a gap: a step, or more on a slope that is within the limit.
func (a *paddedTile) riseOver(width float64) float64 {
	return max(surface.HighestStep(&a.Settings), float64(width*a.steepestSlope())+surface.Slack)
}

// square returns the tile itself.
func (a *paddedTile) square() rect {
	return rect{high: geom.XZ{X: float64(a.side), Z: float64(a.side)}}
}

// box returns the tile with its padding.
func (a *paddedTile) box() rect { return a.square().grown(float64(a.reach())) }

// heightBand numbers a band of height, doubled. It is odd for the part of a band that is outside the bounds.
type heightBand int32

func (l heightBand) number() int32 { return int32(l >> 1) }

func (l heightBand) outside() bool { return l&1 != 0 }

func (l heightBand) isWithin(bands int32, m heightBand) bool {
	return geom.Abs(l.number()-m.number()) <= bands
}

// near reports whether floors of two bands that meet in XZ are one storey.
func (a *paddedTile) near(l, m heightBand) bool { return l.isWithin(a.linkBands, m) }
