package bsp

import (
	"cmp"
	"slices"

	"navwatch/internal/base/geom"
)

// stripTree finds the convex rings that are near another. It is for long slivers by the hundred, as in a grating: their boxes
// all overlap, and a grid lists each in many squares. Each node bounds its rings by a box that is turned to the longest.
type stripTree struct {
	// The root is first. Nodes are empty unless the tree is in use.
	nodes []stripNode
	rings []stripRing
	// corners holds the rings, and items their numbers in the order of the leaves.
	corners []geom.XZ
	items   []int32
}

type stripNode struct {
	// box is in the frame whose X runs along.
	along geom.XZ
	box   rect
	// It has items[first:end], and the nodes under it end before next.
	first, end, next int32
}

type stripRing struct {
	item, first, end int32
	middle, longest  geom.XZ
}

// manySlivers is how many times over the boxes of some items must cover their zone for a tree to be quicker than a grid.
const manySlivers = 32

func (t *stripTree) reset() {
	t.nodes, t.rings, t.corners, t.items = t.nodes[:0], t.rings[:0], t.corners[:0], t.items[:0]
}

func (t *stripTree) inUse() bool { return len(t.nodes) > 0 }

func (t *stripTree) add(item int, ring ...geom.Vec) {
	first := len(t.corners)
	for _, v := range ring {
		t.corners = append(t.corners, v.XZ())
	}
	a, b := farthestPair(t.corners[first:])
	t.rings = append(t.rings, stripRing{int32(item), int32(first), int32(len(t.corners)), middleOf(t.corners[first:]), b.Sub(a)})
}

// finish builds the tree. Ties go by content, so the order of the rings does not show.
func (t *stripTree) finish() {
	t.build(0, int32(len(t.rings)))
	for i := range t.rings {
		t.items = append(t.items, t.rings[i].item)
	}
}

func (t *stripTree) build(first, end int32) {
	rings, index := t.rings[first:end], len(t.nodes)
	longest := slices.MaxFunc(rings, func(a, b stripRing) int {
		return cmp.Or(cmp.Compare(a.longest.Dot(a.longest), b.longest.Dot(b.longest)), compareXZ(a.longest, b.longest))
	}).longest
	node := stripNode{along: geom.XZ{X: 1}, first: first, end: end}
	if length := longest.Length(); length > 0 {
		node.along = longest.Scale(1 / length)
	}
	middles := node.boxOf([]geom.XZ{rings[0].middle})
	node.box = middles
	for _, r := range rings {
		node.box, middles = node.box.union(node.boxOf(t.corners[r.first:r.end])), middles.with(node.turned(r.middle))
	}
	t.nodes = append(t.nodes, node)
	if len(rings) > 1 {
		// Halving narrows the box most on the axis along which the middles fill more of it.
		axis, spread, size := node.along, middles.high.Sub(middles.low), node.box.high.Sub(node.box.low)
		if spread.Z*size.X >= spread.X*size.Z {
			axis = geom.XZ{X: axis.Z, Z: -axis.X}
		}
		slices.SortFunc(rings, func(a, b stripRing) int {
			if order := cmp.Compare(axis.Dot(a.middle), axis.Dot(b.middle)); order != 0 {
				return order
			}
			return slices.CompareFunc(t.corners[a.first:a.end], t.corners[b.first:b.end], compareXZ)
		})
		t.build(first, (first+end)/2)
		t.build((first+end)/2, end)
	}
	t.nodes[index].next = int32(len(t.nodes))
}

func compareXZ(a, b geom.XZ) int { return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Z, b.Z)) }

func (n *stripNode) turned(v geom.XZ) geom.XZ { return geom.XZ{X: n.along.Dot(v), Z: n.along.Cross(v)} }

func (n *stripNode) boxOf(ring []geom.XZ) rect {
	box := rect{n.turned(ring[0]), n.turned(ring[0])}
	for _, v := range ring[1:] {
		box = box.with(n.turned(v))
	}
	return box
}

// search calls visit with each item that may be within some distance of a ring, in a list of its own.
func (t *stripTree) search(ring []geom.XZ, distance float64, visit func(listed []int32)) {
	for i := int32(0); int(i) < len(t.nodes); {
		node := &t.nodes[i]
		if !node.boxOf(ring).grown(distance).meets(node.box) {
			i = node.next
			continue
		}
		if node.end-node.first == 1 {
			visit(t.items[node.first:node.end])
		}
		i++
	}
}
