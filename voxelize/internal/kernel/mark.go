package kernel

import (
	"navwatch/internal/base/scratch"
	"navwatch/internal/tile"
)

// Span is what is solid in a cell between two gaps that the agent fits in. Every field is a minimum or a maximum, so
// the order in which faces are merged cannot matter.
type Span struct {
	// It is solid from Low, and leaves no room to stand below Top, which is the agent's height above its highest point.
	Low, Top int32
	// Ground is the highest walkable point in the cell.
	Ground int32
	// Next is the span above, in [Stacks].
	Next int32
	// Over is the highest walkable surface over the cell's center; Near is the highest that touches the cell at all.
	Over, Near Surface
}

// merge makes s hold another span too.
func (s *Span) merge(t *Span) {
	s.Low, s.Top, s.Ground = min(s.Low, t.Low), max(s.Top, t.Top), max(s.Ground, t.Ground)
	s.Over, s.Near = max(s.Over, t.Over), max(s.Near, t.Near)
}

// Surface is a plane through a cell. Of two, the greater is the higher.
type Surface int64

const noSurface Surface = NoHeight << 32

func surfaceOf(height, tilt int32) Surface { return Surface(height)<<32 | Surface(uint32(tilt)) }

// Height is that at the cell's center.
func (s Surface) Height() int32 { return int32(s >> 32) }

// Tilt returns its [Tilt], which means nothing at [NoHeight].
func (s Surface) Tilt() int32 { return int32(s) }

// Spans holds two spans for each cell, as a plane for each field: one of walkable faces, and a bare one of all others. So a floor
// and its ceiling need not take turns. The two may meet.
type Spans struct {
	// The highest walkable point is the headroom below top.
	low, top, over, overTilt, near, nearTilt []int32
	bareLow, bareTop                         []int32
	// spare is the one plane that the floors need and the spans do not.
	spare []int32
	// Stride is the distance from a cell to the one in the next row, and Headroom the agent's height.
	Stride, Headroom int32
	offset           int32
	// A steep block has its range of heights in each row and each column here.
	rows, columns ranges
	// Traces record which triangles touch which cells, for the stages that go back to the geometry.
	Traces []Trace
}

// Reset empties the cells of a grid, for about so many triangles.
func (s *Spans) Reset(g *Grid, headroom int32, triangles int) {
	s.Traces = scratch.Extend(s.Traces[:0], triangles)[:0]
	cells, stride := g.Cells(), g.Stride()
	fresh := stride != s.Stride
	s.Stride, s.Headroom, s.offset = stride, headroom, g.Offset
	for _, plane := range [...]*[]int32{&s.low, &s.top, &s.spare, &s.over, &s.overTilt, &s.near, &s.nearTilt, &s.bareLow, &s.bareTop} {
		// The floors will need more, and growing a plane would touch its memory twice.
		*plane = scratch.Extend((*plane)[:0], 2*cells)[:cells+Lanes]
		if fresh {
			scratch.Ready(*plane)
		}
	}
	if fresh { // reading a fresh page before writing it would fault twice, and interrupt the other cores
		Fill(s.overTilt, 0)
		Fill(s.nearTilt, 0)
	}
	Fill(s.low, OpenSky) // an empty span is both above and below everything
	Fill(s.bareLow, OpenSky)
	for _, plane := range [...][]int32{s.top, s.over, s.near, s.bareTop} {
		Fill(plane, NoHeight)
	}
}

// The kinds of face, which say how its heights in a cell are bounded. Each walkable kind follows its unwalkable like.
const (
	// Gentle faces need only their plane.
	Gentle = iota
	// Ground is gentle and walkable.
	Ground
	// Steep faces need their ranges in the row and the column too: either alone makes a ramp's side wall full height.
	Steep
	// Sliver is a walkable face that rounding has stood on edge.
	Sliver
	// Unprepared is no block, but a face that [Grid.Prepare] has left.
	Unprepared
)

// Role says what a face can be to an agent.
type Role int16

// The roles, of which each is also what those before it are.
const (
	// Blocks is the role of a face that is upright or faces down.
	Blocks Role = iota
	// Supports is the role of a face that points up, however steeply, or a bevelled kerb would be a gap.
	Supports
	// Walked is the role of a walkable face.
	Walked
)

// Block is a face within at most 8 by 8 cells.
type Block struct {
	// Edges are none of them negative in a cell that the face touches. They must stay within 2^30 of zero.
	Edges [3]Line
	// Insets, taken from the edges, leave none negative where the face covers the center. They matter only to ground.
	Insets [3]int32
	// Plane is the height above Base at a cell's center, in fixed point. Within the cell it strays by Spread at most.
	Plane        Line
	Base, Spread int32
	// Low and High bound the whole face.
	Low, High int32
	Tilt      int32
	// Cell is the block's first cell, which lies in this Column and Row.
	Cell          int32
	Column, Row   int16
	Columns, Rows int16
	Kind          int16
	Role          Role
}

// Mark merges blocks, which were made for the same grid, into the spans of the cells that they touch, and adds the traces of
// those that touch any. The blocks are those of the triangles from first on if the pace is 1, or all the first one's if it is 0.
// It returns how many are done.
//
// It stops at a block that is [Unprepared], or at one that is apart from some cells' spans. It leaves those cells out, and
// returns them as bit x of byte z. Marking a block again changes nothing.
func (s *Spans) Mark(blocks []Block, triangles []tile.Triangle, first, pace int) (done int, apart uint64) {
	_ = triangles[first+pace*(len(blocks)-1)] // assembly checks no bounds
	traced, traces := len(s.Traces), scratch.Extend(s.Traces, len(s.Traces)+len(blocks))
	for done < len(blocks) && apart == 0 && blocks[done].Kind != Unprepared {
		b, t, triangle := &blocks[done], &traces[traced], first+pace*done
		if useAVX2 && b.Kind != Sliver {
			var count, added int
			count, added, apart = markAVX2(s, b, &triangles[0], t, triangle, pace, len(blocks)-done)
			done, traced = done+count, traced+added
		} else if t.Touched, apart = s.mark(b, &triangles[triangle]); apart == 0 {
			t.Heights, t.Column, t.Row, t.face = Heights{b.Low, b.High}, b.Column, b.Row, uint32(triangle)<<roleBits|uint32(b.Role)
			if done++; t.Touched != 0 {
				traced++
			}
		}
	}
	s.Traces = traces[:traced]
	return done, apart
}

func (s *Spans) mark(b *Block, t *tile.Triangle) (touched, apart uint64) {
	if b.Kind >= Steep {
		s.slice(b, t)
	}
	for row := range int32(b.Rows) {
		// The cells that it touches are consecutive.
		first, end := int32(0), int32(b.Columns)
		for k := range b.Edges {
			edge := &b.Edges[k]
			for at := edge.at(first, row); at < 0 && first < end; at += edge.PerColumn {
				first++
			}
			for at := edge.at(end-1, row); at < 0 && first < end; at -= edge.PerColumn {
				end--
			}
		}
		if first == end {
			continue
		}
		var away uint64
		if b.Kind == Ground {
			away = s.markGround(b, row, first, end-first)
		} else {
			away = s.markOther(b, row, first, end-first)
		}
		shift := (Lanes*row + first) & 63
		touched, apart = touched|(1<<((end-first)&15)-1)<<shift, apart|away<<shift
	}
	return touched, apart
}

func (s *Spans) markGround(b *Block, row, first, count int32) (apart uint64) {
	start, plane := int(b.Cell+row*s.Stride+first), b.Plane.at(first, row)
	one, two, three := b.Edges[0].at(first, row)-b.Insets[0], b.Edges[1].at(first, row)-b.Insets[1], b.Edges[2].at(first, row)-b.Insets[2]
	for cell := start; cell < start+int(count); cell++ {
		y, covers := min(max(b.Base+plane>>Fraction, b.Low), b.High), one|two|three >= 0
		low, high := max(y-b.Spread, b.Low), min(y+b.Spread, b.High)
		plane, one, two, three = plane+b.Plane.PerColumn, one+b.Edges[0].PerColumn, two+b.Edges[1].PerColumn, three+b.Edges[2].PerColumn
		if !widen(&s.low[cell], &s.top[cell], low, high+s.Headroom) {
			apart |= 1 << ((cell - start) & 7)
			continue
		}
		if y >= s.near[cell] {
			raise(&s.near[cell], &s.nearTilt[cell], y, b.Tilt)
		}
		if covers && y >= s.over[cell] {
			raise(&s.over[cell], &s.overTilt[cell], y, b.Tilt)
		}
	}
	return apart
}

// widen merges an interval into a span, unless they are apart. An empty span is both above and below everything, so it
// needs no test of its own.
func widen(spanLow, spanTop *int32, low, top int32) bool {
	if (top > *spanLow) != (*spanTop > low) {
		return false
	}
	*spanLow, *spanTop = min(*spanLow, low), max(*spanTop, top)
	return true
}

// raise keeps the higher of a surface in the planes and one that is no lower.
func raise(height, tilt *int32, y, newTilt int32) {
	if y > *height || uint32(newTilt) > uint32(*tilt) {
		*height, *tilt = y, newTilt
	}
}

func (s *Spans) markOther(b *Block, row, first, count int32) (apart uint64) {
	start, plane := b.Cell+row*s.Stride+first, b.Plane.at(first, row)
	lows, tops, least, most := s.bareLow[start:][:count], s.bareTop[start:][:count], b.Low, b.High
	if b.Kind == Sliver {
		lows, tops = s.low[start:][:count], s.top[start:][:count]
	}
	if b.Kind != Gentle {
		least, most = s.rows.lows[row], s.rows.highs[row]
	}
	for i := range lows {
		low, high := b.Base+plane>>Fraction-b.Spread, b.Base+plane>>Fraction+b.Spread
		plane += b.Plane.PerColumn
		if b.Kind != Gentle {
			column := int(first) + i
			low, high = max(low, least, s.columns.lows[column]), min(high, most, s.columns.highs[column])
			low, high = min(low, high), max(low, high) // they pass each other in a cell that the face only grazes
		}
		low, high = min(max(low, least), most), min(max(high, least), most)
		if !widen(&lows[i], &tops[i], low, high+s.Headroom) {
			apart |= 1 << (i & 7)
			continue
		}
		if b.Kind == Sliver {
			cell, y := int(start)+i, low+(high-low)/2
			if y > s.near[cell] {
				s.near[cell], s.nearTilt[cell] = y, 0
			}
		}
	}
	return apart
}
