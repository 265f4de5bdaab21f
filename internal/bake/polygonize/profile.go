package polygonize

import "navwatch/internal/base/geom"

// AppendProfile simplifies the heights along a straight line. It appends, ascending, the indices of the points between
// first and last that are needed to pass within the tolerance of them all (Douglas and Peucker's method).
func AppendProfile(kept []int32, points []geom.Point, first, last, tolerance int32) []int32 {
	if last-first < 2 {
		return kept
	}
	a, b := points[first], points[last]
	length, rise := taxicab(a, b), int64(b.Y)-int64(a.Y)
	worst, worstError := first, int64(tolerance)*length
	for i := first + 1; i < last; i++ {
		if e := geom.Abs((int64(points[i].Y)-int64(a.Y))*length - rise*taxicab(a, points[i])); e > worstError {
			worst, worstError = i, e
		}
	}
	if worst == first {
		return kept
	}
	kept = append(AppendProfile(kept, points, first, worst, tolerance), worst)
	return AppendProfile(kept, points, worst, last, tolerance)
}

// HeightBetween returns the height at p of the straight line from a to b.
func HeightBetween(a, b, p geom.Point) int32 {
	return a.Y + int32((int64(b.Y)-int64(a.Y))*taxicab(a, p)/taxicab(a, b))
}

// taxicab is as good a measure as any along a straight line, and exact.
func taxicab(a, b geom.Point) int64 { return int64(geom.Abs(b.X-a.X) + geom.Abs(b.Z-a.Z)) }

// AppendBends simplifies a line in XZ by the same method, and appends the points that remain, apart from the last.
// excess says how much too far a point is from a segment.
func AppendBends[P any](kept, points []P, excess func(p, from, to P) float64) []P {
	worst, most := 0, 0.0
	for i := 1; i < len(points)-1; i++ {
		if gap := excess(points[i], points[0], points[len(points)-1]); gap > most {
			worst, most = i, gap
		}
	}
	if worst == 0 {
		return append(kept, points[0])
	}
	return AppendBends(AppendBends(kept, points[:worst+1], excess), points[worst:], excess)
}
