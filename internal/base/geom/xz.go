package geom

import (
	"cmp"
	"math"
)

// XZ is a position or a direction seen from above.
type XZ struct{ X, Z float64 }

// XZ returns the vector without its height.
func (v Vec) XZ() XZ { return XZ{v[0], v[2]} }

// XZ returns the point without its height, still in grid units.
func (p Point) XZ() XZ { return XZ{float64(p.X), float64(p.Z)} }

// DistanceXZ returns the distance between two points, seen from above.
func DistanceXZ(a, b Vec) float64 { return a.XZ().Sub(b.XZ()).Length() }

// Add returns v + w.
func (v XZ) Add(w XZ) XZ { return XZ{v.X + w.X, v.Z + w.Z} }

// Sub returns v - w.
func (v XZ) Sub(w XZ) XZ { return XZ{v.X - w.X, v.Z - w.Z} }

// Scale returns v times s.
func (v XZ) Scale(s float64) XZ { return XZ{float64(v.X * s), float64(v.Z * s)} }

// Dot returns the dot product.
func (v XZ) Dot(w XZ) float64 { return float64(v.X*w.X) + float64(v.Z*w.Z) }

// Cross is positive when w points to the left of v, seen from above.
func (v XZ) Cross(w XZ) float64 { return float64(v.Z*w.X) - float64(v.X*w.Z) }

// Length returns the Euclidean length.
func (v XZ) Length() float64 { return math.Sqrt(v.Dot(v)) }

// Left returns the unit vector to the left of v.
func (v XZ) Left() XZ { return XZ{v.Z, -v.X}.Scale(1 / v.Length()) }

// Round returns the nearest grid point, at height zero.
func (v XZ) Round() Point {
	return Point{X: int32(math.Floor(v.X + 0.5)), Z: int32(math.Floor(v.Z + 0.5))}
}

// CompareXZ orders points by X and then by Z.
func CompareXZ(a, b Point) int { return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Z, b.Z)) }

// OnBorder reports whether the line from a to b runs along the border of a tile with this side.
func OnBorder(a, b Point, side int32) bool {
	return a.X == b.X && (a.X == 0 || a.X == side) || a.Z == b.Z && (a.Z == 0 || a.Z == side)
}

// InsideTile reports whether p is in a tile with this side, and not on its border.
func InsideTile(p Point, side int32) bool { return min(p.X, p.Z) > 0 && max(p.X, p.Z) < side }
