// Package voxelize finds the walkable regions of one tile by the voxel method.
//
// Triangles are rasterized into a heightfield. Its floors become the linked nodes of a floor graph, which is eroded by the
// agent's radius and divided into regions, whose contours are traced.
//
// The ground is sampled on a lattice one voxel apart, with nodes on the tile's borders, so that two tiles compute
// the same border without meeting. Heights are never rounded to voxels, and obstacles are placed to an eighth of one.
// No decision about a node looks farther than [Margin].
//
// The entry points take types from navwatch's internal packages. They are not a public interface, and may change.
package voxelize

import (
	"slices"

	"navwatch/internal/bake/boxindex"
	"navwatch/internal/bake/csg"
	"navwatch/internal/bake/infill"
	"navwatch/internal/bake/polygonize"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/voxelize/internal/kernel"
)

// Version changes whenever the same input may give another tile. It is part of every tile's key.
const Version = 7

const halfVoxel = geom.Voxel / 2

// Margin returns how far beyond a tile's border geometry can affect the tile, in grid units.
func Margin(s tile.Settings) int32 { return newPaddedTile(s).Offset + infill.Reach(&s) }

// Builder is the scratch memory of one worker. The zero value is ready. It is not safe for concurrent use.
type Builder struct {
	filler      infill.Filler
	heightfield heightfield
	graph       floorGraph
	eroder      eroder
	passages    passages
	regions     regions
	tracer      contourTracer
	// enclosed says whether each region is inside a solid.
	enclosed []bool
}

// Fill returns an input whose brushes are applied with floor over its gaps and steps. It is valid until the next call.
func (b *Builder) Fill(input *tile.Input) *tile.Input {
	return b.filler.Apply(input, newPaddedTile(input.Settings).Offset)
}

// FindRegions returns the walkable regions of the input that [Builder.Fill] last returned. It never fails.
func (b *Builder) FindRegions(input *tile.Input, solids *csg.Clipper) (polygonize.Regions, error) {
	padded := newPaddedTile(input.Settings)
	if !padded.mayHaveGround(input.Triangles) {
		return func(func(*polygonize.Region, polygonize.Ground) bool) {}, nil
	}
	b.findRegions(&padded, input, solids)
	return b.traceAll, nil
}

func (b *Builder) findRegions(padded *paddedTile, input *tile.Input, solids *csg.Clipper) {
	b.heightfield.rasterize(padded, input)
	b.graph.build(padded, &b.heightfield, input.Bounds)
	b.eroder.erode(&b.graph, &b.heightfield, &b.filler, input.Triangles)
	b.passages.find(&b.graph, &b.eroder)
	b.graph.untangle()
	b.regions.partition(&b.passages)
	b.findEnclosed(input, solids)
}

// traceAll is a [polygonize.Regions].
func (b *Builder) traceAll(yield func(*polygonize.Region, polygonize.Ground) bool) {
	b.tracer.start(&b.regions, &b.eroder)
	for region := range b.regions.count() {
		if !b.enclosed[region] && !yield(b.tracer.trace(region)) {
			return
		}
	}
}

// towardsObstacle is simplifying's share of the half voxel by which the mesh may come nearer to a wall than the radius.
// The contour starts an eighth of a voxel farther out; sub-cells and its straight edges use up to 0.4 voxels.
const towardsObstacle = geom.Voxel / 5

// Limits returns the tolerances of the polygons.
func Limits(input *tile.Input) polygonize.Limits {
	s := input.Settings
	return polygonize.Limits{
		TileSize: s.TileVoxels * geom.Voxel,
		Bounds:   input.Bounds,
		Away:     s.Simplify,
		Towards:  min(towardsObstacle, s.Simplify),
		Narrow:   narrowTolerance,
		Noise:    geom.Voxel / 8,
		Height:   heightTolerance(s),
		Spacing:  geom.Voxel,
		AreaEdge: geom.Voxel / 8,
	}
}

// heightTolerance holds at the samples. The rest of the agent's tolerance is for the ground between them.
func heightTolerance(s tile.Settings) int32 { return max(s.HeightTolerance-s.HeightTolerance/4, 2) }

// oneIf compiles to no branch, so that a hot loop can count by a test that no processor could predict.
func oneIf(test bool) int {
	if test {
		return 1
	}
	return 0
}

// paddedTile is the square of cells that a tile is built in. Each cell has a column of lattice nodes at its center.
type paddedTile struct {
	tile.Settings
	kernel.Grid
	// clearance is the distance from obstacles at which the contour is drawn.
	clearance int32
	// needed is the room of a node that has that clearance.
	needed int32
	// reach is the farthest cell whose obstacles matter to a node: distances are needed to a voxel beyond the contour.
	reach int32
	// The tile's own cells run from first to last on both axes.
	first, last int32
}

func newPaddedTile(s tile.Settings) paddedTile {
	a := paddedTile{Settings: s, clearance: s.Radius + subCell}
	a.needed = roomFor(a.clearance)
	a.reach = (a.clearance + geom.Voxel + halfVoxel - subCell/2) / geom.Voxel
	a.first = a.reach + 1 // the extra cell shows which links are missing in the farthest one
	a.last = a.first + s.TileVoxels
	a.Width, a.Offset = a.last+1+a.first, a.first*geom.Voxel+halfVoxel
	// Rounding tilts a thin walkable triangle, so the line is drawn well beyond the slope limit.
	a.Gentlest = max(s.Rise, geom.Voxel) + geom.Voxel
	return a
}

// mayHaveGround is false if the walkable triangles are all in the padding. The cells on the tile's border count as padding for an
// agent that would reach over the cells within them.
func (a *paddedTile) mayHaveGround(triangles []tile.Triangle) bool {
	inset := int32(oneIf(a.Radius >= 2*geom.Voxel))*geom.Voxel - halfVoxel - surface.Crack
	inside := geom.Everywhere
	inside.Min.X, inside.Min.Z, inside.Max.X, inside.Max.Z = inset, inset, a.TileVoxels*geom.Voxel-inset, a.TileVoxels*geom.Voxel-inset
	return slices.ContainsFunc(triangles, func(t tile.Triangle) bool {
		return t.Flags&tile.Walkable != 0 && inside.Meets(boxindex.OfTriangle(&t.V))
	})
}

// center returns the coordinate of a cell's center from the tile's corner.
func (a *paddedTile) center(cell int16) int32 { return (int32(cell) - a.first) * geom.Voxel }
