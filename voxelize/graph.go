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
	// pairs is scratch for the cells that are storeyed, or next to one that is.
	pairs  []int32
	places []place
	// outermost has the cells along each side of the padded tile.
	outermost [4]nodeSet
	// placed is the stride for which the cells have their places, and the outermost are known.
	placed int32
	// doubtful has the nodes that no walkable triangle covers at the center.
	doubtful nodeSet
	// end is beyond the last node.
	end int32
	// absent has the numbers that are no node's, and unlinked the nodes that lack a link on each side. It leaves out
	// the lowest nodes that only lack the one that would leave the padded tile.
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
	uppers := int32(len(c.stacks.Spans))
	l.doubtful.reset(a.Cells() + a.Stride() + uppers)
	l.floors.Find(&c.spans, a.Step, uppers, l.doubtful)
	l.reset(int32(len(l.floors.Height)))
	end := l.addStacks(&c.stacks)
	l.floors.Link(end, a.ampleRoom())
	for axis, onward := range [2]int32{1, a.Stride()} {
		l.pairs = l.pairs[:0]
		for cell := range l.storeyed.all {
			if l.above[cell-onward] == 0 {
				l.pairs = append(l.pairs, cell-onward)
			}
			l.pairs = append(l.pairs, cell)
		}
		l.floors.LinkAbove(l.pairs, l.above, uint8(axis))
	}
	l.end = end
	l.absent.setBelow(l.floors.Height, kernel.NoHeight+1, end)
	for side, links := range l.floors.Links {
		l.unlinked[side].setBelow(links, 1, end)
		l.unlinked[side].subtract(l.absent)
		l.unlinked[side][:len(l.outermost[side])].subtract(l.outermost[side])
	}
}

// reset makes room for so many nodes in the planes that are not the floors'.
func (l *floorGraph) reset(nodes int32) {
	l.above = scratch.Extend(l.above[:0], nodes)
	clear(l.above[:l.floors.FirstUpper()])
	l.storeyed.reset(l.Cells())
	l.places = scratch.Extend(l.places, nodes)
	if l.placed != l.Stride() {
		l.placeCells()
	}
}

func (l *floorGraph) placeCells() {
	l.placed = l.Stride()
	for side := range l.outermost {
		l.outermost[side].reset(l.Cells())
	}
	for i := range l.Width {
		for x := range l.Width {
			l.places[l.CellAt(x, i)] = place{int16(x), int16(i)}
		}
		l.outermost[geom.PlusX].add(l.CellAt(l.Width-1, i))
		l.outermost[geom.PlusZ].add(l.CellAt(i, l.Width-1))
		l.outermost[geom.MinusX].add(l.CellAt(0, i))
		l.outermost[geom.MinusZ].add(l.CellAt(i, 0))
	}
}

// addStacks adds the nodes of the cells that have several spans, and returns the first unused node. It takes the cells in
// order, so that upper nodes along a row are consecutive too.
func (l *floorGraph) addStacks(stacks *kernel.Stacks) (unused int32) {
	spans, above, unused := stacks.Spans, l.above, l.floors.FirstUpper()
	heights, tilts, ceilings, places := l.floors.Height[:len(above)], l.floors.Tilt[:len(above)], l.floors.Ceiling[:len(above)], l.places[:len(above)]
	headroom, step := l.Height, l.Step
	for cell := range nodeSet(stacks.Stacked).all {
		below := int32(0)
		for s := &spans[stacks.Lowest[cell]]; s.Low != kernel.OpenSky; s = &spans[s.Next] {
			if !s.HasFloor(headroom, step) {
				continue
			}
			n := cell
			if below != 0 {
				n, above[below], above[unused], places[unused] = unused, unused, 0, places[cell]
				unused++
			}
			floor, doubtful := s.Floor(step)
			heights[n], tilts[n], ceilings[n], below = floor.Height(), floor.Tilt(), spans[s.Next].Low, n
			if doubtful {
				l.doubtful.add(n)
			}
		}
		if below > cell {
			l.storeyed.add(cell)
		}
	}
	return unused
}
