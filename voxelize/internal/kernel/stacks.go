package kernel

import (
	"cmp"
	"math/bits"
	"slices"

	"navwatch/internal/base/scratch"
)

// Stacks holds the spans of the cells that have more than [Spans] can, as a list for each cell from the lowest up.
type Stacks struct {
	// Stacked has a bit for each cell with a list, and Lowest has the first span of each list.
	Stacked []uint64
	Lowest  []int32
	// Spans[0] is the open sky, which ends every list.
	Spans []Span
	// deferred has, by cell, the spans that belong far up their lists. They are sorted and put there in one pass.
	deferred map[int32][]Span
	taken    [WordCells]Span
}

// longestClimb is how many spans of a list a new span passes before it is deferred. A climb for each span would cost
// the square of the storeys.
const longestClimb = 8

// Reset empties the cells of a grid.
func (s *Stacks) Reset(g *Grid) {
	s.Stacked, s.Lowest = scratch.Zeroed(s.Stacked, (g.Cells()+WordCells-1)/WordCells), scratch.Extend(s.Lowest, g.Cells())
	Fill(s.Lowest, 0)
	s.Spans = append(scratch.Extend(s.Spans[:0], 2*g.Cells())[:0], Span{Low: OpenSky, Top: OpenSky})
	clear(s.deferred)
}

// SetAside moves the spans of a block's kind from the planes to the lists, for those of its cells that are in a mask.
func (s *Stacks) SetAside(planes *Spans, b *Block, cells uint64) {
	for first, rows := b.Cell, cells; rows != 0; first, rows = first+planes.Stride, rows>>Lanes {
		s.Stacked[first/WordCells] |= rows & 0xff << (first & (WordCells - 1))
		if beyond := rows & 0xff >> (WordCells - first&(WordCells-1)); beyond != 0 {
			s.Stacked[first/WordCells+1] |= beyond
		}
	}
	s.move(planes, b.Cell, planes.Stride, cells, b.Role != Walked)
}

// Finish moves all that the planes still have of the stacked cells to their lists.
func (s *Stacks) Finish(planes *Spans) {
	for i, cells := range s.Stacked {
		if cells != 0 {
			s.move(planes, int32(i*WordCells), Lanes, cells, true)
			s.move(planes, int32(i*WordCells), Lanes, cells, false)
		}
	}
	for cell, spans := range s.deferred {
		slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Low, b.Low) })
		s.Spans = slices.Grow(s.Spans, len(spans)) // so that link stays valid
		link := &s.Lowest[cell]
		for _, span := range spans {
			for s.Spans[*link].Top <= span.Low {
				link = &s.Spans[*link].Next
			}
			if met := &s.Spans[*link]; met.Low < span.Top {
				met.merge(&span)
				met.absorbAbove(s.Spans)
			} else {
				span.Next, *link = *link, int32(len(s.Spans))
				s.Spans = append(s.Spans, span)
			}
		}
	}
}

// move takes the bare spans, or those of walkable faces, from one or more of 8 by 8 cells.
func (s *Stacks) move(planes *Spans, first, stride int32, cells uint64, bare bool) {
	if useAVX2 {
		s.Spans = scratch.Extend(s.Spans, len(s.Spans)+WordCells)[:len(s.Spans)]
		if cells = moveAVX2(s, planes, first, stride, cells, bare); cells == 0 {
			return
		}
	}
	for late := s.link(s.taken[:planes.take(first, stride, cells, bare, &s.taken)]); late != 0; late &= late - 1 {
		if s.deferred == nil {
			s.deferred = map[int32][]Span{}
		}
		span := s.taken[bits.TrailingZeros64(late)]
		s.deferred[span.Next] = append(s.deferred[span.Next], span)
	}
}

// link puts spans in the lists of the cells that they have as their Next. It returns a bit for each that must be deferred.
func (s *Stacks) link(taken []Span) (late uint64) {
	added := len(s.Spans)
	spans, lowest := scratch.Extend(s.Spans, added+len(taken)), s.Lowest
taking:
	for i := range taken {
		span := &taken[i]
		link := &lowest[span.Next]
		met := &spans[*link]
		for climbs := longestClimb; met.Top <= span.Low; link, met = &met.Next, &spans[met.Next] {
			if climbs--; climbs < 0 {
				late |= 1 << (i & 63)
				continue taking
			}
		}
		if met.Low < span.Top {
			met.merge(span)
			met.absorbAbove(spans)
		} else {
			spans[added] = *span
			spans[added].Next, *link = *link, int32(added)
			added++
		}
	}
	s.Spans = spans[:added]
	return late
}

// absorbAbove merges those of its list that a span has grown to meet.
func (s *Span) absorbAbove(spans []Span) {
	for above := &spans[s.Next]; above.Low < s.Top; above = &spans[s.Next] {
		s.merge(above)
		s.Next = above.Next
	}
}

// take empties the same, and counts the spans that it has copied, which are those that were not empty. Each has its cell as its Next.
func (s *Spans) take(first, stride int32, cells uint64, bare bool, into *[WordCells]Span) (count int) {
	cellAt := func(cells uint64) int {
		bit := bits.TrailingZeros64(cells)
		return int(first) + bit>>3*int(stride) + bit&7
	}
	if bare {
		lows, tops := s.bareLow, s.bareTop[:len(s.bareLow)]
		for ; cells != 0; cells &= cells - 1 {
			if cell := cellAt(cells); tops[cell] != NoHeight {
				span := &into[count&(WordCells-1)]
				span.Low, span.Top, span.Ground, span.Next, span.Over, span.Near = lows[cell], tops[cell], NoHeight, int32(cell), noSurface, noSurface
				lows[cell], tops[cell] = OpenSky, NoHeight
				count++
			}
		}
		return count
	}
	lows := s.low
	tops, overs, nears := s.top[:len(lows)], s.over[:len(lows)], s.near[:len(lows)]
	overTilts, nearTilts := s.overTilt[:len(lows)], s.nearTilt[:len(lows)]
	for ; cells != 0; cells &= cells - 1 {
		if cell := cellAt(cells); tops[cell] != NoHeight {
			span := &into[count&(WordCells-1)]
			span.Low, span.Top, span.Ground, span.Next = lows[cell], tops[cell], tops[cell]-s.Headroom, int32(cell)
			span.Over, span.Near = surfaceOf(overs[cell], overTilts[cell]), surfaceOf(nears[cell], nearTilts[cell])
			lows[cell], tops[cell], overs[cell], nears[cell] = OpenSky, NoHeight, NoHeight, NoHeight
			count++
		}
	}
	return count
}
