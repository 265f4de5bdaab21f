package mesh

import (
	"math"
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
)

func TestBoxIsThatOfTheImages(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	vec := func() geom.Vec { return geom.Vec{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()} }
	for range 500 {
		transform := Scaling(vec()).Then(Rotation(random.IntN(3), float64(45*random.IntN(8))))
		transform.Offset = vec()
		vertices, want := make([]geom.Vec, 1+random.IntN(9)), geom.EmptyBox()
		for i := range vertices {
			vertices[i] = vec()
			image := transform.Apply(vertices[i])
			want = want.Union(geom.Box{Min: image, Max: image})
		}
		if got := transform.Box(vertices); got != want {
			t.Fatalf("%v gives the box %v, want %v", transform, got, want)
		}
		vertices[random.IntN(len(vertices))][random.IntN(3)] = math.NaN()
		if got := transform.Box(vertices); !math.IsNaN(got.Max.Sub(got.Min).Length()) {
			t.Fatalf("%v hides a NaN in the box %v", transform, got)
		}
	}
}
