package voxelize

import (
	"navwatch/internal/tile"
	"navwatch/voxelize/internal/kernel"
)

// heightfield holds what is solid in each cell, as spans with room for the agent between them.
//
// Most cells have at most one floor and one ceiling, and most faces meet the span that the last face did. So planes hold
// two spans for each cell, and when a face is apart from the span of its kind, that span is set aside on the cell's stack.
type heightfield struct {
	*paddedTile
	spans  kernel.Spans
	stacks kernel.Stacks
	// prepared has the blocks of some triangles at a time.
	prepared [64]kernel.Block
	// face is a triangle that is not prepared, and faceBlocks has its blocks.
	face       kernel.Face
	faceBlocks []kernel.Block
	// slopes has the blocks of the sloping ceilings.
	slopes []slopingCeiling
}

// rasterize marks every cell that each triangle touches with the heights that it has there. Nothing is clipped: the
// range in a cell is bounded by the triangle's plane over the cell and its ranges in that row and that column.
func (c *heightfield) rasterize(a *paddedTile, input *tile.Input) {
	c.paddedTile, c.slopes = a, c.slopes[:0]
	c.spans.Reset(&a.Grid, a.Height, len(input.Triangles))
	c.stacks.Reset(&a.Grid)
	for next := 0; next < len(input.Triangles); {
		blocks := c.prepared[:a.Prepare(input.Triangles[next:], c.prepared[:])]
		if len(blocks) == 0 {
			c.markFace(input, next)
			next++
		}
		for len(blocks) > 0 {
			done := c.mark(blocks, input, next, 1)
			if done < len(blocks) {
				c.markFace(input, next+done)
				done++
			}
			blocks, next = blocks[done:], next+done
		}
	}
	c.stacks.Finish(&c.spans)
}

func (c *heightfield) markFace(input *tile.Input, triangle int) {
	f := &c.face
	if !f.Set(&c.Grid, input, triangle) {
		return
	}
	sloping := f.IsLargeSlopingCeiling()
	c.faceBlocks = c.faceBlocks[:0]
	for b := range f.Blocks {
		if c.faceBlocks = append(c.faceBlocks, *b); sloping {
			c.raiseCeiling(&c.faceBlocks[len(c.faceBlocks)-1])
		}
	}
	if len(c.faceBlocks) > 0 {
		c.mark(c.faceBlocks, input, triangle, 0)
	}
}

// mark is [kernel.Spans.Mark], but sets aside the spans that are apart, and goes on.
func (c *heightfield) mark(blocks []kernel.Block, input *tile.Input, first, pace int) (done int) {
	for {
		count, apart := c.spans.Mark(blocks[done:], input.Triangles, first+pace*done, pace)
		if done += count; apart == 0 {
			return done
		}
		c.stacks.SetAside(&c.spans, &blocks[done], apart)
	}
}
