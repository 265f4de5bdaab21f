package detour

import (
	"math"
	"slices"

	"navwatch/internal/export/weld"
	"navwatch/internal/tile"
)

// countIslands counts the strongly connected components of the parts that Detour links, by Kosaraju's two searches.
func (s *TileSet) countIslands() (count int) {
	parts := s.linkedParts()
	forward, backward := map[int][]int{}, map[int][]int{}
	for link := range weld.Links(s.world) {
		from, to := parts.root(s.polygonAt(link.From)), parts.root(s.polygonAt(link.To))
		forward[from], backward[to] = append(forward[from], to), append(backward[to], from)
		if link.TwoWay {
			forward[to], backward[from] = append(forward[to], from), append(backward[from], to)
		}
	}
	var finished []int
	seen := map[int]bool{}
	var visit func(part int, links map[int][]int)
	visit = func(part int, links map[int][]int) {
		if !seen[part] {
			seen[part] = true
			for _, next := range links[part] {
				visit(next, links)
			}
			finished = append(finished, part)
		}
	}
	for number := range parts.Sets {
		visit(int(parts.Root(int32(number))), forward)
	}
	clear(seen)
	for _, part := range slices.Backward(finished) {
		if !seen[part] {
			count++
			visit(part, backward)
		}
	}
	return count
}

// polygonAt returns the polygon whose ground is nearest to a link's end.
func (s *TileSet) polygonAt(end tile.LinkEnd) (nearest *polygon) {
	at, least := s.position(end), math.Inf(1)
	for _, p := range s.byCoord[end.Tile].polygons {
		if distance := nearestGround(p.triangles, at).Sub(at).Length(); distance < least {
			nearest, least = p, distance
		}
	}
	return nearest
}
