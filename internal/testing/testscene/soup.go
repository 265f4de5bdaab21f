package testscene

import (
	"math/rand/v2"
	"slices"

	"navwatch/internal/base/geom"
)

// Soup returns a tangle of triangles and broken boxes, size across about the origin. Their corners come from a few points,
// so that many share an edge, coincide or have no area.
func Soup(rng *rand.Rand, size float64) Object {
	across := 2 + rng.IntN(3)
	var lines [3][]float64
	for axis := range lines {
		for range across {
			lines[axis] = append(lines[axis], between(rng, -size/2, size/2)/float64(1+axis%2))
		}
	}
	point := func() geom.Vec {
		return geom.Vec{lines[0][rng.IntN(across)], lines[1][rng.IntN(across)], lines[2][rng.IntN(across)]}
	}
	soup := Object{Name: "Soup"}
	for range rng.IntN(5) {
		faces := Box("", point(), point()).Triangles
		lost := 2 * rng.IntN(6)
		soup.Triangles = append(soup.Triangles, slices.Delete(faces, lost, lost+rng.IntN(3))...)
	}
	for range 1 + rng.IntN(1<<rng.IntN(6)) {
		soup.Triangles = append(soup.Triangles, [3]geom.Vec{point(), point(), point()})
	}
	return soup
}
