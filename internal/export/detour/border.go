package detour

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
)

// Detour's rules for linking two portal edges. The length is in the level's units, whatever they are.
const (
	leastOverlap    = 0.02
	maxLinksPerEdge = 4
)

// axes returns the indices of the coordinates along and across a border.
func axes(side geom.Side) (along, across int) {
	if side&1 == 0 {
		return 2, 0
	}
	return 0, 2
}

// portalEdge is a polygon's edge on a border. It is valid until its tile is cut.
type portalEdge struct {
	tile    *meshTile
	polygon *polygon
	k       int
	// The edge runs from start to end along the border, in the polygon's direction; low and high are the same, sorted.
	start, end, low, high float64
}

// sideOf returns the border on which a portal edge lies.
func (t *meshTile) sideOf(c corner) geom.Side { return t.Tile.Portals[c.portals[0]].Side }

func (t *meshTile) portalEdges(side geom.Side) []portalEdge {
	along, _ := axes(side)
	var edges []portalEdge
	for _, p := range t.polygons {
		for k, c := range p.corners {
			if c.portals != nil && t.sideOf(c) == side {
				start, end := c.at[along], p.at(k + 1)[along]
				edges = append(edges, portalEdge{t, p, k, start, end, min(start, end), max(start, end)})
			}
		}
	}
	return edges
}

func (e portalEdge) share(position float64) float64 { return (position - e.start) / (e.end - e.start) }

func (e portalEdge) height(position float64) float64 {
	return e.polygon.at(e.k).Lerp(e.polygon.at(e.k+1), e.share(position))[1]
}

func overlap(e, f portalEdge) float64 { return min(e.high, f.high) - max(e.low, f.low) }

// joined reports whether navwatch links two edges that overlap seen from above.
func joined(e, f portalEdge) bool {
	for _, span := range e.tile.Stitch.PortalSpans {
		if !slices.Contains(e.polygon.corners[e.k].portals, span.Portal) {
			continue
		}
		for _, n := range f.polygon.corners[f.k].portals {
			if theirs := f.tile.Tile.Portals[n]; span.Polygon == theirs.Polygon && span.Edge == theirs.Edge {
				return true
			}
		}
	}
	return false
}

// heightGap is the distance that Detour compares with twice the climb: zero if the edges cross, and otherwise the
// lesser of those near the ends of their overlap.
func heightGap(e, f portalEdge) float64 {
	from, to := max(e.low, f.low)+leastOverlap/2, min(e.high, f.high)-leastOverlap/2
	first, last := e.height(from)-f.height(from), e.height(to)-f.height(to)
	if first*last < 0 {
		return 0
	}
	return min(math.Abs(first), math.Abs(last))
}

// splitAt cuts the edge's polygon at a position on the border, unless that is not well inside the edge.
func (e portalEdge) splitAt(position float64) bool {
	if position <= e.low+1.5*e.tile.grain || position >= e.high-1.5*e.tile.grain {
		return false
	}
	t, p := e.tile, e.polygon
	i := p.addCorner(e.k, e.share(position))
	t.pinned[p.at(i)] = true
	if j, _ := t.bestChord(p, i); t.hugsBorder(p.at(i), p.at(j)) || t.hasEdgeAlongBorder(p) {
		t.trim(p, p.at(i), p.at(i+1), t.sideOf(p.corners[i]))
		t.limitCorners()
	} else {
		t.cut(p, i, j)
	}
	return true
}

// align makes one cut towards two edges with the same ends, where both have the ground's true height. It returns
// false if they have the same ends already.
func align(e, f portalEdge) bool {
	return e.splitAt(f.low) || e.splitAt(f.high) || f.splitAt(e.low) || f.splitAt(e.high)
}

// fixBorder cuts until Detour would link each of the tile's edges on one side just as navwatch does. It ends because
// every cut is at a position where the border already has a corner, and that corner is pinned.
func (s *TileSet) fixBorder(t *meshTile, side geom.Side) {
	other := s.byCoord[t.Coord.Beyond(side)]
	for changed := other != nil; changed; {
		ours, theirs := t.portalEdges(side), other.portalEdges(side.Opposite())
		changed = slices.ContainsFunc(ours, func(e portalEdge) bool { return s.fixEdge(e, theirs) }) ||
			slices.ContainsFunc(theirs, func(e portalEdge) bool { return s.fixEdge(e, ours) })
	}
}

// fixEdge makes at most one change, and reports whether it did. Whatever rounding might decide counts as an error.
func (s *TileSet) fixEdge(e portalEdge, facing []portalEdge) bool {
	var linked []portalEdge
	for _, f := range facing {
		if overlap(e, f) < max(leastOverlap-4*s.floatStep, e.tile.grain) {
			continue
		}
		gap, limit := heightGap(e, f), 2*f.tile.climb
		if joined(e, f) {
			if s.matchEnds(e, f, facing) || gap > limit-s.heightNoise() && align(e, f) {
				return true
			}
			linked = append(linked, f)
		} else if gap < limit+s.heightNoise() && (align(e, f) || s.lowerClimb(f.tile)) {
			return true
		}
	}
	slices.SortFunc(linked, func(a, b portalEdge) int { return cmp.Compare(a.low, b.low) })
	if len(linked) > maxLinksPerEdge {
		return e.splitAt(linked[maxLinksPerEdge-1].high)
	}
	return false
}

// shortestPortal is the least length of an edge that Detour is sure to link.
func (s *TileSet) shortestPortal() float64 {
	return leastOverlap + 4*s.floatStep + s.world.Grid.Unit()/4
}

// matchEnds gives e a corner where f ends within it, and reports whether it changed e's tile.
//
// Detour rounds the shared part of an edge to 255ths, which sends rays into the wrong polygon. Its wall and move queries
// take a partly linked edge for wholly open.
func (s *TileSet) matchEnds(e, f portalEdge, facing []portalEdge) bool {
	for _, position := range [2]float64{f.low, f.high} {
		inside := min(position-e.low, e.high-position)
		if inside >= s.shortestPortal() && e.splitAt(position) {
			return true
		}
		if inside > 0 && inside < s.shortestPortal() && e.slideEndTo(position, facing) {
			return true
		}
	}
	return false
}

// slideEndTo moves the edge's nearer end to a position, where a cut would leave a part too short to link.
func (e portalEdge) slideEndTo(position float64, facing []portalEdge) bool {
	k, end := e.k, e.start
	if e.share(position) > 0.5 {
		k, end = e.k+1, e.end
	}
	if slices.ContainsFunc(facing, func(f portalEdge) bool { return (f.low == end || f.high == end) && joined(e, f) }) {
		return false
	}
	along, _ := axes(e.tile.sideOf(e.polygon.corners[e.k]))
	to := e.polygon.at(k)
	to[along] = position
	to[1] = nearestGround(e.polygon.triangles, to)[1]
	v := vertexAt(e.polygon, e.polygon.at(k))
	return e.tile.isOnOpenBorder(v) && e.tile.move(v, to)
}

// joinPortals removes the straight corner between portal edge k and the next.
func (p *polygon) joinPortals(k int) {
	next := (k + 1) % len(p.corners)
	p.corners[k].portals = slices.Concat(p.corners[k].portals, p.corners[next].portals)
	p.corners = slices.Delete(p.corners, next, next+1)
}

// lowerClimb is the last resort against a false link, between storeys that are less than two steps apart.
func (s *TileSet) lowerClimb(t *meshTile) bool {
	if t.climb <= s.leastClimb() {
		return false
	}
	t.climb, t.changed = max(t.climb*0.75, s.leastClimb()), true
	return true
}
