package pathfind

import (
	"math"

	"navwatch/internal/base/geom"
)

// strayed, in grid units, is how far a path's point may be from the ground or from a link's end. Each may have been rounded.
const strayed = 2 * together

// FirstBlocked returns the index of the first of a path's points that cannot be come to from the point before, by a
// straight walk or by a link, and whether there is one. That is 0 if the first point is not on the ground.
func (m *Mesh) FirstBlocked(points []geom.Vec) (int, bool) {
	extents := geom.Vec{strayed, m.step + sameFloor, strayed}.Scale(m.grid.Unit())
	var from PolyPoint
	for i, at := range points {
		to, found := m.Nearest(at, extents)
		if !found || i > 0 && !m.Raycast(from, m.Position(to), extents).Clear && !m.linkBetween(from, to) {
			return i, true
		}
		from = to
	}
	return 0, false
}

// linkBetween reports whether an open link leads from one point to another.
func (m *Mesh) linkBetween(from, to PolyPoint) bool {
	near := func(end geom.Point, s PolyPoint) bool {
		gap := end.Vec().Sub(s.at)
		return gap.XZ().Length() <= 2*strayed && math.Abs(gap[1]) <= m.step+sameFloor
	}
	for coord := range m.grid.TilesUnder(geom.Box{Min: from.at, Max: from.at}.Grown(2 * strayed)) {
		slot, held := m.need(coord)
		for i := 0; held && i < len(m.tile(slot).Stitch.Links); i++ {
			link := m.link(ref{slot, int32(i)})
			if entry, exit := m.ends(link); !near(entry, from) || !near(exit, to) || !m.open(ref{slot, link.From.Polygon}) {
				continue
			}
			if _, open := m.exitPoly(link); open {
				return true
			}
		}
	}
	return false
}
