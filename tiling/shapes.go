package tiling

import (
	"iter"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
)

// Shape is a brush or a volume on one layout.
type Shape struct {
	tile.Shape
	// From is where the shape was written. It is no part of the encoding.
	From scene.Origin
	// tiles are the tiles that the shape's box reaches.
	tiles span
}

// volumeMargin is how far from a tile a volume can give it an area, by rounding.
const volumeMargin = 2

// Shapes quantizes a level's brushes and then its volumes.
func (l *Layout) Shapes(markup *scene.Markup) ([]Shape, error) {
	shapes := make([]Shape, 0, len(markup.Brushes)+len(markup.Volumes))
	for _, b := range markup.Brushes {
		shapes = append(shapes, Shape{Shape: tile.Shape{Shape: b.Shape, Brush: true, Subtract: b.Subtract}, From: b.Origin})
	}
	for _, v := range markup.Volumes {
		shapes = append(shapes, Shape{Shape: tile.Shape{Shape: v.Shape, Area: v.Area}, From: v.Origin})
	}
	for i := range shapes {
		s := &shapes[i]
		box, limit := s.Box(), geom.MaxCoordinate*l.Grid.Unit()
		if far := max(reach(box.Min), reach(box.Max)); far > limit {
			return nil, diag.New("too_far", "the shape reaches %.6g from the origin, but voxels of %g allow only %.6g; "+
				"make it smaller, or move it", far, l.Grid.VoxelSize, limit).In(s.From.File, s.From.Line)
		}
		s.Shape.Shape = s.Quantized(l.Grid)
		l.Locate(s)
		if s.Adds() && s.tiles.count() > MaxTiles {
			return nil, diag.New("too_many_tiles", "the brush spans about %.0f million tiles, of at most %d million; "+
				"make it smaller, or set bounds", s.tiles.count()/1e6, MaxTiles/1_000_000).In(s.From.File, s.From.Line)
		}
	}
	return shapes, nil
}

// Locate finds the tiles that a shape in grid units may reach.
func (l *Layout) Locate(s *Shape) {
	box := s.Box()
	slack := geom.Vec{1, 0, 1}
	low, high := l.spanOf(box.Min.Sub(slack).Round()), l.spanOf(box.Max.Add(slack).Round())
	s.tiles = low.union(high).within(l.tiles)
}

// Adds reports whether the shape can give a tile ground by itself.
func (s *Shape) Adds() bool { return s.Brush && !s.Subtract }

// sees reports whether a shape is part of a tile's input.
func (l *Layout) sees(c geom.Coord, s *Shape) bool {
	if c.I < s.tiles.lowI || c.I > s.tiles.highI || c.J < s.tiles.lowJ || c.J > s.tiles.highJ {
		return false
	}
	corner, side := l.Grid.Global(c, geom.Point{}).Vec(), float64(l.Grid.TileUnits())
	margin := float64(volumeMargin)
	if s.Brush {
		margin = float64(l.Margin)
	}
	return s.Touches(geom.Box{Min: corner.Sub(geom.Vec{margin, 0, margin}), Max: corner.Add(geom.Vec{side + margin, 0, side + margin})})
}

// Under yields the tiles that see an added brush.
func (l *Layout) Under(s *Shape) iter.Seq[geom.Coord] {
	return func(yield func(geom.Coord) bool) {
		for c := range s.tiles.all() {
			if l.sees(c, s) && !yield(c) {
				return
			}
		}
	}
}

// AddShape adds a shape that a tile sees to its input.
func (l *Layout) AddShape(input *tile.Input, c geom.Coord, s *Shape) {
	local := s.Shape
	local.Center = local.Center.Sub(l.Grid.Global(c, geom.Point{}).Vec())
	input.AddShape(local)
}

// ShapeIndex finds the shapes that a tile sees.
type ShapeIndex struct {
	Shapes []Shape
	layout *Layout
	index  cellIndex[int]
}

// Index indexes shapes that have been located on this layout.
func (l *Layout) Index(shapes []Shape) *ShapeIndex {
	x := &ShapeIndex{Shapes: shapes, layout: l}
	for n := range shapes {
		x.index.add(n, shapes[n].tiles)
	}
	return x
}

// At returns the indices of the shapes that a tile sees, in order.
func (x *ShapeIndex) At(c geom.Coord) []int {
	seen := x.index.near(c)
	slices.Sort(seen)
	return slices.DeleteFunc(seen, func(n int) bool { return !x.layout.sees(c, &x.Shapes[n]) })
}
