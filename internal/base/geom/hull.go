package geom

import "slices"

// HullXZ returns the corners of the convex hull of some points, counter-clockwise seen from above, by Andrew's monotone
// chain. No corner is straight, so points in a line give two, and equal points one. It sorts the points.
func HullXZ(points []Point) []Point {
	slices.SortFunc(points, CompareXZ)
	points = slices.CompactFunc(points, func(a, b Point) bool { return CompareXZ(a, b) == 0 })
	if len(points) < 3 {
		return points
	}
	hull := make([]Point, 0, len(points)+1)
	for range 2 {
		first := len(hull)
		for _, p := range points {
			for len(hull) >= first+2 && Turn(hull[len(hull)-2], hull[len(hull)-1], p) <= 0 {
				hull = hull[:len(hull)-1]
			}
			hull = append(hull, p)
		}
		hull = hull[:len(hull)-1]
		slices.Reverse(points)
	}
	return hull
}
