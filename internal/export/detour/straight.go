package detour

import "navwatch/internal/base/geom"

// straightSine is the sine of the least bend at which Detour's float32 tells reliably by which edge a ray leaves.
const straightSine = 0.005

// removeStraightCorner divides p at a corner that would mislead rays, and reports whether it found one.
func (s *TileSet) removeStraightCorner(t *meshTile, p *polygon) bool {
	for k, c := range p.corners {
		if len(p.corners) == 3 || !s.misleadsRays(p, k) {
			continue
		}
		j, thinner := t.bestChord(p, k)
		if t.hugsBorder(p.at(k), p.at(j)) && (t.collapseInner(p, c.at, p.at(k-1)) || t.collapseInner(p, c.at, p.at(k+1)) || t.cutAwayFromBorder(p, k)) {
			return true
		}
		if thinner > t.flat() {
			t.cut(p, k, j)
			return true
		}
	}
	return false
}

// cutAwayFromBorder cuts from corner k to a new corner that is beyond the margin, and reports whether there is room for one.
func (t *meshTile) cutAwayFromBorder(p *polygon, k int) bool {
	from := p.at(k)
	for share := 0.5; share > 0.05 && !t.pinned[from]; share /= 2 {
		for edge, along := range [2]float64{1 - share, share} {
			n := (k - 2 + 3*edge + len(p.corners)) % len(p.corners) // the edge beyond either of the two that meet at k
			a, b := p.at(n), p.at(n+1)
			to := a.Lerp(b, along)
			if p.corners[n].portals != nil || t.hugsBorder(from, to) || t.hugsBorder(a, to) || t.hugsBorder(to, b) ||
				turn(a, b, from) < 16*t.grain*distanceXZ(a, b) || share*distanceXZ(a, b) < 16*t.grain {
				continue
			}
			added := p.addCorner(n, along)
			t.pinned[p.at(added)] = true
			t.cut(p, p.find(from), added)
			t.limitCorners()
			return true
		}
	}
	return false
}

// misleadsRays reports whether corner k is straight, or may be so once it is rounded.
//
// Detour takes a ray to leave a polygon by the edge whose line it meets first. Of two edges in one line it picks either,
// which is harmless only if both are walls.
func (s *TileSet) misleadsRays(p *polygon, k int) bool {
	in, out := p.at(k).Sub(p.at(k-1)).XZ(), p.at(k+1).Sub(p.at(k)).XZ()
	if in.Dot(out) <= 0 {
		return false
	}
	if p.edge(k-1).isWall() && p.edge(k).isWall() {
		return turn(rounded(p.at(k-1)), rounded(p.at(k)), rounded(p.at(k+1))) < 0
	}
	return in.Cross(out) < straightSine*in.Length()*out.Length()+2*s.floatStep*(in.Length()+out.Length())
}

// rounded returns a position as the file holds it.
func rounded(v geom.Vec) geom.Vec {
	held := narrow(v)
	return geom.Vec{float64(held[0]), float64(held[1]), float64(held[2])}
}
