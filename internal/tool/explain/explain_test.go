package explain

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
	"navwatch/navmesh"
)

func box(name string, x0, y0, z0, x1, y1, z1 float64) testscene.Object {
	return testscene.Box(name, geom.Vec{x0, y0, z0}, geom.Vec{x1, y1, z1})
}

func explainer(t *testing.T, settings string, scene ...testscene.Object) (*Explainer, *navmesh.Mesh) {
	t.Helper()
	project := teststore.New(t, settings)
	mesh, err := navmesh.Load(project.Build(scene), "")
	if err != nil {
		t.Fatal(err)
	}
	e, err := New(t.Context(), project.Manifest)
	if err != nil {
		t.Fatal(err)
	}
	return e, mesh
}

// The floor ends at x = 20, and a tile's border runs along x = 12.8.
var (
	floor = box("Floor", 0, -1, 0, 20, 0, 20)
	ramp  = testscene.Object{Name: "Bank", Triangles: [][3]geom.Vec{{{10, 0, -5}, {10, 0, 25}, {16, 6 * math.Tan(math.Pi/3), 10}}}}
)

func checkFinding(t *testing.T, name string, got Finding, cause Cause, object string, value float64) {
	t.Helper()
	if got.Cause != cause || got.Object != object || !strings.Contains(got.Message, object) ||
		value != 0 && (got.Value == nil || math.Abs(*got.Value-value) > 0.011+0.2*value*float64(strings.Count(string(cause), "island"))) {
		t.Errorf("%s: got %s of %q: %s; want %s of %q, %v", name, got.Cause, got.Object, got.Message, cause, object, value)
	}
}

func TestEachCauseNamesItsObjectAndItsFigure(t *testing.T) {
	const volume = "[[volume]]\narea = 'blocked'\nshape = 'sphere'\ncenter = [12, 0, 10]\nradius = 2"
	const brush = "[[brush]]\nop = 'add'\nshape = 'sphere'\ncenter = [12, 0, 10]\nradius = 3"
	const pit = "[[brush]]\nop = 'subtract'\nshape = 'box'\ncenter = [12, -2, 10]\nsize = [4, 4, 4]"
	beam, none := box("Beam", 12, 1.62, 0, 14, 2, 20), box("Far", 1, 0, 1, 2, 3, 2)
	for name, c := range map[string]struct {
		settings string
		prop     testscene.Object
		at       [3]float64
		cause    Cause
		object   string
		value    float64
	}{
		"open floor":       {"", none, [3]float64{10, 1, 10}, "", "Floor", 0},
		"under a beam":     {"", beam, [3]float64{13, 0, 10}, Headroom, "Beam", 1.62},
		"beside a beam":    {"", beam, [3]float64{11.8, 0, 10}, Headroom, "Beam", 1.62},
		"on a bank":        {"", ramp, [3]float64{12, 3.46, 10}, Slope, "Bank", 60},
		"beside a bank":    {"", ramp, [3]float64{9.95, 0, 10}, Slope, "Bank", 60},
		"below a step":     {"", box("Stage", 12.9, 0, 0, 20, 0.55, 20), [3]float64{12.7, 0, 10}, Step, "Stage", 0.55},
		"above a step":     {"", box("Stage", 12.7, 0, 0, 20, 0.55, 20), [3]float64{12.9, 0.55, 10}, Step, "Stage", 0.55},
		"beside a wall":    {"", box("Wall", 13, 0, 0, 13.01, 3, 20), [3]float64{12.75, 0, 10}, Wall, "Wall", 0.25},
		"beside a pole":    {"", box("Pole", 13, 0, 10, 13.01, 3, 10.01), [3]float64{12.88, 0, 9.84}, Wall, "Pole", 0.2},
		"at a ledge":       {"", none, [3]float64{19.85, 0, 10}, Ledge, "Floor", 0.15},
		"in a block":       {"", box("Block", 10, -0.5, 8, 16, 4, 14), [3]float64{13, 0, 11}, InsideSolid, "Block", 0},
		"high in a block":  {"", box("Block", 10, 0, 8, 16, 9, 14), [3]float64{13, 5, 11}, InsideSolid, "Block", 0},
		"in a brush":       {brush, none, [3]float64{12, 0, 10}, InsideSolid, "brush 1", 0},
		"over a pit":       {pit, none, [3]float64{13, 0, 10}, NoGeometry, "brush 1", 0},
		"on a plinth":      {"", box("Plinth", 12, 0, 10, 13.7, 2, 11.7), [3]float64{12.85, 2, 10.85}, SmallIsland, "Plinth", 0.7},
		"in a volume":      {volume, none, [3]float64{13, 0, 10}, Volume, "volume 1", 0},
		"beyond bounds":    {"build.bounds = {min = [0, -1, 0], max = [9, 9, 9]}", none, [3]float64{12, 0, 5}, OutOfBounds, "", 12},
		"above everything": {"", none, [3]float64{10, 7, 10}, NoGeometry, "Floor", 0},
		"beside the level": {"", none, [3]float64{-1e200, 0, 500}, NoGeometry, "", 0},
		"on a roof": {
			"build.keep = 'reachable'\nmarker = [{name = 'spawn', position = [5, 0, 5]}]",
			box("Hut", 10, 0, 10, 15, 3, 15), [3]float64{12, 3, 12}, Unreached, "Hut", 0,
		},
	} {
		e, _ := explainer(t, c.settings, floor, c.prop)
		answer, err := e.At(t.Context(), "", c.at)
		if err != nil || answer.Walkable != (c.cause == "") || answer.Stale {
			t.Fatalf("%s: %+v, %v", name, answer, err)
		}
		checkFinding(t, name, answer.Finding, c.cause, c.object, c.value)
	}
}

// stair climbs along x from x = 10, by solid steps.
func stair(count int, riser, tread, z0, z1 float64) (steps testscene.Scene) {
	for i := range count {
		x := 10 + float64(i)*tread
		steps = append(steps, box("Stair", x, 0, z0, 10+float64(count)*tread, float64(i+1)*riser, z1))
	}
	return steps
}

func TestGapsStepsAndFootholdsAreTheBuildersOwn(t *testing.T) {
	slabs := func(gap float64) testscene.Scene {
		return testscene.Scene{box("Near", 0, -1, 0, 10, 0, 20), box("Far", 10+gap, -1, 0, 20, 0, 20)}
	}
	bevel := testscene.Object{Name: "Kerb", Triangles: [][3]geom.Vec{
		{{10, 0, 0}, {10, 0, 20}, {10.25, 0.35, 20}}, {{10, 0, 0}, {10.25, 0.35, 20}, {10.25, 0.35, 0}},
	}}
	kerb := testscene.Scene{box("Road", 0, -1, 0, 10, 0, 20), bevel, box("Pavement", 10.25, -1, 0, 20, 0.35, 20)}
	for _, method := range []string{"voxels", "bsp"} {
		for name, c := range map[string]struct {
			scene         testscene.Scene
			at            [3]float64
			cause         Cause
			object, words string
			value         float64
		}{
			// In the first and the third, the floor's own edge is farther than the gap or the kerb.
			"beside a gap that is floor": {slabs(0.09), [3]float64{9.9, 0, 0.3}, Ledge, "Near", "nothing below", 0.3},
			"beside a wider gap":         {slabs(0.15), [3]float64{9.7, 0, 5}, Ledge, "Near", "a gap of 0.15, wider than the max_gap of 0.1", 0.3},
			"beside a bevelled kerb":     {kerb, [3]float64{9.9, 0, 0.3}, Ledge, "Road", "nothing below", 0.3},
			"below set-back courses":     {append(stair(12, 0.3, 0.06, 0, 20), floor), [3]float64{9.72, 0, 5}, Foothold, "Stair", "0.1 across", 0},
		} {
			e, _ := explainer(t, "build.method = '"+method+"'", c.scene...)
			answer, err := e.At(t.Context(), "", c.at)
			if err != nil || !strings.Contains(answer.Message, c.words) {
				t.Errorf("%s, %s: %+v, %v", method, name, answer, err)
				continue
			}
			checkFinding(t, method+", "+name, answer.Finding, c.cause, c.object, c.value)
		}
	}
}

func TestWhatSeparatesTwoRegions(t *testing.T) {
	wall := func(z0, z1, bottom float64) testscene.Object { return box("Wall", 12, bottom, z0, 14, 3, z1) }
	east := [3]float64{18, 0, 15}
	// The gallery lies over the floor, and is far nearer to it there than by the stair.
	gallery := append(stair(14, 0.5, 0.3, 0, 2), floor, box("Gallery", 14.2, 6.8, 0, 20, 7, 20))
	// The floor above is nearer to either room than the other room is.
	rooms := testscene.Scene{floor, box("Wall", 10, 0, 0, 14, 2.2, 20), box("Upstairs", -1, 2.2, -1, 21, 2.4, 21)}
	for name, c := range map[string]struct {
		scene  testscene.Scene
		to     [3]float64
		cause  Cause
		object string
		value  float64
	}{
		"nothing":                      {testscene.Scene{floor}, east, "", "", 0},
		"a wall":                       {testscene.Scene{floor, wall(0, 20, 0)}, east, Wall, "Wall", 0},
		"a narrow door":                {testscene.Scene{floor, wall(0, 5, 0), wall(5.7, 20, 0)}, east, Wall, "Wall", 0.7},
		"a low door":                   {testscene.Scene{floor, wall(0, 20, 1.5)}, east, Headroom, "Wall", 1.5},
		"a step":                       {testscene.Scene{floor, box("Stage", 12, 0, 0, 20, 0.6, 20)}, [3]float64{18, 0.6, 15}, Step, "Stage", 0.6},
		"a chasm":                      {testscene.Scene{floor, box("Far", 40, -1, 0, 50, 0, 20)}, [3]float64{45, 0, 5}, Ledge, "Floor", 0},
		"a storey":                     {testscene.Scene{floor, box("Deck", 5, 2.8, 5, 15, 3, 15)}, [3]float64{10, 3, 10}, Step, "Deck", 3},
		"high risers":                  {gallery, [3]float64{18, 7, 15}, Step, "Stair", 0.5},
		"two rooms":                    {rooms, east, Wall, "Wall", 0},
		"a sealed storey":              {testscene.Scene{floor, box("Upstairs", 0, 2.8, 0, 20, 3, 20)}, [3]float64{10, 3, 10}, Step, "Upstairs", 3},
		"a gap":                        {testscene.Scene{floor, box("Far", 20.3, -1, 0, 30, 0, 20)}, [3]float64{25, 0, 5}, Ledge, "Floor", 0.3},
		"narrow treads":                {append(stair(8, 0.3, 0.06, 0, 20), floor, box("Top", 10.48, 0, 0, 20, 2.4, 20)), [3]float64{18, 2.4, 15}, Foothold, "Stair", 0},
		"a step, an island and a wall": {testscene.Scene{floor, box("Stage", 6, 0, 0, 12, 0.6, 20), wall(0, 20, 0)}, east, Wall, "Wall", 0},
		"the goal":                     {testscene.Scene{floor}, [3]float64{19.9, 0, 10}, Ledge, "Floor", 0.1},
	} {
		e, _ := explainer(t, "", c.scene...)
		s, err := e.Between(t.Context(), "", [3]float64{3, 0, 15}, c.to)
		if err != nil || s.Connected != (c.cause == "") {
			t.Fatalf("%s: %+v, %v", name, s, err)
		}
		checkFinding(t, name, s.Finding, c.cause, c.object, c.value)
	}
}

func TestAPassageBetweenSlopesIsMeasured(t *testing.T) {
	// A bank rises at 60° from its foot to the top of a wall.
	bank := func(foot, top float64) testscene.Object {
		west, east, height := 11.0, 13.0, math.Abs(top-foot)*math.Tan(math.Pi/3)
		if top > foot {
			west, east = east, west
		}
		a, b, c, d := geom.Vec{west, 0, foot}, geom.Vec{east, 0, foot}, geom.Vec{east, height, top}, geom.Vec{west, height, top}
		return testscene.Object{Name: "Bank", Triangles: [][3]geom.Vec{{a, b, c}, {a, c, d}, {a, d, {west, 0, top}}, {b, {east, 0, top}, c}}}
	}
	for _, method := range []string{"voxels", "bsp"} {
		e, _ := explainer(t, "build.method = '"+method+"'", floor, bank(9.75, 8), bank(10, 12), box("Wall", 11, 0, 0, 13, 3, 8), box("Wall", 11, 0, 12, 13, 3, 20))
		s, err := e.Between(t.Context(), "", [3]float64{3, 0, 15}, [3]float64{18, 0, 15})
		if err != nil || s.Object != "Bank" || !strings.HasPrefix(s.Message, "a passage 0.2") {
			t.Fatalf("%s: %+v, %v", method, s, err)
		}
		checkFinding(t, method, s.Finding, Slope, "Bank", 0.25)
	}
}

func TestOnlySlopesPartSmoothTerrain(t *testing.T) {
	const side = 24
	parted := 0
	for seed := range uint64(3) {
		r, terrain := rand.New(rand.NewPCG(seed, 0)), testscene.Object{Name: "Terrain"}
		var corners [side + 1][side + 1]geom.Vec
		for x := range corners {
			for z := range corners[x] {
				corners[x][z] = geom.Vec{float64(x), 0.85*float64(x) + 0.7*r.Float64(), float64(z)}
				if x > 0 && z > 0 {
					a, b, c, d := corners[x-1][z-1], corners[x-1][z], corners[x][z], corners[x][z-1]
					terrain.Triangles = append(terrain.Triangles, [3]geom.Vec{a, b, c}, [3]geom.Vec{a, c, d})
				}
			}
		}
		e, mesh := explainer(t, "build.voxel_size = 0.5\nagent = [{height = 2, radius = 0.5, max_step = 0.5}]", terrain)
		for range 12 {
			from, _ := mesh.Nearest(corners[r.IntN(side)][r.IntN(side)], [3]float64{side, side, side})
			to, _ := mesh.Nearest(corners[r.IntN(side)][r.IntN(side)], [3]float64{side, side, side})
			s, err := e.Between(t.Context(), "", from.Point, to.Point)
			if err != nil {
				t.Fatal(err)
			}
			if s.Closest == nil {
				continue
			}
			if parted++; s.Cause != Slope && s.Cause != Ledge { // the terrain ends in a ledge
				t.Errorf("seed %d, from %v to %v: %s", seed, from, to, s.Message)
			}
		}
	}
	if parted < 5 {
		t.Errorf("only %d pairs are parted", parted)
	}
}

func TestAnswersAgreeWithTheNavmesh(t *testing.T) {
	for seed := range uint64(4) {
		scene, r := testscene.Random(seed, 24), rand.New(rand.NewPCG(seed, 0))
		e, mesh := explainer(t, "", scene...)
		for range 60 {
			object := scene[r.IntN(len(scene))]
			v := object.Triangles[r.IntN(len(object.Triangles))]
			at := v[0].Add(v[1].Sub(v[0]).Scale(r.Float64() / 2)).Add(v[2].Sub(v[0]).Scale(r.Float64() / 2))
			answer, err := e.At(t.Context(), "", at)
			if err != nil {
				t.Fatal(err)
			}
			_, near := mesh.Nearest(at, [3]float64{0, 0.39, 0})
			if answer.Walkable {
				_, near = mesh.Nearest(*answer.Where, [3]float64{0.02, 0.02, 0.02})
			}
			if near != answer.Walkable || (answer.Cause == "") != answer.Walkable {
				t.Errorf("seed %d at %v: %+v", seed, at, answer)
			}
		}
	}
}
