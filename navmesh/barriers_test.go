package navmesh_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
	"navwatch/navmesh"
	"navwatch/store"
)

var blockedLevels = flag.Uint64("blocked-levels", 3, "how many random levels get doors and obstacles")

const blockedSettings = "[build]\ntile_size = 6.4\nmin_island_area = 0\n"

// fences returns long boxes that stand on a mesh's ground, as obstacles and as objects.
func fences(r *rand.Rand, m *navmesh.Mesh, count int) (obstacles []navmesh.Obstacle, objects testscene.Scene) {
	for i := range count {
		at, _ := m.Random(r.Uint64())
		o := navmesh.Obstacle{Shape: "box", Center: at.Point, Size: [3]float64{1 + 11*r.Float64(), 5, 0.1 + r.Float64()}, Yaw: 360 * r.Float64()}
		if r.IntN(4) == 0 { // its outline runs along a tile's border
			o.Yaw, o.Center[2] = 0, 6.4*math.Round(o.Center[2]/6.4)+0.4+o.Size[2]/2
		}
		half := geom.Vec(o.Size).Scale(0.5)
		object := testscene.Box(fmt.Sprint("Fence", i/2), half.Scale(-1), half)
		sin, cos := geom.SinCos(o.Yaw)
		for n := range object.Triangles {
			for k, v := range object.Triangles[n] {
				object.Triangles[n][k] = geom.Vec{v[0]*cos + v[2]*sin, v[1], v[2]*cos - v[0]*sin}.Add(o.Center)
			}
		}
		obstacles, objects = append(obstacles, o), append(objects, object)
	}
	return obstacles, objects
}

func grownBy(obstacles []navmesh.Obstacle, by float64) []navmesh.Obstacle {
	obstacles = slices.Clone(obstacles)
	for i := range obstacles {
		for axis, size := range obstacles[i].Size {
			obstacles[i].Size[axis] = max(0.01, size+2*by)
		}
	}
	return obstacles
}

func mustGet[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func withFences(t *testing.T, scene testscene.Scene, role string) *store.Store {
	t.Helper()
	return teststore.New(t, blockedSettings, "[[source.rule]]", "object = 'Fence*'", "role = '"+role+"'").Build(scene)
}

// lengthOf is infinite if there is no way.
func lengthOf(m *navmesh.Mesh, from, to [3]float64) float64 {
	if path := m.Path(from, to, [3]float64{0.3, 0.3, 0.3}); path.Status == navmesh.Complete {
		return path.Cost
	}
	return math.Inf(1)
}

// everyAnswer puts each kind of query to a mesh.
func everyAnswer(m *navmesh.Mesh, from, to [3]float64) string {
	e := m.DefaultExtents()
	return fmt.Sprint(m.GroundPath(from, to, e), m.Raycast(from, to, e), m.Ground(to)) + fmt.Sprint(m.Nearest(to, e)) +
		fmt.Sprint(m.Move(from, to, e)) + fmt.Sprint(m.NearestWall(from, 5, e)) + fmt.Sprint(m.RandomNear(from, 4, 1)) + fmt.Sprint(m.Random(2))
}

// A builder simplifies outlines, so a gap that is within tolerance of the agent's width may go either way. The rebuilt
// mesh must therefore lie between the views whose shapes are that much smaller and larger.
func TestDoorsAndObstaclesMatchARebuild(t *testing.T) {
	t.Parallel()
	const tolerance = 0.2
	cutOff, longer, undecided, pairs := 0, 0, 0, 0
	for seed := range *blockedLevels {
		r, scene := rand.New(rand.NewPCG(seed, 1)), testscene.Random(seed, 20)
		plain := mustGet(navmesh.Load(teststore.Build(t, scene, blockedSettings), ""))
		obstacles, objects := fences(r, plain, 10)
		rebuilt := mustGet(navmesh.Load(withFences(t, slices.Concat(scene, objects), "obstacle"), ""))
		withDoors := withFences(t, slices.Concat(scene, objects), "door")
		open, stream := mustGet(navmesh.Load(withDoors, "")), mustGet(navmesh.NewStream(withDoors, ""))
		shut := navmesh.Filter{Closed: []string{"Fence0", "Fence1", "Fence2", "Fence3", "Fence4"}}
		closed, blocked := mustGet(open.With(shut)), mustGet(plain.With(navmesh.Filter{Obstacles: obstacles}))
		smaller := mustGet(blocked.With(navmesh.Filter{Obstacles: grownBy(obstacles, -tolerance)}))
		larger := mustGet(blocked.With(navmesh.Filter{Obstacles: grownBy(obstacles, tolerance)}))
		reopened, cleared := mustGet(closed.With(navmesh.Filter{})), mustGet(larger.With(navmesh.Filter{}))
		for range 60 {
			start, _ := larger.Random(r.Uint64())
			goal, _ := larger.Random(r.Uint64())
			from, to := start.Point, goal.Point
			least, most := lengthOf(smaller, from, to), lengthOf(larger, from, to)
			for name, m := range map[string]*navmesh.Mesh{"rebuilt": rebuilt, "closed": closed, "blocked": blocked} {
				if got := lengthOf(m, from, to); got < 0.98*least-tolerance || got > 1.02*most+tolerance {
					t.Errorf("seed %d: %v to %v is %.2f long on the %s mesh, and not from %.2f to %.2f", seed, from, to, got, name, least, most)
				}
			}
			want := everyAnswer(plain, from, to)
			if everyAnswer(open, from, to) != want || everyAnswer(reopened, from, to) != want || everyAnswer(cleared, from, to) != want {
				t.Errorf("seed %d: open doors or removed obstacles change an answer from %v to %v", seed, from, to)
			}
			streamed := mustGet(navmesh.Query(stream, func(m *navmesh.Mesh) string { return everyAnswer(mustGet(m.With(shut)), from, to) }))
			if want := everyAnswer(closed, from, to); streamed != want {
				t.Errorf("seed %d: a stream answers\n%s, and the whole mesh\n%s", seed, streamed, want)
			}
			check(stream.Follow())
			switch before := lengthOf(plain, from, to); {
			case most > least+5:
				undecided++
			case math.IsInf(least, 1) && least > before:
				cutOff++
			case least > before+1:
				longer++
			}
			pairs++
		}
	}
	if cutOff == 0 || longer == 0 || undecided > pairs/3 {
		t.Errorf("of %d pairs, %d were cut off, %d made longer and %d undecided", pairs, cutOff, longer, undecided)
	}
}

func floorAt(name string, height, side float64) testscene.Object {
	return testscene.Box(name, geom.Vec{0, height - 0.2, 0}, geom.Vec{side, height, side})
}

func crateAt(x, y, z float64) navmesh.Obstacle {
	return navmesh.Obstacle{Shape: "box", Center: [3]float64{x, y + 0.5, z}, Size: [3]float64{1, 1, 1}}
}

func TestAnObstacleBlocksOnlyWhereTheAgentWouldTouchIt(t *testing.T) {
	t.Parallel()
	ramp := testscene.Object{Name: "Ramp", Triangles: [][3]geom.Vec{{{20, 0, 0}, {20, 0, 4}, {32, 6, 4}}, {{20, 0, 0}, {32, 6, 4}, {32, 6, 0}}}}
	m := mustGet(navmesh.Load(teststore.Build(t, testscene.Scene{floorAt("Floor", 0, 10), floorAt("Upper", 3, 10), ramp}, ""), ""))
	view := mustGet(m.With(navmesh.Filter{Obstacles: []navmesh.Obstacle{
		{Shape: "cylinder", Center: [3]float64{2, 1.5, 2}, Radius: 0.5, Height: 3},
		crateAt(5, 3, 5),
		crateAt(8, 1.7, 8),
		{Shape: "box", Center: [3]float64{26, 4, 2}, Size: [3]float64{20, 0.2, 8}},
	}}))
	for at, want := range map[[3]float64]bool{
		{2, 0, 2.85}: false, {2, 0, 2.96}: true, {2, 3, 2}: true, {5, 0, 5}: true, {5.85, 3, 5}: false, {8, 0, 8}: false, {8, 3, 8}: true,
		{24, 2, 2}: true, {24.4, 2.2, 2}: false, {28, 4, 2}: false, {28.4, 4.2, 2}: true,
	} {
		if _, found := view.Nearest(at, [3]float64{0, 0.2, 0}); found != want {
			t.Errorf("there is ground at %v: %v", at, found)
		}
	}
}

func TestAClosedVaultIsKnownWithoutLoadingTheWorld(t *testing.T) {
	t.Parallel()
	scene := testscene.Scene{floorAt("Floor", 0, 100), testscene.Box("Tower", geom.Vec{80, 0, 80}, geom.Vec{84, 3, 84})}
	scene = append(scene, testscene.Box("Fence", geom.Vec{0, 0, 5}, geom.Vec{5, 2, 5.1}), testscene.Box("Fence", geom.Vec{5, 0, 0}, geom.Vec{5.1, 2, 5}))
	const links = "[[link]]\nname = 'chute'\nfrom = [90, 0, 90]\nto = [2, 0, 2]\ntwo_way = false\n"
	s := teststore.New(t, blockedSettings+links, "[[source.rule]]", "object = 'Fence'", "role = 'door'").Build(scene)
	outside, inside := [3]float64{9, 0, 3}, [3]float64{3, 0, 3}
	ask := func(from, to [3]float64, closed ...string) (navmesh.Status, int) {
		stream := mustGet(navmesh.NewStream(s, ""))
		return mustGet(navmesh.Query(stream, func(m *navmesh.Mesh) navmesh.Status {
			return mustGet(m.With(navmesh.Filter{Closed: closed})).Path(from, to, m.DefaultExtents()).Status
		})), stream.Loaded()
	}
	for _, ends := range [2][2][3]float64{{outside, inside}, {inside, outside}} {
		if status, loaded := ask(ends[0], ends[1], "Fence", "chute"); status != navmesh.Partial || loaded > 20 {
			t.Errorf("the path from %v is %s, after loading %d of 256 tiles", ends[0], status, loaded)
		}
	}
	if status, _ := ask(outside, inside, "Fence"); status != navmesh.Complete {
		t.Errorf("the path through the distant chute is %s", status)
	}
}

func TestAJumpDoesNotPassThroughAnObstacle(t *testing.T) {
	t.Parallel()
	scene := testscene.Scene{floorAt("Near", 0, 5), floorAt("Far", 0, 5).Moved(geom.Vec{7, 0, 0})}
	m := mustGet(navmesh.Load(teststore.Build(t, scene, "[[agent]]\nmax_jump = 2.5\n"), ""))
	for height, passes := range map[float64]bool{1: false, 3: true, -1.5: true} {
		sheet := navmesh.Obstacle{Shape: "box", Center: [3]float64{6, height, 2.5}, Size: [3]float64{0.1, 2, 9}}
		if length := lengthOf(mustGet(m.With(navmesh.Filter{Obstacles: []navmesh.Obstacle{sheet}})), [3]float64{2, 0, 2}, [3]float64{10, 0, 2}); length < 20 != passes {
			t.Errorf("with a sheet at the height %v, the way is %v long", height, length)
		}
	}
}

func TestBarriersChangeUnderQueriesAndSurviveRefresh(t *testing.T) {
	t.Parallel()
	project := teststore.New(t, blockedSettings, "[[source.rule]]", "object = 'Fence'", "role = 'door'")
	fence := testscene.Box("Fence", geom.Vec{16, 0, 0}, geom.Vec{16.1, 2, 30})
	m := mustGet(navmesh.Load(project.Build(testscene.Scene{floorAt("Floor", 0, 30), fence}), ""))
	var b navmesh.Barriers
	b.Close("Fence")
	var readers sync.WaitGroup
	for range 2 {
		readers.Go(func() {
			for range 100 {
				if length := lengthOf(mustGet(b.On(m)), [3]float64{1, 0, 1}, [3]float64{29, 0, 1}); !math.IsInf(length, 1) {
					t.Errorf("a path of %v leads through the door", length)
				}
			}
		})
	}
	for i := range 200 {
		check(b.Put(uint64(i%7), crateAt(3+float64(i%23), 0, 8+float64(i%17))))
		b.Remove(uint64(i % 5))
		mustGet(b.On(m))
	}
	readers.Wait()
	for id := range uint64(7) {
		b.Remove(id)
	}
	before := mustGet(b.On(m))
	check(b.Put(9, crateAt(3, 0, 6.4)))
	after := mustGet(b.On(m))
	if changed := after.ChangedSince(before); !reflect.DeepEqual(changed, [][2]int{{0, 0}, {0, 1}}) || mustGet(b.On(m)) != after {
		t.Errorf("a crate changes the tiles %v, or a view is not used again", changed)
	}

	project.Build(testscene.Scene{floorAt("Floor", 0, 30), fence.Moved(geom.Vec{6.4, 0, 0})})
	for _, view := range []*navmesh.Mesh{mustGet(after.Refresh()), mustGet(b.On(mustGet(m.Refresh()))), mustGet(mustGet(after.Refresh()).With(navmesh.Filter{}))} {
		for at, want := range map[[3]float64]int{{3, 0, 6.4}: 0, {16, 0, 3}: 1, {22.4, 0, 3}: 0} {
			if floors := view.Ground(at); len(floors) != want {
				t.Errorf("after a build there are %d floors at %v", len(floors), at)
			}
		}
		if changed, doors := view.ChangedSince(after), view.Doors(); len(changed) != 10 || len(doors) != 1 || math.Abs(doors[0].Bounds[0][0]-22.4) > 0.01 {
			t.Errorf("moving the door changes the tiles %v, and leaves the doors %v", changed, doors)
		}
	}
}

func TestErrorsNameTheObstacleAndOfferLikeDoors(t *testing.T) {
	t.Parallel()
	scene := testscene.Scene{floorAt("Floor", 0, 10)}
	for i, name := range strings.Fields("A B C D E F G H I Vault") {
		scene = append(scene, testscene.Box("Fence"+name, geom.Vec{float64(i), 0, 0}, geom.Vec{float64(i) + 0.1, 2, 1}))
	}
	m := mustGet(navmesh.Load(withFences(t, scene, "door"), ""))
	for want, filter := range map[string]navmesh.Filter{
		`such as "FenceVault"`: {Closed: []string{"fencevolt"}},
		"obstacle 2: a box":    {Obstacles: []navmesh.Obstacle{crateAt(1, 0, 1), {Shape: "box"}}},
	} {
		if _, err := m.With(filter); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, and lacks %q", err, want)
		}
	}
}

func TestAStreamFollowsChangingBarriers(t *testing.T) {
	t.Parallel()
	s := teststore.Build(t, testscene.Random(1, 20), blockedSettings)
	whole, stream, r := mustGet(navmesh.Load(s, "")), mustGet(navmesh.NewStream(s, "")), rand.New(rand.NewPCG(1, 2))
	obstacles, _ := fences(r, whole, 30)
	var b navmesh.Barriers
	for i, o := range obstacles {
		check(b.Put(uint64(i%4), o))
		from, to := obstacles[r.IntN(i+1)].Center, o.Center
		streamed := mustGet(navmesh.Query(stream, func(m *navmesh.Mesh) string { return everyAnswer(mustGet(b.On(m)), from, to) }))
		if want := everyAnswer(mustGet(b.On(whole)), from, to); streamed != want {
			t.Fatalf("after %d changes a stream answers\n%s, and the whole mesh\n%s", i+1, streamed, want)
		}
	}
}

// Moves slide into the tips of the wedges between fences and walls, and cross the pieces of sloping polygons.
func TestAMoveAmongObstaclesEndsOnTheGround(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		r := rand.New(rand.NewPCG(seed, 9))
		m := mustGet(navmesh.Load(teststore.Build(t, testscene.Random(seed, 40), ""), ""))
		for range 30 {
			obstacles, _ := fences(r, m, 12)
			view := mustGet(m.With(navmesh.Filter{Obstacles: obstacles}))
			for range 200 {
				from, _ := view.Random(r.Uint64())
				to, _ := view.Random(r.Uint64())
				end, _ := view.Move(from.Point, to.Point, m.DefaultExtents())
				if _, found := view.Nearest(end.Point, [3]float64{}); !found {
					t.Fatalf("seed %d: a move from %v to %v ends off the ground, at %v", seed, from.Point, to.Point, end.Point)
				}
			}
		}
	}
}
