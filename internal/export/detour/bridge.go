package detour

import (
	"math"

	"navwatch/internal/base/geom"
)

// A bridge is a small polygon that widens a portal edge to a length that Detour will link. It reaches over the border
// by bridgeDepth, so that the two that face each other are within the 0.01 that Detour allows across a border.
const (
	bridgeWidth = 0.0225
	bridgeDepth = 0.003
)

// bridgeNarrows joins the parts of the mesh that only overlaps too short for Detour connect. It returns the places
// where float32 is too coarse for a bridge.
func (s *tileSet) bridgeNarrows() (lost []geom.Vec) {
	parts := s.linkedParts()
	for _, t := range s.tiles {
		for _, side := range []geom.Side{geom.PlusX, geom.PlusZ} {
			for {
				e, f, found := s.widestBreak(t, side, parts)
				if !found {
					break
				}
				if s.floatStep > bridgeDepth/3 {
					lost = append(lost, e.polygon.at(e.k))
				} else if align(e, f) {
					parts = s.linkedParts()
					continue
				} else {
					middle := (max(e.low, f.low) + min(e.high, f.high)) / 2
					parts.adopt(e.bridge(side, middle), e.polygon)
					parts.adopt(f.bridge(side.Opposite(), middle), f.polygon)
				}
				parts.join(e.polygon, f.polygon)
			}
		}
	}
	return lost
}

// eachJoin visits the pairs of edges on one border that navwatch links.
func (s *tileSet) eachJoin(t *meshTile, side geom.Side, visit func(e, f portalEdge)) {
	other := s.byCoord[t.Coord.Beyond(side)]
	if other == nil {
		return
	}
	facing := other.portalEdges(side.Opposite())
	for _, e := range t.portalEdges(side) {
		for _, f := range facing {
			if overlap(e, f) > s.world.Grid.Unit()/4 && joined(e, f) {
				visit(e, f)
			}
		}
	}
}

// widestBreak finds the longest link on a border between parts that Detour would leave apart.
func (s *tileSet) widestBreak(t *meshTile, side geom.Side, parts *partition) (ours, theirs portalEdge, found bool) {
	s.eachJoin(t, side, func(e, f portalEdge) {
		if parts.root(e.polygon) != parts.root(f.polygon) && (!found || overlap(e, f) > overlap(ours, theirs)) {
			ours, theirs, found = e, f, true
		}
	})
	return ours, theirs, found
}

// linkedParts groups the polygons as Detour will.
func (s *tileSet) linkedParts() *partition {
	parts := &partition{}
	for _, t := range s.tiles {
		for _, p := range t.polygons {
			parts.adopt(p, p)
		}
	}
	for _, t := range s.tiles {
		for _, p := range t.polygons {
			for _, c := range p.corners {
				if c.beyond != nil {
					parts.join(p, c.beyond)
				}
			}
		}
		for _, side := range []geom.Side{geom.PlusX, geom.PlusZ} {
			s.eachJoin(t, side, func(e, f portalEdge) {
				if overlap(e, f) > leastOverlap+2*s.floatStep {
					parts.join(e.polygon, f.polygon)
				}
			})
		}
	}
	return parts
}

// bridge turns the edge into an inner one, and returns the new polygon beyond it, whose far edge is the portal.
func (e portalEdge) bridge(side geom.Side, middle float64) *polygon {
	along, across := axes(side)
	dx, dz := side.Step()
	from, to := e.polygon.at(e.k), e.polygon.at(e.k+1)
	outer := func(v geom.Vec, direction float64) geom.Vec {
		v[along] = middle + math.Copysign(bridgeWidth/2, direction)
		v[across] += float64(float64(dx+dz) * bridgeDepth)
		return v
	}
	b := &polygon{area: e.polygon.area, corners: []corner{
		{to, e.polygon, nil},
		{from, nil, nil},
		{outer(from, e.start-e.end), nil, e.polygon.corners[e.k].portals},
		{outer(to, e.end-e.start), nil, nil},
	}}
	b.triangles = fan(b)
	e.polygon.corners[e.k] = corner{from, b, nil}
	e.tile.polygons = append(e.tile.polygons, b)
	return b
}

// partition is a union-find over polygons, by their numbers.
type partition struct{ parent []int }

// adopt numbers p and puts it in the part of another polygon, or in one of its own if that is p.
func (u *partition) adopt(p, beside *polygon) {
	p.number = len(u.parent)
	u.parent = append(u.parent, beside.number)
}

func (u *partition) root(p *polygon) int {
	n := p.number
	for u.parent[n] != n {
		u.parent[n] = u.parent[u.parent[n]]
		n = u.parent[n]
	}
	return n
}

func (u *partition) join(p, q *polygon) { u.parent[u.root(p)] = u.root(q) }
