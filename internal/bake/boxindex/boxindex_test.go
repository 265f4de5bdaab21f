package boxindex

import (
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
)

func TestMeetingFindsWhatTryingEveryBoxDoes(t *testing.T) {
	rng, met := rand.New(rand.NewPCG(1, 1)), 0
	var index Index
	for range 200 {
		reach := int32(1) << (3 + rng.IntN(27))
		point := func() geom.Point {
			return geom.Point{X: rng.Int32N(2*reach) - reach, Y: rng.Int32N(2*reach) - reach, Z: rng.Int32N(2*reach) - reach}
		}
		boxes := make([]geom.GridBox, rng.IntN(200))
		index.Reset()
		for i := range boxes {
			boxes[i] = OfTriangle(&[3]geom.Point{point(), point(), point()})
			index.Add(boxes[i], 2*i)
		}
		index.Finish(-reach/2, reach/2)
		for _, asked := range [...]geom.GridBox{OfLine(point(), point()), OfLine(point(), point()), geom.Everywhere} {
			var want []int32
			for i, box := range boxes {
				if box.Meets(asked) {
					want = append(want, int32(2*i))
				}
			}
			if got := index.Meeting(asked); !slices.Equal(got, want) {
				t.Fatalf("%v meets %v, not %v", asked, want, got)
			}
			met += len(want)
		}
	}
	if met == 0 {
		t.Error("no boxes met")
	}
}
