package voxelize

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/voxelize/internal/kernel"
)

// floorGraph is the floor of the padded tile: a node wherever the agent has room to stand, linked to the nodes that it can walk to.
//
// A node is the number of one of the floors.
type floorGraph struct {
	*paddedTile
	floors kernel.Floors
	// above has the next node of the same cell, or 0.
	above []int32
	// storeyed has the cells with more than one node.
	storeyed nodeSet
	places   []place
	// placed is the stride for which the cells have their places.
	placed int32
	// doubtful has the nodes that no walkable triangle covers at the center.
	doubtful nodeSet
	// end is beyond the last node.
	end int32
	// absent has the numbers that are no node's, and unlinked the nodes that lack a link on each side.
	absent   nodeSet
	unlinked [4]nodeSet
	// cramped has the nodes without room for the agent, once that is known.
	cramped, scratch nodeSet
	// bounds is the volume to which the mesh is cut.
	bounds geom.GridBox
}

// place is a node's column and row.
type place struct{ x, z int16 }

func (l *floorGraph) y(n int32) int32 { return l.floors.Height[n] }

func (l *floorGraph) link(n int32, side geom.Side) int32 { return l.floors.Links[side&3][n] }

func (l *floorGraph) free(n int32) bool { return l.floors.Segment[n] != kernel.NoSegment }

// rise returns how far a node's plane climbs over one voxel towards a side.
func (l *floorGraph) rise(n int32, side geom.Side) int32 {
	return l.floors.Rise(n, uint8(side)) * (1 - int32(side&2))
}

// cell returns a node's cell.
func (l *floorGraph) cell(n int32) int32 { return l.CellAt(int32(l.places[n].x), int32(l.places[n].z)) }

// lowestIn returns a cell's first node, or 0.
func (l *floorGraph) lowestIn(cell int32) int32 {
	if l.y(cell) == kernel.NoHeight {
		return 0
	}
	return cell
}

// build makes a node of each span that has a floor, and links the nodes.
func (l *floorGraph) build(a *paddedTile, c *heightfield, bounds geom.GridBox) {
	l.paddedTile, l.bounds = a, bounds
	uppers := int32(len(c.stacks))
	l.doubtful.reset(a.Cells() + a.Stride() + uppers)
	l.floors.Find(&c.spans, a.Step, uppers, l.doubtful)
	l.reset(int32(len(l.floors.Height)))
	end := l.floors.FirstUpper()
	for cell := range c.stacked.all { // in order, so that upper nodes along a row are consecutive too
		end = l.addStack(cell, c, end)
	}
	l.floors.Link(end, a.ampleRoom())
	for cell := range l.storeyed.all {
		for axis, onward := range [2]int32{1, a.Stride()} {
			l.linkStacks(cell, cell+onward, uint8(axis))
			if l.above[cell-onward] == 0 {
				l.linkStacks(cell-onward, cell, uint8(axis))
			}
		}
	}
	l.end = end
	l.absent.setBelow(l.floors.Height, kernel.NoHeight+1, end)
	for side, links := range l.floors.Links {
		l.unlinked[side].setBelow(links, 1, end)
		l.unlinked[side].subtract(l.absent)
	}
}

// reset makes room for so many nodes in the planes that are not the floors'.
func (l *floorGraph) reset(nodes int32) {
	l.above = scratch.Extend(l.above[:0], nodes)
	clear(l.above[:l.floors.FirstUpper()])
	l.storeyed.reset(l.Cells())
	l.places = scratch.Extend(l.places, nodes)
	if l.placed != l.Stride() {
		l.placed = l.Stride()
		for z := range l.Width {
			for x := range l.Width {
				l.places[l.CellAt(x, z)] = place{int16(x), int16(z)}
			}
		}
	}
}

// addStack adds the nodes of a cell that has several spans, given the first unused node, and returns the next.
func (l *floorGraph) addStack(cell int32, c *heightfield, unused int32) int32 {
	for at, below := c.lowest[cell], int32(0); at != 0; at = c.stacks[at].next {
		s, n := &c.stacks[at], cell
		floor, doubtful := s.Floor(l.Height, l.Step)
		if floor.Height == kernel.NoHeight {
			continue
		}
		if below != 0 {
			n, l.above[below], l.above[unused], l.places[unused] = unused, unused, 0, l.places[cell]
			l.storeyed.add(cell)
			unused++
		}
		l.floors.Height[n], l.floors.Tilt[n], l.floors.Ceiling[n], below = floor.Height, floor.Tilt, c.stacks[s.next].Low, n
		if doubtful {
			l.doubtful.add(n)
		}
	}
	return unused
}

// linkStacks joins the nodes of one cell with those of the next along an axis, apart from the two lowest.
func (l *floorGraph) linkStacks(from, to int32, axis uint8) {
	f, a, b := &l.floors, l.lowestIn(from), l.lowestIn(to)
	forth, back := f.Links[axis&1], f.Links[axis&1|2]
	if forth[from] == to {
		a, b = l.above[a], l.above[b]
	}
	for a != 0 && b != 0 {
		switch {
		case f.Meet(a, b, axis):
			forth[a], back[b] = b, a
			a, b = l.above[a], l.above[b]
		case f.Ceiling[a] < f.Ceiling[b]:
			a = l.above[a]
		default:
			b = l.above[b]
		}
	}
}
