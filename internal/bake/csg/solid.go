// Package csg says what is inside an input's solids, applies its brushes to its triangles, and makes its low obstacles block.
//
// Brushes work on triangles, so that both methods build from the same surfaces. What is solid is never read from
// those surfaces, whose rounded edges may leak, but from the input's own closed shells and the brushes' shapes.
//
// Two tiles must find the same ground where their padded columns overlap, though each sees brushes and triangles that
// the other does not. So a column is divided into zones, at the edges of all padded columns, and a zone's surfaces come
// only from what touches that zone.
package csg

import (
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Crossing says where a vertical line through a point meets a triangle. The sign is 1 if the triangle faces up, -1 if
// it faces down, and 0 if the line misses. A line through an edge or a corner meets exactly one of the faces there.
func Crossing(t *tile.Triangle, at geom.Point) (sign int, height float64) {
	a, b, c := t.V[0], t.V[1], t.V[2]
	if sign = sideOf(a, b, at); sign == 0 || sign != sideOf(b, c, at) || sign != sideOf(c, a, at) {
		return 0, 0
	}
	a, b, c = LeastFirst(a, b, c)
	weighted := float64(float64(geom.Turn(c, a, at))*float64(b.Y-a.Y)) + float64(float64(geom.Turn(a, b, at))*float64(c.Y-a.Y))
	return sign, float64(a.Y) + weighted/float64(geom.Turn(a, b, c))
}

// sideOf returns 1 if p is left of the line from a to b in XZ, and -1 if it is right. A point on the line counts as
// moved a little along X and less along Z.
func sideOf(a, b, p geom.Point) int {
	turn := geom.Turn(a, b, p)
	if turn == 0 {
		turn = int64(b.Z - a.Z)
	}
	if turn == 0 {
		turn = int64(a.X - b.X)
	}
	return int(min(max(turn, -1), 1))
}

// LeastFirst turns a triangle so that rounding does not depend on which corner came first.
func LeastFirst(a, b, c geom.Point) (geom.Point, geom.Point, geom.Point) {
	before := func(p, q geom.Point) bool {
		return p.X < q.X || p.X == q.X && (p.Z < q.Z || p.Z == q.Z && p.Y < q.Y)
	}
	switch {
	case before(b, a) && !before(c, b):
		return b, c, a
	case before(c, a):
		return c, a, b
	}
	return a, b, c
}

func has(flag tile.TriangleFlags) func(tile.TriangleFlags) bool {
	return func(f tile.TriangleFlags) bool { return f&flag != 0 }
}

// enclosed reports whether a ray straight up from a point leaves more shells than it enters, among the triangles of
// a kind. Counting with signs lets solids overlap, where parity would not.
func enclosed(triangles []tile.Triangle, isOfKind func(tile.TriangleFlags) bool, p geom.Vec) bool {
	at, depth := p.Round(), 0
	for i := range triangles {
		t := &triangles[i]
		if !isOfKind(t.Flags) || max(t.V[0].Y, t.V[1].Y, t.V[2].Y) < at.Y {
			continue
		}
		if sign, height := Crossing(t, at); height > p[1] {
			depth += sign
		}
	}
	return depth > 0
}

// Encloses reports whether a point of the padded column is inside a solid of the input that was last applied. What lies
// under terrain is not, and what lies in a capped shell is left to [Clipper.Enclosures].
func (c *Clipper) Encloses(p geom.Vec) bool {
	if b := lastHolding(c.brushes, p); b != nil {
		return !b.Subtract
	}
	return enclosed(c.input.Triangles, tile.TriangleFlags.Watertight, p)
}

// Caps reports whether a point of the padded column is inside a capped shell of that input, and in no brush.
func (c *Clipper) Caps(p geom.Vec) bool {
	return c.flags&tile.Capped != 0 && c.BrushAt(p) < 0 && enclosed(c.input.Triangles, has(tile.Capped), p)
}

// BrushAt returns the index among that input's brushes of the last that holds a point, or -1.
func (c *Clipper) BrushAt(p geom.Vec) int {
	if b := lastHolding(c.brushes, p); b != nil {
		return b.index
	}
	return -1
}

func lastHolding(brushes []brush, p geom.Vec) *brush {
	for i := len(brushes) - 1; i >= 0; i-- {
		if brushes[i].holds(p) {
			return &brushes[i]
		}
	}
	return nil
}
