package stitch

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// HasWall reports whether a tile's ground ends anywhere once it is stitched, within it or on its border. tileAt returns
// nil where there is none.
func HasWall(tileAt func(geom.Coord) *tile.Tile, coord geom.Coord) bool {
	t := tileAt(coord)
	if t == nil {
		return false
	}
	if slices.ContainsFunc(t.Polygons, func(p tile.Polygon) bool { return slices.Contains(p.Neighbours[:p.Count], tile.Wall) }) {
		return true
	}
	var closed int32
	for _, portal := range t.Portals {
		first, last := t.Vertices[portal.Profile[0]], t.Vertices[portal.Profile[len(portal.Profile)-1]]
		closed += portal.Side.Along(last) - portal.Side.Along(first)
	}
	var m matcher
	for side := range geom.Side(4) {
		if far := tileAt(coord.Beyond(side)); far != nil {
			near, _ := m.match(t, far, side)
			for _, span := range near.spans {
				closed -= span.To - span.From
			}
		}
	}
	return closed != 0
}
