package bsp

import (
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
)

// buckets finds the items that are near a place, by a grid of squares. Whatever is beyond it is in the outer ones.
type buckets struct {
	low geom.XZ
	// scale turns a length into squares, of which there are width along each side.
	scale float64
	width int32
	// Square s lists items[first[s]:first[s+1]]. Callers may keep their own data in that order.
	first, items []int32
	filed        [][2]int32
}

// reset empties the grid, and sizes it for so many items in a box.
func (b *buckets) reset(box rect, items int) {
	const mostSquares = 128
	b.width = 1
	for int(b.width*b.width) < items && b.width < mostSquares {
		b.width++
	}
	b.low, b.scale, b.filed = box.low, float64(b.width)/max(box.high.X-box.low.X, box.high.Z-box.low.Z, 1), b.filed[:0]
}

func (b *buckets) index(offset float64) int32 {
	if scaled := offset * b.scale; scaled >= float64(b.width) {
		return b.width - 1
	} else if scaled > 0 {
		return int32(scaled)
	}
	return 0
}

// inRect calls visit with the first and the last square of each row that a box touches.
func (b *buckets) inRect(r rect, visit func(first, last int32)) {
	first, last := b.index(r.low.X-b.low.X), b.index(r.high.X-b.low.X)
	for row, end := b.index(r.low.Z-b.low.Z), b.index(r.high.Z-b.low.Z); row <= end; row++ {
		visit(row*b.width+first, row*b.width+last)
	}
}

// alongLine is inRect for the squares within some distance of a segment.
func (b *buckets) alongLine(p, q geom.XZ, distance float64, visit func(first, last int32)) {
	if p.Z > q.Z {
		p, q = q, p
	}
	firstRow, lastRow := b.index(p.Z-distance-b.low.Z), b.index(q.Z+distance-b.low.Z)
	for row := firstRow; row <= lastRow; row++ {
		from, to := p.X, q.X
		if top := b.low.Z + float64(row)/b.scale - distance; row > firstRow && top > p.Z {
			from = p.X + (q.X-p.X)*(top-p.Z)/(q.Z-p.Z)
		}
		if bottom := b.low.Z + float64(row+1)/b.scale + distance; row < lastRow && bottom < q.Z {
			to = p.X + (q.X-p.X)*(bottom-p.Z)/(q.Z-p.Z)
		}
		if from > to {
			from, to = to, from
		}
		visit(row*b.width+b.index(from-distance-b.low.X), row*b.width+b.index(to+distance-b.low.X))
	}
}

func (b *buckets) file(item int, first, last int32) {
	for square := first; square <= last; square++ {
		b.filed = append(b.filed, [2]int32{square, int32(item)})
	}
}

func (b *buckets) addRect(item int, r rect) {
	first, last := b.index(r.low.X-b.low.X), b.index(r.high.X-b.low.X)
	for row, end := b.index(r.low.Z-b.low.Z), b.index(r.high.Z-b.low.Z); row <= end; row++ { // inRect would cost a call a row
		b.file(item, row*b.width+first, row*b.width+last)
	}
}

// addRing files a convex ring with a margin. A long one across the squares is filed along its length, and not by its box.
func (b *buckets) addRing(item int, ring []geom.XZ, margin float64) {
	const fewSquares = 3
	box := rectOf(ring).grown(margin)
	if size := box.high.Sub(box.low); min(size.X, size.Z)*b.scale > fewSquares {
		p, q := farthestPair(ring)
		if length := q.Sub(p).Length(); length > 0 && 4*math.Abs(doubleArea(ring)) < box.area() {
			b.alongLine(p, q, math.Abs(doubleArea(ring))/length+margin+1, func(first, last int32) { b.file(item, first, last) })
			return
		}
	}
	b.addRect(item, box)
}

func (b *buckets) addPoint(item int, p geom.XZ) {
	b.filed = append(b.filed, [2]int32{b.square(p), int32(item)})
}

func (b *buckets) square(p geom.XZ) int32 { return b.index(p.Z-b.low.Z)*b.width + b.index(p.X-b.low.X) }

// finish makes the lists, in which items keep their order.
func (b *buckets) finish() {
	first, items := scratch.Zeroed(b.first, int(b.width*b.width)+2), scratch.Resize(b.items, len(b.filed))
	for _, f := range b.filed {
		first[f[0]+2]++
	}
	total := int32(0)
	for s, count := range first {
		total += count
		first[s] = total
	}
	for _, f := range b.filed {
		next := &first[f[0]+1]
		items[*next] = f[1]
		*next++
	}
	b.first, b.items = first, items
}

// in returns the items of some squares of a row. An item that is in several squares comes several times.
func (b *buckets) in(first, last int32) []int32 { return b.items[b.first[first]:b.first[last+1]] }

func (b *buckets) at(p geom.XZ) []int32 {
	square := b.square(p)
	return b.in(square, square)
}
