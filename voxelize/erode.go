package voxelize

import (
	"math"
	"math/bits"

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
	e.underfoot.reset(l.area)
	for _, n := range l.doubtful {
		e.doubt(l, n)
	}

	e.findMissingLinks(l)
	e.beyond.measure(c.strips, triangles)
	for i := range e.beyond.sites {
		s := &e.beyond.sites[i]
		obstacle := s.blocked | ^s.supported
		if obstacle == 0 { // something forbids the link, such as a step under a low ceiling
			obstacle = cellMiddle
		}
		e.stamp.apply(l.nodes, s, obstacle)
		e.followLedge(l, s)
	}

	e.underfoot.measure(c.strips, triangles)
	for i := range e.underfoot.sites {
		s := &e.underfoot.sites[i]
		if hole := holeUnder(&l.nodes[s.own], s.supported); hole != 0 {
			e.stamp.apply(l.nodes, s, hole)
		}
	}
}

func (e *eroder) findMissingLinks(l *lattice) {
	e.beyond.reset(l.area)
	for i := 1; i < len(l.nodes); i++ {
		n := &l.nodes[i]
		if n.fullyLinked() {
			continue
		}
		for side := range geom.Side(4) {
			dx, dz := side.Step()
			if x, z := int32(n.x)+dx, int32(n.z)+dz; n.links[side] == 0 && l.felt(x, z) {
				e.beyond.at(x, z, n.y+n.rise(side), n).beside[side.Opposite()] = int32(i)
			}
		}
	}
}

// felt reports whether a cell is near enough to the tile for its obstacles to matter.
func (a *area) felt(x, z int32) bool { return min(x, z) > 0 && max(x, z) < a.width-1 }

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
	if n := &l.nodes[i]; i != 0 && l.felt(int32(n.x), int32(n.z)) {
		s := e.underfoot.at(int32(n.x), int32(n.z), n.y, n)
		s.own, s.beside = i, n.links
	}
}

// holeUnder returns the unsupported part of a node's cell, leaving out gaps under three sub-cells wide, as between
// planks. A strip along a side with no link is part of a wider drop.
func holeUnder(n *node, supported mask) mask {
	near := supported.grown()
	for side, link := range n.links {
		if link != 0 && !(rim[side]&supported == 0 && rim[side].grown()&supported == 0) {
			near |= rim[side]
		}
	}
	hole := (^near).grown()
	for side, link := range n.links {
		if link == 0 {
			hole |= rim[side]
		}
	}
	return hole &^ supported
}

// stamp lowers the room of the nodes around one obstacle.
type stamp struct {
	clearance, reach int32
	// acrossX[reach+dx][row] is the squared distance along X from a node dx cells away to the nearest bit of a row.
	acrossX [][256]int32
	// alongZ[reach+dz][z] is the squared distance along Z from a node dz cells away to a row of sub-cells.
	alongZ [][8]int32
	// extent[|dx|] is the greatest |dz| at which a node can feel the cell.
	extent []int32
	// middle and line hold the nodes at each dz, for dx = 0 and for the current dx.
	middle, line []int32
}

func (s *stamp) prepare(a *area) {
	if s.clearance == a.clearance {
		return
	}
	s.clearance, s.reach = a.clearance, a.reach
	span := 2*a.reach + 1
	s.acrossX, s.alongZ, s.extent = resized(s.acrossX, span), resized(s.alongZ, span), resized(s.extent, a.reach+1)
	s.middle, s.line = resized(s.middle, span), resized(s.line, span)
	for i := range span {
		for sub := range int32(8) {
			gap := (i-a.reach)*(geom.Voxel/roomUnit) - (2*sub - 7)
			s.alongZ[i][sub] = gap * gap
		}
		s.acrossX[i][0] = math.MaxInt32 / 2
		for row := 1; row < 256; row++ {
			s.acrossX[i][row] = min(s.acrossX[i][row&(row-1)], s.alongZ[i][bits.TrailingZeros(uint(row))])
		}
	}
	for dx := range a.reach + 1 {
		s.extent[dx] = 0
		for dz := range a.reach + 1 {
			if s.acrossX[a.reach+dx][0xff]+s.acrossX[a.reach+dz][0xff] < a.ampleRoom() {
				s.extent[dx] = dz
			}
		}
	}
}

// apply visits the nodes that can be reached from the site by links that lead away from it, a line along Z at a time.
func (s *stamp) apply(nodes []node, at *site, obstacle mask) {
	mid := s.reach
	clear(s.middle)
	s.middle[mid], s.middle[mid+1], s.middle[mid-1] = at.own, at.beside[geom.PlusZ], at.beside[geom.MinusZ]
	s.sweep(nodes, s.middle, 0, obstacle)
	for _, side := range [2]geom.Side{geom.PlusX, geom.MinusX} {
		direction, _ := side.Step()
		previous := s.middle
		for dx := int32(1); dx <= s.reach; dx++ {
			reached := int32(0)
			for i := mid - s.extent[dx]; i <= mid+s.extent[dx]; i++ {
				s.line[i] = nodes[previous[i]].links[side&3]
				reached |= s.line[i]
			}
			if dx == 1 {
				s.line[mid] = at.beside[side]
			}
			if reached|s.line[mid] == 0 {
				break
			}
			s.sweep(nodes, s.line, direction*dx, obstacle)
			previous = s.line
		}
	}
}

// sweep completes a line by following links outward along it, and lowers its nodes' room.
func (s *stamp) sweep(nodes []node, line []int32, dx int32, obstacle mask) {
	mid, extent := s.reach, s.extent[abs(dx)]
	for dz := int32(1); dz <= extent; dz++ {
		if line[mid+dz] == 0 {
			line[mid+dz] = nodes[line[mid+dz-1]].links[geom.PlusZ]
		}
		if line[mid-dz] == 0 {
			line[mid-dz] = nodes[line[mid-dz+1]].links[geom.MinusZ]
		}
	}
	x := &s.acrossX[mid+dx]
	x0, x1, x2, x3 := x[uint8(obstacle)], x[uint8(obstacle>>8)], x[uint8(obstacle>>16)], x[uint8(obstacle>>24)]
	x4, x5, x6, x7 := x[uint8(obstacle>>32)], x[uint8(obstacle>>40)], x[uint8(obstacle>>48)], x[uint8(obstacle>>56)]
	for i := mid - extent; i <= mid+extent; i++ {
		// The node that stands for none has no room to lose, so it needs no test.
		n, z := &nodes[line[i]], &s.alongZ[i]
		n.room = min(n.room, min(min(x0+z[0], x1+z[1]), min(x2+z[2], x3+z[3])), min(min(x4+z[4], x5+z[5]), min(x6+z[6], x7+z[7])))
	}
}
