package shell

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/testing/poison"
	"navwatch/internal/testing/testscene"
)

func TestStaleScratchChangesNoShell(t *testing.T) {
	rng, pool := rand.New(rand.NewPCG(15, 1)), parallel.NewPool(t.Context(), 1)
	var reused finder
	for round := range 1500 {
		soup := testscene.Soup(rng, 10)
		shellsBy := func(f *finder) []*mesh.Mesh {
			parts := []*mesh.Mesh{{}, {}}
			for i, corners := range soup.Triangles {
				m := parts[i%2]
				first := uint32(len(m.Vertices))
				m.Vertices, m.Triangles = append(m.Vertices, corners[:]...), append(m.Triangles, [3]uint32{first, first + 1, first + 2})
			}
			if err := f.find(pool, parts); err != nil {
				t.Fatal(err)
			}
			return parts
		}
		want := shellsBy(new(finder))
		for sighting := range 3 { // the memo has it at the third
			poison.Slices(rng, &reused, "patch.triangles") // which may be the memo's
			if !reflect.DeepEqual(shellsBy(&reused), want) {
				t.Fatalf("round %d, sighting %d: the shells differ from those found in fresh memory", round, sighting)
			}
		}
	}
}
