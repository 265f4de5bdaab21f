package quake

import "navwatch/internal/base/geom"

// anyFall is more than the height of any game's world.
const anyFall = 1 << 17

// hit is where a segment first meets a face.
type hit struct {
	at geom.Vec
	// fraction is how far along the segment that is.
	fraction float64
	// isFloor is set for the front of a face that is flat enough to stand on.
	isFloor bool
}

// trace follows a segment through the solids that an entity can meet: those of other entities in one of its game modes.
// Doors count as open.
func (l *level) trace(e *entity, from, to geom.Vec) (first hit, found bool) {
	l.solids.Each(geom.BoxOf([]geom.Vec{from, to}), func(s *shape) {
		if s.owner == e || s.owner.isDoor() || !s.owner.coexistsWith(e) {
			return
		}
		if h, ok := s.trace(from, to); ok && (!found || h.isBefore(first)) {
			first, found = h, true
		}
	})
	return first, found
}

// isBefore puts a floor after another face in the same place: the floor is then covered, as by a brush that stands on it.
func (h hit) isBefore(other hit) bool {
	return h.fraction < other.fraction || h.fraction == other.fraction && other.isFloor
}

func (s *shape) trace(from, to geom.Vec) (first hit, found bool) {
	const leastUpward = 0.7 // of a floor's normal, in all the games
	way, vertices := to.Sub(from), s.mesh.Vertices
	for _, t := range s.mesh.Triangles {
		a, b, c := vertices[t[0]].Sub(from), vertices[t[1]].Sub(from), vertices[t[2]].Sub(from)
		u, v, w := a.Cross(b).Dot(way), b.Cross(c).Dot(way), c.Cross(a).Dot(way)
		normal := b.Sub(a).Cross(c.Sub(a))
		fraction := normal.Dot(a) / normal.Dot(way)
		if min(u, v, w) < 0 && max(u, v, w) > 0 || !(fraction >= 0 && fraction <= 1) {
			continue
		}
		if s.controls != nil && normal.Dot(way) > 0 { // a patch has two fronts
			normal = normal.Scale(-1)
		}
		h := hit{from.Lerp(to, fraction), fraction, normal.Dot(way) < 0 && normal[2] >= float64(leastUpward*normal.Length())}
		if !found || h.isBefore(first) {
			first, found = h, true
		}
	}
	return first, found
}

// floorUnder returns the floor that is first met from a step above a point down to some depth below it.
func (l *level) floorUnder(e *entity, at geom.Vec, depth float64) (floor geom.Vec, found bool) {
	h, found := l.trace(e, at.Add(geom.Vec{0, 0, stepHeight}), at.Sub(geom.Vec{0, 0, depth}))
	return h.at, found && h.isFloor
}

// floorUnderBox returns the height of the highest floor under the middle or a corner of a player's box.
func (l *level) floorUnderBox(e *entity, at geom.Vec, depth float64) (height float64, found bool) {
	const r = halfWidth - 1 // clear of a wall that the box touches
	for _, offset := range [...]geom.Vec{{}, {r, r, 0}, {r, -r, 0}, {-r, r, 0}, {-r, -r, 0}} {
		if floor, ok := l.floorUnder(e, at.Add(offset), depth); ok && (!found || floor[2] > height) {
			height, found = floor[2], true
		}
	}
	return height, found
}
