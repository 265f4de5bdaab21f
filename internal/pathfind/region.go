package pathfind

import "navwatch/internal/base/geom"

// Region is the part of a box that is within a sphere, in grid units.
type Region struct {
	Center geom.Vec
	// Reach holds the box's half-sizes. They and the radius may be infinite.
	Reach  geom.Vec
	Radius float64
}

// Sphere returns a region that no box confines.
func Sphere(center geom.Vec, radius float64) Region {
	return Region{Center: center, Reach: geom.Vec{radius, radius, radius}, Radius: radius}
}

// Distance returns how far a box is from the region's center, and whether it touches the region.
func (r *Region) Distance(box geom.GridBox) (float64, bool) {
	low, high, within := box.Min.Vec(), box.Max.Vec(), true
	var gap geom.Vec
	for axis := range gap {
		gap[axis] = max(0, low[axis]-r.Center[axis], r.Center[axis]-high[axis])
		within = within && gap[axis] <= r.Reach[axis]
	}
	distance := gap.Length()
	return distance, within && distance <= r.Radius
}
