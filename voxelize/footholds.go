package voxelize

import (
	"navwatch/internal/bake/infill"
	"navwatch/internal/base/geom"
)

// addNodesAlong adds to a set the nodes around some lines that are within a step of them.
func (l *floorGraph) addNodesAlong(filler *infill.Filler, lines []infill.Segment, nodes nodeSet) {
	for _, line := range lines {
		filler.Along(line, func(at geom.Point) {
			columns, rows := l.Between(at.X-halfVoxel, at.X+halfVoxel), l.Between(at.Z-halfVoxel, at.Z+halfVoxel)
			for row := rows.First; row <= rows.Last; row++ {
				for column := columns.First; column <= columns.Last; column++ {
					for n := l.lowestIn(l.CellAt(column, row)); n != 0; n = l.above[n] {
						if geom.Abs(l.y(n)-at.Y) <= l.Step+l.Rise {
							nodes.add(n)
						}
					}
				}
			}
		})
	}
}

// avoidLedges makes an obstacle of each node by which the links climb where the agent has no footing.
func (e *eroder) avoidLedges(l *floorGraph, filler *infill.Filler) {
	e.onLedges = append(e.onLedges[:0], l.doubtful...)
	l.addNodesAlong(filler, filler.Ledges, e.onLedges)
	for n := range e.onLedges.all {
		if !l.closesSquares(n) { // the edge of the ground is near, and keeps the agent off
			continue
		}
		// Ground that is gentle as a whole needs no footholds, however rough it is.
		uphill := geom.XZ{X: float64(l.climbAcross(n, geom.PlusX)), Z: float64(l.climbAcross(n, geom.PlusZ))}
		climb := uphill.Length()
		if climb <= float64(min(2*l.Rise, l.Step)) || filler.HasFooting(l.position(n), uphill.Scale(1/climb)) {
			continue
		}
		e.doubt(l, n)
		if s := e.underfoot.of(l, n); l.felt(s) {
			s.obstacle |= cellMiddle
			e.apply(l, s)
		}
	}
}

// climbAcross returns how far the links climb from the node before one to the node after it.
func (l *floorGraph) climbAcross(n int32, side geom.Side) int32 {
	return l.y(l.link(n, side)) - l.y(l.link(n, side.Opposite()))
}
