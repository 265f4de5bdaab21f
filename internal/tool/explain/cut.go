package explain

import (
	"navwatch/internal/bake/csg"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// cutAway finds the ground of a source that a point would stand for, had a brush not taken it.
func (s *tileContext) cutAway(p geom.Vec) (brush, lost origin, cut bool) {
	return s.cutBetween(p, p[1]-float64(s.Height), p[1]+float64(s.Step)+surface.Flush)
}

// cutBeside finds the ground that went on from a ledge before a brush took it.
func (s *tileContext) cutBeside(ledge geom.Vec) (brush, lost origin, cut bool) {
	for k := 0; k < 8 && !cut; k++ {
		sin, cos := geom.SinCos(45 * float64(k))
		brush, lost, cut = s.cutBetween(ledge.Add(geom.Vec{cos, 0, sin}.Scale(4*stride)), ledge[1]-float64(s.Step), ledge[1]+float64(s.Step))
	}
	return brush, lost, cut
}

func (s *tileContext) cutBetween(p geom.Vec, low, high float64) (brush, lost origin, cut bool) {
	for i := 0; len(s.source.Brushes) > 0 && i < len(s.source.Triangles); i++ {
		t := &s.source.Triangles[i]
		sign, height := csg.Crossing(t, p.Round())
		if sign == 0 || t.Flags&tile.Walkable == 0 || height < low || height > high {
			continue
		}
		// Just under the ground, since a floor that a brush only rests on stays.
		if at := s.carver.BrushAt(geom.Vec{p[0], height - surface.Flush, p[2]}); at >= 0 && s.source.Brushes[at].Subtract {
			object := s.objectOf(i)
			return s.shape(s.provenance.Brushes[at]), origin{object: object.Name, file: object.File}, true
		}
	}
	return brush, lost, false
}
