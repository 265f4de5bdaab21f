package pathfind

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
)

// At a pinch, two pieces of ground touch at a vertex, with no way between them. A position there names both, so the next
// query could start on the other side. Answers therefore keep off pinches.

const (
	// pinchReach, in grid units, is how near other ground makes a point ambiguous. The end of a walk may be half a unit
	// outside its polygon along each axis.
	pinchReach = 1
	// pinchInset, in grid units, is how far such a point is moved into its own ground. That is several times the error
	// of printing, and yet it rounds to the same vertex.
	pinchInset = 0.4
)

// offPinch returns a point, moved into its own polygon if it is at a pinch.
func (m *Mesh) offPinch(s PolyPoint) PolyPoint {
	if !m.atPinch(s) {
		return s
	}
	at, inward := m.closestIn(s.poly, s.at.XZ()), geom.XZ{}
	edges := m.edgesOf(s.poly)
	for i := range edges {
		from, to := edges[i].from, edges[(i+1)%len(edges)].from
		if closestOn(from, to, at).Sub(at).Length() < pinchInset {
			inward = inward.Add(to.sub(from).leftward().XZ())
		}
	}
	if inward.Length() > 0 {
		at = m.closestIn(s.poly, at.Add(inward.Scale(pinchInset/inward.Length())))
	}
	return m.pointOn(s.poly, at)
}

// endOfWalk is offPinch for the point of a polygon at which a walk ends. Only an end near a vertex needs a look, or one
// near the tile's border, where a vertex of the next tile may touch the middle of a wall.
func (m *Mesh) endOfWalk(poly ref, at geom.XZ) PolyPoint {
	const near = 2 * pinchReach
	local, far := at.Sub(m.tile(poly.slot).origin.float()), float64(m.grid.TileUnits()-near)
	suspect, edges := local.X <= near || local.Z <= near || local.X >= far || local.Z >= far, m.edgesOf(poly)
	for i := 0; i < len(edges) && !suspect; i++ {
		gap := edges[i].from.float().Sub(at)
		suspect = gap.Dot(gap) <= near*near
	}
	if suspect {
		return m.offPinch(m.pointOn(poly, at))
	}
	return m.pointOn(poly, at)
}

// moveCornersOffPinches looks only at the corners that another piece of ground may share.
func (m *Mesh) moveCornersOffPinches(bends []bend) {
	for i := 1; i < len(bends)-1; i++ {
		b := &bends[i]
		p, suspect := m.tile(b.poly.slot), m.avoids()
		for range m.othersAt(p, b.anchor) {
			suspect = true
		}
		if suspect || p.wallsMeet && p.wallsFrom(b, m.step+sameFloor) > 1 {
			b.at = m.offPinch(PolyPoint{b.at, b.poly}).at
		}
	}
}

// wallsFrom counts the tile's walls that start at a bend, within some height of it.
func (p *tileMesh) wallsFrom(b *bend, height float64) (count int) {
	for i := range p.edges {
		if e := &p.edges[i]; e.from == b.anchor && e.twin.slot == none && math.Abs(float64(e.height)-b.at[1]) <= height {
			count++
		}
	}
	return count
}

// markMeetingWalls notes whether two of a tile's walls start at one place in XZ, or there are too many to tell. A sort or
// a map in place of its small hash table would add a tenth to the time of loading a tile.
func (p *tileMesh) markMeetingWalls() {
	const bits, golden = 9, 0x9e3779b97f4a7c15
	var starts [1 << bits]*point
	room := len(starts) / 2
	for i := 0; i < len(p.edges) && !p.wallsMeet; i++ {
		if e := &p.edges[i]; e.twin.slot == none {
			k := (uint64(e.from.x)<<32 + uint64(e.from.z)) * golden >> (64 - bits)
			for starts[k] != nil && *starts[k] != e.from {
				k = (k + 1) % uint64(len(starts))
			}
			room--
			p.wallsMeet, starts[k] = starts[k] != nil || room == 0, &e.from
		}
	}
}

// atPinch reports whether there is ground beside a point that cannot be reached from it on the spot.
func (m *Mesh) atPinch(s PolyPoint) bool {
	at, reach := s.at.XZ(), geom.Vec{pinchReach, m.step + sameFloor, pinchReach}
	own := make([]ref, 0, 16)
	for coord := range m.grid.TilesUnder(geom.Box{Min: s.at, Max: s.at}.Grown(pinchReach)) {
		slot, held := m.need(coord)
		if !held {
			continue
		}
		origin, boxes := m.tile(slot).origin, m.tile(slot).polyBoxes
		column := boxAround(&geom.Vec{at.X - float64(origin.x), s.at[1], at.Z - float64(origin.z)}, &reach)
		for index := range boxes {
			other := ref{slot, int32(index)}
			if !meets(&column, &boxes[index]) || other == s.poly || !m.open(other) {
				continue
			}
			on := m.closestIn(other, at)
			if on.Sub(at).Length() > pinchReach || math.Abs(m.pointOn(other, on).at[1]-s.at[1]) > reach[1] {
				continue
			}
			if len(own) == 0 {
				m.spread(s.poly, at, new(2.0*pinchReach), func(poly ref) bool {
					own = append(own, poly)
					return true
				})
			}
			if !slices.Contains(own, other) {
				return true
			}
		}
	}
	return false
}

func (m *Mesh) edgesOf(poly ref) []edge {
	p := m.tile(poly.slot)
	return p.edges[p.polys[poly.index].first:p.polys[poly.index].end]
}

// closestIn returns the place in a polygon that is closest to another in XZ.
func (m *Mesh) closestIn(poly ref, at geom.XZ) geom.XZ {
	edges, closest, least := m.edgesOf(poly), at, math.Inf(1)
	for i := range edges {
		from, to := edges[i].from, edges[(i+1)%len(edges)].from
		if to.sub(from).float().Cross(at.Sub(from.float())) >= 0 {
			continue
		}
		if on := closestOn(from, to, at); on.Sub(at).Length() < least {
			closest, least = on, on.Sub(at).Length()
		}
	}
	return closest
}
