package detour

import (
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/unionfind"
)

// A bridge is a small polygon that widens a portal edge to a length that Detour will link. It reaches over the border
// by bridgeDepth, so that the two that face each other are within the 0.01 that Detour allows across a border.
const (
	bridgeWidth = 0.0225
	bridgeDepth = 0.003
)

// bridgeNarrows joins the parts of the mesh that only overlaps too short for Detour connect. It returns the places
// where float32 is too coarse for a bridge.
func (s *TileSet) bridgeNarrows() (lost []geom.Vec) {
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
					e.bridge(side, middle)
					f.bridge(side.Opposite(), middle)
				}
				parts.join(e.polygon, f.polygon)
			}
		}
	}
	return lost
}

// eachJoin visits the pairs of edges on one border that navwatch links.
func (s *TileSet) eachJoin(t *meshTile, side geom.Side, visit func(e, f portalEdge)) {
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
func (s *TileSet) widestBreak(t *meshTile, side geom.Side, parts *partition) (ours, theirs portalEdge, found bool) {
	s.eachJoin(t, side, func(e, f portalEdge) {
		if parts.root(e.polygon) != parts.root(f.polygon) && (!found || overlap(e, f) > overlap(ours, theirs)) {
			ours, theirs, found = e, f, true
		}
	})
	return ours, theirs, found
}

// linkedParts groups the polygons as Detour will.
func (s *TileSet) linkedParts() *partition {
	parts := &partition{}
	for _, t := range s.tiles {
		for _, p := range t.polygons {
			parts.add(p)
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

// bridge turns the edge into an inner one, and adds a polygon beyond it, whose far edge is the portal.
func (e portalEdge) bridge(side geom.Side, middle float64) {
	along, across := axes(side)
	dx, dz := side.Step()
	from, to := e.polygon.at(e.k), e.polygon.at(e.k+1)
	outer := func(v geom.Vec, direction float64) geom.Vec {
		v[along] = middle + math.Copysign(bridgeWidth/2, direction)
		v[across] += float64(float64(dx+dz) * bridgeDepth)
		return v
	}
	// The bridge shares its polygon's number, and so its part.
	b := &polygon{area: e.polygon.area, doors: e.polygon.doors, number: e.polygon.number, corners: []corner{
		{to, e.polygon, nil},
		{from, nil, nil},
		{outer(from, e.start-e.end), nil, e.polygon.corners[e.k].portals},
		{outer(to, e.end-e.start), nil, nil},
	}}
	b.triangles = fan(b)
	e.polygon.corners[e.k] = corner{from, b, nil}
	e.tile.polygons = append(e.tile.polygons, b)
}

// partition groups polygons, by their numbers.
type partition struct{ unionfind.Sets }

// add numbers a polygon, and puts it in a part of its own.
func (u *partition) add(p *polygon) { p.number = int(u.Add()) }

func (u *partition) root(p *polygon) int { return int(u.Root(int32(p.number))) }

func (u *partition) join(p, q *polygon) { u.Join(int32(p.number), int32(q.number)) }
