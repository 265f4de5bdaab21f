package pathfind

import (
	"math"

	"navwatch/internal/base/geom"
)

// point is a position or a direction in plan, in grid units. [geom.MaxCoordinate] keeps the difference of two
// positions within an int32, and so the cross product of two differences within an int64.
type point struct{ x, z int32 }

func planPoint(p geom.Point) point { return point{p.X, p.Z} }

func (p point) sub(q point) point { return point{p.x - q.x, p.z - q.z} }

// cross is positive when q points to the left of p, seen from above.
func (p point) cross(q point) int64 { return int64(p.z)*int64(q.x) - int64(p.x)*int64(q.z) }

func (p point) dot(q point) int64 { return int64(p.x)*int64(q.x) + int64(p.z)*int64(q.z) }

func (p point) length() float64 { return math.Sqrt(float64(p.dot(p))) }

func (p point) float() vec2 { return vec2{float64(p.x), float64(p.z)} }

// between reports whether p is on the segment from a to b, ends included.
func (p point) between(a, b point) bool {
	a, b = a.sub(p), b.sub(p)
	return a.cross(b) == 0 && a.dot(b) <= 0
}

// cone is the directions from right round to left, both included. It is wider than nothing and narrower than a half
// turn. The zero cone holds every direction.
type cone struct{ right, left point }

func (c cone) holds(d point) bool { return c.right.cross(d) >= 0 && c.left.cross(d) <= 0 }

// clip returns the part of other within c, and whether that has any width.
func (c cone) clip(other cone) (cone, bool) {
	if c == (cone{}) {
		return other, true
	}
	// Two cones overlap when one starts inside the other.
	overlap := other.right.cross(c.left) > 0
	if c.right.cross(other.right) < 0 {
		overlap, other.right = c.right.cross(other.left) > 0, c.right
	}
	if c.left.cross(other.left) > 0 {
		other.left = c.left
	}
	return other, overlap
}

// vec2 is a point in plan that need not be on the grid.
type vec2 struct{ x, z float64 }

func (v vec2) add(w vec2) vec2 { return vec2{v.x + w.x, v.z + w.z} }

func (v vec2) sub(w vec2) vec2 { return vec2{v.x - w.x, v.z - w.z} }

func (v vec2) scale(s float64) vec2 { return vec2{v.x * s, v.z * s} }

func (v vec2) cross(w vec2) float64 { return v.z*w.x - v.x*w.z }

func (v vec2) dot(w vec2) float64 { return v.x*w.x + v.z*w.z }

// round returns the nearest grid point to one that is within the world's limits.
func (v vec2) round() point { return point{int32(math.Round(v.x)), int32(math.Round(v.z))} }

// closestOn returns the closest point to v of the segment from a to b, which has length.
func (v vec2) closestOn(a, b point) vec2 {
	side := b.sub(a).float()
	return a.float().add(side.scale(max(0, min(1, v.sub(a.float()).dot(side)/side.dot(side)))))
}

// leftward returns the unit vector that points to the left of v, in the internal frame.
func (v vec2) leftward() geom.Vec { return geom.Vec{v.z / v.length(), 0, 0 - v.x/v.length()} }

func (v vec2) length() float64 { return math.Sqrt(v.x*v.x + v.z*v.z) }

func plan(v geom.Vec) vec2 { return vec2{v[0], v[2]} }
