package build

import (
	"math/rand/v2"
	"reflect"
	"sync"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

func TestDigestIgnoresJobCountAndTriangleOrder(t *testing.T) {
	forSeeds(t, 8, func(t *testing.T, seed uint64) {
		level := testscene.Random(seed, levelSize)
		want := newProject(t, level, "").build(Options{Jobs: 1})
		if want.Polygons == 0 {
			t.Fatal("the level has no ground")
		}
		if got := newProject(t, level, "").build(Options{Jobs: 7}); got.Digest != want.Digest {
			t.Error("the digest depends on the job count")
		}
		shuffled := level.Shuffled(rand.New(rand.NewPCG(seed, 1)))
		if got := newProject(t, shuffled, "").build(Options{Jobs: 1}); got.Digest != want.Digest {
			t.Error("the digest depends on the order of the triangles")
		}
	})
}

func TestIncrementalEqualsClean(t *testing.T) {
	forSeeds(t, 5, func(t *testing.T, seed uint64) {
		rng := rand.New(rand.NewPCG(seed, 1))
		history := []testscene.Scene{testscene.Random(seed, levelSize)}
		edited := newProject(t, history[0], "")
		edited.build(Options{})
		for step := range 10 {
			level := history[len(history)-1]
			switch rng.IntN(6) {
			case 0:
				level = history[rng.IntN(len(history))]
			case 1:
				edited.manifest.Agents[0].MinIslandArea = 20 * rng.Float64()
			default:
				level = level.Edited(rng, levelSize)
			}
			history = append(history, level)
			edited.save(level)
			clean := newProject(t, level, "")
			clean.manifest.Agents = edited.manifest.Agents
			got, want := edited.build(Options{}), clean.build(Options{})
			if got.Digest != want.Digest || got.Polygons != want.Polygons || got.Tiles != want.Tiles ||
				!reflect.DeepEqual(got.Warnings, want.Warnings) || !reflect.DeepEqual(edited.world().Tiles, clean.world().Tiles) {
				t.Fatalf("step %d: got %+v, but a clean build gives %+v", step, got, want)
			}
			if got.Built == want.Built {
				t.Fatalf("step %d: every tile was built", step)
			}
		}
	})
}

// The keys stay as they are here: only the builder's answer differs, by one unit.
func TestDigestChangesWithOneOutputVertex(t *testing.T) {
	forSeeds(t, 8, func(t *testing.T, seed uint64) {
		p := newProject(t, testscene.Random(seed, levelSize), "")
		honest := p.build(Options{})
		var once sync.Once
		nudged, err := runWith(t.Context(), p.manifest, Options{Full: true}, wrapMethod(func(built *tile.Tile) {
			if len(built.Vertices) > 0 {
				once.Do(func() { built.Vertices[int(seed)%len(built.Vertices)].Y++ })
			}
		}))
		must(t, err)
		if nudged.Digest == honest.Digest {
			t.Error("the digest missed a vertex that moved")
		}
		if kept := p.build(Options{}); kept.Digest != nudged.Digest {
			t.Error("the full build's tile was not stored")
		}
		if fixed := p.build(Options{Full: true}); fixed.Digest != honest.Digest {
			t.Error("a full build trusted the store")
		}
	})
}

func TestDigestIgnoresGeometryThatLeavesNoTrace(t *testing.T) {
	floor := testscene.Box("Floor", geom.Vec{1, -3, 1}, geom.Vec{12, 0, 12})
	buried := testscene.Box("Buried", geom.Vec{3, -2, 3}, geom.Vec{4, -1, 4})
	post := testscene.Box("Post", geom.Vec{41, 0, 41}, geom.Vec{41.1, 3, 41.1})
	p := newProject(t, testscene.Scene{floor}, "")
	before := p.build(Options{})
	p.save(testscene.Scene{floor, buried, post})
	if after := p.build(Options{}); after.Built < 2 || after.Digest != before.Digest {
		t.Errorf("before %+v, after %+v", before, after)
	}
}

func TestDigestCoversPositionsAndTheGrid(t *testing.T) {
	a, b, record := []byte{1}, []byte{2}, []byte{3}
	sum := func(west, east []byte) (d digest) {
		d.add(+1, tileDigest(geom.Coord{}, west, record))
		d.add(+1, tileDigest(geom.Coord{I: 1}, east, record))
		return d
	}
	if sum(a, b) == sum(b, a) {
		t.Error("tiles can change places")
	}
	if meshDigest(geom.Grid{VoxelSize: 1}, sum(a, b), nil) == meshDigest(geom.Grid{VoxelSize: 2}, sum(a, b), nil) {
		t.Error("the world can change its scale")
	}
}
