// Package polygonize turns regions of walkable ground into one tile: it simplifies their walls, divides them by area, cuts
// them into convex polygons, and adds the detail triangles, which follow the ground's height.
//
// A [Region] is ground that does not overlap itself in XZ, so all the work is two-dimensional. Only walls move.
// Tile borders and cuts between regions arrive with their final heights, so that both sides agree without meeting.
package polygonize

import (
	"iter"

	"navwatch/internal/bake/areas"
	"navwatch/internal/bake/cdt"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// EdgeKind says what lies beyond an edge of a region's contour.
type EdgeKind uint8

// The kinds of edge.
const (
	// Wall leads nowhere, and may be simplified.
	Wall EdgeKind = iota
	// Border lies on the tile's border.
	Border
	// Cut is shared with another region, which has the same points in reverse.
	Cut
	// inner is the kind of a corner that is on no contour, but between areas.
	inner
)

// ContourPoint is a point of a region's contour.
type ContourPoint struct {
	At geom.Point
	// Anchor tells the [Ground] which storey the point is on.
	Anchor int32
	// Edge is the kind of the edge to the next point.
	Edge EdgeKind
	// HeightOnly marks a point on a straight border or cut that gives its height and is no polygon's corner.
	HeightOnly bool
	// Narrow marks a point on the side of a narrow passage.
	Narrow bool
}

// Region is connected ground that does not overlap itself in XZ.
type Region struct {
	// Contour holds the loops one after another. They have the ground on their left and do not touch. None starts
	// with a HeightOnly point.
	Contour []ContourPoint
	// LoopEnds holds the index after each loop's last point.
	LoopEnds []int32
	// Level is set if the ground and the contour are all within the height tolerance of one another.
	Level bool
}

// Ground answers for the true ground under a region.
type Ground interface {
	// Clear reports whether the agent fits at a point that is a little beyond a contour.
	Clear(anchor, x, z, beyond int32) bool
	// Locate returns an anchor for a point of the region.
	Locate(x, z int32) int32
	// HeightAt returns the height at a point near an anchor, and an anchor for that point.
	HeightAt(anchor, x, z int32) (y, nearest int32)
	// Farthest returns the point of the ground that is farthest above or below a triangle, and how far. It leaves out
	// points less than inset[k] inside the edge from corner k.
	Farthest(triangle *[3]geom.Point, inset *[3]int32) (at geom.Point, distance int32)
}

// Limits are the tolerances of a tile, in grid units.
type Limits struct {
	TileSize int32
	// Bounds holds every contour, and no new corner may leave it.
	Bounds geom.GridBox
	// Away and Towards are how far simplifying may move a wall from its obstacle and towards it.
	Away, Towards int32
	// Narrow takes the place of both in a narrow passage, if it is less.
	Narrow int32
	// Noise is the roughness of a contour that says nothing about the level.
	Noise int32
	// Height is how far the triangles may be from the ground, which is sampled every Spacing along their edges.
	Height, Spacing int32
	// AreaEdge is how far simplifying may move the line between two areas.
	AreaEdge int32
	// SharpCreases is set if the ground is exact, so that it pays to look for its creases between the samples.
	SharpCreases bool
	// Touching is set if the walls of two regions may meet at a point.
	Touching bool
}

// Builder makes one tile at a time. The zero value is ready; it is scratch for one goroutine.
type Builder struct {
	limits     Limits
	simplifier simplifier
	mesh       cdt.Mesh
	// corners are the simplified contour; corner i is vertex cdt.FrameVertices+i of the mesh.
	corners []corner
	// strictness is per contour point, and crossed lists the corners whose edges crossed in the last attempt.
	strictness []uint8
	crossed    []int32
	polygons   polygonSet
	pending    []cdt.Edge
	samples    []geom.Point
	anchors    []int32
	kept       []int32
	// triangle and inset are here so that passing them to the ground allocates nothing.
	triangle [3]geom.Point
	inset    [3]int32
	areas    *areas.Map
	// onCuts holds the corners that areas have put on each cut, which is named by its ends. cutsGrew is set by a new one.
	onCuts   map[[2]geom.Point][]geom.Point
	cutsGrew bool
	output   assembler
}

// Regions yields each region of a tile with its ground. Both are valid until the next.
type Regions = iter.Seq2[*Region, Ground]

// Build returns a tile, which is valid until the next call. It goes through the regions again if the edge of an area ends on a
// cut, since the region beyond needs that corner too.
func (b *Builder) Build(limits Limits, areas *areas.Map, regions Regions) (*tile.Tile, error) {
	b.limits, b.areas, b.onCuts = limits, areas, map[[2]geom.Point][]geom.Point{}
	for b.cutsGrew = true; b.cutsGrew; {
		b.cutsGrew = false
		b.output.reset()
		for region, ground := range regions {
			if err := b.add(region, ground); err != nil {
				return nil, err
			}
		}
	}
	return b.output.finish()
}

// add adds a region's polygons to the tile.
func (b *Builder) add(region *Region, ground Ground) error {
	if err := b.triangulate(region, ground); err != nil {
		return err
	}
	if err := b.divideAreas(region, ground); err != nil {
		return err
	}
	b.polygons.merge(&b.mesh, b.corners)
	b.followSeams(region)
	if !region.Level {
		b.followEdges(ground)
		b.followInteriors(ground)
	}
	b.output.add(&b.mesh, &b.polygons, b.corners, &b.limits)
	return nil
}
