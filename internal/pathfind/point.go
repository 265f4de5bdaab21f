package pathfind

import (
	"math"

	"navwatch/internal/base/geom"
)

// point is a position or a direction in XZ, in grid units. [geom.MaxCoordinate] keeps the difference of two
// positions within an int32, and so the cross product of two differences within an int64.
type point struct{ x, z int32 }

func pointOf(p geom.Point) point { return point{p.X, p.Z} }

func (p point) sub(q point) point { return point{p.x - q.x, p.z - q.z} }

// cross is positive when q points to the left of p, seen from above.
func (p point) cross(q point) int64 { return int64(p.z)*int64(q.x) - int64(p.x)*int64(q.z) }

func (p point) dot(q point) int64 { return int64(p.x)*int64(q.x) + int64(p.z)*int64(q.z) }

func (p point) length() float64 { return math.Sqrt(float64(p.dot(p))) }

func (p point) float() geom.XZ { return geom.XZ{X: float64(p.x), Z: float64(p.z)} }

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

// nearestPoint returns the nearest grid point to a position that is within the world's limits.
func nearestPoint(v geom.XZ) point { return point{int32(math.Round(v.X)), int32(math.Round(v.Z))} }

// closestOn returns the point of the segment from a to b, which has length, that is closest to v.
func closestOn(a, b point, v geom.XZ) geom.XZ {
	side := b.sub(a).float()
	return a.float().Add(side.Scale(max(0, min(1, v.Sub(a.float()).Dot(side)/side.Dot(side)))))
}

// leftward returns the level unit vector that points to the left of p.
func (p point) leftward() geom.Vec {
	v := p.float()
	return geom.Vec{v.Z / v.Length(), 0, 0 - v.X/v.Length()}
}
