// Package infill applies the rules for gaps, steps and footholds to a tile's triangles, so that they hold whatever the grid.
//
// All three concern the open edges of the ground: those that no other walkable triangle shares. Open ground has none, and costs
// only the search for them. Where two open edges face each other across a gap or a step, walkable triangles are added between
// them. Stairs whose treads are narrower than a voxel get a ramp over their nosings. What is too narrow for a heightfield to
// show, and must stay an obstacle, is listed for a closer look.
//
// What is added at a point depends on the set of triangles within [Reach] of it, and on nothing else.
package infill

import (
	"navwatch/internal/bake/boxindex"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Reach returns how far from a point the geometry can be that decides what is added there, in whole voxels.
func Reach(s *tile.Settings) int32 {
	overStep := surface.WidestStep(s) + surface.NarrowestFoothold(s) + longestPiece/2
	reach := max(overStep, surface.GapRounds*surface.WidestGap(s), widestSlot+2*surface.NarrowestFoothold(s)+longestPiece)
	return (reach + geom.Voxel - 1) &^ (geom.Voxel - 1)
}

// Segment is a straight line between two points.
type Segment struct{ From, To geom.Point }

// Filler is the scratch memory of one worker. The zero value is ready.
type Filler struct {
	// Slots run along the middle of holes that are too wide to be gaps, but may lie between the centers of two cells.
	Slots []Segment
	// Ledges run along ground that may be too narrow for a foothold.
	Ledges []Segment

	settings *tile.Settings
	source   *tile.Input
	filled   tile.Input
	// wanted is the square in which the added triangles matter.
	wanted geom.GridBox
	finder edgeFinder
	edges  []edge
	index  boxindex.Index
	frame  frame
	// facing has the strips in front of the frame's edge, and overhangs those to nosings that reach over it.
	facing, overhangs []strip
	section           section
	added             []tile.Triangle
}

// Apply returns the input with floor over its gaps and steps, as far as padding beyond the tile. The input must reach [Reach]
// farther than that. The result, and the filler's lists, are valid until the next call.
func (f *Filler) Apply(input *tile.Input, padding int32) *tile.Input {
	f.source, f.settings = input, &input.Settings
	f.Slots, f.Ledges, f.added = f.Slots[:0], f.Ledges[:0], f.added[:0]
	side := input.Settings.TileVoxels * geom.Voxel
	f.wanted = grown(geom.GridBox{Min: geom.Point{Y: -geom.MaxCoordinate}, Max: geom.Point{X: side, Y: geom.MaxCoordinate, Z: side}}, padding)
	known := grown(f.wanted, Reach(f.settings))
	f.section.reset(input, known)

	f.edges = f.finder.appendOpen(f.edges[:0], input, known)
	open := len(f.edges)
	f.indexEdges(known)
	for i := range open {
		f.lookAround(f.frameAt(i))
	}
	// Each round adds the ends of the gaps that it has closed to the edges.
	for round, first := 1, open; round < surface.GapRounds && first < len(f.edges); round++ {
		end := len(f.edges)
		f.indexEdges(known)
		for i := first; i < end; i++ {
			f.closeJunction(f.frameAt(i))
		}
		first = end
	}
	if len(f.added) == 0 {
		return input
	}
	triangles := append(append(f.filled.Triangles[:0], input.Triangles...), f.added...)
	f.filled = *input
	f.filled.Triangles = triangles
	return &f.filled
}

// HasFooting reports whether a point of the last input's ground is on a foothold, or on a step between two, for an agent
// that crosses it in a direction.
func (f *Filler) HasFooting(at geom.Point, direction geom.XZ) bool {
	// A node takes its height from ground that ends up to a crack away, so the samples on either side count too.
	doubt := f.section.stride
	f.section.take(at, direction, -doubt, doubt)
	return f.section.isWalked(-doubt, doubt)
}

func (f *Filler) indexEdges(known geom.GridBox) {
	f.index.Reset()
	for i := range f.edges {
		f.index.Add(boxindex.OfLine(f.edges[i].from, f.edges[i].to), i)
	}
	f.index.Finish(known.Min.X, known.Max.X)
}

// addQuad adds two triangles. The corners run counter-clockwise.
func (f *Filler) addQuad(corners [4]geom.Point, flags tile.TriangleFlags) {
	for _, v := range [2][3]geom.Point{{corners[0], corners[1], corners[2]}, {corners[0], corners[2], corners[3]}} {
		if geom.Turn(v[0], v[1], v[2]) > 0 {
			f.added = append(f.added, tile.Triangle{V: v, Flags: flags})
		}
	}
}

// grown returns a box made wider in XZ.
func grown(b geom.GridBox, by int32) geom.GridBox {
	b.Min.X, b.Min.Z, b.Max.X, b.Max.Z = b.Min.X-by, b.Min.Z-by, b.Max.X+by, b.Max.Z+by
	return b
}
