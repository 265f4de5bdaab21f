package pathfind

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// price bounds the cost of a path that follows the ground. The bounds differ where it is within rounding of two areas.
// Where it is off the ground, the lower is infinite.
func (o *oracle) price(m *Mesh, path Path) (low, high float64) {
	hops := map[int]*tile.OffMeshLink{}
	for _, h := range path.Links {
		hops[h.Index] = h.OffMeshLink
	}
	for i, to := range path.Points[1:] {
		from := path.Points[i]
		if link := hops[i]; link != nil {
			cost := m.least * to.Sub(from).Length()
			if link.HasCost {
				cost = link.Cost
			}
			low, high = low+cost, high+cost
			continue
		}
		least, most := o.meanCost(m, from.Scale(1/m.grid.Unit()), to.Scale(1/m.grid.Unit()))
		low, high = low+least*to.Sub(from).XZ().Length(), high+most*to.Sub(from).XZ().Length()
	}
	return low, high
}

// meanCost cuts a line wherever it enters or leaves a triangle, and takes the extremes of the costs in each part.
func (o *oracle) meanCost(m *Mesh, from, to geom.Vec) (low, high float64) {
	type span struct{ enters, leaves, cost float64 }
	var spans []span
	cuts := []float64{0, 1}
	for i := range o.triangles {
		if enters, leaves := o.triangles[i].clip(from, to, 3); enters < leaves {
			spans, cuts = append(spans, span{enters, leaves, m.Area(o.triangles[i].area).Cost}), append(cuts, enters, leaves)
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for i, end := range cuts[1:] {
		least, most := math.Inf(1), 0.0
		for _, s := range spans {
			if s.enters <= cuts[i] && end <= s.leaves {
				least, most = min(least, s.cost), max(most, s.cost)
			}
		}
		low, high = low+least*(end-cuts[i]), high+most*(end-cuts[i])
	}
	return low, high
}

// clip returns the shares of a line between which it is within rounding of the triangle in XZ, and on its storey.
func (t *placedTriangle) clip(from, to geom.Vec, rounding float64) (enters, leaves float64) {
	const storey = 4 * geom.Voxel
	enters, leaves = 0, 1
	keep := func(atFrom, atTo float64) {
		switch {
		case atFrom < 0 && atTo < 0:
			leaves = 0
		case atFrom < 0:
			enters = max(enters, atFrom/(atFrom-atTo))
		case atTo < 0:
			leaves = min(leaves, atFrom/(atFrom-atTo))
		}
	}
	low, high := t.v[0].Vec(), t.v[0].Vec()
	for k := range t.v {
		a, side := t.v[k].Vec(), t.v[(k+1)%3].Vec().Sub(t.v[k].Vec()).XZ()
		keep(side.Cross(from.Sub(a).XZ())/side.Length()+rounding, side.Cross(to.Sub(a).XZ())/side.Length()+rounding)
		for axis := range a {
			low[axis], high[axis] = min(low[axis], a[axis]), max(high[axis], a[axis])
		}
	}
	for axis, room := range (geom.Vec{rounding, storey, rounding}) {
		keep(from[axis]-low[axis]+room, to[axis]-low[axis]+room)
		keep(high[axis]+room-from[axis], high[axis]+room-to[axis])
	}
	return enters, leaves
}
