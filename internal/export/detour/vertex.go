package detour

import (
	"slices"

	"navwatch/internal/base/geom"
)

// vertex is a corner and the polygons that share it.
type vertex struct {
	at       geom.Vec
	polygons []*polygon
	// rim holds the edges that end at the vertex and are walls or portals: two, or none within the tile's ground.
	rim []*corner
}

func vertexAt(p *polygon, at geom.Vec) vertex {
	v := vertex{at: at, polygons: []*polygon{p}}
	for n := 0; n < len(v.polygons); n++ {
		k := v.polygons[n].find(at)
		for _, edge := range [2]*corner{v.polygons[n].edge(k - 1), v.polygons[n].edge(k)} {
			if edge.beyond == nil {
				v.rim = append(v.rim, edge)
			} else if !slices.Contains(v.polygons, edge.beyond) {
				v.polygons = append(v.polygons, edge.beyond)
			}
		}
	}
	return v
}

// isOnOpenBorder reports whether a vertex is between two portals of one side. It can then move along that side
// without changing the ground.
func (t *meshTile) isOnOpenBorder(v vertex) bool {
	return len(v.rim) == 2 && v.rim[0].portals != nil && v.rim[1].portals != nil && t.sideOf(*v.rim[0]) == t.sideOf(*v.rim[1])
}

// leastDoubleArea is a few times the one below which Detour finds no height in a triangle.
const leastDoubleArea = 4e-6

// collapseShortEdge removes an edge of p that is too short, and reports whether it found one. Detour takes a portal that
// is too short to link for a wall. Any other edge is too short if rounding can turn it, or if its triangle is too small.
func (s *TileSet) collapseShortEdge(t *meshTile, p *polygon) bool {
	tiny := max(s.world.Grid.VoxelSize/64, 4*s.floatStep)
	if len(p.corners) == 3 && turn(p.at(0), p.at(1), p.at(2)) < leastDoubleArea {
		if t.removeTip(p) {
			return true
		}
		tiny = max(tiny, s.world.Grid.VoxelSize/8)
	}
	for k, c := range p.corners {
		length := distanceXZ(c.at, p.at(k+1))
		if length >= max(tiny, s.shortestPortal()) {
			continue
		}
		for _, ends := range [2][2]int{{k, k + 1}, {k + 1, k}} {
			v, to := vertexAt(p, p.at(ends[0])), p.at(ends[1])
			unlinkable := c.portals != nil && length < s.shortestPortal() && t.isOnOpenBorder(v)
			turnable := length < tiny && (len(v.rim) == 0 || c.isWall() && v.isWithinWall())
			if (unlinkable || turnable) && t.move(v, to) {
				return true
			}
		}
	}
	return false
}

// removeTip removes a triangle if it has two walls and a neighbour, and reports whether it did.
func (t *meshTile) removeTip(p *polygon) bool {
	for k, c := range p.corners {
		if c.beyond != nil && p.edge(k-1).isWall() && p.edge(k+1).isWall() {
			p.moveCorner((k+2)%3, c.at)
			t.removeLine(p)
			t.changed = true
			return true
		}
	}
	return false
}

// isWithinWall reports whether a vertex is between two walls, and is not the tip of a triangle.
func (v vertex) isWithinWall() bool {
	return len(v.rim) == 2 && v.rim[0].isWall() && v.rim[1].isWall() && (len(v.polygons) > 1 || len(v.polygons[0].corners) > 3)
}

// collapseInner moves a corner on to one beside it, if that is about the margin away at most and there is ground all round.
func (t *meshTile) collapseInner(p *polygon, from, to geom.Vec) bool {
	if distanceXZ(from, to) > 1.5*t.margin {
		return false
	}
	v := vertexAt(p, from)
	return len(v.rim) == 0 && t.move(v, to)
}

// move takes a vertex a short way, perhaps on to the next corner, and reports whether it changed the tile. If a
// polygon would not stay convex, it only cuts that polygon, and can be called again.
func (t *meshTile) move(v vertex, to geom.Vec) bool {
	if t.pinned[v.at] || slices.ContainsFunc(v.polygons, func(p *polygon) bool { return p.wouldFold(v.at, to) }) {
		return false
	}
	for _, p := range v.polygons {
		if k := p.find(v.at); len(p.corners) > 3 && !p.staysConvex(k, to) {
			j, thinner := t.bestChord(p, k)
			if thinner > t.flat() {
				t.cut(p, k, j)
			}
			return thinner > t.flat()
		}
	}
	if t.isOnOpenBorder(v) { // either edge may now face what the other did
		both := slices.Concat(v.rim[0].portals, v.rim[1].portals)
		v.rim[0].portals, v.rim[1].portals = both, both
	}
	if !slices.ContainsFunc(v.polygons, func(p *polygon) bool { return p.find(to) >= 0 }) {
		t.pinned[to] = true
	}
	var ground []facet
	for _, p := range v.polygons {
		ground = append(ground, p.ground()...)
		p.moveCorner(p.find(v.at), to)
	}
	for _, p := range v.polygons {
		if len(p.corners) < 3 {
			t.removeLine(p)
			continue
		}
		k := p.find(to)
		own, _ := clip(ground, p.at(k-1), to)
		own, _ = clip(own, to, p.at(k+1))
		p.setGround(own)
	}
	t.changed = true
	return true
}

// wouldFold reports whether moving a corner would take it on to or across the line of an edge that it is not on.
func (p *polygon) wouldFold(from, to geom.Vec) bool {
	for k := range p.corners {
		a, b := p.at(k), p.at(k+1)
		if a != from && b != from && a != to && b != to && turn(a, b, to) <= turn(a, b, from)/16 {
			return true
		}
	}
	return false
}

// staysConvex reports whether corner k can move without becoming reflex.
func (p *polygon) staysConvex(k int, to geom.Vec) bool {
	return p.find(to) >= 0 || turn(p.at(k-1), to, p.at(k+1)) >= 0
}

// moveCorner drops the edge that the move leaves with no length, if there is one.
func (p *polygon) moveCorner(k int, to geom.Vec) {
	p.corners[k].at = to
	for i := range p.corners {
		if p.at(i) == p.at(i+1) {
			p.corners = slices.Delete(p.corners, i, i+1)
			return
		}
	}
}

// removeLine removes a polygon that has two corners left. Each neighbour takes over its other edge.
func (t *meshTile) removeLine(p *polygon) {
	for k, c := range p.corners {
		if other := c.beyond; other != nil {
			other.corners[other.find(p.at(k+1))] = *p.edge(k + 1)
		}
	}
	t.polygons = slices.DeleteFunc(t.polygons, func(q *polygon) bool { return q == p })
}
