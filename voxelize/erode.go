package voxelize

import (
	"navwatch/internal/bake/infill"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/voxelize/internal/kernel"
)

// roomFor returns the least room of a node that is at least a distance.
func roomFor(distance int32) int32 {
	return (distance*distance + kernel.RoomUnit*kernel.RoomUnit - 1) / (kernel.RoomUnit * kernel.RoomUnit)
}

// ampleRoom is enough that the contour passes between no neighbor and the node.
func (a *paddedTile) ampleRoom() int32 { return roomFor(a.clearance + geom.Voxel) }

// eroder finds each node's distance to the nearest obstacle, more finely than the voxels.
//
// Obstacles can only be where a link is missing, so only those cells are looked at closely. Each is then stamped
// on the nodes around it by following links, which makes a true disc that climbs stairs and spares other storeys.
// Passing nearest points from node to node would be less work, but has no bound on how far an obstacle is felt, and
// two tiles could then disagree about their border.
type eroder struct {
	beyond, underfoot obstacleCells
	// doubted has the nodes whose cells are candidates in underfoot.
	doubted nodeSet
	// onLedges has the nodes that may lack a foothold.
	onLedges nodeSet
	sampler  obstacleSampler
	stamp    kernel.Stamp
	rings    ringStamp
	scraps   scraps
}

func (e *eroder) erode(l *floorGraph, c *heightfield, filler *infill.Filler, triangles []tile.Triangle) {
	e.stamp.Prepare(l.reach, l.ampleRoom())
	e.underfoot.reset(l.paddedTile, true)
	e.doubted.reset(int32(len(l.places)))
	e.scraps.find(l)
	l.addNodesAlong(filler, filler.Slots, l.doubtful)
	for n := range l.doubtful.all {
		e.doubt(l, n)
		for side := range geom.Side(4) { // the tip of a hole may reach on under any of these
			e.doubt(l, l.link(n, side))
		}
	}

	e.findMissingLinks(l)
	e.findLowCeilings(l, c)
	e.sampler.measure(&e.beyond, c, triangles)
	for i := range e.beyond.candidates {
		s := &e.beyond.candidates[i]
		if !s.unlinked {
			if s.obstacle = s.blocked; s.obstacle != 0 && l.felt(s) {
				e.apply(l, s)
			}
			continue
		}
		if s.blocked == 0 { // the ground ends here, so a steep face is no bevel between two floors
			s.supported = s.walkable
		}
		s.obstacle = s.blocked | ^s.supported
		// With nothing to be seen, either something forbids a link to the cell's floor, such as a step under a low
		// ceiling, or a face only grazes the cell and the cell beyond has it.
		if s.obstacle == 0 && (s.lowCeiling != 0 || l.hasFloorNear(s)) {
			s.obstacle = cellMiddle
		}
		if s.obstacle != 0 && l.felt(s) {
			e.apply(l, s)
		}
		e.followLedge(l, s)
	}

	e.sampler.measure(&e.underfoot, c, triangles)
	for i := range e.underfoot.candidates {
		s := &e.underfoot.candidates[i]
		if s.supported == wholeCell || !l.felt(s) {
			continue
		}
		if s.obstacle = e.holeUnder(l, s); s.obstacle != 0 {
			e.apply(l, s)
		}
	}
	e.avoidLedges(l, filler)
	e.rings.apply(l, &e.stamp)
}

func (e *eroder) apply(l *floorGraph, s *obstacleCell) {
	if l.reach > widestDisc {
		e.rings.obstacles = append(e.rings.obstacles, stampedObstacle{s.own, s.beside, s.obstacle})
		return
	}
	e.stamp.Own, e.stamp.Beside = s.own, s.beside
	e.stamp.Apply(&l.floors, uint64(s.obstacle))
}

func (e *eroder) findMissingLinks(l *floorGraph) {
	e.beyond.reset(l.paddedTile, false)
	for side := range geom.Side(4) {
		dx, dz := side.Step()
		for n := range l.unlinked[side].all {
			if x, z := int32(l.places[n].x)+dx, int32(l.places[n].z)+dz; min(x, z) >= 0 && max(x, z) < l.Width && !e.scraps.nodes.has(n) {
				s := e.beyond.at(x, z, l.y(n)+l.rise(n, side), l.floors.Tilt[n])
				s.beside[side.Opposite()], s.unlinked = n, true
			}
		}
	}
}

func (l *floorGraph) hasFloorNear(s *obstacleCell) bool {
	for n := l.lowestIn(s.cell); n != 0; n = l.above[n] {
		if l.y(n) > s.foot.low-l.Height && l.y(n) < s.body.high {
			return true
		}
	}
	return false
}

// felt reports whether a candidate is near enough to the tile for its obstacle to matter.
func (a *paddedTile) felt(s *obstacleCell) bool {
	return min(s.x, s.z) > 0 && int32(max(s.x, s.z)) < a.Width-1
}

// followLedge looks for the rest of a ledge that reaches the side of a candidate. A floor that only touches a cell gives
// it a node, so the ledge may pass under the node beside the candidate, or cut the corner of that node's neighbors.
func (e *eroder) followLedge(l *floorGraph, s *obstacleCell) {
	for side, n := range s.beside {
		if n == 0 || rim[side]&^(s.supported|s.blocked) == 0 {
			continue
		}
		e.doubt(l, n)
		e.doubt(l, l.link(n, geom.Side(side+1)))
		e.doubt(l, l.link(n, geom.Side(side+3)))
	}
}

// doubt asks for the support under a node to be checked.
func (e *eroder) doubt(l *floorGraph, n int32) {
	if n == 0 || e.doubted.has(n) {
		return
	}
	e.doubted.add(n)
	e.underfoot.addOwn(l, n)
}

// holeUnder returns the unsupported part of a node's own cell. Pinholes are left out unless
// they are the fringe of a wider drop.
func (e *eroder) holeUnder(l *floorGraph, s *obstacleCell) mask {
	hole := s.wideHole(l.Gap)
	for side, link := range s.beside {
		next := (side + 1) & 3
		if link == 0 || l.doubtful.has(link) && e.underfoot.of(l, link).wideHole(l.Gap) != 0 {
			hole |= rim[side]
		} else if l.link(link, geom.Side(next)) == 0 {
			hole |= rim[side] & rim[next]
		}
	}
	for range 3 {
		hole = (hole &^ s.supported).grown()
	}
	return hole &^ s.supported
}
