// Package geom holds the plain data that navwatch's stages pass to one another.
//
// Inside navwatch the frame is always right-handed and Y-up; [Frame] converts at the edges. Lengths are either
// float64 in the level's own units ([Vec], [Box]) or integers in grid units, 256 to a voxel ([Point]). Geometry is
// quantized once, and all topology is decided on the integers.
//
// Go may fuse a*b+c into one instruction that rounds differently, so every float product that feeds a key or a tile
// is wrapped in float64(...), which forbids it.
package geom

import "math"

// Vec is a position or a direction in the level's units.
type Vec [3]float64

// Add returns v + w.
func (v Vec) Add(w Vec) Vec { return Vec{v[0] + w[0], v[1] + w[1], v[2] + w[2]} }

// Sub returns v - w.
func (v Vec) Sub(w Vec) Vec { return Vec{v[0] - w[0], v[1] - w[1], v[2] - w[2]} }

// Scale returns v times s.
func (v Vec) Scale(s float64) Vec {
	return Vec{float64(v[0] * s), float64(v[1] * s), float64(v[2] * s)}
}

// Lerp returns the point that is a fraction t of the way from v to w.
func (v Vec) Lerp(w Vec, t float64) Vec { return v.Add(w.Sub(v).Scale(t)) }

// Dot returns the dot product.
func (v Vec) Dot(w Vec) float64 { return float64(v[0]*w[0]) + float64(v[1]*w[1]) + float64(v[2]*w[2]) }

// Cross returns the cross product.
func (v Vec) Cross(w Vec) Vec {
	return Vec{
		float64(v[1]*w[2]) - float64(v[2]*w[1]),
		float64(v[2]*w[0]) - float64(v[0]*w[2]),
		float64(v[0]*w[1]) - float64(v[1]*w[0]),
	}
}

// Length returns the Euclidean length.
func (v Vec) Length() float64 { return math.Sqrt(v.Dot(v)) }

// Box is an axis-aligned box that includes its faces.
type Box struct{ Min, Max Vec }

// EmptyBox returns the box that holds nothing, from which others grow.
func EmptyBox() Box {
	inf := math.Inf(1)
	return Box{Vec{inf, inf, inf}, Vec{-inf, -inf, -inf}}
}

// BoxOf returns the least box that holds some points.
func BoxOf(points []Vec) Box {
	box := EmptyBox()
	for _, v := range points {
		box = box.With(v)
	}
	return box
}

// Mean returns that of some points, which is well inside a convex polygon of them.
func Mean(points []Vec) (sum Vec) {
	for _, v := range points {
		sum = sum.Add(v)
	}
	return sum.Scale(1 / float64(len(points)))
}

// Empty reports whether b holds no point.
func (b Box) Empty() bool { return b.Min[0] > b.Max[0] || b.Min[1] > b.Max[1] || b.Min[2] > b.Max[2] }

// With returns b grown to hold v.
func (b Box) With(v Vec) Box { return b.Union(Box{v, v}) }

// Grown returns b with each face moved out by a length.
func (b Box) Grown(by float64) Box {
	return Box{b.Min.Sub(Vec{by, by, by}), b.Max.Add(Vec{by, by, by})}
}

// Union returns the least box that holds both.
func (b Box) Union(other Box) Box {
	for axis := range 3 {
		b.Min[axis] = min(b.Min[axis], other.Min[axis])
		b.Max[axis] = max(b.Max[axis], other.Max[axis])
	}
	return b
}

// Meets reports whether the boxes share a point.
func (b Box) Meets(other Box) bool {
	for axis := range 3 {
		if b.Min[axis] > other.Max[axis] || other.Min[axis] > b.Max[axis] {
			return false
		}
	}
	return true
}
