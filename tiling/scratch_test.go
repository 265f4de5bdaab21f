package tiling

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"navwatch/internal/testing/poison"
	"navwatch/internal/testing/testscene"
)

func TestStaleScratchChangesNoBinning(t *testing.T) {
	rng := rand.New(rand.NewPCG(15, 2))
	for round := range 50 {
		level := sceneOf(objectOf(testscene.Soup(rng, 40).Triangles...))
		want := planOf(t, level, human)
		object, s := objectScratches.Get(), sorters.Get()
		poison.Slices(rng, object)
		poison.Slices(rng, s, "bin.runs")
		objectScratches.Put(object)
		sorters.Put(s)
		if got := planOf(t, level, human); !reflect.DeepEqual(got.binnings, want.binnings) {
			t.Fatalf("round %d: the binning has changed", round)
		}
	}
}
