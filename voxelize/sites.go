package voxelize

import "navwatch/internal/geom"

// site is a cell that may hold an obstacle, as seen from floor at one height.
type site struct {
	x, z int16
	// foot holds the heights within a step of the floor, if that went on through the cell, and body those above them
	// that the agent needs free.
	foot, body interval
	// own is the node in the cell, if the site is that node's own. beside holds the nodes on each side that see it.
	own    int32
	beside [4]int32
	// next is another site of the same cell, counting from 1.
	next int32
	// walkable is the part of supported that is ground.
	blocked, supported, walkable mask
	// lowCeiling is set if something starts less than a step above the body.
	lowCeiling bool
	// obstacle is what erosion made of those two.
	obstacle mask
}

// siteSet collects sites, then finds their masks in one pass over the rasterised strips.
type siteSet struct {
	*area
	sites []site
	// heads has each cell's latest site, counting from 1.
	heads []int32
	// underfoot is set if all sites are nodes' own cells, which nothing blocks.
	underfoot bool
	// Once measured, cell c has sites[before[c]:before[c+1]].
	before []int32
	sorted []site
	// blocks and heights hold all the sites.
	blocks    mask
	heights   interval
	footprint footprint
}

func (s *siteSet) reset(a *area, underfoot bool) {
	s.area, s.underfoot, s.sites = a, underfoot, s.sites[:0]
	s.heads = resized(s.heads, a.width*a.width)
	clear(s.heads)
}

// at returns the site of a cell for floor that slopes like n's, which it adds if it is new. The floor is rounded, so
// that nodes on one plane nearly always share a site.
func (s *siteSet) at(x, z, floor int32, n *node) *site {
	const rounding = 8
	floor = (floor + rounding/2) &^ (rounding - 1)
	spread := (abs(int32(n.rises[0]))+abs(int32(n.rises[1])))/2 + rounding/2
	foot := interval{floor - s.Step - spread, floor + s.Step + spread}
	cell := z*s.width + x
	for i := s.heads[cell]; i != 0; i = s.sites[i-1].next {
		if found := &s.sites[i-1]; found.foot == foot {
			return found
		}
	}
	s.sites = append(s.sites, site{})
	added := &s.sites[len(s.sites)-1]
	added.x, added.z, added.foot, added.body = int16(x), int16(z), foot, interval{foot.high + 1, floor + s.Height - spread}
	added.next, s.heads[cell] = s.heads[cell], int32(len(s.sites))
	return added
}

// of returns the own site of a node that has one.
func (s *siteSet) of(l *lattice, n int32) *site {
	k := s.before[s.cell(&l.nodes[n])]
	for s.sites[k].own != n {
		k++
	}
	return &s.sites[k]
}

// wideHole returns the sub-cells with no support in or around them.
func (s *site) wideHole() mask {
	return ^(s.supported.grown() | rim[0] | rim[1] | rim[2] | rim[3])
}

// measure fills in the masks: where something stands between step and head height, and where there is a surface
// within a step of the floor. A steep face gives support too, or a bevelled kerb would be a gap.
func (s *siteSet) measure(c *columns, triangles []geom.Triangle) {
	if len(s.sites) == 0 {
		return
	}
	s.index()
	s.footprint.table = halfPlanes()
	for i := range c.traces {
		if trace := &c.traces[i]; trace.blocks&s.blocks != 0 && trace.heights.meets(s.heights) {
			s.measureTriangle(&triangles[trace.triangle], trace.heights, c.strips[trace.firstStrip:trace.endStrip])
		}
	}
}

func (s *siteSet) measureTriangle(t *geom.Triangle, heights interval, strips []strip) {
	walkable := t.Markup&geom.Walkable != 0
	supports := walkable || geom.Turn(t.V[0], t.V[1], t.V[2]) > 0
	if !supports && s.underfoot {
		return
	}
	prepared, bends := false, walkable && s.bendsMatter()
	for _, strip := range strips {
		for k, end := s.before[strip.first], s.before[strip.last+1]; k < end; k++ {
			site := &s.sites[k]
			foot, body := site.foot, site.body
			if bends {
				extra := s.bend(site, t)
				foot, body.low = interval{foot.low - extra, foot.high + extra}, body.low+extra
			}
			site.lowCeiling = site.lowCeiling || heights.low > body.high && heights.low <= body.high+s.Step
			blocks := !s.underfoot && heights.meets(body)
			holds := supports && site.walkable != wholeCell && heights.meets(foot)
			if !blocks && !holds {
				continue
			}
			if !prepared {
				s.footprint.set(t)
				prepared = true
			}
			x, z := s.centre(site.x), s.centre(site.z)
			if blocks {
				site.blocked |= s.footprint.between(x, z, body, subCell/2)
			}
			if holds {
				covered := s.footprint.between(x, z, foot, crackWidth)
				if site.supported |= covered; walkable {
					site.walkable |= covered
				}
			}
		}
	}
}

// bendsMatter reports whether the step is too small to cover every change of slope.
func (a *area) bendsMatter() bool { return a.Step < 7*a.Rise/4 }

// bend returns how much more than a step walkable ground can be from a site's floor by a change of slope alone. The
// floor is carried on from a node up to a voxel and a half away.
func (s *siteSet) bend(site *site, t *geom.Triangle) int32 {
	x, y, z := normal(&t.V[0], &t.V[1], &t.V[2])
	rise := min(float64(abs(x)+abs(z))*geom.Voxel/max(float64(abs(y)), 1), float64(2*s.Rise))
	floorRise := site.foot.high - site.foot.low - 2*s.Step
	return max(3*(int32(rise)+floorRise)/2-s.Step, 0)
}

// index sorts the sites by cell, and notes where they are so that most triangles can be passed over.
func (s *siteSet) index() {
	s.before, s.sorted = resized(s.before, int32(len(s.heads))+1), s.sorted[:0]
	s.blocks, s.heights = 0, nowhere
	farthestBend := int32(0)
	if s.bendsMatter() {
		farthestBend = 3 * (4*s.Rise + 3*geom.Voxel)
	}
	for cell, i := range s.heads {
		s.before[cell] = int32(len(s.sorted))
		for ; i != 0; i = s.sites[i-1].next {
			site := &s.sites[i-1]
			s.sorted = append(s.sorted, *site)
			x, z := int32(site.x), int32(site.z)
			s.blocks |= s.blocksOf(x, x, z, z)
			s.heights = s.heights.with(site.foot.low - farthestBend).with(max(site.foot.high+farthestBend, site.body.high+s.Step))
		}
	}
	s.before[len(s.heads)] = int32(len(s.sorted))
	s.sites, s.sorted = s.sorted, s.sites
}

// within reports whether an obstacle on the storey at height y is nearer to a point than the radius.
func (s *siteSet) within(x, y, z, radius int32) bool {
	if len(s.sites) == 0 {
		return false
	}
	firstX, lastX := s.cells(interval{x + s.offset - radius, x + s.offset + radius})
	firstRow, lastRow := s.cells(interval{z + s.offset - radius, z + s.offset + radius})
	storey := s.Step + (radius/geom.Voxel+2)*max(s.Rise, s.Step/2) // as far as a slope or stairs can climb
	for row := firstRow; row <= lastRow; row++ {
		for k := s.before[row*s.width+firstX]; k < s.before[row*s.width+lastX+1]; k++ {
			site := &s.sites[k]
			if abs(site.foot.low/2+site.foot.high/2-y) <= storey && site.obstacle&discMask(x-s.centre(site.x), z-s.centre(site.z), radius) != 0 {
				return true
			}
		}
	}
	return false
}
