package bsp

import (
	"cmp"
	"slices"

	"navwatch/internal/bake/cdt"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
)

// regions divides the remaining nodes into parts whose outlines neither overlap nor touch in plan.
//
// A terrace is the connected ground of one level. Sheets are made of whole terraces, so that the cuts between them are
// level lines across a ramp, or the edges of steps.
type regions struct {
	*cells
	// members lists each sheet's nodes.
	members [][]int32
	// claims has, for each vertex, the sheet that last had it, counting from 1, and between what levels.
	claims []claim
}

type claim struct {
	sheet           int32
	lowest, highest heightBand
}

// with keeps both ends, since steps round a vertex can add up to a storey.
func (c claim) with(sheet int32, l heightBand) claim {
	if c.sheet != sheet {
		return claim{sheet, l, l}
	}
	return claim{sheet, min(c.lowest, l), max(c.highest, l)}
}

func (s *regions) count() int32 { return int32(len(s.members)) }

func (s *regions) partition(c *cells) {
	s.cells = c
	s.trimSpikes()
	terraces := s.group(func(a, b *node) bool { return a.level == b.level })
	s.claims = scratch.Zeroed(s.claims, len(c.mesh.Points))
	s.members = nil
	s.grow(terraces)
	for s.partPinches() {
		s.group(func(a, b *node) bool { return a.sheet == b.sheet })
	}
}

// freeAcross returns the node beyond an edge, unless that is none or removed.
func (s *regions) freeAcross(e cdt.Edge, n int32) int32 {
	if beyond := s.across(e, n); beyond != none && s.nodes[beyond].sheet != removed {
		return beyond
	}
	return none
}

// trimSpikes removes slivers that lead nowhere.
func (s *regions) trimSpikes() {
	const sliver = 3
	for start := range int32(len(s.nodes)) {
		for n := start; n != none && s.nodes[n].sheet != removed; {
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
			s.nodes[n].sheet, n = removed, way
		}
	}
}

func (s *regions) onBorder(e cdt.Edge) bool {
	return geom.OnBorder(s.mesh.Start(e), s.mesh.End(e), s.side)
}

// group makes a sheet of each connected set of nodes that are alike, and returns their members.
func (s *regions) group(alike func(a, b *node) bool) [][]int32 {
	seen, all := make([]bool, len(s.nodes)), make([]int32, 0, len(s.nodes))
	s.members = nil
	for seed := range int32(len(s.nodes)) {
		if seen[seed] || s.nodes[seed].sheet == removed {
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
	for sheet, members := range s.members {
		for _, n := range members {
			s.nodes[n].sheet = int32(sheet)
		}
	}
}

// grow joins terraces, lowest first, so that a storey is whole before a sheet climbs the stairs.
func (s *regions) grow(terraces [][]int32) {
	lower := func(a, b int32) int {
		return cmp.Or(cmp.Compare(s.nodes[terraces[a][0]].level, s.nodes[terraces[b][0]].level), cmp.Compare(a, b))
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
					s.claims[s.mesh.From(e)] = s.claims[s.mesh.From(e)].with(stamp, s.nodes[n].level)
					if beyond := s.freeAcross(e, n); beyond != none && !taken[s.nodes[beyond].sheet] && offered[s.nodes[beyond].sheet] != stamp {
						other := s.nodes[beyond].sheet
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
			if c := s.claims[s.mesh.From(e)].with(stamp, s.nodes[n].level); !s.near(c.lowest, c.highest) {
				return true
			}
		}
	}
	return false
}

// inSheet returns the node beyond an edge if it is of the same sheet, or none.
func (s *regions) inSheet(e cdt.Edge, n int32) int32 {
	if beyond := s.across(e, n); beyond != none && s.nodes[beyond].sheet == s.nodes[n].sheet {
		return beyond
	}
	return none
}

// partPinches looks for vertices that an outline passes twice, and gives the smaller fan there a sheet of its own.
func (s *regions) partPinches() (parted bool) {
	size := func(r rim) (nodes []int32, area float64) {
		s.nextRim(r, func(e cdt.Edge, n int32) int32 {
			corners := s.triangle(s.nodes[n].edge)
			nodes, area = append(nodes, n), area+doubleArea(corners[:])
			return s.inSheet(e, n)
		})
		return nodes, area
	}
	fresh, arrivals := s.count(), map[int32]rim{}
	for sheet, members := range s.members {
		clear(arrivals)
		for _, n := range members {
			for _, e := range s.sides(n) {
				if s.nodes[n].sheet != int32(sheet) || s.inSheet(e, n) != none {
					continue
				}
				other, twice := arrivals[s.mesh.To(e)]
				arrivals[s.mesh.To(e)] = (rim{e, n})
				if !twice || s.nodes[other.floor].sheet != int32(sheet) {
					continue
				}
				nodes, area := size(rim{e, n})
				if others, otherArea := size(other); otherArea < area {
					nodes = others
				}
				for _, n := range nodes {
					s.nodes[n].sheet = fresh
				}
				fresh, parted = fresh+1, true
			}
		}
	}
	return parted
}
