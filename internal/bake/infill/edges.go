package infill

import (
	"math/bits"

	"navwatch/internal/bake/boxindex"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/tile"
)

// edge has ground on its left, as the edges of a counter-clockwise triangle have.
type edge struct {
	from, to geom.Point
	// flags are those that floor which is added along it takes.
	flags tile.TriangleFlags
}

// agreement is positive for edges that run the same way, as nosings do, and negative for those on the two sides of a gap.
func (e *edge) agreement(other *edge) int64 {
	return int64(e.to.X-e.from.X)*int64(other.to.X-other.from.X) + int64(e.to.Z-e.from.Z)*int64(other.to.Z-other.from.Z)
}

// yieldsTo is true of one of two edges that are parallel to within a degree, and of no other.
func (e *edge) yieldsTo(other *edge) bool {
	turn := int64(e.to.X-e.from.X)*int64(other.to.Z-other.from.Z) - int64(e.to.Z-e.from.Z)*int64(other.to.X-other.from.X)
	return geom.Abs(turn) <= geom.Abs(e.agreement(other))/64 && geom.CompareXZ(e.from, other.from) > 0
}

// edgeFinder finds the open edges of the ground.
//
// Matching every edge with its twin would cost open ground too much. But round a vertex that is on no open edge, each
// neighbor comes once before it in a triangle and once after, so the sum of their signed hashes is zero. Only the edges between
// vertices with another sum are matched. Vertices that share a slot of the table only add to those.
type edgeFinder struct {
	sums     []uint32
	walkable []hashedTriangle
	suspects []suspect
	// table holds suspects, counting from 1.
	table []int32
}

// hashedTriangle has the hashes of a triangle's vertices.
type hashedTriangle struct {
	hashes   [3]uint32
	triangle int32
}

type suspect struct {
	edge
	triangle *tile.Triangle
	shared   bool
}

// isOnFacet reports whether the edge is shorter than the agent is wide, and its triangle steeper than half the limit, or
// it is a quarter as long, and on a solid that is not level there. A boulder or the
// crown of a tree has hundreds of those where it curves out of the slope limit, and they are the rim of no gap or step.
func (s *suspect) isOnFacet(settings *tile.Settings) bool {
	length, share := s.to.XZ().Sub(s.from.XZ()).Length(), 1.0/2
	if length >= float64(2*settings.Radius) {
		return false
	}
	if s.triangle.Flags&tile.Closed != 0 && length < float64(settings.Radius/2) {
		share = 1.0 / 16
	}
	x, y, z := geom.Normal(&s.triangle.V[0], &s.triangle.V[1], &s.triangle.V[2])
	return !surface.IsGround(settings, geom.Vec{float64(x), float64(geom.Abs(y)) * share, float64(z)})
}

const (
	slotShift = 20
	sumSlots  = 1 << (32 - slotShift)
)

// hashOf is odd, so that no product with it loses bits.
func hashOf(p *geom.Point) uint32 {
	sum := uint32(p.X)*0x1e3779b1 + uint32(p.Y)*0x45ebca77 + uint32(p.Z)*0x42b2ae3d
	return (sum^sum>>15)*0x27d4eb2f | 1
}

// appendOpen appends the open edges that may touch a box.
func (e *edgeFinder) appendOpen(edges []edge, input *tile.Input, known geom.GridBox) []edge {
	e.sumNeighbours(input.Triangles)
	e.findSuspects(input.Triangles, &known)
	e.matchSuspects()
	for i := range e.suspects {
		if s := &e.suspects[i]; !s.shared && !s.isOnFacet(&input.Settings) {
			edges = append(edges, s.edge)
		}
	}
	return edges
}

func facesDown(t *tile.Triangle) bool {
	a, b, c := &t.V[0], &t.V[1], &t.V[2]
	return int64(b.Z-a.Z)*int64(c.X-a.X) < int64(b.X-a.X)*int64(c.Z-a.Z)
}

func (e *edgeFinder) sumNeighbours(triangles []tile.Triangle) {
	e.sums = scratch.Zeroed(e.sums, sumSlots)
	sums, walkable, count := (*[sumSlots]uint32)(e.sums), scratch.Resize(e.walkable, len(triangles)), 0
	for i := range triangles {
		t := &triangles[i]
		if t.Flags&tile.Walkable == 0 {
			continue
		}
		a, b, c := hashOf(&t.V[0]), hashOf(&t.V[1]), hashOf(&t.V[2])
		h := &walkable[count]
		h.hashes[0], h.hashes[1], h.hashes[2], h.triangle = a, b, c, int32(i)
		count++
		if facesDown(t) { // as a two-sided source's may
			b, c = c, b
		}
		// The weights keep opposite corners of a quad from cancelling if they share a slot.
		sums[a>>slotShift] += a * (b - c)
		sums[b>>slotShift] += b * (c - a)
		sums[c>>slotShift] += c * (a - b)
	}
	e.walkable = walkable[:count]
}

func (e *edgeFinder) findSuspects(triangles []tile.Triangle, known *geom.GridBox) {
	sums := (*[sumSlots]uint32)(e.sums)
	e.suspects = e.suspects[:0]
	for i := range e.walkable {
		h := &e.walkable[i]
		a, b, c := sums[h.hashes[0]>>slotShift], sums[h.hashes[1]>>slotShift], sums[h.hashes[2]>>slotShift]
		if a|b == 0 || b|c == 0 || c|a == 0 {
			continue
		}
		t := &triangles[h.triangle]
		if a != 0 && b != 0 {
			e.addSuspect(t, &t.V[0], &t.V[1], known)
		}
		if b != 0 && c != 0 {
			e.addSuspect(t, &t.V[1], &t.V[2], known)
		}
		if c != 0 && a != 0 {
			e.addSuspect(t, &t.V[2], &t.V[0], known)
		}
	}
}

func (e *edgeFinder) addSuspect(t *tile.Triangle, from, to *geom.Point, known *geom.GridBox) {
	if !known.Meets(boxindex.OfLine(*from, *to)) || from.X == to.X && from.Z == to.Z {
		return
	}
	if facesDown(t) {
		from, to = to, from
	}
	e.suspects = append(e.suspects, suspect{})
	s := &e.suspects[len(e.suspects)-1] // a literal would stall when it is copied from the stack
	s.from, s.to, s.flags, s.triangle = *from, *to, t.Flags&^(tile.Closed|tile.Terrain|tile.Capped)|tile.Sheet, t
}

// matchSuspects marks those that have a twin. Of equal edges it leaves one, so that repeated faces cost no more than one.
func (e *edgeFinder) matchSuspects() {
	e.table = scratch.Zeroed(e.table, 1<<bits.Len(uint(2*len(e.suspects))))
	mask := uint32(len(e.table) - 1)
	for i := range e.suspects {
		s, repeated := &e.suspects[i], false
		slot := hashOf(&geom.Point{X: s.from.X + s.to.X, Y: s.from.Y + s.to.Y, Z: s.from.Z + s.to.Z}) >> 1
		for ; e.table[slot&mask] != 0; slot++ {
			other := &e.suspects[e.table[slot&mask]-1]
			if other.from == s.to && other.to == s.from {
				other.shared, s.shared = true, true
			}
			repeated = repeated || other.edge == s.edge
		}
		if repeated {
			s.shared = true
		} else {
			e.table[slot&mask] = int32(i + 1)
		}
	}
}
