package pathfind

import (
	"math/rand/v2"
	"testing"

	"navwatch/internal/testing/testscene"
	"navwatch/store"
)

// BuildStore returns the path of a store of a scene. The external test package sets it, since a build checks its routes
// with this one.
var BuildStore func(t testing.TB, scene testscene.Scene, settings string) string

func TestBuiltMeshesMatchBruteForce(t *testing.T) {
	t.Parallel()
	for seed := range max(1, *worlds/15) {
		world, err := store.ReadWorld(BuildStore(t, testscene.Random(seed, 24), "[build]\ntile_size = 6.4\n"), "")
		if err != nil {
			t.Fatal(err)
		}
		r, m, o := rand.New(rand.NewPCG(seed, 0)), New(world), newOracle(world)
		for range 15 {
			checkPath(t, m, o, o.randomPoint(r), o.randomPoint(r))
			checkRandomNearest(t, r, m, o)
			checkRaycast(t, m, o, o.randomPoint(r), o.randomPoint(r))
			checkFollowsGround(t, m, o.randomPoint(r), o.randomPoint(r))
		}
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}
