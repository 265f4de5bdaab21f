package detour

import (
	"math"

	"navwatch/internal/geom"
)

// sliverWidth is a few times Detour's tolerance across a border. An inner edge that runs along a border within this
// distance looks like a portal that failed to link, and the polygon between the two is too thin to be of use.
const sliverWidth = 0.0505

// absorbSlivers merges each sliver along a linked border into the polygon behind it, which so reaches the border.
func (t *meshTile) absorbSlivers(reach float64) {
	for side := range geom.Side(4) {
		edges := t.portalEdges(side)
		if len(edges) == 0 {
			continue
		}
		_, across := axes(side)
		border := edges[0].polygon.at(edges[0].k)[across]
		// This is only tidying, so a tile that is all slivers may keep some.
		for range 4 * len(t.polygons) {
			p, k := t.behindSliver(side, border, reach)
			if p == nil {
				break
			}
			t.absorb(p, k, side)
			t.limitCorners()
		}
	}
}

// behindSliver finds the inner edge that faces the border from nearest, within reach, and can be removed.
func (t *meshTile) behindSliver(side geom.Side, border, reach float64) (behind *polygon, edge int) {
	along, across := axes(side)
	// A counter-clockwise edge that faces the side runs this way along it.
	direction := [4]float64{-1, 1, 1, -1}[side]
	nearest := math.Inf(1)
	for _, p := range t.polygons {
		for k, c := range p.corners {
			from, to := c.at, p.at(k+1)
			first, last := math.Abs(from[across]-border), math.Abs(to[across]-border)
			if c.beyond == nil || max(first, last) > reach || (to[along]-from[along])*direction < max(leastOverlap, 4*t.grain) {
				continue
			}
			if p.corners[(k+1)%len(p.corners)].beyond == c.beyond || p.corners[(k+len(p.corners)-1)%len(p.corners)].beyond == c.beyond {
				continue // the two polygons share a second edge, which merging would leave inside
			}
			if first+last < nearest {
				behind, edge, nearest = p, k, first+last
			}
		}
	}
	return behind, edge
}

// absorb merges the polygons on both sides of p's edge k. Where their union would have a reflex corner, it first trims
// them at right angles to the border.
func (t *meshTile) absorb(p *polygon, k int, side geom.Side) {
	along, _ := axes(side)
	from, to, sliver := p.at(k), p.at(k+1), p.corners[k].beyond
	for _, trimmed := range []*polygon{sliver, p} {
		if turn(p.at(p.find(from)-1), from, sliver.at(sliver.find(from)+1)) < 0 {
			t.trim(trimmed, from, to, along)
		}
		if turn(sliver.at(sliver.find(to)-1), to, p.at(p.find(to)+1)) < 0 {
			t.trim(trimmed, to, from, along)
		}
	}
	t.merge(p, p.find(from))
}

// trim cuts p through one corner, at right angles to an axis. p keeps the side that has the corner kept.
func (t *meshTile) trim(p *polygon, through, kept geom.Vec, axis int) {
	n, i := len(p.corners), p.find(through)
	step := 1 // the way round that starts with the side to be cut off
	if p.at(i+1) == kept {
		step = -1
	}
	beyond := func(k int) float64 {
		return (p.at(k)[axis] - through[axis]) * math.Copysign(1, through[axis]-kept[axis])
	}
	last := (i + step + n) % n
	if beyond(last) <= t.grain {
		return
	}
	for beyond(last+step) > t.grain {
		last = (last + step + n) % n
	}
	j := (last + step + n) % n
	if beyond(j) < -t.grain {
		k := last
		if step < 0 {
			k = j
		}
		j = p.addCorner(k, beyond(k)/(beyond(k)-beyond(k+1)))
		i = p.find(through)
	}
	if step > 0 {
		i, j = j, i
	}
	t.cut(p, i, j)
}
