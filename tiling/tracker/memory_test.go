package tracker

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"navwatch/internal/bake"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/source"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

const chunkCount, chunkSize = 24, 15

// chunks is a level of files in a row, on two layouts.
type chunks struct {
	t *testing.T
	*manifest.Manifest
	// bytes is what all of it takes.
	bytes int64
}

func newChunks(t *testing.T) *chunks {
	path := filepath.Join(t.TempDir(), manifest.FileName)
	must(t, os.WriteFile(path, []byte(`source = [{path = "*.obj"}]
		agent = [{name = "human"}, {name = "ogre", radius = 0.8}]`), 0o666))
	m, err := manifest.Load(path)
	must(t, err)
	c := &chunks{t: t, Manifest: m}
	for i := range chunkCount {
		c.save(i, 0)
	}
	c.bytes = bytesHeld(updated(t, New(bake.Traits), c.sources()))
	return c
}

func chunkName(i int) string { return fmt.Sprintf("%02d.obj", i) }

func (c *chunks) save(i int, version uint64) {
	rng, by := rand.New(rand.NewPCG(uint64(i), version)), geom.Vec{float64(i * chunkSize), 0, 0}
	text := testscene.Scene{testscene.Hills(rng, chunkSize).Moved(by), testscene.Prop(rng, chunkSize).Moved(by)}.OBJ()
	must(c.t, os.WriteFile(filepath.Join(c.Dir, chunkName(i)), text, 0o666))
}

func (c *chunks) sources() Sources {
	listing, err := source.List(c.Manifest)
	must(c.t, err)
	return Sources{Manifest: c.Manifest, Listing: listing}
}

func (c *chunks) within(l *Tracker, bytes int64) *Tracker {
	l.Limit(Budget{Bytes: bytes, Spill: filepath.Join(c.Dir, "spill")})
	c.t.Cleanup(l.Release)
	return l
}

func (c *chunks) summarised() *Tracker {
	return Restore(bake.Traits, updated(c.t, New(bake.Traits), c.sources()).Unsaved())
}

func bytesHeld(l *Tracker) int64 {
	_, bytes := l.holdings(nil)
	return bytes
}

func loadAll(t *testing.T, l *Tracker) error {
	for _, grid := range l.grids {
		if err := l.Load(t.Context(), grid, slices.Collect(grid.All()), 2); err != nil {
			return err
		}
	}
	return nil
}

func inputsOf(t *testing.T, l *Tracker) map[[3]int32]tile.Input {
	t.Helper()
	must(t, loadAll(t, l))
	jobs := map[[3]int32]tile.Input{}
	for at, grid := range l.grids {
		for c := range grid.All() {
			var input tile.Input
			must(t, grid.Fill(&input, c))
			// A restored level has its files in no order.
			slices.SortFunc(input.Triangles, func(a, b tile.Triangle) int { return slices.Compare(numbersOf(a), numbersOf(b)) })
			jobs[[3]int32{int32(at), c.I, c.J}] = input
		}
	}
	return jobs
}

func numbersOf(t tile.Triangle) []int32 {
	a, b, c := t.V[0], t.V[1], t.V[2]
	return []int32{a.X, a.Y, a.Z, b.X, b.Y, b.Z, c.X, c.Y, c.Z, int32(t.Flags)}
}

func wantCode(t *testing.T, err error, code string, files ...string) {
	t.Helper()
	var named []string
	for _, problem := range diag.All(err) {
		named = append(named, filepath.Base(problem.File))
		if problem.Code != code {
			t.Errorf("got %v, want %s", problem, code)
		}
	}
	if len(named) == 0 || files != nil && !slices.Equal(named, files) {
		t.Errorf("got %v, want %s of %v", err, code, files)
	}
}

func TestJobsAreTheSameWithinAnyBudget(t *testing.T) {
	c := newChunks(t)
	want := inputsOf(t, updated(t, New(bake.Traits), c.sources()))
	for _, budget := range []int64{1, c.bytes / 4, c.bytes, 2 * c.bytes} {
		for _, l := range []*Tracker{New(bake.Traits), c.summarised()} {
			updated(t, c.within(l, budget), c.sources())
			for range 2 { // a release loses nothing that cannot be loaded again
				if !reflect.DeepEqual(inputsOf(t, l), want) {
					t.Fatalf("the inputs differ within %d bytes", budget)
				}
				if held := bytesHeld(l); held > budget+l.Heaviest().Bytes {
					t.Errorf("%d bytes are held, of %d", held, budget)
				}
				if budget == 2*c.bytes && l.memory.spill != nil {
					t.Error("a level that fits was spilled")
				}
				l.Release()
				if bytesHeld(l) > budget/2 {
					t.Errorf("%d bytes are kept, of %d", bytesHeld(l), budget)
				}
			}
		}
	}
}

func TestAFirstBuildReadsEachFileOnce(t *testing.T) {
	c := newChunks(t)
	want, l := inputsOf(t, updated(t, New(bake.Traits), c.sources())), updated(t, c.within(New(bake.Traits), 1), c.sources())
	for i := range chunkCount {
		must(t, os.Remove(filepath.Join(c.Dir, chunkName(i))))
	}
	if !reflect.DeepEqual(inputsOf(t, l), want) {
		t.Error("the inputs differ")
	}
}

func TestEditsKeepTheLatestFilesAndSpillNothing(t *testing.T) {
	c := newChunks(t)
	l := c.within(c.summarised(), c.bytes)
	for i := range chunkCount {
		c.save(i, 1)
		grid := updated(t, l, c.sources()).AgentGrid(0)
		must(t, l.Load(t.Context(), grid, slices.Collect(grid.Touched()), 2))
		spilled := l.memory.spill != nil
		l.Release()
		l.Saved()
		if kept := l.files[chunkName(i)].content != nil; spilled || !kept || bytesHeld(l) > c.bytes/2 {
			t.Fatalf("edit %d: spilled is %v, kept is %v, and %d bytes of %d are held", i, spilled, kept, bytesHeld(l), c.bytes)
		}
	}
}

func TestAFileThatChangesAfterItWasLetGo(t *testing.T) {
	for _, sameStamp := range []bool{false, true} {
		c := newChunks(t)
		l := updated(t, c.within(New(bake.Traits), 1), c.sources())
		l.Release()
		c.save(5, 1)
		if sameStamp {
			l.files[chunkName(5)].listed = c.sources().Listing.Files[5]
		}
		wantCode(t, loadAll(t, l), "source_changed", chunkName(5))
		l.Release()
		if got, want := updated(t, l, c.sources()), updated(t, New(bake.Traits), c.sources()); !maps.Equal(keysOf(got), keysOf(want)) || loadAll(t, got) != nil {
			t.Error("the next update did not recover")
		}
	}
}

func TestFaultsOfAllWavesAreReported(t *testing.T) {
	c := newChunks(t)
	for _, i := range []int{2, 20} {
		must(t, os.WriteFile(filepath.Join(c.Dir, chunkName(i)), nil, 0o666))
	}
	wantCode(t, c.within(New(bake.Traits), 1).Update(t.Context(), c.sources(), 2), "source_empty", chunkName(2), chunkName(20))
}

func TestWavesHaveTooManyTilesTogether(t *testing.T) {
	c := newChunks(t)
	defer func(was int) { mostTiles = was }(mostTiles)
	mostTiles = updated(t, New(bake.Traits), c.sources()).AgentGrid(0).Len()
	c.Agents = c.Agents[:1]
	updated(t, c.within(New(bake.Traits), 1), c.sources()).Release()
	mostTiles /= 2
	wantCode(t, c.within(New(bake.Traits), 1).Update(t.Context(), c.sources(), 2), "too_many_tiles")
}

func TestAFailedSpillLosesNothing(t *testing.T) {
	c := newChunks(t)
	l := New(bake.Traits)
	l.Limit(Budget{Bytes: 1, Spill: filepath.Join(c.Dir, "missing", "spill")})
	wantCode(t, l.Update(t.Context(), c.sources(), 2), "spill_failed", "spill")
	l.Release()
	updated(t, c.within(l, 1), c.sources()).memory.spill.Close()
	wantCode(t, l.AgentGrid(0).Fill(new(tile.Input), geom.Coord{}), "spill_failed", "spill")
	l.Release()
	if !reflect.DeepEqual(inputsOf(t, l), inputsOf(t, updated(t, New(bake.Traits), c.sources()))) {
		t.Error("the inputs differ")
	}
}
