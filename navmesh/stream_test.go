package navmesh_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"

	"navwatch/build"
	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
	"navwatch/navmesh"
)

// smallTiles gives a level of 64 across some hundreds of tiles, in several blocks of the index.
const smallTiles, levelSize = "[build]\ntile_size = 3.2\n", 64

var levels = flag.Uint64("levels", 5, "how many random levels a stream is tried on")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func anywhere(r *rand.Rand) [3]float64 {
	return [3]float64{1.1 * levelSize * (r.Float64() - 0.5), 4*r.Float64() - 1, 1.1 * levelSize * (r.Float64() - 0.5)}
}

type verdict struct {
	generation uint64
	text       string
}

var areas = []string{"road", "mud", "water"}

// designed returns settings with areas, generated links, and placed ones of any length.
func designed(r *rand.Rand) string {
	text := smallTiles + "[[agent]]\nname = 'human'\nmax_drop = 3\nmax_jump = 1.5\n[[area]]\nname = 'mud'\ncost = 3\n"
	for i := range 9 {
		at, width := anywhere(r), 1+12*r.Float64()
		text += volume(areas[i%len(areas)], at[0], at[2], width, []float64{width, 2 * levelSize}[min(1, i/7)])
	}
	for range 12 {
		from, to := anywhere(r), anywhere(r)
		text += fmt.Sprintf("[[link]]\nfrom = [%v, 0.8, %v]\nto = [%v, 0.8, %v]\ntwo_way = %v\n", from[0], from[2], to[0], to[2], r.IntN(2) == 0)
		text += []string{"", "cost = 1\n", "cost = 40\n"}[r.IntN(3)]
	}
	return text
}

// anyFilteredQuestion is anyQuestion for a designed level.
func anyFilteredQuestion(r *rand.Rand) func(*navmesh.Mesh) verdict {
	ask, filter := anyQuestion(r), navmesh.Filter{Costs: map[string]float64{areas[r.IntN(2)]: []float64{0.7, 1, 1, 6}[r.IntN(4)]}}
	for _, area := range append(areas[:3:3], "ground") {
		if r.IntN(4) == 0 {
			filter.Avoid = append(filter.Avoid, area)
		}
	}
	return func(m *navmesh.Mesh) verdict { return ask(must(m.With(filter))) }
}

// anyQuestion returns a query of any kind.
func anyQuestion(r *rand.Rand) func(*navmesh.Mesh) verdict {
	kind, a, b, radius, seed := r.IntN(17), anywhere(r), anywhere(r), 20*r.Float64(), r.Uint64()
	return func(m *navmesh.Mesh) verdict {
		e, inf := m.DefaultExtents(), math.Inf(1)
		return verdict{m.Generation(), fmt.Sprint(kind, a, b, [...]func() string{
			func() string { return fmt.Sprint(m.Nearest(a, e)) },
			func() string { return fmt.Sprint(m.Nearest([3]float64{3 * a[0], 20, a[2]}, [3]float64{inf, inf, inf})) },
			func() string { return fmt.Sprint(m.Path(a, b, e)) },
			func() string { return fmt.Sprint(m.GroundPath(a, b, e)) },
			func() string {
				return fmt.Sprint(m.FindPath(context.Background(), navmesh.PathRequest{From: a, Goals: [][3]float64{b, {b[2], 0, a[0]}}, MaxWork: int(seed % 999)}))
			},
			func() string {
				return fmt.Sprint(m.FindPath(context.Background(), navmesh.PathRequest{From: a, Goals: [][3]float64{b}, MaxLength: 2 * radius}))
			},
			func() string { return fmt.Sprint(m.Connected(a, b, e)) },
			func() string {
				island, _ := m.Island(a, e)
				nearest, found := m.NearestOnIsland(island, b, [3]float64{radius, radius, radius})
				return fmt.Sprint(island, nearest, found)
			},
			func() string { return fmt.Sprint(m.FirstBlocked(append(m.Path(a, b, e).Points, a))) },
			func() string { return fmt.Sprint(m.Raycast(a, b, e)) },
			func() string { return fmt.Sprint(m.Move(a, b, e)) },
			func() string { return fmt.Sprint(m.NearestWall(a, radius, e)) },
			func() string { return fmt.Sprint(m.Ground(a)) },
			func() string { return fmt.Sprint(m.Random(seed)) },
			func() string { return fmt.Sprint(m.RandomNear(a, radius, seed)) },
			func() string { return fmt.Sprint(m.TilesNear(a, radius)) },
			func() string {
				t, found := m.Tile(m.TileAt(a))
				t.BuildTime = 0
				return fmt.Sprint(t, found)
			},
		}[kind]())}
	}
}

func TestAStreamAnswersAsTheWholeMesh(t *testing.T) {
	t.Parallel()
	for seed := range *levels {
		r, settings, question := rand.New(rand.NewPCG(seed, 0)), smallTiles, anyQuestion
		if seed > 2 {
			settings, question = designed(r), anyFilteredQuestion
		}
		s := teststore.Build(t, testscene.Random(seed, levelSize), settings)
		whole, stream, refused := must(navmesh.Load(s, "")), must(navmesh.NewStream(s, "")), 0
		for range 200 {
			ask := question(r)
			check(stream.Follow(navmesh.Sphere{Center: anywhere(r), Radius: 15 * r.Float64()}))
			if got, err := navmesh.QueryLoaded(stream, ask); errors.Is(err, navmesh.ErrNotLoaded) {
				refused++
			} else if err != nil || got != ask(whole) {
				t.Fatalf("seed %d, without loading: %v, %v\nwant %v", seed, got, err, ask(whole))
			}
			if got, err := navmesh.Query(stream, ask); err != nil || got != ask(whole) {
				t.Fatalf("seed %d: %v, %v\nwant %v", seed, got, err, ask(whole))
			}
			if _, err := navmesh.QueryLoaded(stream, ask); err != nil {
				t.Fatalf("seed %d: the query's tiles did not stay: %v\n%v", seed, err, ask(whole))
			}
		}
		if refused == 0 || refused == 200 {
			t.Errorf("seed %d: %d queries needed more tiles", seed, refused)
		}
	}
}

func TestStreamsAndRefreshedMeshesKeepUpWithSavesAndGC(t *testing.T) {
	t.Parallel()
	project, scene := teststore.New(t, smallTiles), testscene.Random(5, levelSize)
	s := project.Build(scene)
	refreshed, stream := must(navmesh.Load(s, "")), must(navmesh.NewStream(s, ""))
	wholes := map[uint64]*navmesh.Mesh{1: refreshed}

	type asked struct {
		ask func(*navmesh.Mesh) verdict
		got verdict
	}
	var answers [2][]asked
	ctx, stop := context.WithCancel(t.Context())
	var players sync.WaitGroup
	defer players.Wait()
	defer stop()
	for i := range answers {
		players.Go(func() {
			for r := rand.New(rand.NewPCG(uint64(i), 1)); ctx.Err() == nil; {
				ask := anyQuestion(r)
				got, err := navmesh.Query(stream, ask)
				if err = errors.Join(err, stream.Follow(navmesh.Sphere{Center: anywhere(r), Radius: 6})); err != nil {
					t.Error(err)
					return
				}
				answers[i] = append(answers[i], asked{ask, got})
			}
		})
	}
	r := rand.New(rand.NewPCG(9, 0))
	for save := range 16 {
		scene = scene.Edited(r, levelSize)
		project.Build(scene)
		if save%4 == 3 {
			must(build.GC(t.Context(), s.Path(), build.Options{}))
		}
		before, whole := refreshed, must(navmesh.Load(s, ""))
		refreshed, wholes[whole.Generation()] = must(refreshed.Refresh()), whole
		if want := differing(before, whole); !slices.Equal(refreshed.ChangedSince(before), want) || !slices.Equal(refreshed.Tiles(), whole.Tiles()) {
			t.Fatalf("save %d changed %v, want %v", save, refreshed.ChangedSince(before), want)
		}
		for _, ask := range []func(*navmesh.Mesh) [][2]int{before.ChangedSince, func(m *navmesh.Mesh) [][2]int { return m.ChangedSince(before) }} {
			if got := must(navmesh.Query(must(navmesh.NewStream(s, "")), ask)); !slices.Equal(got, whole.ChangedSince(before)) {
				t.Fatalf("in a query, save %d changed %v, want %v", save, got, whole.ChangedSince(before))
			}
		}
		for range 30 {
			if ask := anyQuestion(r); ask(refreshed) != ask(whole) {
				t.Fatalf("after save %d: %v\nwant %v", save, ask(refreshed), ask(whole))
			}
		}
	}
	stop()
	players.Wait()
	for _, a := range slices.Concat(answers[:]...) {
		if want := a.ask(wholes[a.got.generation]); a.got != want {
			t.Fatalf("%v\nwant %v", a.got, want)
		}
	}
	must(stream.Refresh())
	if stream.Generation() != refreshed.Generation() || must(refreshed.Refresh()) != refreshed {
		t.Errorf("the stream is at generation %d of %d, or a refresh with no build made a new mesh", stream.Generation(), refreshed.Generation())
	}
}

// differing compares the meshes' tiles one by one.
func differing(a, b *navmesh.Mesh) (tiles [][2]int) {
	for j := -levelSize; j < levelSize; j++ {
		for i := -levelSize; i < levelSize; i++ {
			x, _ := a.Tile([2]int{i, j})
			y, _ := b.Tile([2]int{i, j})
			if x.Polygons+y.Polygons > 0 && x.Version != y.Version {
				tiles = append(tiles, [2]int{i, j})
			}
		}
	}
	return tiles
}

func TestAMeshFollowsAStoreThatIsMadeAnewWithOtherSettings(t *testing.T) {
	first, second := teststore.Build(t, testscene.Random(1, 24), smallTiles), teststore.Build(t, testscene.Random(2, 24), "up = 'z'")
	mesh, stream := must(navmesh.Load(first, "")), must(navmesh.NewStream(first, ""))
	check(stream.Follow(navmesh.Sphere{Radius: 100}))
	check(os.Rename(second.Path(), first.Path()))
	want := must(navmesh.Load(first, ""))
	if got := must(mesh.Refresh()); got.Generation() != mesh.Generation() || !slices.Equal(got.Tiles(), want.Tiles()) {
		t.Errorf("generation %d has the tiles %v", got.Generation(), got.Tiles())
	}
	if !must(stream.Refresh()) || stream.Loaded() != len(want.Tiles()) {
		t.Errorf("the stream holds %d tiles of %d", stream.Loaded(), len(want.Tiles()))
	}
}

func TestTilesNearMatchAScanOfAllTiles(t *testing.T) {
	t.Parallel()
	mesh, r := load(t, testscene.Random(3, levelSize), smallTiles), rand.New(rand.NewPCG(1, 0))
	all := mesh.Tiles()
	for range 500 {
		centre, radius := anywhere(r), []float64{0, 1, 3.2, 10 * r.Float64(), 60 * r.Float64(), 1e300}[r.IntN(6)]
		centre[1] *= 3
		if r.IntN(3) == 0 {
			centre = all[r.IntN(len(all))].Bounds[r.IntN(2)]
		}
		distance := func(t navmesh.TileInfo) float64 {
			var gap geom.Vec
			for axis := range gap {
				gap[axis] = max(0, t.Bounds[0][axis]-centre[axis], centre[axis]-t.Bounds[1][axis])
			}
			return gap.Length()
		}
		got := mesh.TilesNear(centre, radius)
		for _, tile := range all {
			if listed := slices.Contains(got, tile); listed && distance(tile) > radius+1e-6 || !listed && distance(tile) <= radius {
				t.Fatalf("within %v of %v, tile %v is %v away", radius, centre, tile.Tile, distance(tile))
			}
		}
		for i := 1; i < len(got); i++ {
			if got[i] == got[i-1] || distance(got[i]) < distance(got[i-1])-1e-9 {
				t.Fatalf("around %v, tile %v is out of order", centre, got[i].Tile)
			}
		}
	}
	if got := mesh.TilesNear([3]float64{math.NaN()}, 5); len(got)+len(mesh.TilesNear([3]float64{}, math.NaN())) > 0 {
		t.Errorf("a sphere of NaN touches %v", got)
	}
}

var plain = testscene.Scene{testscene.Box("floor", geom.Vec{-50, -1, -50}, geom.Vec{50, 0, 50})}

func TestAStreamHoldsItsSpheresAndAPlayerOnABorderReadsNothing(t *testing.T) {
	s := teststore.Build(t, plain, smallTiles)
	whole, stream := must(navmesh.Load(s, "")), must(navmesh.NewStream(s, ""))
	players := []navmesh.Sphere{{[3]float64{-30, 0, 0}, 8}, {[3]float64{30, 6, 0}, 8}}
	check(stream.Follow(players...))
	low, high := whole.TilesNear(players[0].Center, 8), whole.TilesNear(players[1].Center, 8)
	if stream.Loaded() != len(low)+len(high) || len(high) >= len(low) {
		t.Errorf("%d tiles are loaded for spheres of %d and %d", stream.Loaded(), len(low), len(high))
	}
	pace := func(x float64) error { return stream.Follow(navmesh.Sphere{Center: [3]float64{x, 0, 0}, Radius: 8}) }
	check(errors.Join(pace(-1), pace(1), os.Remove(s.Path())))
	if most := len(whole.TilesNear([3]float64{1, 0, 0}, 8+3.2)); stream.Loaded() > most {
		t.Errorf("%d tiles are loaded, want at most %d", stream.Loaded(), most)
	}
	if err := errors.Join(pace(-1), pace(1), pace(-1)); err != nil {
		t.Errorf("pacing read the store: %v", err)
	}
	if pace(20) == nil {
		t.Error("walking on without a store is no error")
	}
}

func TestRefreshReportsAGenerationThatAQueryMovedToAndFollowsThePlayersThere(t *testing.T) {
	project, player := teststore.New(t, smallTiles), navmesh.Sphere{Center: [3]float64{60, 0, 0}, Radius: 5}
	stream := must(navmesh.NewStream(project.Build(plain), ""))
	check(stream.Follow(player))
	s := project.Build(append(plain[:1:1], testscene.Box("annex", geom.Vec{55, -1, -5}, geom.Vec{65, 0, 5})))
	must(navmesh.Query(stream, func(m *navmesh.Mesh) []navmesh.Location { return m.Ground([3]float64{}) }))
	if stream.Generation() != 2 || !must(stream.Refresh()) || must(stream.Refresh()) {
		t.Errorf("generation %d was not reported exactly once", stream.Generation())
	}
	if want := len(must(navmesh.Load(s, "")).TilesNear(player.Center, player.Radius)); stream.Loaded() != want || want == 0 {
		t.Errorf("%d tiles are loaded, want %d", stream.Loaded(), want)
	}
}

func TestAQueryLoadsLittleMoreThanItCrosses(t *testing.T) {
	s := teststore.Build(t, append(plain[:1:1], testscene.Box("roof", geom.Vec{-43, 2.5, -43}, geom.Vec{-40, 3, -40})), smallTiles)
	roof, far, e := [3]float64{-41, 3, -41}, [3]float64{40, 0, 37}, [3]float64{1, 1, 1}
	for name, c := range map[string]struct {
		from, to [3]float64
		status   navmesh.Status
		most     int
	}{
		"across":         {[3]float64{-41, 0, -41}, far, navmesh.Complete, 200},
		"from an island": {roof, far, navmesh.Partial, 100},
		"to an island":   {far, roof, navmesh.Partial, 300},
	} {
		stream := must(navmesh.NewStream(s, ""))
		path := must(navmesh.Query(stream, func(m *navmesh.Mesh) navmesh.Path { return m.Path(c.from, c.to, e) }))
		if path.Status != c.status || stream.Loaded() > c.most {
			t.Errorf("%s: %s, with %d of 1024 tiles", name, path.Status, stream.Loaded())
		}
	}
}

// winding returns a floor on which walls lead the way from one corner to the next up and down all its lanes.
func winding(lanes int) (scene testscene.Scene, from, to [3]float64) {
	side := 3 * float64(lanes)
	scene = testscene.Scene{testscene.Box("floor", geom.Vec{0, -1, 0}, geom.Vec{side, 0, side})}
	for i := 1; i < lanes; i++ {
		x, gap := 3*float64(i), 3*float64(i%2)
		scene = append(scene, testscene.Box(fmt.Sprint("wall", i), geom.Vec{x - 0.1, 0, 3 - gap}, geom.Vec{x + 0.1, 3, side - gap}))
	}
	return scene, [3]float64{1.5, 0, 1.5}, [3]float64{side - 1.5, 0, 1.5}
}

func TestAQuerySearchesOnceHoweverManyTilesItLoads(t *testing.T) {
	scene, from, to := winding(12)
	s := teststore.Build(t, scene, smallTiles+volume("mud", 18, 18, 2, 2))
	for _, filter := range []navmesh.Filter{{}, {Costs: map[string]float64{"mud": 9}}, {Avoid: []string{"mud"}}} {
		stream, calls := must(navmesh.NewStream(s, "")), 0
		ask := func(m *navmesh.Mesh) string {
			calls++
			return fmt.Sprint(must(m.With(filter)).Path(from, to, m.DefaultExtents()))
		}
		if got := must(navmesh.Query(stream, ask)); calls != 1 || stream.Loaded() < 50 || got != ask(must(navmesh.Load(s, ""))) {
			t.Errorf("%+v: %d calls loaded %d tiles, and gave %s", filter, calls, stream.Loaded(), got)
		}
	}
}

func TestAQueryEndsWithOneGenerationThoughABuildInterruptsEachTry(t *testing.T) {
	scene, from, to := winding(8)
	project, calls := teststore.New(t, smallTiles), 0
	stream := must(navmesh.NewStream(project.Build(scene), ""))
	ask := func(m *navmesh.Mesh) verdict {
		return verdict{m.Generation(), fmt.Sprint(m.Path(from, to, m.DefaultExtents()))}
	}
	wants := map[uint64]verdict{}
	got := must(navmesh.Query(stream, func(m *navmesh.Mesh) verdict {
		if calls++; calls > 10 {
			t.Fatal("the query does not end")
		}
		m.Ground(from)
		z := 3 + float64(calls)
		want := ask(must(navmesh.Load(project.Build(append(scene, testscene.Box("crate", geom.Vec{3, 0, z}, geom.Vec{4.5, 1, z + 1}))), "")))
		wants[want.generation] = want
		return ask(m)
	}))
	if calls == 1 || got != wants[got.generation] {
		t.Errorf("%d calls gave %v, want %v", calls, got, wants[got.generation])
	}
}

func TestAQueryKeepsItsTilesThoughAnotherHasLoadedMeanwhile(t *testing.T) {
	stream := must(navmesh.NewStream(teststore.Build(t, plain, smallTiles), ""))
	pathAt := func(z float64) func(*navmesh.Mesh) navmesh.Status {
		return func(m *navmesh.Mesh) navmesh.Status {
			return m.Path([3]float64{-20, 0, z}, [3]float64{20, 0, -z}, m.DefaultExtents()).Status
		}
	}
	must(navmesh.Query(stream, func(m *navmesh.Mesh) navmesh.Status {
		must(navmesh.Query(stream, pathAt(20)))
		return pathAt(-20)(m)
	}))
	for _, z := range []float64{20, -20} {
		if status, err := navmesh.QueryLoaded(stream, pathAt(z)); status != navmesh.Complete {
			t.Errorf("the path from %v is %q, %v", z, status, err)
		}
	}
}

// BenchmarkWindingPath compares a stream that holds no tile with loading the whole navmesh for one path.
func BenchmarkWindingPath(b *testing.B) {
	for _, lanes := range []int{20, 200} {
		scene, from, to := winding(lanes)
		s := teststore.Build(b, scene, "")
		ask := func(m *navmesh.Mesh) navmesh.Path { return m.Path(from, to, m.DefaultExtents()) }
		b.Run(fmt.Sprint("stream/", lanes), func(b *testing.B) {
			for b.Loop() {
				must(navmesh.Query(must(navmesh.NewStream(s, "")), ask))
			}
		})
		b.Run(fmt.Sprint("whole/", lanes), func(b *testing.B) {
			for b.Loop() {
				ask(must(navmesh.Load(s, "")))
			}
		})
	}
}
