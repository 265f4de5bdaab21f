package geom

import "math"

// SinCos returns the sine and cosine of a finite angle in degrees. Unlike those of package math, they are the same on
// every machine, and exact at multiples of 90.
func SinCos(degrees float64) (sin, cos float64) {
	turned := math.Mod(math.Abs(degrees), 360)
	within := math.Mod(turned, 90) // Mod is exact, so reducing the angle loses nothing
	switch {
	case within < 45:
		sin, cos = taylor(within)
	case within > 45:
		cos, sin = taylor(90 - within)
	default:
		sin, cos = math.Sqrt2/2, math.Sqrt2/2
	}
	for range int((turned - within) / 90) {
		sin, cos = cos, 0-sin
	}
	if degrees < 0 {
		sin = 0 - sin
	}
	return sin, cos
}

// taylor sums both series by Horner's rule. Up to 45 degrees, the first term left out is below 1e-20.
func taylor(degrees float64) (sin, cos float64) {
	x := float64(degrees * (math.Pi / 180))
	square := float64(x * x)
	sin, cos = 1, 1
	for n := 18; n > 0; n -= 2 {
		sin = 1 - float64(sin*square)/float64(n*(n+1))
		cos = 1 - float64(cos*square)/float64(n*(n-1))
	}
	return float64(sin * x), cos
}
