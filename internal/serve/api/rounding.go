package api

import "math"

// rounding is the power of ten by which a number is multiplied before it is rounded.
type rounding float64

// shares is for numbers from 0 to 1: enough to name a grid point on a ray across the largest world.
const shares rounding = 1e10

// roundingFor keeps the digits down to a tenth of the mesh's resolution or less, and at least all whole digits.
func roundingFor(resolution float64) rounding {
	return rounding(math.Pow10(max(0, int(math.Ceil(math.Log10(10/resolution))))))
}

func (r rounding) number(x float64) float64 {
	if x = math.Round(x*float64(r)) / float64(r); x == 0 {
		return 0 // never -0
	}
	return x
}

// cost keeps further digits of a cost that is far below its path's length.
func (r rounding) cost(cost, length float64) float64 {
	for scaled := 10 * cost; scaled > 0 && scaled < length; scaled *= 10 {
		r *= 10
	}
	return r.number(cost)
}

func (r rounding) point(p [3]float64) [3]float64 {
	return [3]float64{r.number(p[0]), r.number(p[1]), r.number(p[2])}
}

// points never returns nil, which JSON would show as null.
func (r rounding) points(points [][3]float64) [][3]float64 {
	rounded := make([][3]float64, len(points))
	for i, p := range points {
		rounded[i] = r.point(p)
	}
	return rounded
}
