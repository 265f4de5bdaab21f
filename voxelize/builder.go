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
	"slices"

	"navwatch/internal/bake/areas"
	"navwatch/internal/bake/csg"
	"navwatch/internal/bake/polygonize"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/voxelize/internal/kernel"
)

// Builder is the scratch memory of one worker. The zero value is ready. It is not safe for concurrent use.
type Builder struct {
	carver   csg.Clipper
	paint    areas.Map
	columns  heightfield
	lattice  floorGraph
	eroder   eroder
	sheets   regions
	tracer   contourTracer
	polygons polygonize.Builder
	// enclosed says of each sheet whether it is inside a solid.
	enclosed []bool
}

// Build returns the job's tile, which has no polygons if there is no ground. It shares no memory with b.
func (b *Builder) Build(job *tile.Input) (*tile.Tile, error) {
	area := newPaddedTile(job.Settings)
	job = b.carver.Apply(job, area.Offset)
	if !slices.ContainsFunc(job.Triangles, func(t tile.Triangle) bool { return t.Flags&tile.Walkable != 0 }) {
		return &tile.Tile{}, nil
	}
	b.columns.rasterise(&area, job)
	b.lattice.build(&area, &b.columns, job.Bounds)
	b.eroder.erode(&b.lattice, &b.columns, job.Triangles)
	b.lattice.untangle()
	b.sheets.partition(&b.lattice)
	b.findEnclosed(job)
	b.paint.Set(job)
	return b.polygons.Build(limits(job), &b.paint, b.addSheets)
}

func (b *Builder) addSheets() error {
	b.tracer.start(&b.sheets, &b.eroder)
	for sheet := range b.sheets.count() {
		if b.enclosed[sheet] {
			continue
		}
		if err := b.polygons.Add(b.tracer.trace(sheet)); err != nil {
			return err
		}
	}
	return nil
}

// towardsObstacle is simplifying's share of the half voxel by which the mesh may come nearer to a wall than the radius.
// The contour starts an eighth of a voxel farther out; sub-cells and its straight edges use up to 0.4 voxels.
const towardsObstacle = geom.Voxel / 5

func limits(job *tile.Input) polygonize.Limits {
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

// resized returns a slice of n elements that starts with those of scratch.
func resized[T any](scratch []T, n int32) []T { return kernel.Resized(scratch, int(n)) }

func abs[T int32 | int64](v T) T { return max(v, -v) }

// oneIf compiles to no branch, so that a hot loop can count by a test that no processor could predict.
func oneIf(test bool) int {
	if test {
		return 1
	}
	return 0
}
