package voxelize

import (
	"math"

	"navwatch/internal/geom"
)

// nearestCrossing keeps the contour off the nodes, so that outlines never touch and every piece has some area.
const nearestCrossing = geom.Voxel / 16

// untangle takes the room from nodes where the way round a lattice square does not lead back to its start, as at the
// end of a thin rail or the axis of a spiral stair. No flat piece of mesh could cover such a square.
func (l *lattice) untangle() {
	needed := roomFor(l.clearance)
	for _, i := range l.irregular {
		if n := &l.nodes[i]; n.room >= needed && l.tangled(n) {
			n.room = 0
		}
	}
}

func (l *lattice) tangled(n *node) bool {
	nodes := l.nodes
	for side := range geom.Side(4) {
		left, right := (side+1)&3, (side+3)&3
		viaLeft := nodes[n.links[left]].links[side]
		if n.links[side] == 0 {
			if nodes[viaLeft].links[right] != 0 || nodes[nodes[n.links[right]].links[side]].links[left] != 0 {
				return true
			}
		} else if direct := nodes[n.links[side]].links[left]; direct != viaLeft && direct != 0 && viaLeft != 0 {
			return true
		}
	}
	return false
}

// cellsWithin returns the tile's cells whose nodes are clear inside a range of coordinates.
func (l *lattice) cellsWithin(low, high int32) (first, last int32) {
	cell := func(v int32) int32 { return l.first + v>>geom.VoxelShift }
	return min(max(cell(low+nearestCrossing+geom.Voxel-1), l.first), l.last+1),
		max(min(cell(high-nearestCrossing), l.last), l.first-1)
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
