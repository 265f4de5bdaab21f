package voxelize

import (
	"math"
	"math/bits"

	"navwatch/internal/geom"
)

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
func (s *stamp) apply(nodes []node, at *site) {
	mid, obstacle := s.reach, at.obstacle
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
		if line[i] == 0 {
			continue
		}
		n, z := &nodes[line[i]], &s.alongZ[i]
		n.room = min(n.room, min(min(x0+z[0], x1+z[1]), min(x2+z[2], x3+z[3])), min(min(x4+z[4], x5+z[5]), min(x6+z[6], x7+z[7])))
	}
}
