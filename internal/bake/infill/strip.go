package infill

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/bake/boxindex"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
)

// frame measures from an open edge.
type frame struct {
	edge
	origin, along, outward geom.XZ
	length, gradient       float64
}

// frameAt returns the frame of an edge, which is valid until the next call.
func (f *Filler) frameAt(number int) *frame {
	e := &f.edges[number]
	way := e.to.XZ().Sub(e.from.XZ())
	length := way.Length()
	along := way.Scale(1 / length)
	f.frame.edge, f.frame.origin, f.frame.along, f.frame.outward = *e, e.from.XZ(), along, geom.XZ{X: -along.Z, Z: along.X}
	f.frame.length, f.frame.gradient = length, float64(e.to.Y-e.from.Y)/length
	return &f.frame
}

// offset is a place in a frame: how far it is along the edge, out from it, and above it.
type offset struct{ along, out, rise float64 }

func (o offset) lerp(to offset, share float64) offset {
	return offset{
		o.along + float64(share*(to.along-o.along)), o.out + float64(share*(to.out-o.out)), o.rise + float64(share*(to.rise-o.rise)),
	}
}

// onEdge returns the nearest place on the frame's edge.
func (o offset) onEdge() offset { return offset{along: o.along} }

// position rounds before it adds the edge's start, so that it is the same place in every tile.
func (e *frame) position(o offset) geom.Point {
	way := e.along.Scale(o.along).Add(e.outward.Scale(o.out))
	p := geom.Vec{way.X, float64(e.gradient*o.along) + o.rise, way.Z}.Round()
	return geom.Point{X: e.from.X + p.X, Y: e.from.Y + p.Y, Z: e.from.Z + p.Z}
}

// around returns the box that holds all from some way behind the edge to some way in front of it, within a step.
func (e *frame) around(behind, inFront, step float64) geom.GridBox {
	back, front := e.outward.Scale(-behind), e.outward.Scale(inFront)
	b := grown(boxindex.OfLine(e.from, e.to), 1)
	b.Min.X, b.Min.Y, b.Min.Z = b.Min.X+int32(min(back.X, front.X)), b.Min.Y-int32(step), b.Min.Z+int32(min(back.Z, front.Z))
	b.Max.X, b.Max.Y, b.Max.Z = b.Max.X+int32(max(back.X, front.X)), b.Max.Y+int32(step), b.Max.Z+int32(max(back.Z, front.Z))
	return b
}

// strip is what lies between a frame's edge and a part of another, at right angles to the first. It holds the ends of that
// part, in their order along the frame.
type strip struct {
	first, last offset
	// alongside says that the edges are within 30° of parallel.
	alongside bool
	// repeated says that the other edge sees the same strip, and fills it.
	repeated bool
}

// stripTo sets the strip to the part of another edge that lies beside the frame's, and reports whether there is one that may come
// between two distances out.
func (e *frame) stripTo(s *strip, other *edge, nearest, farthest float64) bool {
	from, to := &other.from, &other.to
	first, last := from.XZ().Sub(e.origin), to.XZ().Sub(e.origin)
	start, end := first.Dot(e.along), last.Dot(e.along)
	if end < start {
		from, to, first, last, start, end = to, from, last, first, end, start
	}
	if end-start <= surface.Crack || end <= surface.Crack || start >= e.length-surface.Crack {
		return false
	}
	firstOut, lastOut := first.Dot(e.outward), last.Dot(e.outward)
	if firstOut < nearest && lastOut < nearest || firstOut > farthest && lastOut > farthest {
		return false
	}
	const tan30 = 0.5774
	s.alongside = math.Abs(lastOut-firstOut) <= tan30*(end-start)
	s.first = offset{start, firstOut, float64(from.Y-e.from.Y) - float64(e.gradient*start)}
	s.last = offset{end, lastOut, float64(to.Y-e.from.Y) - float64(e.gradient*end)}
	if start < 0 || end > e.length {
		*s = s.part(geom.Stretch{First: max(-start/(end-start), 0), Last: min((e.length-start)/(end-start), 1)})
	}
	return true
}

func (s *strip) length() float64 { return s.last.along - s.first.along }

func (s *strip) part(p geom.Stretch) strip {
	return strip{s.first.lerp(s.last, p.First), s.first.lerp(s.last, p.Last), s.alongside, s.repeated}
}

func (s *strip) middle() offset { return s.first.lerp(s.last, 0.5) }

func (s *strip) nearest() float64 { return min(s.first.out, s.last.out) }

func (s *strip) farthest() float64 { return max(s.first.out, s.last.out) }

// within returns the part whose other edge is between two distances out, and within a step in height. Edges that spread widely
// have no such part unless all is within: they only form the corner of something larger.
func (s *strip) within(nearest, farthest, step float64) (strip, bool) {
	part := geom.Stretch{Last: 1}
	part.Keep(s.first.out-nearest, s.last.out-nearest)
	part.Keep(farthest-s.first.out, farthest-s.last.out)
	part.Keep(step-s.first.rise, step-s.last.rise)
	part.Keep(step+s.first.rise, step+s.last.rise)
	share := part.Last - part.First
	if share*s.length() <= surface.Crack || !s.alongside && (1-share)*s.length() > surface.Crack {
		return strip{}, false
	}
	return s.part(part), true
}

// isHiddenBy reports whether, all along the strip, the other edge of one of some strips lies between the frame's edge and its own.
// Those are in the order of their starts.
func (s *strip) isHiddenBy(others []strip) bool {
	hidden, nearest := s.first.along, s.nearest()
	for i := 0; i < len(others) && others[i].first.along <= hidden+1; i++ {
		if other := &others[i]; other.last.along > hidden && other.first.out < nearest && other.last.out < nearest {
			if hidden = other.last.along; hidden >= s.last.along-1 {
				return true
			}
		}
	}
	return false
}

func sortByStart(strips []strip) {
	if len(strips) > 1 {
		slices.SortFunc(strips, func(a, b strip) int { return cmp.Compare(a.first.along, b.first.along) })
	}
}

// longestPiece is the length of a strip that one section speaks for.
const longestPiece = geom.Voxel

// eachPiece divides a strip evenly, and visits the pieces that may touch a box.
func (e *frame) eachPiece(s strip, wanted geom.GridBox, visit func(strip)) {
	count := math.Ceil(s.length() / longestPiece)
	near := grown(wanted, int32(max(s.farthest(), -s.nearest()))+longestPiece)
	part := Segment{e.position(s.first.onEdge()), e.position(s.last.onEdge())}.within(near)
	for i := math.Floor(part.First * count); i < part.Last*count; i++ {
		visit(s.part(geom.Stretch{First: i / count, Last: (i + 1) / count}))
	}
}

// within returns the part of the segment that is in a box.
func (s Segment) within(b geom.GridBox) geom.Stretch {
	part := geom.Stretch{Last: 1}
	part.Keep(float64(s.From.X-b.Min.X), float64(s.To.X-b.Min.X))
	part.Keep(float64(s.From.Z-b.Min.Z), float64(s.To.Z-b.Min.Z))
	part.Keep(float64(b.Max.X-s.From.X), float64(b.Max.X-s.To.X))
	part.Keep(float64(b.Max.Z-s.From.Z), float64(b.Max.Z-s.To.Z))
	return part
}

// Along visits points of a segment that are at most half a voxel apart, where they may matter to the last input.
func (f *Filler) Along(s Segment, visit func(geom.Point)) {
	count := int64(max(geom.Abs(s.To.X-s.From.X), geom.Abs(s.To.Z-s.From.Z))/(geom.Voxel/2) + 1)
	part := s.within(grown(f.wanted, geom.Voxel))
	for i := int64(part.First * float64(count)); float64(i) <= part.Last*float64(count); i++ {
		between := func(from, to int32) int32 { return from + int32(int64(to-from)*i/count) }
		visit(geom.Point{X: between(s.From.X, s.To.X), Y: between(s.From.Y, s.To.Y), Z: between(s.From.Z, s.To.Z)})
	}
}

// middleLine returns the line half-way between the two edges of a strip.
func (e *frame) middleLine(s strip) Segment {
	return Segment{e.position(s.first.lerp(s.first.onEdge(), 0.5)), e.position(s.last.lerp(s.last.onEdge(), 0.5))}
}
