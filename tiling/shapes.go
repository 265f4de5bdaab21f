package tiling

import (
	"math"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
)

// Shape is a brush or a volume on one layout.
type Shape struct {
	geom.Shape
	// A shape is a brush, which may subtract, or else it paints an area.
	Brush, Subtract bool
	Area            tile.AreaID
	// From is where it was written. It is no part of the encoding.
	From scene.Origin
	// tiles are those that its box reaches.
	tiles span
}

// paintMargin is how far from a tile a volume can paint it, by rounding.
const paintMargin = 2

// Shapes quantizes a level's brushes and then its volumes.
func (l *Layout) Shapes(markup *scene.Markup) ([]Shape, error) {
	shapes := make([]Shape, 0, len(markup.Brushes)+len(markup.Volumes))
	for _, b := range markup.Brushes {
		shapes = append(shapes, Shape{Shape: b.Shape, Brush: true, Subtract: b.Subtract, From: b.Origin})
	}
	for _, v := range markup.Volumes {
		shapes = append(shapes, Shape{Shape: v.Shape, Area: v.Area, From: v.Origin})
	}
	for i := range shapes {
		s := &shapes[i]
		box, limit := s.Box(), geom.MaxCoordinate*l.Grid.Unit()
		if far := max(reach(box.Min), reach(box.Max)); far > limit {
			return nil, diag.New("too_far", "the shape reaches %.6g from the origin, but voxels of %g allow only %.6g; "+
				"make it smaller, or move it", far, l.Grid.VoxelSize, limit).In(s.From.File, s.From.Line)
		}
		s.Shape = s.Quantised(l.Grid)
		l.Locate(s)
		if s.Adds() && s.tiles.count() > MaxTiles {
			return nil, diag.New("too_many_tiles", "the brush spans about %.0f million tiles, of at most %d million; "+
				"make it smaller, or set bounds", s.tiles.count()/1e6, MaxTiles/1_000_000).In(s.From.File, s.From.Line)
		}
	}
	return shapes, nil
}

// Locate readies a shape that is in grid units for this layout.
func (l *Layout) Locate(s *Shape) {
	box, slack := s.Box(), geom.Vec{1, 0, 1}
	s.tiles = l.spanOf(box.Min.Sub(slack).Round()).union(l.spanOf(box.Max.Add(slack).Round())).within(l.tiles)
}

// Adds reports whether the shape can give a tile ground by itself.
func (s *Shape) Adds() bool { return s.Brush && !s.Subtract }

// Sees reports whether a shape is part of a tile's job.
func (l *Layout) Sees(c geom.Coord, s *Shape) bool {
	if c.I < s.tiles.lowI || c.I > s.tiles.highI || c.J < s.tiles.lowJ || c.J > s.tiles.highJ {
		return false
	}
	margin, corner, side := float64(paintMargin), l.Grid.Global(c, geom.Point{}).Vec(), float64(l.Grid.TileUnits())
	if s.Brush {
		margin = float64(l.margin)
	}
	return s.Touches(geom.Box{Min: corner.Sub(geom.Vec{margin, 0, margin}), Max: corner.Add(geom.Vec{side + margin, 0, side + margin})})
}

// Under yields the tiles that see an added brush.
func (l *Layout) Under(s *Shape) func(yield func(geom.Coord) bool) {
	return func(yield func(geom.Coord) bool) {
		for j := s.tiles.lowJ; j <= s.tiles.highJ; j++ {
			for i := s.tiles.lowI; i <= s.tiles.highI; i++ {
				if c := (geom.Coord{I: i, J: j}); l.Sees(c, s) && !yield(c) {
					return
				}
			}
		}
	}
}

// AddShape adds a shape that a tile sees to its job.
func (l *Layout) AddShape(job *tile.Input, c geom.Coord, s *Shape) {
	local := s.Shape
	local.Center = local.Center.Sub(l.Grid.Global(c, geom.Point{}).Vec())
	if s.Brush {
		job.Brushes = append(job.Brushes, tile.Brush{Shape: local, Subtract: s.Subtract})
	} else {
		job.Volumes = append(job.Volumes, tile.AreaVolume{Shape: local, Area: s.Area})
	}
}

// Encode appends all that a job knows of the shape.
func (s *Shape) Encode(w *wire.Writer) {
	w.Bool(s.Brush)
	w.Bool(s.Subtract)
	w.Uint(uint64(s.Area))
	w.Uint(uint64(s.Form))
	w.Float(s.Yaw)
	w.Count(len(s.Corners))
	for _, v := range append([]geom.Vec{s.Center, s.Half}, s.Corners...) {
		for _, x := range v {
			w.Float(x + 0) // so that the two zeros are one
		}
	}
}

// DecodeShape reads what [Shape.Encode] wrote. The result needs [Layout.Locate].
func DecodeShape(r *wire.Reader) Shape {
	s := Shape{Brush: r.Bool(), Subtract: r.Bool(), Area: tile.AreaID(r.Index(int(tile.Blocked) + 1))}
	s.Form, s.Yaw, s.Corners = geom.Form(r.Index(int(geom.Prism)+1)), r.Float(), wire.List[geom.Vec](r)
	vector := func() geom.Vec {
		v := geom.Vec{r.Float(), r.Float(), r.Float()}
		r.Require(reach(v) <= math.MaxInt32)
		return v
	}
	s.Center, s.Half = vector(), vector()
	for i := range s.Corners {
		s.Corners[i] = vector()
	}
	return s
}
