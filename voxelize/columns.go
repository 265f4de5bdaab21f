package voxelize

import (
	"math/bits"
	"unsafe"

	"navwatch/internal/base/scratch"
	"navwatch/internal/tile"
	"navwatch/voxelize/internal/kernel"
)

// heightfield hold what is solid in each cell, as spans with room for the agent between them.
//
// Most cells have at most one floor and one ceiling, and most faces meet the span that the last face did. So planes hold
// two spans for each cell, and when a face is apart from the one of its kind, that is set aside on the cell's stack.
type heightfield struct {
	*paddedTile
	spans kernel.Spans
	// stacked has the cells that have a stack, and lowest has the first span of each of those in stacks. Once all is
	// rasterised, such a cell has all its spans there.
	stacked nodeSet
	lowest  []int32
	stacks  []stackedSpan
	// traces record which triangles touch which cells, for the stages that go back to the geometry. Each role has
	// its own.
	traces [kernel.Walked + 1][]trace
	// prepared has the blocks of some triangles at a time, and touched their cells.
	prepared [64]kernel.Block
	touched  [64]uint64
	face     kernel.Face
}

type stackedSpan struct {
	kernel.Span
	next int32 // the span above, or 0
}

// trace says which of 8 by 8 cells a triangle touches. A larger one has several in a row.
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
}

// rasterise marks every cell that each triangle touches with the heights that it has there. Nothing is clipped: the
// range in a cell is bounded by the triangle's plane over the cell and its ranges in that row and that column.
func (c *heightfield) rasterise(a *paddedTile, job *tile.Input) {
	c.reset(a, len(job.Triangles))
	for next := 0; next < len(job.Triangles); {
		blocks := c.prepared[:a.Prepare(job.Triangles[next:], c.prepared[:])]
		if len(blocks) == 0 {
			c.markFace(job, next)
			next++
		}
		for len(blocks) > 0 {
			done := c.mark(blocks, job, next)
			if done < len(blocks) {
				c.markFace(job, next+done)
				done++
			}
			blocks, next = blocks[done:], next+done
		}
	}
	for cell := range c.stacked.all() {
		if c.spans.Join(cell) {
			c.setBareAside(cell)
		}
		c.setAside(cell)
	}
}

func (c *heightfield) markFace(job *tile.Input, triangle int) {
	f := &c.face
	if !f.Set(&c.Grid, job, triangle) {
		return
	}
	for b := range f.Blocks {
		c.mark(unsafe.Slice(b, 1), job, triangle)
	}
}

// mark merges the blocks of consecutive triangles into the spans, up to the first that is unprepared, and counts them.
func (c *heightfield) mark(blocks []kernel.Block, job *tile.Input, first int) (done int) {
	for {
		count, apart := c.spans.Mark(blocks[done:], job.Triangles[first+done:], c.touched[done:])
		done += count
		if apart == 0 {
			break
		}
		for cell, bare := blocks[done].Cell, blocks[done].Role != kernel.Walked; apart != 0; apart &= apart - 1 {
			bit := int32(bits.TrailingZeros64(apart))
			at := cell + bit>>3*c.Stride() + bit&7
			c.stacked.add(at)
			if bare {
				c.setBareAside(at)
			} else {
				c.setAside(at)
			}
		}
	}
	c.addTraces(blocks[:done], first)
	return done
}

// addTraces writes each down and keeps it only if it touches a cell, which spares a branch.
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

// setAside merges a cell's span of walkable faces into its stack.
func (c *heightfield) setAside(cell int32) {
	added := int32(len(c.stacks))
	c.stacks = append(c.stacks, stackedSpan{})
	s := &c.stacks[added]
	c.spans.Take(cell, &s.Span)
	if s.Top != kernel.NoHeight {
		link := c.firstReaching(cell, s.Low)
		if s.Top <= c.stacks[*link].Low {
			s.next, *link = *link, added
			return
		}
		c.stacks[*link].Merge(&s.Span)
		c.absorb(&c.stacks[*link])
	}
	c.stacks = c.stacks[:added]
}

func (c *heightfield) setBareAside(cell int32) {
	low, top := c.spans.TakeBare(cell)
	if top == kernel.NoHeight {
		return
	}
	link := c.firstReaching(cell, low)
	if met := &c.stacks[*link]; top > met.Low {
		met.Low, met.Top = min(met.Low, low), max(met.Top, top)
		c.absorb(met)
		return
	}
	above := *link
	*link = int32(len(c.stacks))
	c.stacks = append(c.stacks, stackedSpan{})
	s := &c.stacks[len(c.stacks)-1]
	s.Low, s.Top, s.Ground, s.Over.Height, s.Near.Height, s.next = low, top, kernel.NoHeight, kernel.NoHeight, kernel.NoHeight, above
}

// firstReaching returns the link to the lowest span of a cell's stack whose top is above a height, or to the sky.
func (c *heightfield) firstReaching(cell, y int32) *int32 {
	link := &c.lowest[cell]
	for c.stacks[*link].Top <= y {
		link = &c.stacks[*link].next
	}
	return link
}

// absorb merges into a span that has grown those above it that it now meets.
func (c *heightfield) absorb(s *stackedSpan) {
	for above := &c.stacks[s.next]; above.Low < s.Top; above = &c.stacks[s.next] {
		s.Merge(&above.Span)
		s.next = above.next
	}
}
