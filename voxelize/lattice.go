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
	bounds geom.Volume
	// irregular lists the nodes that lack a link or have a ceiling.
	irregular []int32
}

type node struct {
	links      [4]int32 // by geom.Side
	y, ceiling int32
	// room is the squared distance in plan to the nearest obstacle, in half sub-cells, as far as it matters.
	room int32
	// segment is the row of free nodes that it belongs to, or notFree.
	segment int32
	x, z    int16
	// rises are how far its plane climbs over one voxel along X and Z.
	rises [2]int16
}

const (
	openSky = math.MaxInt32
	notFree = -1
)

// rise returns how far the node's plane climbs over one voxel towards a side.
func (n *node) rise(side geom.Side) int32 {
	return int32(n.rises[side&1]) * (1 - int32(side&2))
}

func (n *node) fullyLinked() bool {
	return min(n.links[0], n.links[1], n.links[2], n.links[3]) != 0
}

func (a *area) cell(n *node) int32 { return int32(n.z)*a.width + int32(n.x) }

func (l *lattice) isDoubtful(n int32) bool {
	_, found := slices.BinarySearch(l.doubtful, n)
	return found
}

// build makes a node of each span whose highest walkable point is within a step of its top, and links the nodes.
func (l *lattice) build(a *area, c *columns, bounds geom.Volume) {
	l.area, l.bounds, l.doubtful = a, bounds, l.doubtful[:0]
	l.firstNode = resized(l.firstNode, a.width*a.width+1)
	l.nodes = resized(l.nodes, int32(len(c.spans))+1)
	l.nodes[0], l.firstNode[0] = node{segment: notFree}, 1
	for z := range a.width {
		row := l.firstNode[z*a.width : (z+1)*a.width+1]
		l.addRow(c.spans, z, row)
		l.linkRows(row[:a.width], row[1:], geom.PlusX)
		if z > 0 {
			l.linkRows(l.firstNode[(z-1)*a.width:z*a.width+1], row, geom.PlusZ)
		}
	}
	l.nodes = l.nodes[:l.firstNode[a.width*a.width]]
	l.irregular = l.irregular[:0]
	for i := 1; i < len(l.nodes); i++ {
		if n := &l.nodes[i]; n.ceiling != openSky || !n.fullyLinked() {
			l.irregular = append(l.irregular, int32(i))
		}
	}
}

// addRow adds the nodes of a row, given the index of the first, and fills in the index after each cell's last.
func (l *lattice) addRow(spans []span, z int32, firstNode []int32) {
	nodes, count, ample, reach := l.nodes, firstNode[0], l.ampleRoom(), l.Height+l.Step
	lowest, after := spans[z*l.width:][:l.width], firstNode[1:][:l.width]
	for x := range lowest {
		for s := &lowest[x]; ; s = &spans[s.next] {
			if s.ground+reach >= s.top && s.near != noSurface {
				floor := s.over
				if floor.height()+l.Step < s.near.height() && floor.height()+l.Step+floor.spread() < s.near.height() {
					floor, l.doubtful = s.near, append(l.doubtful, count)
				}
				n := &nodes[count]
				n.links, n.y, n.ceiling, n.room, n.segment = [4]int32{}, floor.height(), openSky, ample, notFree
				n.x, n.z = int16(x), int16(z)
				n.rises[0], n.rises[1] = floor.rise()
				if s.next != 0 {
					n.ceiling = spans[s.next].low
				}
				count++
			}
			if s.next == 0 {
				break
			}
		}
		after[x] = count
	}
}

// linkRows links each cell of one run to the same cell of another, which is next along PlusX or PlusZ. The runs are
// given as parts of firstNode.
func (l *lattice) linkRows(from, to []int32, side geom.Side) {
	nodes, step, height := l.nodes, l.Step, l.Height
	to, side = to[:len(from)], side&1
	for k := 1; k < len(from); k++ {
		i, j := from[k-1], to[k-1]
		if from[k]-i == 1 && to[k]-j == 1 { // open ground: the usual case, without the call
			a, b := &nodes[i], &nodes[j]
			if jump(b.y-a.y, int32(a.rises[side]), int32(b.rises[side])) <= step && min(a.ceiling, b.ceiling)-height >= max(a.y, b.y) {
				a.links[side], b.links[side|2] = j, i
				continue
			}
		}
		l.link(nodes, i, from[k], j, to[k], side)
	}
}

// link joins the nodes i to iEnd of one cell with the nodes j to jEnd of the next one along PlusX or PlusZ.
func (l *lattice) link(nodes []node, i, iEnd, j, jEnd int32, side geom.Side) {
	for i < iEnd && j < jEnd {
		a, b := &nodes[i], &nodes[j]
		riseA, riseB := int32(a.rises[side&1]), int32(b.rises[side&1])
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
