package kernel

import (
	"encoding/binary"
	"math/bits"

	"navwatch/internal/base/scratch"
	"navwatch/internal/base/wire"
)

// Heights is a range that includes its ends.
type Heights struct{ Low, High int32 }

func (h Heights) meets(other Heights) bool { return h.Low <= other.High && other.Low <= h.High }

// Trace says which of 8 by 8 cells a triangle touches. A larger triangle has several traces in a row.
type Trace struct {
	// Touched has bit x of byte z for each cell.
	Touched uint64
	// Heights bound the whole triangle.
	Heights     Heights
	Column, Row int16
	// face has the triangle's role in its low bits, and above them its index.
	face uint32
}

const roleBits = 2

// Triangle returns the index of the trace's triangle.
func (t *Trace) Triangle() int32 { return int32(t.face >> roleBits) }

// Role returns the role of its triangle.
func (t *Trace) Role() Role { return Role(t.face & (1<<roleBits - 1)) }

// Touches reports whether a cell is one of the trace's.
func (t *Trace) Touches(column, row int16) bool {
	x, z := column-t.Column, row-t.Row
	return uint16(x|z) < Lanes && t.Touched>>((Lanes*z+x)&63)&1 != 0
}

// Candidates is an index of places that are to be sampled. Each is a cell at some heights. They count from 1.
type Candidates struct {
	// Heads has each cell's latest candidate, or 0.
	Heads []int32
	// filters has an entry for each candidate.
	filters []filter
	// windows has a byte for each cell, column by column, with a bit for each of the 8 cells from there along X that has
	// a candidate. So the 8 bytes from a cell on are a mask of the block that starts there. Until widen, each has only its own.
	windows []uint64
	// stride is the distance from a cell to the next row, and columnBytes that from its window to the next column.
	stride, columnBytes int32
}

// filter is the little of a candidate that is needed to pass it by.
type filter struct {
	// foot and body have all the heights at which a triangle can matter.
	foot, body Heights
	// next is another candidate of the same cell, or 0.
	next, cell int32
}

// Reset empties the index.
func (c *Candidates) Reset(g *Grid) {
	for i := range c.filters { // which leaves most of the plane out of the cache
		c.Heads[c.filters[i].cell] = 0
	}
	if int32(len(c.Heads)) != g.Cells() {
		c.Heads = scratch.Extend(c.Heads[:0], g.Cells())
		Fill(c.Heads, 0) // reading a fresh page before writing it would fault twice, and interrupt the other cores
	}
	c.stride, c.columnBytes = g.Stride(), wholeLanes(g.Width+Lanes-1)
	c.filters, c.windows = scratch.Extend(c.filters[:0], g.Cells()/2)[:0], scratch.Zeroed(c.windows, (g.Width+1)*c.columnBytes/8)
}

// Add adds the next candidate.
func (c *Candidates) Add(column, row int32, foot, body Heights) {
	cell := (row+1)*c.stride + column
	c.filters = append(c.filters, filter{})
	added := &c.filters[len(c.filters)-1] // a literal would stall when it is copied from the stack
	added.foot, added.body, added.next, added.cell = foot, body, c.Heads[cell], cell
	c.Heads[cell], wire.MemoryOf(c.windows)[column*c.columnBytes+row] = int32(len(c.filters)), 1
}

// Next returns the candidate of the same cell that was added before one, or 0.
func (c *Candidates) Next(candidate int32) int32 { return c.filters[candidate-1].next }

func (c *Candidates) widen() {
	next := c.windows[c.columnBytes/8:]
	own := c.windows[:len(next)]
	for i := len(next) - 1; i >= 0; i-- {
		own[i] |= next[i] << 1 &^ 0x0101010101010101
	}
}

// Pair is a trace and a candidate in one of its cells.
type Pair struct{ Candidate, Trace uint32 }

// Pairs are those whose triangles may matter to their candidates.
type Pairs struct {
	// Feet has, by the roles of their traces, those that meet at the foot, and Bodies those that meet at the body.
	Feet   [Walked + 1][]Pair
	Bodies []Pair
	// offsets leads from a block's first cell to each bit's cell.
	offsets [64]int32
	// wanted has all bits for a role whose traces are paired, and else none.
	wanted [Walked + 1]uint64
}

// Find lists the pairs of the traces that have at least some role. Some may be listed twice.
func (p *Pairs) Find(c *Candidates, traces []Trace, least Role) {
	c.widen()
	for bit := range int32(len(p.offsets)) {
		p.offsets[bit] = (bit/Lanes+1)*c.stride + bit%Lanes
	}
	p.Feet[Blocks], p.Feet[Supports], p.Feet[Walked], p.Bodies = p.Feet[Blocks][:0], p.Feet[Supports][:0], p.Feet[Walked][:0], p.Bodies[:0]
	for role := range Walked + 1 {
		p.wanted[role] = uint64(int64(least-role-1) >> 63)
	}
	for next, room := 0, 1<<12; next < len(traces); room *= 2 {
		for _, list := range [...]*[]Pair{&p.Feet[Blocks], &p.Feet[Supports], &p.Feet[Walked], &p.Bodies} {
			*list = scratch.Extend(*list, len(*list)+room)[:len(*list)]
		}
		if useAVX2 {
			next = pairAVX2(p, c, &traces[0], next, len(traces), room)
		} else {
			next = p.pair(c, traces, next, room)
		}
	}
}

// pair goes through the traces from one on, until it has tried as many pairs as the lists have room for. It returns the first
// trace that is not done.
func (p *Pairs) pair(c *Candidates, traces []Trace, next, room int) int {
	for windows := wire.MemoryOf(c.windows); next < len(traces); next++ {
		t, at := &traces[next], int(traces[next].Column)*int(c.columnBytes)+int(traces[next].Row)
		if cells := t.Touched & binary.LittleEndian.Uint64(windows[at:at+8]); cells != 0 && p.wanted[t.Role()] != 0 {
			if room = p.pairTrace(c, t, uint32(next), cells, room); room == 0 {
				break
			}
		}
	}
	return next
}

// pairTrace pairs a trace with the candidates in some of its cells, and returns the room that is left.
func (p *Pairs) pairTrace(c *Candidates, t *Trace, index uint32, cells uint64, room int) int {
	first, feet := int32(t.Row)*c.stride+int32(t.Column), &p.Feet[t.Role()]
	for ; cells != 0; cells &= cells - 1 {
		for k := c.Heads[first+p.offsets[bits.TrailingZeros64(cells)]]; k != 0; {
			f := &c.filters[k-1]
			if f.foot.meets(t.Heights) {
				addPair(feet, Pair{uint32(k), index})
			}
			if f.body.meets(t.Heights) {
				addPair(&p.Bodies, Pair{uint32(k), index})
			}
			if k, room = f.next, room-1; room == 0 {
				return 0
			}
		}
	}
	return room
}

// addPair is append for a list that has room.
func addPair(list *[]Pair, pair Pair) {
	*list = (*list)[:len(*list)+1]
	(*list)[len(*list)-1] = pair
}
