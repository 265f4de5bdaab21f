package voxelize

import "navwatch/internal/geom"

// site is a cell that may hold an obstacle, as seen from floor at one height.
type site struct {
	cell int32
	x, z int16
	// floor is the height at which the ground would cross the cell's centre if it went on; spread is its tilt.
	floor, spread int32
	// own is the node in the cell, if the site is that node's own. beside holds the nodes on each side that see it.
	own    int32
	beside [4]int32
	// next is another site of the same cell, counting from 1.
	next               int32
	blocked, supported mask
	// obstacle is what erosion made of those two.
	obstacle mask
}

// siteSet collects sites, then finds their masks in one pass over the rasterised strips.
type siteSet struct {
	*area
	sites []site
	// heads has each cell's latest site, counting from 1.
	heads []int32
	// before[c] counts the cells before c that have sites, and occupied lists those cells.
	before, occupied []int32
}

func (s *siteSet) reset(a *area) {
	s.area, s.sites = a, s.sites[:0]
	s.heads = resized(s.heads, a.width*a.width)
	clear(s.heads)
}

// at returns the site of a cell for floor that slopes like n's, which it adds if it is new. The floor is rounded, so
// that nodes on one plane nearly always share a site.
func (s *siteSet) at(x, z, floor int32, n *node) *site {
	const rounding = 8
	floor = (floor + rounding/2) &^ (rounding - 1)
	spread := (abs(int32(n.riseX))+abs(int32(n.riseZ)))/2 + rounding/2
	cell := z*s.width + x
	for i := s.heads[cell]; i != 0; i = s.sites[i-1].next {
		if found := &s.sites[i-1]; found.floor == floor && found.spread == spread {
			return found
		}
	}
	s.sites = append(s.sites, site{})
	added := &s.sites[len(s.sites)-1]
	added.cell, added.x, added.z, added.floor, added.spread = cell, int16(x), int16(z), floor, spread
	added.next, s.heads[cell] = s.heads[cell], int32(len(s.sites))
	return added
}

// of returns the own site of a node that has one.
func (s *siteSet) of(l *lattice, n int32) *site {
	i := s.heads[int32(l.nodes[n].z)*s.width+int32(l.nodes[n].x)]
	for s.sites[i-1].own != n {
		i = s.sites[i-1].next
	}
	return &s.sites[i-1]
}

// wideHole returns the sub-cells with no support in or around them.
func (s *site) wideHole() mask {
	return ^(s.supported.grown() | rim[0] | rim[1] | rim[2] | rim[3])
}

// measure fills in the masks: where something stands between step and head height, and where there is a surface
// within a step of the floor. A steep face gives support too, or a bevelled kerb would be a gap.
func (s *siteSet) measure(strips []strip, triangles []geom.Triangle) {
	if len(s.sites) == 0 {
		return
	}
	s.index()
	for _, strip := range strips {
		cells := s.occupied[s.before[strip.first]:s.before[strip.last+1]]
		if len(cells) == 0 {
			continue
		}
		t := &triangles[strip.triangle]
		heights := interval{min(t.V[0].Y, t.V[1].Y, t.V[2].Y), max(t.V[0].Y, t.V[1].Y, t.V[2].Y)}
		upright := geom.Turn(t.V[0], t.V[1], t.V[2]) == 0
		for _, head := range cells {
			for i := head; i != 0; i = s.sites[i-1].next {
				site := &s.sites[i-1]
				step := s.Step + site.spread
				foot, body := interval{site.floor - step, site.floor + step}, interval{site.floor + step + 1, site.floor + s.Height - site.spread}
				if site.own == 0 && heights.meets(body) && site.blocked != wholeCell {
					site.blocked |= sliceMask(t, s.centre(site.x), s.centre(site.z), body, subCell/2)
				}
				if !upright && heights.meets(foot) && site.supported != wholeCell {
					site.supported |= sliceMask(t, s.centre(site.x), s.centre(site.z), foot, crackWidth)
				}
			}
		}
	}
}

func (i interval) meets(other interval) bool { return i.low <= other.high && i.high >= other.low }

func (s *siteSet) index() {
	s.before = resized(s.before, int32(len(s.heads))+1)
	s.occupied = resized(s.occupied, int32(len(s.sites))+1)
	count := int32(0)
	for cell, head := range s.heads {
		s.before[cell], s.occupied[count] = count, head
		if head != 0 {
			count++
		}
	}
	s.before[len(s.heads)] = count
}

// within reports whether an obstacle on the storey at height y is nearer to a point than the radius.
func (s *siteSet) within(x, y, z, radius int32) bool {
	if len(s.sites) == 0 {
		return false
	}
	firstX, lastX := s.cells(interval{x + s.offset - radius, x + s.offset + radius})
	firstRow, lastRow := s.cells(interval{z + s.offset - radius, z + s.offset + radius})
	storey := s.Height + (radius/geom.Voxel+1)*s.Rise
	for row := firstRow; row <= lastRow; row++ {
		for _, head := range s.occupied[s.before[row*s.width+firstX]:s.before[row*s.width+lastX+1]] {
			for i := head; i != 0; i = s.sites[i-1].next {
				if site := &s.sites[i-1]; abs(site.floor-y) < storey && site.obstacle&discMask(x-s.centre(site.x), z-s.centre(site.z), radius) != 0 {
					return true
				}
			}
		}
	}
	return false
}
