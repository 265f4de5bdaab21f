package geom

import (
	"cmp"
	"slices"
)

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

// ConvexParts returns convex outlines that together cover what an outline surrounds, seen from above: the outline itself
// if it turns only one way, and otherwise the trapezoids between its corners.
func ConvexParts(outline []Vec) (parts [][]Vec) {
	left, right, rows := false, false, make([]float64, len(outline))
	for i, a := range outline {
		side := outline[(i+1)%len(outline)].Sub(a).XZ()
		for _, p := range outline {
			turn := side.Cross(p.Sub(a).XZ())
			left, right = left || turn > 0, right || turn < 0
		}
		rows[i] = a[2]
	}
	if !left || !right {
		return [][]Vec{outline}
	}
	slices.Sort(rows)
	rows = slices.Compact(rows)
	for k, high := range rows[1:] {
		var sides [][2]Vec
		for i, a := range outline {
			if b := outline[(i+1)%len(outline)]; min(a[2], b[2]) <= rows[k] && max(a[2], b[2]) >= high {
				sides = append(sides, [2]Vec{a.Lerp(b, (rows[k]-a[2])/(b[2]-a[2])), a.Lerp(b, (high-a[2])/(b[2]-a[2]))})
			}
		}
		slices.SortStableFunc(sides, func(a, b [2]Vec) int { return cmp.Compare(a[0][0]+a[1][0], b[0][0]+b[1][0]) })
		for i := 1; i < len(sides); i += 2 {
			parts = append(parts, []Vec{sides[i-1][0], sides[i-1][1], sides[i][1], sides[i][0]})
		}
	}
	return parts
}
