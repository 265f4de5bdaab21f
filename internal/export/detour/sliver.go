package detour

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
)

// sliverWidth is a few times Detour's tolerance across a border. An inner edge that runs along a border within this
// distance looks like a portal that failed to link, and the polygon between the two is too thin to be of use.
const sliverWidth = 0.0505

// sliverLength is the least length along a border that Detour would be sure to link.
const sliverLength = 1.2 * leastOverlap

// sliverRounds bounds how often a tile's slivers are absorbed, since the cuts that follow can leave new ones.
const sliverRounds = 8

// inset returns a point's distance from one of the tile's borders.
func (t *meshTile) inset(side geom.Side, at geom.Vec) float64 {
	_, across := axes(side)
	if side == geom.PlusX || side == geom.PlusZ {
		return t.column.Max[across] - at[across]
	}
	return at[across] - t.column.Min[across]
}

// hugsBorder reports whether a cut from a to b would make a sliver.
func (t *meshTile) hugsBorder(a, b geom.Vec) bool {
	for side := range geom.Side(4) {
		along, _ := axes(side)
		if t.linked[side] && max(t.inset(side, a), t.inset(side, b)) <= t.margin && math.Abs(a[along]-b[along]) > sliverLength {
			return true
		}
	}
	return false
}

// hasEdgeAlongBorder reports whether a wall or an inner edge of p hugs a border.
func (t *meshTile) hasEdgeAlongBorder(p *polygon) bool {
	for k, c := range p.corners {
		if c.portals == nil && t.hugsBorder(c.at, p.at(k+1)) {
			return true
		}
	}
	return false
}

// absorbSlivers merges each sliver along a linked border into the polygon behind it, which so reaches the border.
func (t *meshTile) absorbSlivers() {
	// Near a tile's corner, the cuts made for one side can leave a sliver on the next, hence a second round.
	for side := range geom.Side(8) {
		t.absorbAlong(side & 3)
	}
	t.limitCorners()
}

func (t *meshTile) absorbAlong(side geom.Side) {
	if !t.linked[side] {
		return
	}
	t.snapToBorder(side)
	t.trimUnderWalls(side)
	// Each step removes an edge but may divide another. This is only tidying, so it need not be seen through.
	kept := map[[2]geom.Vec]bool{}
	for range 16 * len(t.polygons) {
		p, k := t.behindSliver(side, kept)
		if p == nil {
			return
		}
		if edge := [2]geom.Vec{p.at(k), p.at(k + 1)}; !p.joinSharedEdges(k) && !t.absorb(p, k, side) {
			kept[edge] = true
		}
	}
}

// snapToBorder moves each vertex within the ground that has a short edge to the border on to that edge's other end.
func (t *meshTile) snapToBorder(side geom.Side) {
	snap := func(p *polygon) bool {
		for k, c := range p.corners {
			if inset := t.inset(side, c.at); inset <= t.grain || inset > t.margin {
				continue
			}
			for _, to := range [2]geom.Vec{p.at(k - 1), p.at(k + 1)} {
				if t.inset(side, to) <= t.grain && t.collapseInner(p, c.at, to) {
					return true
				}
			}
		}
		return false
	}
	for t.changeEach(snap) {
	}
}

// trimUnderWalls cuts off the part of a polygon between the border and a wall that leans over it within the margin. That
// part is then a sliver like any other.
func (t *meshTile) trimUnderWalls(side geom.Side) {
	for _, p := range t.polygons {
		if slices.ContainsFunc(p.corners, func(c corner) bool { return c.portals != nil && t.sideOf(c) == side }) {
			continue
		}
		for k, c := range p.corners {
			if from, to := c.at, p.at(k+1); c.isWall() &&
				max(t.inset(side, from), t.inset(side, to)) <= t.margin && facingRun(side, from, to) < -sliverLength {
				for _, ends := range [2][2]geom.Vec{{from, to}, {to, from}} {
					if !t.grazes(p, ends[0], side) {
						t.trim(p, ends[0], ends[1], side)
					}
				}
				break
			}
		}
	}
}

// grazes reports whether the line from a point to a border leaves p too near that border for another corner.
func (t *meshTile) grazes(p *polygon, through geom.Vec, side geom.Side) bool {
	for k := range p.corners {
		first, last := t.offLine(side, through, p.at(k)), t.offLine(side, through, p.at(k+1))
		if first*last < 0 && t.inset(side, p.at(k).Lerp(p.at(k+1), first/(first-last))) < t.grain/2 {
			return true
		}
	}
	return false
}

// facingRun returns how far a counter-clockwise edge runs along a border. It is negative if the edge faces away.
func facingRun(side geom.Side, from, to geom.Vec) float64 {
	along, _ := axes(side)
	return (to[along] - from[along]) * [4]float64{-1, 1, 1, -1}[side]
}

// behindSliver finds the inner edge that faces the border from nearest, within the margin, and is not to be kept.
func (t *meshTile) behindSliver(side geom.Side, kept map[[2]geom.Vec]bool) (behind *polygon, edge int) {
	nearest := math.Inf(1)
	for _, p := range t.polygons {
		for k, c := range p.corners {
			from, to := c.at, p.at(k+1)
			first, last := t.inset(side, from), t.inset(side, to)
			// A short edge goes too, as it may lie before a long one. Near a corner, the two sides would undo each other's work.
			run := facingRun(side, from, to)
			faces := run > sliverLength || run > max(4*t.grain, math.Abs(first-last)) && !t.isNearCorner(side, from)
			if c.beyond != nil && faces && max(first, last) <= t.margin && first+last < nearest && !t.isTrim(side, from, to) && !kept[[2]geom.Vec{from, to}] {
				behind, edge, nearest = p, k, first+last
			}
		}
	}
	return behind, edge
}

// isNearCorner reports whether a point is within the margin of a linked side next to the given one.
func (t *meshTile) isNearCorner(side geom.Side, at geom.Vec) bool {
	return slices.ContainsFunc([]geom.Side{(side + 1) & 3, (side + 3) & 3}, func(next geom.Side) bool {
		return t.linked[next] && t.inset(next, at) <= t.margin+sliverLength
	})
}

// joinSharedEdges removes a corner at either end of edge k that only divides the line between two polygons. It reports
// whether there was one.
func (p *polygon) joinSharedEdges(k int) bool {
	n, other := len(p.corners), p.corners[k].beyond
	for _, i := range []int{k, (k + 1) % n} {
		if p.edge(i).beyond == p.edge(i-1).beyond && n > 3 && len(other.corners) > 3 {
			twin := other.find(p.at(i))
			other.corners, p.corners = slices.Delete(other.corners, twin, twin+1), slices.Delete(p.corners, i, i+1)
			return true
		}
	}
	return false
}

// absorb merges the polygons on both sides of p's edge k. Where their union would have a reflex corner, it first trims
// them. It reports whether that was enough.
func (t *meshTile) absorb(p *polygon, k int, side geom.Side) bool {
	from, to, sliver := p.at(k), p.at(k+1), p.corners[k].beyond
	for _, trimmed := range []*polygon{sliver, p} {
		// Only the strip along the border may change its area or its doors.
		foreign := (trimmed.area != p.area || !slices.Equal(trimmed.doors, p.doors)) && slices.ContainsFunc(trimmed.corners, func(c corner) bool { return t.inset(side, c.at) > t.margin })
		if foreign || turn(p.at(p.find(from)-1), from, sliver.at(sliver.find(from)+1)) < 0 {
			t.trim(trimmed, from, to, side)
		}
		if foreign || turn(sliver.at(sliver.find(to)-1), to, p.at(p.find(to)+1)) < 0 {
			t.trim(trimmed, to, from, side)
		}
	}
	if !t.canMerge(p, p.find(from)) {
		return false
	}
	t.merge(p, p.find(from))
	// The sliver may have brought corners on a border that only divided it from p.
	for _, end := range []geom.Vec{from, to} {
		i := p.find(end)
		before := (i + len(p.corners) - 1) % len(p.corners)
		ours, theirs := p.corners[before].portals, p.corners[i].portals
		if ours != nil && theirs != nil && t.Tile.Portals[ours[0]].Side == t.Tile.Portals[theirs[0]].Side {
			p.joinPortals(before)
		}
	}
	return true
}

// offLine returns how far, along a border, a point is from the line that leads to it through another. The line is at
// right angles to the border, except that it slants out of the next side's margin, where it would make a new sliver.
func (t *meshTile) offLine(side geom.Side, through, point geom.Vec) float64 {
	along, _ := axes(side)
	offset, depth := point[along]-through[along], t.inset(side, through)
	for _, next := range []geom.Side{(side + 1) & 3, (side + 3) & 3} {
		if inset := t.inset(next, through); t.linked[next] && inset > t.grain && depth > sliverLength && max(inset, depth) <= t.margin {
			dx, dz := next.Step()
			offset += float64(dx+dz) * (t.margin + t.grain - inset) * math.Abs(depth-t.inset(side, point)) / depth
		}
	}
	return offset
}

// isTrim reports whether an edge lies where trimming would put it.
func (t *meshTile) isTrim(side geom.Side, a, b geom.Vec) bool {
	return min(math.Abs(t.offLine(side, a, b)), math.Abs(t.offLine(side, b, a))) <= 2*t.grain
}

// trim cuts p along the line to a border through one of its corners. p keeps the side that has the corner kept.
func (t *meshTile) trim(p *polygon, through, kept geom.Vec, side geom.Side) {
	n, i := len(p.corners), p.find(through)
	step := 1 // the way round that starts with the side to be cut off
	if p.at(i+1) == kept {
		step = -1
	}
	beyond := func(k int) float64 {
		return t.offLine(side, through, p.at(k)) * math.Copysign(1, -t.offLine(side, through, kept))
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
	if min(width(p.arc(i, j)), width(p.arc(j, i))) > t.flat() {
		t.cut(p, i, j)
	}
}
