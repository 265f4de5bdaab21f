package voxelize

import "math"

// columns hold what is solid in each cell, as spans with room for the agent between them.
//
// Triangles are merged into spans as they are rasterised. Every field is a minimum or a maximum, so their order
// cannot matter.
type columns struct {
	*area
	// spans[cell] is a cell's lowest span; higher ones follow the cells.
	spans []span
	// traces and strips record which triangles touch which cells, for the stages that go back to the geometry.
	traces []trace
	strips []strip
	// Scratch for one triangle.
	rows, rowHeights, columnHeights []interval
}

// span is solid from low, and leaves no room to stand below top, which is the agent's height above its highest point.
type span struct {
	low, top int32
	// ground is the highest walkable point in the cell.
	ground int32
	next   int32 // the span above, or 0
	// over is the highest walkable surface over the cell's centre; near is the highest that touches the cell at all.
	over, near surface
}

var emptySpan = span{low: math.MaxInt32, top: math.MinInt32, ground: math.MinInt32, over: noSurface, near: noSurface}

// surface packs a height at a cell's centre above its rise per voxel along X and Z. The greater of two is the higher,
// and a tie is settled by content.
type surface int64

const noSurface surface = math.MinInt64

func newSurface(y int32, riseX, riseZ int16) surface {
	return surface(y)<<32 | surface(uint16(riseX))<<16 | surface(uint16(riseZ))
}

func (s surface) height() int32      { return int32(s >> 32) }
func (s surface) rise() (x, z int16) { return int16(s >> 16), int16(s) }

// spread returns how far the surface is from its height at the cell's centre, at most, within the cell.
func (s surface) spread() int32 {
	x, z := s.rise()
	return (abs(int32(x)) + abs(int32(z)) + 1) / 2
}

// trace says where a triangle is, roughly by its blocks and heights, and exactly by its strips.
type trace struct {
	blocks               mask
	heights              interval
	triangle             int32
	firstStrip, endStrip int32
}

// strip is the cells of one row, from first to last, that a triangle touches.
type strip struct{ first, last int32 }

func (c *columns) reset(a *area) {
	c.area, c.traces, c.strips = a, c.traces[:0], c.strips[:0]
	c.spans = resized(c.spans, a.width*a.width)
	c.spans[0] = emptySpan
	for filled := 1; filled < len(c.spans); filled *= 2 {
		copy(c.spans[filled:], c.spans[:filled])
	}
	c.rows, c.rowHeights = resized(c.rows, a.width), resized(c.rowHeights, a.width)
	c.columnHeights = resized(c.columnHeights, a.width)
}

// take merges an interval into s if s is its cell's only span and meets it, which is the usual case.
// An empty span is both above and below everything, so it needs no test of its own.
func (s *span) take(low, top int32) bool {
	if (top <= s.low) != (low >= s.top) || s.next != 0 {
		return false
	}
	s.low, s.top = min(s.low, low), max(s.top, top)
	return true
}

// insert merges an interval into a cell that is not empty, and returns the span that now holds it.
func (c *columns) insert(cell, low, top int32) *span {
	at := cell
	s := &c.spans[at]
	for low >= s.top && s.next != 0 {
		at = s.next
		s = &c.spans[at]
	}
	if above := low >= s.top; above || top <= s.low {
		added := int32(len(c.spans))
		if above {
			s.next, at = added, added
			c.spans = append(c.spans, emptySpan)
		} else {
			c.spans = append(c.spans, *s)
			c.spans[at] = emptySpan
			c.spans[at].next = added
		}
		s = &c.spans[at]
	}
	s.low, s.top = min(s.low, low), max(s.top, top)
	for s.next != 0 && c.spans[s.next].low < s.top {
		met := &c.spans[s.next]
		s.top, s.ground, s.next = max(s.top, met.top), max(s.ground, met.ground), met.next
		s.over, s.near = max(s.over, met.over), max(s.near, met.near)
	}
	return s
}
