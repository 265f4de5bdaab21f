package diff

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
	"navwatch/store"
)

func built(t *testing.T, settings string, objects ...testscene.Object) *Navmesh {
	t.Helper()
	path := teststore.Build(t, objects, settings).Path()
	g, err := store.Get(t.Context(), path, (*store.Reader).Generation)
	if err != nil {
		t.Fatal(err)
	}
	world, err := readNavmesh(path, g, "human")
	if err != nil {
		t.Fatal(err)
	}
	return world
}

func compare(t *testing.T, before, after *Navmesh) *Agent {
	t.Helper()
	a, err := Compare(t.Context(), before, after, 0)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// floor is open from below, and has its top at a height.
func floor(x0, z0, x1, z1, height float64) testscene.Object {
	a, b, c, d := geom.Vec{x0, height, z0}, geom.Vec{x0, height, z1}, geom.Vec{x1, height, z1}, geom.Vec{x1, height, z0}
	return testscene.Object{Name: "Floor", Triangles: [][3]geom.Vec{{a, b, c}, {a, c, d}}}
}

// expected is a region whose area is known to a tenth, and that is at a height.
type expected struct {
	change       Change
	way          string
	area, height float64
}

// demand also compares the other way round, which must give the opposite changes.
func demand(t *testing.T, before, after *Navmesh, want ...expected) {
	t.Helper()
	opposite := map[Change]Change{Lost: Gained, Gained: Lost, CutOff: Joined, Joined: CutOff, Repainted: Repainted}
	for _, a := range []*Agent{compare(t, before, after), compare(t, after, before)} {
		for i, w := range want {
			if len(a.Regions) != len(want) || !slices.ContainsFunc(a.Regions, func(r Region) bool {
				return r.Change == w.change && r.Way == w.way && math.Abs(r.Area-w.area) < w.area/10 && math.Abs(r.At[1]-w.height) < 0.1
			}) {
				t.Fatalf("want %v among %d regions, got %s", w, len(want), describe(a))
			}
			want[i].change = opposite[w.change]
		}
		if a.Differs() != (len(want) > 0) {
			t.Fatalf("the status is %q, with %s", a.Status, describe(a))
		}
	}
}

func describe(a *Agent) (text string) {
	for _, r := range a.Regions {
		text += fmt.Sprintf("\n%v %s %v at %v", r.Change, r.Way, r.Area, r.At)
	}
	return text
}

// subdivided returns the same surfaces with each triangle in three.
func subdivided(level testscene.Scene) (finer testscene.Scene) {
	for _, object := range level {
		var triangles [][3]geom.Vec
		for _, c := range object.Triangles {
			middle := geom.Mean(patch(c[:]))
			triangles = append(triangles, [3]geom.Vec{c[0], c[1], middle}, [3]geom.Vec{c[1], c[2], middle}, [3]geom.Vec{c[2], c[0], middle})
		}
		finer = append(finer, testscene.Object{Name: object.Name, Triangles: triangles})
	}
	return finer
}

func TestOtherTilesForTheSameLevelAreNoDifference(t *testing.T) {
	for seed := range uint64(6) {
		method := fmt.Sprintf("[build]\nmethod = %q\n", []string{"voxels", "bsp"}[seed%2])
		level := testscene.Random(seed, 24)
		demand(t, built(t, method, level...), built(t, method+"tile_size = 5.4", level...))
	}
}

func TestOtherTrianglesOrAnotherMethodAreNoDifference(t *testing.T) {
	level := testscene.Scene{floor(-9, -9, 9, 9, 0), floor(-5, -5, 3, 4, 3), testscene.Box("Crate", geom.Vec{1, 0, 1}, geom.Vec{4, 1, 5})}
	first := built(t, "", level...)
	demand(t, first, built(t, "", subdivided(level)...))
	demand(t, first, built(t, "build = {method = 'bsp', voxel_size = 0.1}", level...))
}

func TestAChangeCountsOnItsOwnStorey(t *testing.T) {
	for _, far := range []float64{0, 100_000} {
		ground, upper := floor(far, 0, far+20, 20, 0), floor(far, 0, far+20, 20, 4)
		post := testscene.Box("Post", geom.Vec{far + 11, 0, 12}, geom.Vec{far + 14, 3.5, 13})
		both := built(t, "", ground, upper)
		// The post straddles two borders, and only one of the builds has them.
		demand(t, both, built(t, "build = {tile_size = 30}", ground, upper, post), expected{Lost, "", 3.9 * 1.9, 0})
		demand(t, both, built(t, "", ground, floor(far, 0, far+20, 20, 4.5)), expected{Lost, "", 19.2 * 19.2, 4}, expected{Gained, "", 19.2 * 19.2, 4.5})
	}
}

func TestAWallCutsOffTheSmallerSide(t *testing.T) {
	ground, wall := floor(0, 0, 30, 10, 0), testscene.Box("Wall", geom.Vec{24, 0, -1}, geom.Vec{24.2, 3, 11})
	demand(t, built(t, "", ground), built(t, "", ground, wall), expected{CutOff, "both", 5 * 9.2, 0}, expected{Lost, "", 1.1 * 9.2, 0})
}

func TestANarrowDoorThatIsShutCountsThoughThereIsAWayRound(t *testing.T) {
	for method, width := range map[string]float64{"voxels": 1.05, "bsp": 0.83} {
		wall := func(from, to float64) testscene.Object {
			return testscene.Box("Wall", geom.Vec{5, 0, from}, geom.Vec{5.05, 3, to})
		}
		settings := fmt.Sprintf("build = {method = %q}", method)
		doorway := testscene.Scene{floor(0, 0, 10, 12, 0), wall(-1, 3.1), wall(3.1+width, 8)}
		a := compare(t, built(t, settings, doorway...), built(t, settings, append(doorway, wall(3, 5))...))
		if len(a.Regions) != 1 || a.Regions[0].Change != Lost || a.Regions[0].Area > 0.5 {
			t.Errorf("%s: got %s", method, describe(a))
		}
	}
}

func TestAThinPoleCounts(t *testing.T) {
	ground, pole := floor(0, 0, 10, 10, 0), testscene.Box("Pole", geom.Vec{5.03, 0, 5.03}, geom.Vec{5.05, 3, 5.05})
	for _, settings := range []string{"", "build = {method = 'bsp'}", "agent = [{radius = 0.3}]\nbuild = {voxel_size = 0.2}"} {
		if a := compare(t, built(t, settings, ground), built(t, settings, ground, pole)); len(a.Regions) != 1 || a.Regions[0].Change != Lost {
			t.Errorf("%q: got %s", settings, describe(a))
		}
	}
}

func TestAnIslandAtTheLeastAreaMayComeAndGo(t *testing.T) {
	const exact = "[build]\nmethod = 'bsp'\n"
	ground := floor(0, 0, 10, 10, 0)
	kept := built(t, exact, ground, floor(2, 2, 3.82, 3.82, 3))
	demand(t, kept, built(t, exact, ground, floor(2, 2, 3.78, 3.78, 3)))
	demand(t, kept, built(t, exact, ground), expected{Lost, "", 1.04, 3})
	demand(t, kept, built(t, exact+"min_island_area = 1.1", ground, floor(2, 2, 3.82, 3.82, 3)), expected{Lost, "", 1.04, 3})
}

func TestLinksCountAsWays(t *testing.T) {
	level := testscene.Scene{floor(0, 0, 20, 10, 0), floor(0, 0, 5, 10, 3)}
	link := func(from, to string, twoWay bool) *Navmesh {
		return built(t, fmt.Sprintf("link = [{from = %s, to = %s, two_way = %v}]", from, to, twoWay), level...)
	}
	const below, above, deck = "[7, 0, 5]", "[4, 3, 5]", 4.2 * 9.2
	ladder, up, down, none := link(below, above, true), link(below, above, false), link(above, below, false), built(t, "", level...)
	demand(t, ladder, none, expected{CutOff, "both", deck, 3})
	demand(t, ladder, up, expected{CutOff, "out", deck, 3})
	demand(t, ladder, down, expected{CutOff, "in", deck, 3})
	demand(t, up, none, expected{CutOff, "in", deck, 3})
	demand(t, up, down, expected{CutOff, "in", deck, 3}, expected{Joined, "out", deck, 3})
	demand(t, down, built(t, "agent = [{max_drop = 4}]", level...))
}

func TestTheLossOfASteppingStoneCutsOffWhatIsBeyond(t *testing.T) {
	const drops = "agent = [{max_drop = 3.5}]"
	top, ledge, pit := floor(0, 0, 20, 10, 6), floor(20, 0, 24, 10, 3), floor(24, 0, 30, 10, 0)
	demand(t, built(t, drops, top, ledge, pit), built(t, drops, top, pit), expected{CutOff, "in", 5.2 * 9.2, 0}, expected{Lost, "", 3.2 * 9.2, 3})
}

func TestRepaintedGround(t *testing.T) {
	const pond = "volume = [{area = 'water', shape = 'cylinder', center = [10, 0, 10], radius = 4, height = 2}]\n"
	ground := floor(0, 0, 20, 20, 0)
	wet := built(t, pond+"area = [{name = 'water', cost = 2}]", ground)
	demand(t, built(t, "", ground), wet, expected{Repainted, "", 16 * math.Pi, 0})
	demand(t, wet, built(t, pond+"area = [{name = 'mud', cost = 3}, {name = 'water', cost = 2}]\nbuild = {tile_size = 5}", ground))
}

// The areas of the two navmeshes are worked out with no clipping, so they check it.
func TestGainedLessLostIsTheChangeInArea(t *testing.T) {
	for seed := range uint64(4) {
		level, rng := testscene.Random(seed, 24), rand.New(rand.NewPCG(seed, 1))
		a := compare(t, built(t, "", level...), built(t, "", level.Edited(rng, 24).Edited(rng, 24).Edited(rng, 24)...))
		slivers := a.NewArea - a.OldArea - (a.Areas[Gained] - a.Areas[Lost])
		if !a.Differs() || math.Abs(slivers) > 0.5+(a.Areas[Gained]+a.Areas[Lost])/20 {
			t.Errorf("seed %d: from %v to %v with %s", seed, a.OldArea, a.NewArea, describe(a))
		}
	}
}

func TestThePictureShowsChangesUnderARoof(t *testing.T) {
	roof := floor(0, 0, 20, 20, 4)
	a := compare(t, built(t, "", roof, floor(0, 0, 8, 20, 0)), built(t, "", roof, floor(16, 0, 20, 20, 0)))
	var file bytes.Buffer
	if err := (&Result{Agents: []*Agent{a}}).WritePNG(&file); err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	pixels, middle := map[color.Color]float64{}, img.Bounds().Max.Div(2)
	for x := range img.Bounds().Dx() {
		if c := img.At(x, middle.Y); c == colors[Lost] && x < middle.X || c == colors[Gained] && x > middle.X {
			pixels[c]++
		}
	}
	if ratio := pixels[colors[Lost]] / pixels[colors[Gained]]; !(math.Abs(ratio-7.2/3.2) < 0.2) {
		t.Errorf("a row has the pixels %v", pixels)
	}
}
