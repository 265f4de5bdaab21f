package stitch

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// outranks reports whether piece a rather than b names a component that has both: the tile with the lesser hash wins,
// and within a tile the lesser piece.
//
// A new name changes the record of each tile of the component. By coordinate, every tile added at the world's low
// corner would cause that; by hash, one added to n others does so once in n+1 times, wherever it lies.
func outranks(a, b tile.Component) bool {
	if a.Tile == b.Tile {
		return a.Island < b.Island
	}
	return scatter(a.Tile) < scatter(b.Tile)
}

// scatter is a step of SplitMix64 (Steele, Lea and Flood, 2014). It is a bijection, so no two tiles tie.
func scatter(c geom.Coord) uint64 {
	h := uint64(uint32(c.J))<<32 | uint64(uint32(c.I))
	h += 0x9e3779b97f4a7c15
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// componentNames returns for each island the name of its component.
func (s *Stitcher) componentNames(ways []linkEdge) []tile.Component {
	least, names := newGraph(len(s.islands), ways).components(), make([]tile.Component, len(s.islands))
	for i, island := range s.islands {
		if int(least[i]) == i || outranks(island.name, names[least[i]]) {
			names[least[i]] = island.name
		}
	}
	for i := range names {
		names[i] = names[least[i]]
	}
	return names
}
