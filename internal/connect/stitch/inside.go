package stitch

import (
	"slices"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

func (i *island) inside() bool { return surface.IsInsideSolid(i.enclosure, i.overInside) }

// markOverInside works upwards from the islands that are inside a solid by their own boundaries.
func (s *Stitcher) markOverInside(nodes []*node) {
	// undecided counts an island's overlooks of ground that is not known to be inside.
	uppers, undecided := map[int32][]int32{}, map[int32]int{}
	var inside []int32
	for _, n := range nodes {
		for _, o := range n.tile.Overlooks {
			upper, lower := n.islands[o.Upper], n.islands[o.Lower]
			if upper == lower {
				continue
			}
			if uppers[lower] == nil && s.islands[lower].inside() {
				inside = append(inside, lower)
			}
			uppers[lower] = append(uppers[lower], upper)
			undecided[upper]++
		}
	}
	for ; len(inside) > 0; inside = inside[1:] {
		for _, upper := range uppers[inside[0]] {
			undecided[upper]--
			s.islands[upper].overInside = undecided[upper] == 0
			if s.islands[upper].inside() {
				inside = append(inside, upper)
			}
		}
	}
}

// Inside reports whether stitching will drop a local island as inside a solid. It is for what must be known before that, and
// reads tiles only as far as the island, and the ground under its ledges, is sealed. tileAt returns nil where there is none.
func Inside(tileAt func(geom.Coord) *tile.Tile, coord geom.Coord, local int32) bool {
	if !tileAt(coord).EnclosureOf(local).Sealed {
		return false
	}
	return insideSearch{tileAt, map[tile.Component]bool{}}.isInside(tile.Component{Tile: coord, Island: local})
}

type insideSearch struct {
	tileAt func(geom.Coord) *tile.Tile
	// verdicts is false for an island that is still being judged, so islands that overlook each other are kept.
	verdicts map[tile.Component]bool
}

func (s insideSearch) isInside(start tile.Component) bool {
	if verdict, met := s.verdicts[start]; met {
		return verdict
	}
	whole, members, lower := s.sumIsland(start)
	for member := range members {
		s.verdicts[member] = false
	}
	lower = slices.DeleteFunc(lower, func(c tile.Component) bool { return members[c] })
	overInside := whole.Sealed && len(lower) > 0 && !slices.ContainsFunc(lower, func(c tile.Component) bool { return !s.isInside(c) })
	for member := range members {
		s.verdicts[member] = surface.IsInsideSolid(whole, overInside)
	}
	return s.verdicts[start]
}

// sumIsland returns an island's enclosure, its local islands, and those under its ledges. It stops where the island is not sealed.
func (s insideSearch) sumIsland(start tile.Component) (whole tile.Enclosure, members map[tile.Component]bool, lower []tile.Component) {
	var m matcher
	whole, members = tile.Enclosure{Sealed: true}, map[tile.Component]bool{start: true}
	for open := []tile.Component{start}; len(open) > 0; open = open[1:] {
		own, t := open[0], s.tileAt(open[0].Tile)
		if whole = whole.Add(t.EnclosureOf(own.Island)); !whole.Sealed {
			break
		}
		for _, o := range t.Overlooks {
			if o.Upper == own.Island {
				lower = append(lower, tile.Component{Tile: own.Tile, Island: o.Lower})
			}
		}
		for side := range geom.Side(4) {
			far := s.tileAt(own.Tile.Beyond(side))
			if far == nil {
				continue
			}
			near, _ := m.match(t, far, side)
			for _, j := range near.joins {
				if next := (tile.Component{Tile: own.Tile.Beyond(side), Island: j.beyond}); j.local == own.Island && !members[next] {
					open, members[next] = append(open, next), true
				}
			}
		}
	}
	return whole, members, lower
}
