package stitch

import (
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

func (i *island) inside() bool { return surface.IsInsideSolid(i.enclosure) }

// Inside reports whether stitching will drop a local island as inside a solid. It is for what must be known before that, and
// reads tiles only as far as the island is sealed. tileAt returns nil where there is none.
func Inside(tileAt func(geom.Coord) *tile.Tile, coord geom.Coord, local int32) bool {
	var m matcher
	open, whole := []tile.Component{{Tile: coord, Island: local}}, tile.Enclosure{Sealed: true}
	for seen := map[tile.Component]bool{open[0]: true}; len(open) > 0; open = open[1:] {
		own, t := open[0], tileAt(open[0].Tile)
		if whole = whole.Add(t.EnclosureOf(own.Island)); !whole.Sealed {
			break
		}
		for side := range geom.Side(4) {
			far := tileAt(own.Tile.Beyond(side))
			if far == nil {
				continue
			}
			near, _ := m.match(t, far, side)
			for _, j := range near.joins {
				if next := (tile.Component{Tile: own.Tile.Beyond(side), Island: j.beyond}); j.local == own.Island && !seen[next] {
					open, seen[next] = append(open, next), true
				}
			}
		}
	}
	return surface.IsInsideSolid(whole)
}
