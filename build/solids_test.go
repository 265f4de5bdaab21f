package build_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/format/mesh"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
	"navwatch/internal/tile"
	"navwatch/internal/tool/explain"
	"navwatch/navmesh"
	"navwatch/store"
)

// The faces of a box, in the order of [testscene.Box].
const (
	top = iota
	bottom
	west
	south
	east
	north
)

func block(name string, x0, y0, z0, x1, y1, z1 float64) testscene.Object {
	return testscene.Box(name, geom.Vec{x0, y0, z0}, geom.Vec{x1, y1, z1})
}

// panels returns some faces of a box, each as an object of its own.
func panels(box testscene.Object, faces ...int) (scene testscene.Scene) {
	for _, face := range faces {
		scene = append(scene, testscene.Object{Name: fmt.Sprint(box.Name, face), Triangles: box.Triangles[2*face:][:2]})
	}
	return scene
}

// joined returns objects as one.
func joined(name string, parts testscene.Scene) testscene.Scene {
	whole := testscene.Object{Name: name}
	for _, part := range parts {
		whole.Triangles = append(whole.Triangles, part.Triangles...)
	}
	return testscene.Scene{whole}
}

func mapped(scene testscene.Scene, change func([3]geom.Vec) [3]geom.Vec) (out testscene.Scene) {
	for _, object := range scene {
		next := testscene.Object{Name: object.Name}
		for _, t := range object.Triangles {
			next.Triangles = append(next.Triangles, change(t))
		}
		out = append(out, next)
	}
	return out
}

func flipped(scene ...testscene.Object) testscene.Scene {
	return mapped(scene, func(t [3]geom.Vec) [3]geom.Vec { return [3]geom.Vec{t[0], t[2], t[1]} })
}

func placed(scene testscene.Scene, by mesh.Transform) testscene.Scene {
	return mapped(scene, func(t [3]geom.Vec) [3]geom.Vec { return [3]geom.Vec{by.Apply(t[0]), by.Apply(t[1]), by.Apply(t[2])} })
}

// solidCase is a level, the points that have navmesh, and the points that have none for a cause.
type solidCase struct {
	level   testscene.Scene
	source  string
	on, off []geom.Vec
	cause   explain.Cause
}

// sweepSolids builds each case by both methods at seeded yaws, offsets and tile sizes.
func sweepSolids(t *testing.T, cases map[string]solidCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(16, 0))
			for turn := range 6 {
				place := mesh.Rotation(1, float64(turn/2)*360*rng.Float64())
				place.Offset = geom.Vec{13 * rng.Float64(), 13 * rng.Float64(), 13 * rng.Float64()}
				project := teststore.New(t, fmt.Sprintf("[build]\nmethod = %q\ntile_size = %v\n[[agent]]\nheight = 1.8\n",
					[]string{"voxels", "bsp"}[turn%2], []float64{12.8, 3.2, 6.4}[turn/2]), c.source)
				c.judge(t, project, place)
			}
		})
	}
}

func (c solidCase) judge(t *testing.T, project *teststore.Project, place mesh.Transform) {
	ground, err := navmesh.Load(project.Build(placed(c.level, place)), "")
	if err != nil {
		t.Fatal(err)
	}
	explainer, err := explain.New(t.Context(), project.Manifest)
	if err != nil {
		t.Fatal(err)
	}
	for i, local := range slices.Concat(c.on, c.off) {
		at, want := place.Apply(local), i < len(c.on)
		answer, err := explainer.At(t.Context(), "", at)
		if err != nil {
			t.Fatal(err)
		}
		if _, found := ground.Nearest(at, [3]float64{0.01, 0.14, 0.01}); found != want || !want && answer.Cause != c.cause {
			t.Errorf("%s, placed by %v: %v has navmesh: %v; explain says %s", project.Manifest.Agents[0].Method, place, local, found, answer.Message)
		}
	}
	checkInsideAgreesWithStitching(t, project)
}

// Links are generated before stitching, and must foresee which ground it drops.
func checkInsideAgreesWithStitching(t *testing.T, project *teststore.Project) {
	world, err := store.ReadWorld(project.Manifest.Store, project.Manifest.Agents[0].Name)
	if err != nil {
		t.Fatal(err)
	}
	tiles := map[geom.Coord]*tile.Tile{}
	for _, placed := range world.Tiles {
		tiles[placed.Coord] = placed.Tile
	}
	for _, placed := range world.Tiles {
		for local, island := range placed.Stitch.Islands {
			if stitch.Inside(func(c geom.Coord) *tile.Tile { return tiles[c] }, placed.Coord, int32(local)) != island.Inside {
				t.Errorf("island %d of tile %v: only stitching says that inside is %v", local, placed.Coord, island.Inside)
			}
		}
	}
}

func TestGroundEnclosedFromBehindIsInsideASolid(t *testing.T) {
	floor, house := panels(block("Floor", -9, -1, -9, 9, 0, 9), top), block("House", -4, 0, -3, 4, 3, 3)
	roof, walls := panels(house, top), panels(house, west, south, east, north)
	with := func(parts ...testscene.Scene) testscene.Scene { return slices.Concat(append(parts, floor)...) }
	slit := func(width float64) testscene.Scene {
		return slices.Concat(roof, walls[1:], panels(block("A", -4, 0, -3, 4, 3, 0), west), panels(block("B", -4, 0, width, 4, 3, 3), west))
	}
	skylight := func(width float64) testscene.Scene {
		return slices.Concat(walls, panels(block("A", -4, 0, -3, 1, 3, 3), top), panels(block("B", 1+width, 0, -3, 4, 3, 3), top))
	}
	hatch := slices.Concat(panels(block("A", -9, -1, -9, 1, 0, 9), top), panels(block("B", 2, -1, -9, 9, 0, 9), top))
	var hill testscene.Scene
	for k := range 4 {
		slope := testscene.Object{Name: fmt.Sprint("Hill", k), Triangles: [][3]geom.Vec{{{-8, -0.1, 8}, {8, -0.1, 8}, {0, 3.5, 0}}}}
		hill = append(hill, placed(testscene.Scene{slope}, mesh.Rotation(1, float64(90*k)))...)
	}
	var crates testscene.Scene
	for i := range 9 {
		x, z := float64(4*(i%3)-6), float64(4*(i/3)-6)
		crates = append(crates, joined(fmt.Sprint("Crate", i), panels(block("", x, 0, z, x+4, 3, z+4), top, west, south, east, north))...)
	}
	dome := joined("Dome", panels(block("", -5, 2, -5, 5, 5, 5), top, west, south, east, north))
	for step := 1.0; step <= 4; step++ {
		dome = append(dome, block(fmt.Sprint("Dais", step), step/2-4, 0, step/2-3.9, 4-step/2, 0.3*step, 4-step/2))
	}

	middle, outside := []geom.Vec{{0.1, 0, 0.2}}, []geom.Vec{{8.2, 0, 8.1}}
	solid := func(level testscene.Scene) solidCase {
		return solidCase{level: level, on: outside, off: middle, cause: explain.InsideSolid}
	}
	room := func(level testscene.Scene, source string) solidCase {
		return solidCase{level: level, source: source, on: middle}
	}
	sweepSolids(t, map[string]solidCase{
		"panels":                {level: with(roof, walls), on: []geom.Vec{{0, 3, 0}}, off: middle, cause: explain.InsideSolid},
		"one wall faces in":     solid(with(roof, walls[1:], flipped(walls[0]))),
		"a crack in a wall":     solid(with(slit(0.15))),
		"a crack in the roof":   solid(with(skylight(0.15))),
		"with a prop inside":    solid(with(roof, walls, testscene.Scene{block("Prop", 2, 0, 0, 3, 0.7, 1)})),
		"a gentle hill":         solid(with(hill)),
		"crates on every side":  solid(with(crates)),
		"a door":                room(with(slit(0.8)), ""),
		"a skylight":            room(with(skylight(0.8)), ""),
		"a loft with a hatch":   room(slices.Concat(roof, walls, hatch), ""),
		"walls that face in":    room(with(roof, flipped(walls...)), ""),
		"one wall faces out":    room(with(roof, walls[:1], flipped(walls[1:]...)), ""),
		"doubled walls":         room(with(roof, walls, flipped(walls...)), ""),
		"a ceiling":             room(with(roof, walls, flipped(panels(block("Ceiling", -4, 0, -3, 4, 2.8, 3), top)...)), ""),
		"two-sided":             room(with(roof, walls), "two_sided = true"),
		"not solid":             room(with(roof, walls), "solid = 'off'"),
		"a dais up into a dome": {level: with(dome), on: []geom.Vec{{0.1, 1.2, 0.3}}},
	})
}

func TestGroundWithLedgesIsInsideASolidIfTheGroundUnderThemIs(t *testing.T) {
	floor, house := panels(block("Floor", -9, -1, -9, 9, 0, 9), top), block("House", -5, 0, -4, 5, 5, 4)
	shell := slices.Concat(floor, panels(house, top, south, east, north))
	sealed := slices.Concat(shell, panels(house, west))
	door := slices.Concat(shell, panels(block("A", -5, 0, -4, 5, 5, 0), west), panels(block("B", -5, 0, 1, 5, 5, 4), west))
	crate, crateTop := testscene.Scene{block("Crate", 0, 0, -1, 2.5, 1, 1.5)}, []geom.Vec{{1.2, 1, 0.2}}
	// The partition parts the floor into a hall with the door and a sealed closet, and the gallery is over both.
	gallery := append(panels(block("Partition", 1, 0, -4, 5, 2.5, 4), west), block("Gallery", -0.5, 2.5, -4, 2.5, 2.7, 4))
	solid := func(props testscene.Scene, off ...geom.Vec) solidCase {
		return solidCase{level: slices.Concat(sealed, props), on: []geom.Vec{{0, 5, 0}}, off: off, cause: explain.InsideSolid}
	}
	sweepSolids(t, map[string]solidCase{
		"a crate":             solid(crate, crateTop...),
		"a crate in a corner": solid(testscene.Scene{block("Crate", 2.5, 0, 1.5, 4.9, 1, 4)}, geom.Vec{3.7, 1, 2.7}),
		"a crate on a stage":  solid(testscene.Scene{block("Stage", -3, 0, -4, 5, 1, 4), block("Crate", 0, 1, -1, 2.5, 2, 1.5)}, geom.Vec{-2, 1, 0}, geom.Vec{1.2, 2, 0.2}),
		"a crate in a room":   {level: slices.Concat(door, crate), on: crateTop},
		"a gallery":           {level: slices.Concat(door, gallery), on: []geom.Vec{{1, 2.7, 0}}},
	})
}

func TestALowShellThatFacesInIsAMirroredSolid(t *testing.T) {
	shell := func(height float64) testscene.Scene { return flipped(block("Shell", -4, 0, -3, 4, height, 3)) }
	tilt := mesh.Rotation(2, 25)
	sweepSolids(t, map[string]solidCase{
		"too low":     {level: shell(1.75), on: []geom.Vec{{0, 1.75, 0}}, off: []geom.Vec{{0, 0.9, 0}}, cause: explain.InsideSolid},
		"high enough": {level: shell(1.95), on: []geom.Vec{{}}},
		"a ramp":      {level: placed(shell(0.3), tilt), on: []geom.Vec{tilt.Apply(geom.Vec{0, 0.3, 0})}},
		"in one object with a room": {
			level: joined("Level", slices.Concat(shell(0.3), flipped(block("", -4, 5, -3, 4, 8, 3)))), on: []geom.Vec{{0, 0.3, 0}, {0, 5, 0}},
		},
	})
}

func TestAnObstacleBlocksHoweverLowItIs(t *testing.T) {
	const rule = "[[source.rule]]\nobject = 'Bed*'\nrole = 'obstacle'"
	floor := panels(block("Floor", -9, -1, -9, 9, 0, 9), top)
	blocks := func(obstacle ...testscene.Object) solidCase {
		return solidCase{slices.Concat(floor, obstacle), rule, []geom.Vec{{2.75, 0, 0}}, []geom.Vec{{2.28, 0, 0}}, explain.Obstacle}
	}
	cases := map[string]solidCase{
		"a fence with no thickness": blocks(panels(block("Bed", -2, 0, -2, 2, 0.1, 2), east)...),
		"a narrow kerb":             blocks(block("Bed", 1.8, 0, -2, 2, 0.1, 2)),
		"a narrow channel": {
			testscene.Scene{block("A", -9, -1, -9, 1.5, 0, 9), block("Bed", 1.5, -1, -9, 2, 0, 9), block("B", 2, -1, -9, 9, 0, 9)},
			rule, []geom.Vec{{2.75, 0, 0}}, []geom.Vec{{1.75, 0, 0}}, explain.Obstacle,
		},
		"under a bridge": {
			level:  slices.Concat(floor, panels(block("Bed", -2, 0, -2, 2, 0.05, 2), top), testscene.Scene{block("Bridge", -3, 0.2, -1, 3, 0.3, 1)}),
			source: rule, on: []geom.Vec{{0, 0.3, 0}},
		},
		"a pillar under the floor": {level: append(floor[:1:1], block("Bed", -2, -3, -2, 2, 0, 2)), source: rule, on: []geom.Vec{{}, {2, 0, 0}}},
	}
	for _, height := range []float64{0, 0.01, 0.39} {
		sheet := blocks(panels(block("Bed", -2, -1, -2, 2, height, 2), top)...)
		sheet.off = append(sheet.off, geom.Vec{0, height, 0.5})
		cases[fmt.Sprint("a sheet at ", height)] = sheet
		cases[fmt.Sprint("a bed of ", height+0.01)] = blocks(block("Bed", -2, -0.5, -2, 2, height+0.01, 2))
	}
	tilt, slope := mesh.Rotation(0, 35), blocks(panels(block("Bed", -2, -1, -2, 2, 0.02, 2), top)...)
	slope.level = placed(slope.level, tilt)
	cases["a sheet on a slope"] = slope
	sweepSolids(t, cases)
}

func TestALinkDoesNotEndInsideASolid(t *testing.T) {
	level := slices.Concat(panels(block("Floor", -9, -1, -9, 9, 0, 9), top), panels(block("House", -4, 0, -3, 4, 3, 3), top, west, south, east, north))
	// The link starts just behind a panel, and nearer to the floor inside than to that outside.
	project := teststore.New(t, "[[agent]]\nheight = 1.8\n[[link]]\nfrom = [3.9, 0, 0]\nto = [3, 3, 0]")
	ground, err := navmesh.Load(project.Build(level), "")
	if err != nil {
		t.Fatal(err)
	}
	if path := ground.Path([3]float64{7, 0, 0}, [3]float64{0, 3, 0}, ground.DefaultExtents()); path.Status != navmesh.Complete {
		t.Errorf("the way up the link is %v", path.Status)
	}
}
