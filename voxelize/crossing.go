package voxelize

import (
	"navwatch/internal/base/geom"
	"navwatch/voxelize/internal/kernel"
)

// nearestCrossing keeps the contour off the nodes, so that contours never touch and every region has some area.
const nearestCrossing = geom.Voxel / 16

// untangle takes the room from nodes where the way round a lattice square does not lead back to its start, as at the
// end of a thin rail or the axis of a spiral stair. No flat part of a mesh could cover such a square.
func (l *floorGraph) untangle() {
	l.cramped.unite(l.absent)
	suspects := &l.scratch // the nodes that have a ceiling or lack a link
	suspects.setBelow(l.floors.Ceiling, kernel.OpenSky, l.end)
	for _, unlinked := range l.unlinked {
		suspects.unite(unlinked)
	}
	suspects.subtract(l.cramped)
	for n := range suspects.all {
		if at := l.places[n]; int32(min(at.x, at.z)) >= l.first && int32(max(at.x, at.z)) <= l.last && !l.closesSquares(n) && l.tangled(n) {
			l.floors.Room[n] = 0
			l.cramped.add(n)
		}
	}
}

// closesSquares reports whether a node has all its links, and both ways to each diagonal neighbor agree, as most do.
func (l *floorGraph) closesSquares(n int32) bool {
	east := l.floors.Links[geom.PlusX]
	south, west, north := l.floors.Links[geom.PlusZ][:len(east)], l.floors.Links[geom.MinusX][:len(east)], l.floors.Links[geom.MinusZ][:len(east)]
	e, s, w, up := east[n], south[n], west[n], north[n]
	return min(e, s, w, up) != 0 && (south[e]^east[s])|(south[w]^west[s])|(north[e]^east[up])|(north[w]^west[up]) == 0
}

func (l *floorGraph) tangled(n int32) bool {
	for side := range geom.Side(4) {
		left, right := side+1, side+3
		viaLeft := l.link(l.link(n, left), side)
		if ahead := l.link(n, side); ahead == 0 {
			if l.link(viaLeft, right) != 0 || l.link(l.link(l.link(n, right), side), left) != 0 {
				return true
			}
		} else if direct := l.link(ahead, left); direct != viaLeft && direct != 0 && viaLeft != 0 {
			return true
		}
	}
	return false
}

// cellsWithin returns the tile's cells whose nodes are clear inside a range of coordinates.
func (l *floorGraph) cellsWithin(low, high int32) (first, last int32) {
	cell := func(v int32) int32 { return l.first + v>>geom.VoxelShift }
	return min(max(cell(low+nearestCrossing+geom.Voxel-1), l.first), l.last+1),
		max(min(cell(high-nearestCrossing), l.last), l.first-1)
}

// position returns where a node is in the tile.
func (l *floorGraph) position(n int32) geom.Point {
	return geom.Point{X: l.center(l.places[n].x), Y: l.y(n), Z: l.center(l.places[n].z)}
}

// atBorder reports whether a node lies on the tile's border on that side.
func (l *floorGraph) atBorder(n int32, side geom.Side) bool {
	cell, limit := l.places[n].x, l.first
	if side&1 != 0 {
		cell = l.places[n].z
	}
	if side < geom.MinusX {
		limit = l.last
	}
	return int32(cell) == limit
}

// crossing returns where the ground ends on the link from a node towards a node that is not free, and whether that is in
// a narrow passage. The first node is free, or else the link has an opening.
func (s *passages) crossing(n int32, side geom.Side) (p geom.Point, narrow bool) {
	l := s.floorGraph
	p, narrow = l.position(n), s.isNarrow(n, side)
	beyond, along := l.link(n, side), int32(geom.Voxel)
	if narrow {
		along = s.narrowCrossing(n, side)
	} else if l.floors.Room[beyond] < l.needed {
		near, far := l.distance(n), l.distance(beyond)
		along = near - l.clearance                   // safe in any direction
		if far >= subCell && near-far < geom.Voxel { // a node inside the obstacle says nothing of where it begins
			along = along * geom.Voxel / max(near-far, 1)
		}
	}
	toBounds := [4]int32{l.bounds.Max.X - p.X, l.bounds.Max.Z - p.Z, p.X - l.bounds.Min.X, p.Z - l.bounds.Min.Z}
	along = min(along, toBounds[side])
	if limit := min(max(l.y(beyond), l.bounds.Min.Y), l.bounds.Max.Y); beyond != 0 && limit != l.y(beyond) {
		along = min(along, int32(int64(limit-p.Y)*geom.Voxel/int64(l.y(beyond)-p.Y)))
	}
	along = min(max(along, nearestCrossing), geom.Voxel-nearestCrossing)

	dx, dz := side.Step()
	p.X, p.Z = p.X+dx*along, p.Z+dz*along
	p.Y = l.heightOnLink(n, side, along)
	return p, narrow
}
