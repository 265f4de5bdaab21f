package voxelize

import (
	"math"
	"slices"

	"navwatch/internal/geom"
)

// lattice is the floor of the area: a node wherever the agent has room to stand, linked to those it can walk to.
type lattice struct {
	*area
	// nodes are ordered by cell, then upward. Node 0 stands for none, and its links lead back to itself.
	nodes []node
	// Cell c has nodes[firstNode[c]:firstNode[c+1]].
	firstNode []int32
	// doubtful lists the nodes that no walkable triangle covers at the centre.
	doubtful []int32
	// bounds is the volume to which the mesh is cut.
	bounds  geom.Volume
	tangled []int32
}

type node struct {
	links      [4]int32 // by geom.Side
	y, ceiling int32
	// room is the squared distance in plan to the nearest obstacle, in half sub-cells, as far as it matters.
	room int32
	// segment is the row of free nodes that it belongs to, or notFree.
	segment      int32
	x, z         int16
	riseX, riseZ int16
}

const (
	openSky = math.MaxInt32
	notFree = -1
)

// rise returns how far the node's plane climbs over one voxel towards a side.
func (n *node) rise(side geom.Side) int32 {
	dx, dz := side.Step()
	return dx*int32(n.riseX) + dz*int32(n.riseZ)
}

func (n *node) fullyLinked() bool {
	return min(n.links[0], n.links[1], n.links[2], n.links[3]) != 0
}

func (l *lattice) isDoubtful(n int32) bool {
	_, found := slices.BinarySearch(l.doubtful, n)
	return found
}

// build makes a node of each span whose highest walkable point is within a step of its top, and links it to the
// nodes already made on its low sides.
func (l *lattice) build(a *area, c *columns) {
	l.area, l.doubtful = a, l.doubtful[:0]
	l.firstNode = resized(l.firstNode, a.width*a.width+1)
	nodes := resized(l.nodes, int32(len(c.spans))+1)
	nodes[0] = node{segment: notFree}
	count, cell, ample := int32(1), int32(0), a.ampleRoom()
	for z := range a.width {
		for x := range a.width {
			first := count
			for s := &c.spans[cell]; ; s = &c.spans[s.next] {
				if s.near != noSurface && s.top-a.Height-s.ground <= a.Step {
					floor := s.over
					if floor != s.near && floor.height()+floor.spread()+a.Step < s.near.height() {
						floor, l.doubtful = s.near, append(l.doubtful, count)
					}
					n := &nodes[count]
					n.links, n.y, n.ceiling, n.room = [4]int32{}, floor.height(), openSky, ample
					n.x, n.z = int16(x), int16(z)
					n.riseX, n.riseZ = floor.rise()
					if s.next != 0 {
						n.ceiling = c.spans[s.next].low
					}
					count++
				}
				if s.next == 0 {
					break
				}
			}
			l.firstNode[cell] = first
			if count > first && x > 0 {
				l.link(nodes, l.firstNode[cell-1], first, first, count, geom.PlusX)
			}
			if count > first && z > 0 {
				l.link(nodes, l.firstNode[cell-a.width], l.firstNode[cell-a.width+1], first, count, geom.PlusZ)
			}
			cell++
		}
	}
	l.firstNode[cell], l.nodes = count, nodes[:count]
}

// link joins the nodes i to iEnd of one cell with the nodes j to jEnd of the next one along PlusX or PlusZ.
func (l *lattice) link(nodes []node, i, iEnd, j, jEnd int32, side geom.Side) {
	for i < iEnd && j < jEnd {
		a, b := &nodes[i], &nodes[j]
		riseA, riseB := int32(a.riseX), int32(b.riseX)
		if side == geom.PlusZ {
			riseA, riseB = int32(a.riseZ), int32(b.riseZ)
		}
		switch {
		case jump(b.y-a.y, riseA, riseB) <= max(l.Step, crease(riseA, riseB)) &&
			min(a.ceiling, b.ceiling)-l.Height >= max(a.y, b.y):
			a.links[side&1], b.links[side&1|2] = j, i
			i, j = i+1, j+1
		case a.ceiling < b.ceiling:
			i++
		default:
			j++
		}
	}
}

// jump returns how far apart two nodes' planes are, half-way between them. Unlike the difference in their heights,
// it is zero on any even slope, so that a slope is never taken for a step.
func jump(climb, riseA, riseB int32) int32 { return abs(climb - (riseA+riseB)>>1) }

// crease returns the greatest jump that two planes can show if they meet somewhere between their nodes.
func crease(riseA, riseB int32) int32 {
	const roughness = geom.Voxel / 16 // of small triangles after rounding
	return abs(riseA-riseB)>>1 + roughness
}
