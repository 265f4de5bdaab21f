package bsp

import (
	"math"

	"navwatch/internal/bake/csg"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/tile"
)

// probe finds the input's triangles near a place. It files them when it is first asked, so open ground pays nothing.
type probe struct {
	input *tile.Input
	box   rect
	// wanted has the flags that a triangle needs to be found.
	wanted tile.TriangleFlags
	filed  bool
	near   buckets
	// heights has the lowest and the highest point of each item of near, in its order.
	heights [][2]int32
	// seen has, for each triangle, the last search that has found it.
	seen   []int32
	search int32
}

func (p *probe) reset(input *tile.Input, box rect, wanted tile.TriangleFlags) {
	p.input, p.box, p.wanted, p.filed = input, box, wanted, false
}

// eachAlong calls visit once with each triangle that may be within some distance of a segment, between two heights.
func (p *probe) eachAlong(from, to geom.XZ, distance, low, high float64, visit func(*tile.Triangle)) {
	if !p.filed {
		p.file()
	}
	p.search++
	least, most := int32(max(low, math.MinInt32)), int32(min(high, math.MaxInt32))
	p.near.alongLine(from, to, distance+1, func(first, last int32) {
		start, end := p.near.first[first], p.near.first[last+1]
		for k, heights := range p.heights[start:end] {
			if heights[1] < least || heights[0] > most {
				continue
			}
			if i := p.near.items[int(start)+k]; p.seen[i] != p.search {
				p.seen[i] = p.search
				visit(&p.input.Triangles[i])
			}
		}
	})
}

func (p *probe) file() {
	triangles := p.input.Triangles
	p.near.reset(p.box, len(triangles))
	for i := range triangles {
		if t := &triangles[i]; t.Flags&p.wanted == p.wanted {
			p.near.addRing(i, []geom.XZ{t.V[0].XZ(), t.V[1].XZ(), t.V[2].XZ()}, 0)
		}
	}
	p.near.finish()
	p.heights = scratch.Resize(p.heights, len(p.near.items))
	for k, i := range p.near.items {
		v := &triangles[i].V
		p.heights[k] = [2]int32{min(v[0].Y, v[1].Y, v[2].Y), max(v[0].Y, v[1].Y, v[2].Y)}
	}
	p.filed, p.search, p.seen = true, 0, scratch.Zeroed(p.seen, len(triangles))
}

// crosses reports whether a triangle passes through a ray from a point, which is relative to a corner, between two
// distances along it and two heights.
func (p *probe) crosses(corner geom.Point, at, way geom.XZ, low, high station) (found bool) {
	start := at.Add(corner.XZ())
	p.eachAlong(start.Add(way.Scale(low.distance)), start.Add(way.Scale(high.distance)), 0, low.height, high.height, func(t *tile.Triangle) {
		if !found {
			own, cuts := traceOf(t, corner, at, way)
			found = cuts && own.to.distance >= low.distance && own.from.distance <= high.distance
		}
	})
	return found
}

// meets reports whether any face is in a box, between two heights.
func (p *probe) meets(box geom.GridBox) (found bool) {
	corner := geom.Point{X: box.Min.X, Z: box.Min.Z}
	size := box.Max.XZ().Sub(box.Min.XZ())
	middle := box.Min.XZ().Add(size.Scale(0.5))
	p.eachAlong(middle, middle, max(size.X, size.Z)/2, float64(box.Min.Y), float64(box.Max.Y), func(t *tile.Triangle) {
		if found || !box.Meets(geom.Nowhere.With(t.V[0]).With(t.V[1]).With(t.V[2])) {
			return
		}
		var scratch [2][maxCorners]geom.Vec
		a, b, c := csg.LeastFirst(t.V[0], t.V[1], t.V[2])
		ring := append(scratch[0][:0], relative(a, corner), relative(b, corner), relative(c, corner))
		for k, side := range shownPart(p.input, t, rect{high: size}, corner).sides() {
			ring = clipSolid(scratch[1-k%2][:0], ring, side, 0)
		}
		ring = clipSolid(scratch[1][:0], ring, linear{offset: -float64(box.Min.Y)}, 1)
		found = len(clipSolid(scratch[0][:0], ring, linear{offset: float64(box.Max.Y)}, -1)) > 0
	})
	return found
}

// relative returns a point with its X and Z counted from a corner, so that arithmetic on it is the same in every tile.
func relative(p, corner geom.Point) geom.Vec {
	return geom.Vec{float64(p.X - corner.X), float64(p.Y), float64(p.Z - corner.Z)}
}

// shownPart returns the part of a box, which is relative to a corner, in which a triangle counts.
func shownPart(input *tile.Input, t *tile.Triangle, box rect, corner geom.Point) rect {
	if t.Flags.ClipColumn() == 0 {
		return box
	}
	column := &input.ClipColumns[t.Flags.ClipColumn()-1]
	return box.within(rect{column.Min.XZ().Sub(corner.XZ()), column.Max.XZ().Sub(corner.XZ())})
}
