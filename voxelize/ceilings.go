package voxelize

import (
	"cmp"
	"math/bits"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/voxelize/internal/kernel"
)

// A ceiling that slopes with a ramp or a stair is lowest at one side of a cell, and the floor is highest at the other. The room
// between those two is less than the agent has anywhere. So such a ceiling is rasterized at its highest in each cell, and the
// nodes that owe their room to that have it measured in sub-cells.

// slopingCeiling is the part of a block that is needed to find those nodes.
type slopingCeiling struct {
	heights interval
	// raised is the most by which it is lower in a cell than the heightfield says.
	raised        int32
	cell          int32
	columns, rows int16
}

// raiseCeiling changes a block of a sloping ceiling, and lists it.
func (c *heightfield) raiseCeiling(b *kernel.Block) {
	c.slopes = append(c.slopes, slopingCeiling{interval{b.Low, b.High}, 2 * b.Spread, b.Cell, b.Columns, b.Rows})
	b.Base, b.Spread = b.Base+b.Spread, 0
}

// findLowCeilings adds a candidate for each node whose head a sloping ceiling may touch.
func (e *eroder) findLowCeilings(l *floorGraph, c *heightfield) {
	if len(c.slopes) == 0 {
		return
	}
	tight := l.cellsWithHeadroomBelow(l.Height + slices.MaxFunc(c.slopes, func(a, b slopingCeiling) int { return cmp.Compare(a.raised, b.raised) }).raised)
	for i := range c.slopes {
		s := &c.slopes[i]
		for row := range int32(s.rows) {
			first := s.cell + row*l.Stride()
			for cells := tight.from(first) & (1<<s.columns - 1); cells != 0; cells &= cells - 1 {
				cell := first + int32(bits.TrailingZeros64(cells))
				for n := l.lowestIn(cell); n != 0; n = l.above[n] {
					if head := l.y(n) + l.Height; head <= s.heights.high && head > max(s.heights.low, l.floors.Ceiling[n]-s.raised) {
						e.measureHeadroom(l, n)
					}
				}
			}
		}
	}
}

// cellsWithHeadroomBelow returns the cells that have a node with less than so much. The set is valid until the graph's scratch is used.
func (l *floorGraph) cellsWithHeadroomBelow(headroom int32) nodeSet {
	l.scratch.setBelow(l.floors.Ceiling, kernel.OpenSky, l.end)
	l.scratch.subtract(l.absent)
	for n := range l.scratch.all { // a cell comes no later than its nodes
		if l.scratch.remove(n); l.floors.Ceiling[n]-headroom < l.y(n) {
			l.scratch.add(l.cell(n))
		}
	}
	return l.scratch
}

// measureHeadroom adds a node's own candidate. At the top of a ramp or a riser, a part of the cell is lower than the node's plane, and
// so may the ceiling be.
func (e *eroder) measureHeadroom(l *floorGraph, n int32) {
	drop := int32(0)
	for side := range geom.Side(4) {
		if link := l.link(n, side); link != 0 {
			drop = max(drop, l.y(n)-l.y(link))
		}
	}
	s := e.beyond.addOwn(l, n)
	s.body.high = min(s.body.high, l.y(n)+l.Height-min(drop, l.HeightTolerance/2))
}
