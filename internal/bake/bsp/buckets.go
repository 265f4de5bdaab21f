package bsp

// buckets finds the items that are near a place, by a grid of squares. Whatever is beyond it is in the outer ones.
type buckets struct {
	low vec
	// scale turns a length into squares, of which there are width along each side.
	scale float64
	width int32
	// Square s lists items[first[s]:first[s+1]].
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
	b.low, b.scale, b.filed = box.low, float64(b.width)/max(box.high.x-box.low.x, box.high.z-box.low.z, 1), b.filed[:0]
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
	first, last := b.index(r.low.x-b.low.x), b.index(r.high.x-b.low.x)
	for row, end := b.index(r.low.z-b.low.z), b.index(r.high.z-b.low.z); row <= end; row++ {
		visit(row*b.width+first, row*b.width+last)
	}
}

// alongLine is inRect for the squares within some distance of a segment.
func (b *buckets) alongLine(p, q vec, distance float64, visit func(first, last int32)) {
	if p.z > q.z {
		p, q = q, p
	}
	firstRow, lastRow := b.index(p.z-distance-b.low.z), b.index(q.z+distance-b.low.z)
	for row := firstRow; row <= lastRow; row++ {
		from, to := p.x, q.x
		if top := b.low.z + float64(row)/b.scale - distance; row > firstRow && top > p.z {
			from = p.x + (q.x-p.x)*(top-p.z)/(q.z-p.z)
		}
		if bottom := b.low.z + float64(row+1)/b.scale + distance; row < lastRow && bottom < q.z {
			to = p.x + (q.x-p.x)*(bottom-p.z)/(q.z-p.z)
		}
		if from > to {
			from, to = to, from
		}
		visit(row*b.width+b.index(from-distance-b.low.x), row*b.width+b.index(to+distance-b.low.x))
	}
}

func (b *buckets) file(item int, first, last int32) {
	for square := first; square <= last; square++ {
		b.filed = append(b.filed, [2]int32{square, int32(item)})
	}
}

func (b *buckets) addRect(item int, r rect) {
	first, last := b.index(r.low.x-b.low.x), b.index(r.high.x-b.low.x)
	for row, end := b.index(r.low.z-b.low.z), b.index(r.high.z-b.low.z); row <= end; row++ {
		b.file(item, row*b.width+first, row*b.width+last)
	}
}

func (b *buckets) addPoint(item int, p vec) {
	b.filed = append(b.filed, [2]int32{b.square(p), int32(item)})
}

func (b *buckets) square(p vec) int32 { return b.index(p.z-b.low.z)*b.width + b.index(p.x-b.low.x) }

// finish makes the lists, in which items keep their order.
func (b *buckets) finish() {
	first, items := resized(b.first, int(b.width*b.width)+2), resized(b.items, len(b.filed))
	clear(first)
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

// in returns the items of some squares of a row. One that is in several comes several times.
func (b *buckets) in(first, last int32) []int32 { return b.items[b.first[first]:b.first[last+1]] }

// places returns where in items those of some squares of a row are, for callers that keep their data in that order.
func (b *buckets) places(first, last int32) (start, end int32) {
	return b.first[first], b.first[last+1]
}

func (b *buckets) at(p vec) []int32 {
	square := b.square(p)
	return b.in(square, square)
}
