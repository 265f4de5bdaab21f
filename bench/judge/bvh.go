package main

import (
	"math"

	"navwatch/bench/internal/geom"
)

const leafSize = 8

// bvh is a bounding volume hierarchy over the faces of a mesh.
type bvh struct {
	mesh  *geom.Mesh
	items []item
	nodes []node
}

type item struct {
	box  geom.Box
	face int32
}

// node is a leaf that holds items[first:first+count] or, when count is 0, the
// parent of the next node and of nodes[first].
type node struct {
	box          geom.Box
	first, count int32
}

func newBVH(mesh *geom.Mesh) *bvh {
	b := &bvh{mesh: mesh, items: make([]item, len(mesh.Faces)), nodes: make([]node, 0, len(mesh.Faces)/2)}
	for i, face := range mesh.Faces {
		b.items[i] = item{geom.EmptyBox(), int32(i)}
		for _, v := range face {
			b.items[i].box.Include(mesh.Verts[v])
		}
	}
	if len(b.items) > 0 {
		b.build(0, len(b.items))
	}
	return b
}

// build appends the subtree over items[lo:hi] and returns its bounds.
func (b *bvh) build(lo, hi int) geom.Box {
	self := len(b.nodes)
	b.nodes = append(b.nodes, node{})
	n := node{box: geom.EmptyBox()}
	include := func(box geom.Box) {
		n.box.Include(box.Min)
		n.box.Include(box.Max)
	}
	if hi-lo <= leafSize {
		n.first, n.count = int32(lo), int32(hi-lo)
		for _, it := range b.items[lo:hi] {
			include(it.box)
		}
	} else {
		mid := lo + partition(b.items[lo:hi])
		include(b.build(lo, mid))
		n.first = int32(len(b.nodes))
		include(b.build(mid, hi))
	}
	b.nodes[self] = n
	return n.box
}

// partition splits items at the middle of the longest side of the box around
// their centers, and returns the size of the first part.
func partition(items []item) int {
	centers := geom.EmptyBox() // doubled, which saves a division
	for i := range items {
		lo, hi := &items[i].box.Min, &items[i].box.Max
		centers.Include(geom.Point{lo[0] + hi[0], lo[1] + hi[1], lo[2] + hi[2]})
	}
	axis := 0
	for a := range 3 {
		if centers.Max[a]-centers.Min[a] > centers.Max[axis]-centers.Min[axis] {
			axis = a
		}
	}
	middle := (centers.Min[axis] + centers.Max[axis]) / 2
	n := 0
	for i := range items {
		if items[i].box.Min[axis]+items[i].box.Max[axis] < middle {
			items[i], items[n] = items[n], items[i]
			n++
		}
	}
	if n == 0 || n == len(items) {
		return len(items) / 2
	}
	return n
}

// search visits every face under a node whose bounds pass the test. An empty mesh has no nodes.
func (b *bvh) search(i int32, test func(*geom.Box) bool, visit func(geom.Triangle)) {
	if len(b.nodes) == 0 || !test(&b.nodes[i].box) {
		return
	}
	n := &b.nodes[i]
	if n.count == 0 {
		b.search(i+1, test, visit)
		b.search(n.first, test, visit)
	}
	for j := n.first; j < n.first+n.count; j++ {
		if it := &b.items[j]; test(&it.box) {
			visit(b.mesh.Triangle(int(it.face)))
		}
	}
}

// around visits the faces whose bounds come within reach of p horizontally and
// within rise of it vertically.
func (b *bvh) around(p geom.Vec, reach, rise float64, visit func(geom.Triangle)) {
	half := geom.V(reach, rise, reach)
	box := geom.Box{Min: p.Sub(half).Point(), Max: p.Add(half).Point()}
	b.search(0, box.Overlaps, visit)
}

// cast returns the distance, beyond from, at which a ray first meets a front
// face and a back face. The later of the two is only right when it is within
// contact of the earlier. No component of dir may be zero.
func (b *bvh) cast(origin, dir geom.Vec, from float64) (front, back float64) {
	front, back = math.Inf(1), math.Inf(1)
	start := [3]float64{origin.X, origin.Y, origin.Z}
	inverse := [3]float64{1 / dir.X, 1 / dir.Y, 1 / dir.Z}
	crosses := func(box *geom.Box) bool {
		enter, leave := from, min(front, back)+contact
		for a := range 3 {
			t0, t1 := (float64(box.Min[a])-start[a])*inverse[a], (float64(box.Max[a])-start[a])*inverse[a]
			enter, leave = max(enter, min(t0, t1)), min(leave, max(t0, t1))
		}
		return enter <= leave
	}
	b.search(0, crosses, func(t geom.Triangle) {
		distance, facing := pierce(t, origin, dir)
		if distance > from && facing < 0 {
			front = min(front, distance)
		} else if distance > from && facing > 0 {
			back = min(back, distance)
		}
	})
	return front, back
}

// pierce intersects a line with a triangle. The sign of facing is negative for
// the front, positive for the back, and zero for a miss.
func pierce(t geom.Triangle, origin, dir geom.Vec) (distance, facing float64) {
	a, b, c := t[0].Sub(origin), t[1].Sub(origin), t[2].Sub(origin)
	u, v, w := dir.Dot(a.Cross(b)), dir.Dot(b.Cross(c)), dir.Dot(c.Cross(a))
	facing = u + v + w
	if facing == 0 || min(u, v, w) < 0 && max(u, v, w) > 0 {
		return 0, 0
	}
	return a.Dot(b.Cross(c)) / facing, facing
}
