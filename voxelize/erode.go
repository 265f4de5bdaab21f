package voxelize

import (
	"slices"

	"navwatch/internal/geom"
)

// roomUnit is the unit of distances to obstacles: half a sub-cell, in which nodes and sub-cell centres are whole.
const roomUnit = subCell / 2

// roomFor returns the least value of node.room that is at least a distance.
func roomFor(distance int32) int32 {
	return (distance*distance + roomUnit*roomUnit - 1) / (roomUnit * roomUnit)
}

// ampleRoom is enough that the contour passes between no neighbour and the node.
func (a *area) ampleRoom() int32 { return roomFor(a.clearance + geom.Voxel) }

// eroder finds each node's distance to the nearest obstacle, more finely than the voxels.
//
// Obstacles can only be where a link is missing, so only those cells are looked at closely. Each is then stamped
// on the nodes around it by following links, which makes a true disc that climbs stairs and spares other storeys.
// Passing nearest points from node to node would be less work, but has no bound on how far an obstacle is felt, and
// two tiles could then disagree about their border.
type eroder struct {
	beyond, underfoot siteSet
	stamp             stamp
}

func (e *eroder) erode(l *lattice, c *columns, triangles []geom.Triangle) {
	e.stamp.prepare(l.area)
	e.underfoot.reset(l.area, true)
	for _, n := range l.doubtful {
		e.doubt(l, n)
		for _, link := range l.nodes[n].links { // the tip of a hole may reach on under any of these
			e.doubt(l, link)
		}
	}

	e.findMissingLinks(l)
	e.beyond.measure(c, triangles)
	for i := range e.beyond.sites {
		s := &e.beyond.sites[i]
		if s.blocked == 0 { // the ground ends here, so a steep face is no bevel between two floors
			s.supported = s.walkable
		}
		s.obstacle = s.blocked | ^s.supported
		// With nothing to be seen, either something forbids a link to the cell's floor, such as a step under a low
		// ceiling, or a face only grazes the cell and the cell beyond has it.
		if s.obstacle == 0 && (s.lowCeiling || l.hasFloorNear(s)) {
			s.obstacle = cellMiddle
		}
		if s.obstacle != 0 && l.felt(s) {
			e.stamp.apply(l.nodes, s)
		}
		e.followLedge(l, s)
	}

	e.underfoot.measure(c, triangles)
	for i := range e.underfoot.sites {
		s := &e.underfoot.sites[i]
		if s.supported == wholeCell || !l.felt(s) {
			continue
		}
		if s.obstacle = e.holeUnder(l, s); s.obstacle != 0 {
			e.stamp.apply(l.nodes, s)
		}
	}
}

func (e *eroder) findMissingLinks(l *lattice) {
	e.beyond.reset(l.area, false)
	for _, i := range l.irregular {
		n := &l.nodes[i]
		for side := range geom.Side(4) {
			dx, dz := side.Step()
			if x, z := int32(n.x)+dx, int32(n.z)+dz; n.links[side] == 0 && min(x, z) >= 0 && max(x, z) < l.width {
				e.beyond.at(x, z, n.y+n.rise(side), n).beside[side.Opposite()] = i
			}
		}
	}
}

func (l *lattice) hasFloorNear(s *site) bool {
	cell := int32(s.z)*l.width + int32(s.x)
	return slices.ContainsFunc(l.nodes[l.firstNode[cell]:l.firstNode[cell+1]], func(n node) bool {
		return n.y > s.foot.low-l.Height && n.y < s.body.high
	})
}

// felt reports whether a site is near enough to the tile for its obstacle to matter.
func (a *area) felt(s *site) bool { return min(s.x, s.z) > 0 && int32(max(s.x, s.z)) < a.width-1 }

// followLedge looks for the rest of a ledge that reaches the side of a site. A floor that only touches a cell gives
// it a node, so the ledge may pass under the node beside the site, or cut the corner of that node's neighbours.
func (e *eroder) followLedge(l *lattice, s *site) {
	for side, n := range s.beside {
		if n == 0 || rim[side]&^(s.supported|s.blocked) == 0 {
			continue
		}
		e.doubt(l, n)
		e.doubt(l, l.nodes[n].links[(side+1)&3])
		e.doubt(l, l.nodes[n].links[(side+3)&3])
	}
}

// doubt asks for the support under a node to be checked.
func (e *eroder) doubt(l *lattice, i int32) {
	if n := &l.nodes[i]; i != 0 {
		s := e.underfoot.at(int32(n.x), int32(n.z), n.y, n)
		s.own, s.beside = i, n.links
	}
}

// holeUnder returns the unsupported part of a node's own cell. Narrow gaps, as between planks, are left out unless
// they are the fringe of a wider drop.
func (e *eroder) holeUnder(l *lattice, s *site) mask {
	hole := s.wideHole()
	for side, link := range s.beside {
		next := (side + 1) & 3
		if link == 0 || l.isDoubtful(link) && e.underfoot.of(l, link).wideHole() != 0 {
			hole |= rim[side]
		} else if l.nodes[link].links[next] == 0 {
			hole |= rim[side] & rim[next]
		}
	}
	for range 3 {
		hole = (hole &^ s.supported).grown()
	}
	return hole &^ s.supported
}
