package tiling

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"navwatch/internal/bake"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

var human = manifest.Agent{
	Name: "human", Height: 1.8, Radius: 0.4, MaxStep: 0.4, MaxGap: 0.1, MaxSlope: 45,
	VoxelSize: 0.2, VoxelHeight: 0.1, TileVoxels: 64, OptimiseThreshold: 0.2,
}

type face = [3]geom.Vec

func flat(x, z, side float64) face { return face{{x, 0, z}, {x, 0, z + side}, {x + side, 0, z}} }

func objectOf(faces ...face) scene.Object {
	m := &mesh.Mesh{Shells: make([]mesh.Shell, len(faces))}
	for i, f := range faces {
		m.Vertices = append(m.Vertices, f[:]...)
		m.Triangles = append(m.Triangles, [3]uint32{uint32(3 * i), uint32(3*i + 1), uint32(3*i + 2)})
	}
	place := mesh.Identity()
	return scene.Object{File: "a.obj", Name: "a", Mesh: m, Transform: place, Box: place.Box(m.Vertices), Solid: true, Surfaces: []scene.SurfaceRun{{Ground: true}}}
}

func sceneOf(objects ...scene.Object) *scene.Scene {
	s := &scene.Scene{Objects: objects, Box: geom.EmptyBox()}
	for _, object := range objects {
		s.Box = s.Box.Union(object.Box)
	}
	return s
}

func loadText(t *testing.T, text string, edit func(*manifest.Source)) *scene.Scene {
	t.Helper()
	m := &manifest.Manifest{Dir: t.TempDir(), Sources: []manifest.Source{{Path: "a.obj", Scale: [3]float64{1, 1, 1}}}}
	if edit != nil {
		edit(&m.Sources[0])
	}
	if err := os.WriteFile(filepath.Join(m.Dir, "a.obj"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := scene.Load(t.Context(), m, 1)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func planOf(t *testing.T, s *scene.Scene, agent manifest.Agent) *plan {
	t.Helper()
	plan, err := newPlan(t.Context(), s, agent, 3)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// inputsOf returns each tile's triangles as a multiset.
func inputsOf(plan *plan) map[geom.Coord]map[tile.Triangle]int {
	jobs := map[geom.Coord]map[tile.Triangle]int{}
	var input tile.Input
	for i, planned := range plan.Tiles {
		plan.Fill(&input, &plan.Tiles[i])
		jobs[planned.Coord] = map[tile.Triangle]int{}
		for _, triangle := range input.Triangles {
			jobs[planned.Coord][triangle]++
		}
	}
	return jobs
}

// randomFaces returns faces of all sizes. Many are lines, or have vertices on or beside the edge of a padded column.
func randomFaces(random *rand.Rand, count int) []face {
	l, _ := NewLayout(human, nil, bake.Traits)
	faces := make([]face, count)
	for i := range faces {
		centre, size := geom.Vec{random.Float64()*30 - 15, 0, random.Float64()*30 - 15}, math.Pow(30, random.Float64())
		for k := range 3 {
			for axis := range 3 {
				faces[i][k][axis] = centre[axis] + size*(random.Float64()-0.5)
				if i%3 == 1 {
					units := l.Grid.TileUnits()*(random.Int32N(5)-2) + l.Margin*(2*random.Int32N(2)-1) + random.Int32N(3) - 1
					faces[i][k][axis] = float64(units) * l.Grid.Unit()
				}
			}
		}
		if i%5 == 4 {
			faces[i][2] = faces[i][1].Add(geom.Vec{0, 1, 0})
		}
	}
	return faces
}

// touches is the separating axis test of a triangle and a square, both with their boundaries.
func touches(v [3]geom.Point, low, high int32) bool {
	if max(v[0].X, v[1].X, v[2].X) < low || min(v[0].X, v[1].X, v[2].X) > high ||
		max(v[0].Z, v[1].Z, v[2].Z) < low || min(v[0].Z, v[1].Z, v[2].Z) > high {
		return false
	}
	for k := range 3 {
		var turns []int64
		for _, corner := range []geom.Point{{X: low, Z: low}, {X: low, Z: high}, {X: high, Z: low}, {X: high, Z: high}} {
			turns = append(turns, geom.Turn(v[k], v[(k+1)%3], corner))
		}
		if own := geom.Turn(v[0], v[1], v[2]); slices.Min(turns) > max(0, own) || slices.Max(turns) < min(0, own) {
			return false
		}
	}
	return true
}

func TestBinningEqualsBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for trial := range 200 {
		faces := randomFaces(random, 1+random.IntN(40))
		if trial == 0 {
			for i := range blockSize + 9 {
				faces = append(faces, flat(float64(i%40), 12, 0.5))
			}
		}
		object := objectOf(faces...)
		object.Surfaces[0].Ground = false
		s, tiles := sceneOf(object), span{-4, -4, 3, 3}
		if trial%4 == 3 {
			s.Bounds, tiles = &geom.Box{Min: geom.Vec{-12.8, -1, -13}, Max: geom.Vec{12.8, 1, 1}}, span{-1, -2, 0, 0}
			faces = append(faces, face{{-8e5, 0, -8e5}, {8e5, 0, 8e5 - 20*random.Float64()}, {8e5, 0, -8e5}})
			s.Objects = append(s.Objects, objectOf(faces[len(faces)-1]))
			s.Objects[1].Surfaces[0].Ground = false
		}
		plan := planOf(t, s, human)
		want := map[geom.Coord]map[tile.Triangle]int{}
		for j := tiles.lowJ; j <= tiles.highJ; j++ {
			for i := tiles.lowI; i <= tiles.highI; i++ {
				seen := map[tile.Triangle]int{}
				for _, f := range faces {
					local := tile.Triangle{Flags: tile.Obstacle}
					for k, v := range f {
						local.V[k] = plan.Grid.Global(geom.Coord{I: -i, J: -j}, plan.quantize(v))
					}
					if touches(local.V, -plan.Margin, plan.Grid.TileUnits()+plan.Margin) {
						seen[local]++
						want[geom.Coord{I: i, J: j}] = seen
					}
				}
			}
		}
		if !reflect.DeepEqual(inputsOf(plan), want) {
			t.Fatalf("trial %d differs", trial)
		}
	}
}

func TestSettings(t *testing.T) {
	want := tile.Settings{TileVoxels: 64, Height: 2304, Radius: 512, Step: 512, Gap: 128, Rise: 256, HeightTolerance: 128, Simplify: 256}
	if got := planOf(t, sceneOf(), human).Settings; got != want {
		t.Errorf("got %+v", got)
	}
	if got := [3]int32{rise(0), rise(30), rise(90)}; got != [3]int32{0, 148, maxRise} {
		t.Errorf("rises %v", got)
	}
}

func markupOf(t *testing.T, s *scene.Scene) tile.TriangleFlags {
	t.Helper()
	plan, input := planOf(t, s, human), tile.Input{}
	plan.Fill(&input, &plan.Tiles[0])
	return input.Triangles[0].Flags
}

func TestSlopeLimitIsInclusive(t *testing.T) {
	for yaw := 0.0; yaw < 360; yaw += 7 {
		for slope, want := range map[float64]tile.TriangleFlags{45: tile.Walkable, 45.1: 0} {
			place, text := mesh.Rotation(0, slope).Then(mesh.Rotation(1, yaw)), "f 1 2 3\n"
			for _, v := range flat(3, 3, 1) {
				v = place.Apply(v)
				text += fmt.Sprintf("v %.4f %.4f %.4f\n", v[0], v[1], v[2])
			}
			if got := markupOf(t, loadText(t, text, nil)); got != want {
				t.Errorf("slope %v at yaw %v has flags %v", slope, yaw, got)
			}
		}
	}
}

func TestMarkup(t *testing.T) {
	const floor = "v 1 0 1\nv 1 0 2\nv 2 0 1\nf 1 2 3\n"
	const solid = floor + "v 1 -1 1\nf 1 4 2\nf 2 4 3\nf 3 4 1\n"
	for name, c := range map[string]struct {
		text string
		edit func(*manifest.Source)
		want tile.TriangleFlags
	}{
		"floor":     {floor, nil, tile.Walkable},
		"speck":     {floor, func(s *manifest.Source) { s.Scale = [3]float64{1e-6, 1, 1e-6} }, tile.Walkable},
		"line":      {"v 1.1 0 1.3\nv 1.2 0 1.6\nv 1.3 0 1.9\nf 1 2 3\n", nil, 0},
		"line back": {"v 1.1 0 1.3\nv 1.2 0 1.6\nv 1.3 0 1.9\nf 3 2 1\n", nil, 0},
		"ceiling":   {floor, func(s *manifest.Source) { s.Rotation[0] = 180 }, 0},
		"two-sided": {floor, func(s *manifest.Source) { s.Rotation[0], s.TwoSided = 180, true }, tile.Walkable | tile.Sheet},
		"mirrored":  {solid, func(s *manifest.Source) { s.Scale[0] = -1 }, tile.Walkable | tile.Closed},
		"obstacle":  {solid, func(s *manifest.Source) { s.Role = manifest.RoleObstacle }, tile.Closed | tile.Obstacle},
		"hollow":    {solid, func(s *manifest.Source) { s.Solid = manifest.SolidOff }, tile.Walkable | tile.Sheet},
	} {
		if got := markupOf(t, loadText(t, c.text, c.edit)); got != c.want {
			t.Errorf("%s has flags %v, want %v", name, got, c.want)
		}
	}
}

func TestInsideOutWarning(t *testing.T) {
	const inward = "v 0 0 0\nv 0 0 9\nv 9 0 0\nv 0 1 0\nf 1 2 3\nf 1 4 2\nf 2 4 3\nf 3 4 1\n"
	for name, c := range map[string]struct {
		text     string
		edit     func(*manifest.Source)
		warnings int
	}{
		"flipped floor":   {"v 0 0 0\nv 0 0 9\nv 9 0 0\nf 3 2 1\n", nil, 1},
		"two-sided floor": {"v 0 0 0\nv 0 0 9\nv 9 0 0\nf 3 2 1\n", func(s *manifest.Source) { s.TwoSided = true }, 0},
		"mirrored solid":  {inward, nil, 0},
		"room":            {inward, func(s *manifest.Source) { s.Scale[1] = 3 }, 0},
	} {
		if got := planOf(t, loadText(t, c.text, c.edit), human).facing.Warning(); (got != nil) != (c.warnings > 0) {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestBoundsMatterOnlyNearby(t *testing.T) {
	s := sceneOf(objectOf(flat(0, 0, 100)))
	s.Bounds = &geom.Box{Min: geom.Vec{1, -1, 1}, Max: geom.Vec{30, 2, 5}}
	plan, input := planOf(t, s, human), tile.Input{}
	plan.Fill(&input, &plan.Tiles[2])
	if want := (geom.GridBox{Min: geom.Point{X: -plan.Margin, Y: -1280, Z: 1280}, Max: geom.Point{X: 5632, Y: 2560, Z: 6400}}); input.Bounds != want {
		t.Errorf("got %v, want %v", input.Bounds, want)
	}
	before := keysOf(t, s, human)
	s.Bounds.Max[0] = 31
	after := keysOf(t, s, human)
	maps.DeleteFunc(after, func(c geom.Coord, key tile.Key) bool { return before[c] == key })
	if _, changed := after[geom.Coord{I: 2}]; !changed || len(after) != 1 {
		t.Errorf("changed keys: %v", after)
	}
}

func TestAbsurdExtents(t *testing.T) {
	var millimetres []face
	for i := range 900 {
		millimetres = append(millimetres, flat(float64(i%30)*2000, float64(i/30)*2000, 2000))
	}
	for name, c := range map[string]struct {
		faces []face
		code  string
	}{
		"past the grid": {[]face{{{0, 0, 0}, {0, 0, 1}, {0, 1e9, 0}}}, "too_far"},
		"stray vertex":  {[]face{{{0, 0, 0}, {0, 0, 1}, {1e5, 0, 1e5}}}, "too_many_tiles"},
		"wrong units":   {millimetres, "too_many_tiles"},
	} {
		culprit := objectOf(c.faces...)
		culprit.Name = name
		_, err := newPlan(t.Context(), sceneOf(objectOf(flat(0, 0, 9)), culprit), human, 1)
		if all := diag.All(err); len(all) != 1 || all[0].Code != c.code || all[0].Object != name || all[0].At == nil {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if plan := planOf(t, sceneOf(objectOf(flat(5, 5, 1), flat(128005, 128005, 1))), human); len(plan.Tiles) != 2 {
		t.Errorf("two islands far apart have %d tiles", len(plan.Tiles))
	}
}

func TestShapeIndexFindsWhatAScanFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	l, _ := NewLayout(human, &geom.Box{Min: geom.Vec{-900, -9, -900}, Max: geom.Vec{700, 9, 700}}, bake.Traits)
	var markup scene.Markup
	for range 300 {
		size := func() float64 { return math.Pow(2, 11*random.Float64()) }
		shape := geom.Shape{Form: geom.Cuboid, Half: geom.Vec{size(), 1, size()}, Yaw: 90 * random.Float64()}
		shape.Center = geom.Vec{2000*random.Float64() - 1000, 0, 2000*random.Float64() - 1000}
		markup.Volumes = append(markup.Volumes, scene.Volume{AreaVolume: tile.AreaVolume{Shape: shape}})
	}
	shapes, err := l.Shapes(&markup)
	if err != nil {
		t.Fatal(err)
	}
	index, found := l.Index(shapes), 0
	for range 500 {
		c := geom.Coord{I: random.Int32N(160) - 80, J: random.Int32N(160) - 80}
		var want []int
		for i := range shapes {
			if l.sees(c, &shapes[i]) {
				want = append(want, i)
			}
		}
		found += len(want)
		if got := index.At(c); !slices.Equal(got, want) {
			t.Fatalf("tile %v sees %v, want %v", c, got, want)
		}
	}
	if found == 0 {
		t.Error("no tile sees a shape")
	}
}

func TestAPanicInShellsOrBinningNamesTheObject(t *testing.T) {
	before := inputsOf(planOf(t, sceneOf(objectOf(flat(0, 0, 30))), human))
	for _, shellsKnown := range []bool{false, true} {
		broken := objectOf(flat(0, 0, 30), flat(1, 1, 5))
		broken.Name, broken.Mesh.Triangles[1][2] = "broken", 1<<30
		if !shellsKnown {
			broken.Mesh.Shells = nil
		}
		_, err := newPlan(t.Context(), sceneOf(objectOf(flat(0, 0, 9)), broken), human, 3)
		if problems := diag.All(err); !diag.IsInternal(err) || problems[0].File != "a.obj" || problems[0].Object != "broken" {
			t.Errorf("got %v", err)
		}
	}
	if !reflect.DeepEqual(inputsOf(planOf(t, sceneOf(objectOf(flat(0, 0, 30))), human)), before) {
		t.Error("the panics have spoilt a later binning")
	}
}
