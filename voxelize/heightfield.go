package voxelize

import (
	"cmp"
	"math/bits"
	"slices"

	"navwatch/internal/base/scratch"
	"navwatch/internal/tile"
	"navwatch/voxelize/internal/kernel"
)

// heightfield holds what is solid in each cell, as spans with room for the agent between them.
//
// Most cells have at most one floor and one ceiling, and most faces meet the span that the last face did. So planes hold
// two spans for each cell, and when a face is apart from the span of its kind, that span is set aside on the cell's stack.
type heightfield struct {
	*paddedTile
	spans kernel.Spans
	// stacked has the cells that have a stack, and lowest has each such cell's first span in stacks. Once all is
	// rasterized, such a cell has all its spans there.
	stacked nodeSet
	lowest  []int32
	stacks  []stackedSpan
	// deferred has, by cell, the spans that belong far up their stacks. They are sorted and put there in one pass.
	deferred map[int32][]deferredSpan
	// traces record which triangles touch which cells, for the stages that go back to the geometry. Each role has
	// its own list.
	traces [kernel.Walked + 1][]trace
	// prepared has the blocks of some triangles at a time, and touched their cells.
	prepared [64]kernel.Block
	touched  [64]uint64
	face     kernel.Face
	// slopes has the blocks of the sloping ceilings.
	slopes []slopingCeiling
}

type stackedSpan struct {
	kernel.Span
	next int32 // the span above, or 0
}

type deferredSpan struct {
	kernel.Span
	bare bool
}

// longestClimb is how many spans of a stack a new span passes before it is deferred. A climb for each span would cost
// the square of the storeys.
const longestClimb = 8

// trace says which of 8 by 8 cells a triangle touches. A larger triangle has several traces in a row.
type trace struct {
	touched  mask
	heights  extent
	triangle int32
	x, z     int16
}

func (t *trace) touches(x, z int16) bool {
	x, z = x-t.x, z-t.z
	return uint16(x|z) < kernel.Lanes && t.touched>>(kernel.Lanes*z+x)&1 != 0
}

// reset reserves more than most tiles need. Memory costs time only once it is touched, as it is at each step of growing.
func (c *heightfield) reset(a *paddedTile, triangles int) {
	c.paddedTile, c.lowest = a, scratch.Extend(c.lowest, a.Cells())
	for role := range c.traces {
		c.traces[role] = scratch.Extend(c.traces[role][:0], triangles)[:0]
	}
	c.stacks = scratch.Extend(c.stacks[:0], 2*a.Cells())[:1]
	c.stacks[0].Low, c.stacks[0].Top = kernel.OpenSky, kernel.OpenSky // it ends every stack
	kernel.Fill(c.lowest, 0)
	c.spans.Reset(&a.Grid, a.Height)
	c.stacked.reset(a.Cells())
	c.deferred = map[int32][]deferredSpan{}
	c.slopes = c.slopes[:0]
}

// rasterize marks every cell that each triangle touches with the heights that it has there. Nothing is clipped: the
// range in a cell is bounded by the triangle's plane over the cell and its ranges in that row and that column.
func (c *heightfield) rasterize(a *paddedTile, input *tile.Input) {
	c.reset(a, len(input.Triangles))
	for next := 0; next < len(input.Triangles); {
		blocks := c.prepared[:a.Prepare(input.Triangles[next:], c.prepared[:])]
		if len(blocks) == 0 {
			c.markFace(input, next)
			next++
		}
		for len(blocks) > 0 {
			done := c.mark(blocks, input, next)
			if done < len(blocks) {
				c.markFace(input, next+done)
				done++
			}
			blocks, next = blocks[done:], next+done
		}
	}
	for cell := range c.stacked.all {
		if c.spans.Join(cell) {
			c.setAside(cell, true)
		}
		c.setAside(cell, false)
		if len(c.deferred) > 0 {
			c.stackDeferred(cell)
		}
	}
}

func (c *heightfield) markFace(input *tile.Input, triangle int) {
	f := &c.face
	if !f.Set(&c.Grid, input, triangle) {
		return
	}
	sloping := f.IsLargeSlopingCeiling()
	for b := range f.Blocks {
		block := [1]kernel.Block{*b}
		if sloping {
			c.raiseCeiling(&block[0])
		}
		c.mark(block[:], input, triangle)
	}
}

// mark merges the blocks of consecutive triangles into the spans, up to the first that is unprepared, and counts them.
func (c *heightfield) mark(blocks []kernel.Block, input *tile.Input, first int) (done int) {
	for {
		count, apart := c.spans.Mark(blocks[done:], input.Triangles[first+done:], c.touched[done:])
		done += count
		if apart == 0 {
			break
		}
		for cell, bare := blocks[done].Cell, blocks[done].Role != kernel.Walked; apart != 0; apart &= apart - 1 {
			bit := int32(bits.TrailingZeros64(apart))
			at := cell + bit>>3*c.Stride() + bit&7
			c.stacked.add(at)
			c.setAside(at, bare)
		}
	}
	c.addTraces(blocks[:done], first)
	return done
}

// addTraces writes each block's trace down and keeps it only if it touches a cell, which spares a branch.
func (c *heightfield) addTraces(blocks []kernel.Block, first int) {
	for i, touched := range c.touched[:len(blocks)] {
		b := &blocks[i]
		traces := &c.traces[b.Role]
		count := len(*traces)
		if count == cap(*traces) {
			*traces = scratch.Extend(*traces, count+1)
		}
		t := &(*traces)[:count+1][count]
		t.touched, t.heights, t.triangle, t.x, t.z = mask(touched), interval{b.Low, b.High}.extent(), int32(first+i), b.Column, b.Row
		*traces = (*traces)[:count+oneIf(touched != 0)]
	}
}

// setAside moves a cell's bare span, or its span of walkable faces, into its stack.
func (c *heightfield) setAside(cell int32, bare bool) {
	added := int32(len(c.stacks))
	c.stacks = append(c.stacks, stackedSpan{})
	s := &c.stacks[added]
	if bare {
		c.spans.TakeBare(cell, &s.Span)
	} else {
		c.spans.Take(cell, &s.Span)
	}
	if s.Top == kernel.NoHeight {
		c.stacks = c.stacks[:added]
		return
	}
	link := &c.lowest[cell]
	for climbed := 0; c.stacks[*link].Top <= s.Low; climbed++ {
		if climbed == longestClimb {
			c.deferred[cell] = append(c.deferred[cell], deferredSpan{s.Span, bare})
			c.stacks = c.stacks[:added]
			return
		}
		link = &c.stacks[*link].next
	}
	c.linkLast(link, bare)
}

// stackDeferred puts a cell's deferred spans into its stack.
func (c *heightfield) stackDeferred(cell int32) {
	spans := c.deferred[cell]
	delete(c.deferred, cell)
	slices.SortFunc(spans, func(a, b deferredSpan) int { return cmp.Compare(a.Low, b.Low) })
	c.stacks = slices.Grow(c.stacks, len(spans)) // so that link stays valid
	link := &c.lowest[cell]
	for _, s := range spans {
		for c.stacks[*link].Top <= s.Low {
			link = &c.stacks[*link].next
		}
		c.stacks = append(c.stacks, stackedSpan{Span: s.Span})
		c.linkLast(link, s.bare)
	}
}

// linkLast puts the last of c.stacks into a stack, given the link to the first span that is not wholly below it.
func (c *heightfield) linkLast(link *int32, bare bool) {
	added := int32(len(c.stacks) - 1)
	s, met := &c.stacks[added], &c.stacks[*link]
	if s.Top <= met.Low {
		s.next, *link = *link, added
		return
	}
	// The span that it meets grows, and may then meet those above.
	if bare {
		met.Low, met.Top = min(met.Low, s.Low), max(met.Top, s.Top)
	} else {
		met.Merge(&s.Span)
	}
	for above := &c.stacks[met.next]; above.Low < met.Top; above = &c.stacks[met.next] {
		met.Merge(&above.Span)
		met.next = above.next
	}
	c.stacks = c.stacks[:added]
}
