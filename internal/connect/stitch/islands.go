package stitch

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/base/unionfind"
	"navwatch/internal/tile"
)

// localAreas returns twice the area in XZ of each of a tile's local islands.
func localAreas(t *tile.Tile) []int64 {
	areas := make([]int64, t.Islands)
	for i := range t.Polygons {
		areas[t.Polygons[i].Island] += t.DoubleArea(&t.Polygons[i])
	}
	return areas
}

// island is a set of local islands that are joined on foot.
type island struct {
	// name is its least local island by compareNames.
	name      tile.Component
	area      int64
	enclosure tile.Enclosure
	// overInside marks an island whose ledges are over other islands, all of which are inside a solid.
	overInside bool
	// pinned marks an island on which a placed link ends, and which is therefore never too small.
	pinned, small, unreached bool
	// steppingStone marks a small island on a way, by links, from an island that is not small to the same or another.
	steppingStone bool
}

func (i *island) droppedAsSmall() bool { return i.small && !i.steppingStone }

func (i *island) dropped() bool { return i.droppedAsSmall() || i.unreached || i.inside() }

func (s *Stitcher) tooSmall(i *island) bool { return !i.pinned && float64(i.area) < s.leastArea }

// resize gives a node's local islands new areas within their old islands. It reports false if that is not enough: the
// number of local islands differs, or an island crosses the least area.
func (s *Stitcher) resize(n *node, areas []int64) bool {
	if len(areas) != len(n.islands) {
		return false
	}
	for local, i := range n.islands {
		island := &s.islands[i]
		island.area += areas[local] - n.areas[local]
		if s.tooSmall(island) != island.small {
			return false
		}
	}
	return true
}

// findIslands finds the islands of the whole world.
func (s *Stitcher) findIslands(nodes []*node) {
	locals := int32(0)
	for _, n := range nodes {
		n.firstLocal = locals
		locals += n.tile.Islands
	}
	groups := make(unionfind.Sets, 0, locals)
	groups.Reset(int(locals))
	for _, n := range nodes {
		for _, side := range [...]geom.Side{geom.PlusX, geom.PlusZ} {
			for _, j := range n.seams[side].joins {
				groups.Join(n.firstLocal+j.local, n.beyond[side].firstLocal+j.beyond)
			}
		}
	}
	islands := make([]int32, locals)
	s.islands = s.islands[:0]
	for _, n := range nodes {
		for local, area := range n.areas {
			own, name := n.firstLocal+int32(local), tile.Component{Tile: n.coord, Island: int32(local)}
			if root := groups.Root(own); root != own { // a root is the least of its group, so it has been met
				islands[own] = islands[root]
			} else {
				islands[own] = int32(len(s.islands))
				s.islands = append(s.islands, island{name: name, enclosure: tile.Enclosure{Sealed: true}})
			}
			island := &s.islands[islands[own]]
			island.area += area
			island.enclosure = island.enclosure.Add(n.tile.EnclosureOf(int32(local)))
			if compareNames(name, island.name) < 0 {
				island.name = name
			}
		}
		n.islands = islands[n.firstLocal:][:n.tile.Islands]
	}
	s.markOverInside(nodes)
}
