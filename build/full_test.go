package build

import (
	"reflect"
	"testing"
	"time"

	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
	"navwatch/store"
)

// The keys are the stored ones here and the tiles are not, so a tile that was written too soon would show.
func TestAFullBuildKeepsTheOldGenerationUntilItIsWhole(t *testing.T) {
	p := newProject(t, testscene.Random(1, levelSize), "")
	first, before := p.build(Options{}), p.world()
	count := 0
	report, err := runWith(t.Context(), p.manifest, Options{Full: true, Jobs: 1}, wrapMethod(func(built *tile.Tile) {
		for i := range built.Vertices {
			built.Vertices[i].Y++
		}
		count++
		if count == first.Tiles {
			time.Sleep(2 * saveEvery) // the others are saved meanwhile
		}
		if during, err := store.ReadWorld(p.manifest.Store, ""); err != nil || !reflect.DeepEqual(during, before) {
			t.Errorf("at tile %d a reader does not get the old generation: %v", count, err)
		}
	}))
	must(t, err)
	if report.Built != first.Tiles || report.Digest == first.Digest || p.world().Generation != before.Generation+1 {
		t.Errorf("first %+v, then %+v", first, report)
	}
}
