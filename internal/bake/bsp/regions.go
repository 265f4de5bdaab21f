package bsp

import (
	"cmp"
	"slices"

	"navwatch/internal/bake/cdt"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
)

// regions divides the remaining nodes into parts whose contours neither overlap nor touch in XZ.
//
// A terrace is the connected ground of one band. Regions are made of whole terraces, so that the cuts between them are
// level lines across a ramp, or the edges of steps.
type regions struct {
	*cells
	// members lists each region's nodes.
	members [][]int32
	// claims has, for each vertex, the region that last had it, counting from 1, and between what bands.
	claims []claim
}

type claim struct {
	region          int32
	lowest, highest heightBand
}

// with keeps both ends, since steps round a vertex can add up to a storey.
func (c claim) with(region int32, l heightBand) claim {
	if c.region != region {
		return claim{region, l, l}
	}
	return claim{region, min(c.lowest, l), max(c.highest, l)}
}

func (s *regions) count() int32 { return int32(len(s.members)) }

func (s *regions) partition(c *cells) {
	s.cells = c
	s.trimSpikes()
	terraces := s.group(func(a, b *node) bool { return a.band == b.band })
	s.claims = scratch.Zeroed(s.claims, len(c.mesh.Points))
	s.members = nil
	s.grow(terraces)
	for s.partPinches() {
		s.group(func(a, b *node) bool { return a.region == b.region })
	}
}

// freeAcross returns the node beyond an edge, unless that is none or removed.
func (s *regions) freeAcross(e cdt.Edge, n int32) int32 {
	if beyond := s.across(e, n); beyond != none && s.nodes[beyond].region != removed {
		return beyond
	}
	return none
}

// trimSpikes removes slivers that lead nowhere.
func (s *regions) trimSpikes() {
	const sliver = 3
	for start := range int32(len(s.nodes)) {
		for n := start; n != none && s.nodes[n].region != removed; {
			ways, way := 0, int32(none)
			for _, e := range s.sides(n) {
				if beyond := s.freeAcross(e, n); beyond != none {
					ways, way = ways+1, beyond
				} else if s.onBorder(e) {
					ways++
				}
			}
			if ways > 1 || s.width(s.nodes[n].edge) >= sliver {
				break
			}
			s.nodes[n].region, n = removed, way
		}
	}
}

func (s *regions) onBorder(e cdt.Edge) bool {
	return geom.OnBorder(s.mesh.Start(e), s.mesh.End(e), s.side)
}

// group makes a region of each connected set of nodes that are alike, and returns their members.
func (s *regions) group(alike func(a, b *node) bool) [][]int32 {
	seen, all := make([]bool, len(s.nodes)), make([]int32, 0, len(s.nodes))
	s.members = nil
	for seed := range int32(len(s.nodes)) {
		if seen[seed] || s.nodes[seed].region == removed {
			continue
		}
		start := len(all)
		seen[seed], all = true, append(all, seed)
		for i := start; i < len(all); i++ {
			for _, e := range s.sides(all[i]) {
				if n := s.freeAcross(e, all[i]); n != none && !seen[n] && alike(&s.nodes[seed], &s.nodes[n]) {
					seen[n], all = true, append(all, n)
				}
			}
		}
		s.members = append(s.members, all[start:len(all):len(all)])
	}
	s.number()
	return s.members
}

func (s *regions) number() {
	for region, members := range s.members {
		for _, n := range members {
			s.nodes[n].region = int32(region)
		}
	}
}

// grow joins terraces, lowest first, so that a storey is whole before a region climbs the stairs.
func (s *regions) grow(terraces [][]int32) {
	lower := func(a, b int32) int {
		return cmp.Or(cmp.Compare(s.nodes[terraces[a][0]].band, s.nodes[terraces[b][0]].band), cmp.Compare(a, b))
	}
	seeds, taken, offered := make([]int32, len(terraces)), make([]bool, len(terraces)), make([]int32, len(terraces))
	for i := range seeds {
		seeds[i] = int32(i)
	}
	slices.SortFunc(seeds, lower)
	for _, seed := range seeds {
		if taken[seed] {
			continue
		}
		var members []int32
		stamp := s.count() + 1
		for waiting := []int32{seed}; len(waiting) > 0; {
			next := waiting[0]
			waiting = waiting[1:]
			if s.overlaps(terraces[next], stamp) {
				continue
			}
			taken[next], members = true, append(members, terraces[next]...)
			for _, n := range terraces[next] {
				for _, e := range s.sides(n) {
					s.claims[s.mesh.From(e)] = s.claims[s.mesh.From(e)].with(stamp, s.nodes[n].band)
					if beyond := s.freeAcross(e, n); beyond != none && !taken[s.nodes[beyond].region] && offered[s.nodes[beyond].region] != stamp {
						other := s.nodes[beyond].region
						at, _ := slices.BinarySearchFunc(waiting, other, lower)
						offered[other], waiting = stamp, slices.Insert(waiting, at, other)
					}
				}
			}
		}
		s.members = append(s.members, members)
	}
	s.number()
}

func (s *regions) overlaps(terrace []int32, stamp int32) bool {
	for _, n := range terrace {
		for _, e := range s.sides(n) {
			if c := s.claims[s.mesh.From(e)].with(stamp, s.nodes[n].band); !s.near(c.lowest, c.highest) {
				return true
			}
		}
	}
	return false
}

// inRegion returns the node beyond an edge if it is of the same region, or none.
func (s *regions) inRegion(e cdt.Edge, n int32) int32 {
	if beyond := s.across(e, n); beyond != none && s.nodes[beyond].region == s.nodes[n].region {
		return beyond
	}
	return none
}

// partPinches looks for vertices that a contour passes twice, and gives the smaller fan there a region of its own.
func (s *regions) partPinches() (parted bool) {
	size := func(r rim) (nodes []int32, area float64) {
		s.nextRim(r, func(e cdt.Edge, n int32) int32 {
			corners := s.triangle(s.nodes[n].edge)
			nodes, area = append(nodes, n), area+doubleArea(corners[:])
			return s.inRegion(e, n)
		})
		return nodes, area
	}
	fresh, arrivals := s.count(), map[int32]rim{}
	for region, members := range s.members {
		clear(arrivals)
		for _, n := range members {
			for _, e := range s.sides(n) {
				if s.nodes[n].region != int32(region) || s.inRegion(e, n) != none {
					continue
				}
				other, twice := arrivals[s.mesh.To(e)]
				arrivals[s.mesh.To(e)] = (rim{e, n})
				if !twice || s.nodes[other.floor].region != int32(region) {
					continue
				}
				nodes, area := size(rim{e, n})
				if others, otherArea := size(other); otherArea < area {
					nodes = others
				}
				for _, n := range nodes {
					s.nodes[n].region = fresh
				}
				fresh, parted = fresh+1, true
			}
		}
	}
	return parted
}
