// Package voxelize builds one tile of a navmesh by the voxel method.
//
// The ground is sampled on a lattice one voxel apart, with nodes on the tile's borders, so that two tiles compute
// the same border without meeting. Heights are never rounded to voxels, and obstacles are placed to an eighth of one.
// A tile is a pure function of its job: nothing depends on the order of the triangles, and no decision about a node
// looks farther than [Margin].
//
// The entry points take types from navwatch's internal packages. They are not a public interface, and may change.
package voxelize

import (
	"navwatch/internal/bake/csg"
	"navwatch/internal/bake/polygonize"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Builder is the scratch memory of one worker. The zero value is ready. It is not safe for concurrent use.
type Builder struct {
	columns heightfield
	lattice floorGraph
	eroder  eroder
	sheets  regions
	tracer  contourTracer
	// enclosed says of each sheet whether it is inside a solid.
	enclosed []bool
}

// FindRegions returns the walkable regions of an input whose brushes the clipper has applied. It never fails.
func (b *Builder) FindRegions(job *tile.Input, solids *csg.Clipper) (polygonize.Regions, error) {
	padded := newPaddedTile(job.Settings)
	b.columns.rasterise(&padded, job)
	b.lattice.build(&padded, &b.columns, job.Bounds)
	b.eroder.erode(&b.lattice, &b.columns, job.Triangles)
	b.lattice.untangle()
	b.sheets.partition(&b.lattice)
	b.findEnclosed(job, solids)
	return b.traceAll, nil
}

// traceAll is a [polygonize.Regions].
func (b *Builder) traceAll(yield func(*polygonize.Region, polygonize.Ground) bool) {
	b.tracer.start(&b.sheets, &b.eroder)
	for sheet := range b.sheets.count() {
		if !b.enclosed[sheet] && !yield(b.tracer.trace(sheet)) {
			return
		}
	}
}

// towardsObstacle is simplifying's share of the half voxel by which the mesh may come nearer to a wall than the radius.
// The contour starts an eighth of a voxel farther out; sub-cells and its straight edges use up to 0.4 voxels.
const towardsObstacle = geom.Voxel / 5

// Limits returns the tolerances of the polygons.
func Limits(job *tile.Input) polygonize.Limits {
	s := job.Settings
	return polygonize.Limits{
		TileSize: s.TileVoxels * geom.Voxel,
		Bounds:   job.Bounds,
		Away:     s.Simplify,
		Towards:  min(towardsObstacle, s.Simplify),
		Noise:    geom.Voxel / 8,
		Height:   heightTolerance(s),
		Spacing:  geom.Voxel,
		Paint:    geom.Voxel / 8,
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
