package bsp

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
)

// spot is a grid point in XZ, packed so that spots sort by Z and then by X.
type spot uint64

func spotOf(p geom.Point) spot {
	return spot(uint32(p.Z^math.MinInt32))<<32 | spot(uint32(p.X^math.MinInt32))
}

func (s spot) point() geom.Point {
	return geom.Point{X: int32(s) ^ math.MinInt32, Z: int32(s>>32) ^ math.MinInt32}
}

// scatter is the multiplier of Fibonacci hashing.
const scatter = 0x9E3779B97F4A7C15

// hash picks one of a small cache's 256 slots.
func (s spot) hash() uint8 { return uint8(s * scatter >> 56) }

func (s spot) xz() geom.XZ { return s.point().XZ() }

// edge is a part of the contour of one band's floors. There are weight more of them on its left than on its right.
// Whatever is done to the edges, those of a band stay closed loops, so these numbers always add up.
type edge struct {
	// from is less than to.
	from, to spot
	band     heightBand
	weight   int32
}

// ruled is the band of the lines that bound no floor: the tile's borders, and the bounds.
const ruled heightBand = math.MinInt32

// vertex is a spot on one band.
type vertex struct {
	spot spot
	band heightBand
}

// overlay turns the fragments' contours into edges that meet only at their ends.
type overlay struct {
	*paddedTile
	edges, next []edge
	vertices    []vertex
	// near files the vertices, and filed has them in its order.
	near         buckets
	filed        []filedVertex
	stops        []stop
	edgeSorter   sorter[edge]
	vertexSorter sorter[vertex]
}

type filedVertex struct {
	at    geom.Point
	band  heightBand
	index int32
}

// firstBeside returns the place of the first vertex that turns a line by an amount in a range, or else their number.
func firstBeside(vertices []filedVertex, l line, least, most int64) int {
	l.offset -= least
	for i := range vertices {
		if uint64(l.turn(vertices[i].at)) <= uint64(most-least) {
			return i
		}
	}
	return len(vertices)
}

// stop is a spot through which an edge is led.
type stop struct {
	along int64
	spot  spot
}

// arrange leaves the edges in order.
func (o *overlay) arrange(a *paddedTile, f *floors) {
	o.paddedTile, o.next = a, o.next[:0]
	for i := range f.fragments {
		ring := f.ringOf(&f.fragments[i])
		for k, p := range ring {
			o.add(spotOf(p), spotOf(ring[(k+1)%len(ring)]), f.fragments[i].band, 1)
		}
	}
	o.cancel()
	// Rounding's own cracks are closed first, so that closing wider ones cannot pull them open.
	o.weld(roundingDistance, 4)
	o.weld(weldDistance, 2)
	o.rule()
	o.snapRound()
}

func (o *overlay) add(from, to spot, l heightBand, weight int32) {
	if from < to {
		o.next = append(o.next, edge{from, to, l, weight})
	} else if from > to {
		o.next = append(o.next, edge{to, from, l, -weight})
	}
}

// cancel makes the added edges the current ones, with those that coincide summed up.
func (o *overlay) cancel() {
	o.edgeSorter.sort(o.next, func(e *edge) uint64 { return o.order(e.from) }, func(a, b edge) int {
		if a.to != b.to {
			return cmp.Compare(a.to, b.to)
		}
		return cmp.Compare(a.band, b.band)
	})
	o.edges = o.edges[:0]
	for _, e := range o.next {
		last := len(o.edges) - 1
		if last < 0 || o.edges[last].from != e.from || o.edges[last].to != e.to || o.edges[last].band != e.band {
			o.edges = append(o.edges, e)
			continue
		}
		o.edges[last].weight += e.weight
		if o.edges[last].weight == 0 && e.band != ruled {
			o.edges = o.edges[:last]
		}
	}
	o.next = o.next[:0]
}

// includeAdded adds the added edges to the current ones, and reports whether there were any.
func (o *overlay) includeAdded() bool {
	if len(o.next) == 0 {
		return false
	}
	o.next = append(o.next, o.edges...)
	o.cancel()
	return true
}

// order numbers the padded tile's spots, ascending.
func (o *overlay) order(s spot) uint64 {
	p, low := s.point(), o.lines[0]-geom.Voxel // with room for those that rounding has put outside
	return uint64(p.Z-low)*uint64(o.side-2*low) + uint64(p.X-low)
}

// listVertices adds the edges' ends to the vertices, and files them all. Unless byBand, they lose their bands.
func (o *overlay) listVertices(byBand bool) {
	var recent [256]vertex
	for _, e := range o.edges {
		if !byBand {
			e.band = 0
		}
		for _, v := range [2]vertex{{e.from, e.band}, {e.to, e.band}} {
			// Most vertices come again soon, and are not worth sorting twice.
			if slot := &recent[v.spot.hash()]; *slot != v {
				*slot, o.vertices = v, append(o.vertices, v)
			}
		}
	}
	o.vertexSorter.sort(o.vertices, func(v *vertex) uint64 { return o.order(v.spot) },
		func(a, b vertex) int { return cmp.Compare(a.band, b.band) })
	o.vertices = slices.Compact(o.vertices)
	o.near.reset(o.box(), len(o.vertices))
	for i, v := range o.vertices {
		o.near.addPoint(i, v.spot.xz())
	}
	o.near.finish()
	o.filed = scratch.Resize(o.filed, len(o.vertices))
	for place, i := range o.near.items {
		o.filed[place] = filedVertex{o.vertices[i].spot.point(), o.vertices[i].band, i}
	}
}

// route adds an edge, led through the vertices within some distance that lie between its ends and that turn it by
// least to most, as geom.Turn measures. If byBand, they must be on its storey.
func (o *overlay) route(e edge, distance float64, least, most int64, byBand bool) {
	a, b := e.from.point(), e.to.point()
	dx, dz := int64(b.X-a.X), int64(b.Z-a.Z)
	own := lineOf(a, b)
	o.stops = o.stops[:0]
	o.near.alongLine(a.XZ(), b.XZ(), distance, func(first, last int32) {
		for place, end := o.near.first[first], o.near.first[last+1]; ; place++ {
			place += int32(firstBeside(o.filed[place:end], own, least, most))
			if place == end {
				return
			}
			v := &o.filed[place]
			along := dx*int64(v.at.X-a.X) + dz*int64(v.at.Z-a.Z)
			if along > 0 && along < dx*dx+dz*dz && (!byBand || o.paddedTile.near(v.band, e.band)) {
				o.stops = append(o.stops, stop{along, spotOf(v.at)})
			}
		}
	})
	if len(o.stops) > 1 {
		slices.SortFunc(o.stops, func(p, q stop) int { return cmp.Or(cmp.Compare(p.along, q.along), cmp.Compare(p.spot, q.spot)) })
	}
	from := e.from
	for _, s := range o.stops {
		o.add(from, s.spot, e.band, e.weight)
		from = s.spot
	}
	o.add(from, e.to, e.band, e.weight)
}

// rule adds the lines that bound the tile's mesh.
func (o *overlay) rule() {
	low, high := o.lines[0], o.lines[len(o.lines)-1]
	for _, at := range [...]geom.Point{{}, {X: o.side, Z: o.side}, o.bounds.Min, o.bounds.Max} {
		if at.X >= 0 && at.X <= o.side {
			o.add(spotOf(geom.Point{X: at.X, Z: low}), spotOf(geom.Point{X: at.X, Z: high}), ruled, 0)
		}
		if at.Z >= 0 && at.Z <= o.side {
			o.add(spotOf(geom.Point{X: low, Z: at.Z}), spotOf(geom.Point{X: high, Z: at.Z}), ruled, 0)
		}
	}
	o.includeAdded()
}
