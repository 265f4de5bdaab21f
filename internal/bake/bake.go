// Package bake builds one tile of a navmesh from its input, as a row of stages:
//
//  1. csg applies the input's brushes to its triangles, and adds barriers over low obstacles.
//  2. voxelize or bsp, as the settings choose, finds the regions in which the agent can walk, by the rules in surface.
//     For voxelize, infill first adds floor over gaps and steps.
//  3. areas finds which area each part of the ground has.
//  4. polygonize turns the regions into convex polygons and their detail mesh, with the triangulation in cdt.
//  5. csg measures how faces enclose each island, so that the stitch can drop those inside solids.
//
// A tile is a pure function of its input: the order of the triangles does not matter, and no stage does I/O.
package bake

import (
	"slices"

	"navwatch/internal/bake/areas"
	"navwatch/internal/bake/bsp"
	"navwatch/internal/bake/csg"
	"navwatch/internal/bake/polygonize"
	"navwatch/internal/base/scratch"
	"navwatch/internal/tile"
	"navwatch/voxelize"
)

// Builder is the scratch memory of one worker. The zero value is ready. It is not safe for concurrent use.
type Builder struct {
	clipper  csg.Clipper
	voxels   voxelize.Builder
	bsp      bsp.Builder
	areas    areas.Map
	polygons polygonize.Builder
}

// Build returns the input's tile, which has no polygons if there is no ground. It shares no memory with b.
func (b *Builder) Build(input *tile.Input) (*tile.Tile, error) {
	built, err := b.BuildInScratch(input)
	if err != nil {
		return nil, err
	}
	own := *built
	own.Vertices, own.DetailTriangles = slices.Clone(own.Vertices), slices.Clone(own.DetailTriangles)
	own.Polygons, own.Portals = slices.Clone(own.Polygons), scratch.Clone(own.Portals)
	for i := range own.Portals {
		own.Portals[i].Profile = slices.Clone(own.Portals[i].Profile)
	}
	return &own, nil
}

// BuildInScratch is [Builder.Build] for a caller that is done with the tile before the next call.
func (b *Builder) BuildInScratch(input *tile.Input) (*tile.Tile, error) {
	margin, findRegions, limits := voxelize.Margin, b.voxels.FindRegions, voxelize.Limits
	if input.Settings.Method == tile.BSP {
		margin, findRegions, limits = bsp.Margin, b.bsp.FindRegions, bsp.Limits
	}
	b.clipper.Apply(input, margin(input.Settings))
	input = b.clipper.AddBarriers()
	if !slices.ContainsFunc(input.Triangles, func(t tile.Triangle) bool { return t.Flags&tile.Walkable != 0 }) {
		return &tile.Tile{}, nil
	}
	if input.Settings.Method == tile.Voxels {
		input = b.voxels.Fill(input)
	}
	b.areas.Set(input)
	regions, err := findRegions(input, &b.clipper)
	if err != nil {
		return nil, err
	}
	built, err := b.polygons.Build(limits(input), &b.areas, regions)
	if err != nil {
		return nil, err
	}
	built.Enclosures, built.Overlooks = b.clipper.Enclosures(built, Margin(input.Settings))
	return built, nil
}

// Traits returns what tiling must know of the settings' method: its [Version] and its [Margin].
func Traits(s tile.Settings) (version, margin int32) { return Version(s), Margin(s) }

// Margin returns the width of a tile's padding, in grid units. It is never less than the voxel method's, which
// explanations and the voxel layers need under either.
func Margin(s tile.Settings) int32 {
	if s.Method == tile.BSP {
		return max(bsp.Margin(s), voxelize.Margin(s))
	}
	return voxelize.Margin(s)
}

// Version changes whenever the same input may give another tile.
func Version(s tile.Settings) int32 {
	if s.Method == tile.BSP {
		return bsp.Version
	}
	return voxelize.Version
}
