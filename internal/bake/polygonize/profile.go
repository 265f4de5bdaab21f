package polygonize

import "navwatch/internal/base/geom"

// Profiler simplifies the heights along a straight line. The zero value is ready.
type Profiler struct{ kept []int32 }

// Keep returns, ascending, the indices of the points between the first and the last that are needed to pass within
// the tolerance of them all (Douglas and Peucker's method). The result is valid until the next call.
func (p *Profiler) Keep(points []geom.Point, tolerance int32) []int32 {
	p.kept = p.kept[:0]
	p.divide(points, 0, int32(len(points)-1), tolerance)
	return p.kept
}

func (p *Profiler) divide(points []geom.Point, first, last, tolerance int32) {
	if last-first < 2 {
		return
	}
	a, b := points[first], points[last]
	// On a straight line the taxicab distance is as good a measure as any, and exact.
	along := func(q geom.Point) int64 { return int64(abs(q.X-a.X) + abs(q.Z-a.Z)) }
	length, rise := along(b), int64(b.Y)-int64(a.Y)
	worst, worstError := first, int64(tolerance)*length
	for i := first + 1; i < last; i++ {
		if e := abs((int64(points[i].Y)-int64(a.Y))*length - rise*along(points[i])); e > worstError {
			worst, worstError = i, e
		}
	}
	if worst != first {
		p.divide(points, first, worst, tolerance)
		p.kept = append(p.kept, worst)
		p.divide(points, worst, last, tolerance)
	}
}

func abs[T int32 | int64](v T) T { return max(v, -v) }
