package geom

import "math"

// XZ is a position or a direction seen from above.
type XZ struct{ X, Z float64 }

// XZ returns the vector without its height.
func (v Vec) XZ() XZ { return XZ{v[0], v[2]} }

// XZ returns the point without its height, still in grid units.
func (p Point) XZ() XZ { return XZ{float64(p.X), float64(p.Z)} }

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
