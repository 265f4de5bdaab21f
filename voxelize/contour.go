package voxelize

import (
	"math"

	"navwatch/internal/geom"
)

// nearestCrossing keeps the contour off the nodes, so that outlines never touch and every piece has some area.
const nearestCrossing = geom.Voxel / 16

// markFree finds the nodes that the mesh covers: those in the tile and the bounds with room for the agent.
// Their segment is left at 0, and that of all others at notFree.
func (l *lattice) markFree(bounds geom.Volume) {
	l.bounds, l.tangled = bounds, l.tangled[:0]
	needed := roomFor(l.clearance)
	for i := int32(1); int(i) < len(l.nodes); i++ {
		if n := &l.nodes[i]; n.room >= needed {
			l.findTangles(i, n)
		}
	}
	for _, i := range l.tangled {
		l.nodes[i].room = 0
	}
	firstX, lastX := l.cellsWithin(bounds.Min.X, bounds.Max.X)
	firstZ, lastZ := l.cellsWithin(bounds.Min.Z, bounds.Max.Z)
	for i := 1; i < len(l.nodes); i++ {
		n := &l.nodes[i]
		n.segment = notFree
		if n.room >= needed && n.x >= firstX && n.x <= lastX && n.z >= firstZ && n.z <= lastZ &&
			n.y >= bounds.Min.Y && n.y <= bounds.Max.Y {
			n.segment = 0
		}
	}
}

// cellsWithin returns the tile's cells whose nodes are clear inside a range of coordinates.
func (l *lattice) cellsWithin(low, high int32) (first, last int16) {
	cell := func(v int32) int32 { return l.first + v>>geom.VoxelShift }
	return int16(min(max(cell(low+nearestCrossing+geom.Voxel-1), l.first), l.last+1)),
		int16(max(min(cell(high-nearestCrossing), l.last), l.first-1))
}

// findTangles notes a node if the way round a lattice square does not lead back to it, as at the end of a thin rail
// or the axis of a spiral stair. No flat piece of mesh could cover such a square.
func (l *lattice) findTangles(i int32, n *node) {
	nodes := l.nodes
	if n.fullyLinked() {
		if nodes[n.links[geom.PlusX]].links[geom.PlusZ] != nodes[n.links[geom.PlusZ]].links[geom.PlusX] {
			l.tangled = append(l.tangled, i)
		}
		return
	}
	for side := range geom.Side(4) {
		for _, across := range [2]geom.Side{(side + 1) & 3, (side + 3) & 3} {
			if round := nodes[nodes[n.links[across]].links[side]].links[across.Opposite()]; round != 0 && round != n.links[side] {
				l.tangled = append(l.tangled, i)
				return
			}
		}
	}
}

// position returns where a node is in the tile.
func (l *lattice) position(n *node) geom.Point {
	return geom.Point{X: l.centre(n.x), Y: n.y, Z: l.centre(n.z)}
}

// atBorder reports whether a node lies on the tile's border on that side.
func (l *lattice) atBorder(n *node, side geom.Side) bool {
	cell, limit := n.x, l.first
	if side&1 != 0 {
		cell = n.z
	}
	if side < geom.MinusX {
		limit = l.last
	}
	return int32(cell) == limit
}

// crossing returns where the contour crosses the link from a free node towards one that is not.
func (l *lattice) crossing(i int32, side geom.Side) geom.Point {
	n := &l.nodes[i]
	p, beyond := l.position(n), &l.nodes[n.links[side]]
	distance := func(n *node) int32 { return int32(math.Sqrt(float64(n.room * (roomUnit * roomUnit)))) }
	along := int32(geom.Voxel)
	if beyond.room < roomFor(l.clearance) {
		near, far := distance(n), distance(beyond)
		along = near - l.clearance                   // safe in any direction
		if far >= subCell && near-far < geom.Voxel { // a node inside the obstacle says nothing of where it begins
			along = along * geom.Voxel / max(near-far, 1)
		}
	}
	toBounds := [4]int32{l.bounds.Max.X - p.X, l.bounds.Max.Z - p.Z, p.X - l.bounds.Min.X, p.Z - l.bounds.Min.Z}
	along = min(along, toBounds[side])
	if limit := min(max(beyond.y, l.bounds.Min.Y), l.bounds.Max.Y); n.links[side] != 0 && limit != beyond.y {
		along = min(along, int32(int64(limit-n.y)*geom.Voxel/int64(beyond.y-n.y)))
	}
	along = min(max(along, nearestCrossing), geom.Voxel-nearestCrossing)

	dx, dz := side.Step()
	p.X, p.Z = p.X+dx*along, p.Z+dz*along
	p.Y, _ = l.HeightAt(i, p.X, p.Z)
	return p
}
