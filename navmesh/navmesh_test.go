package navmesh_test

import (
	"math"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
	"navwatch/navmesh"
)

func load(t *testing.T, scene testscene.Scene, settings string) *navmesh.Mesh {
	t.Helper()
	mesh, err := navmesh.Load(teststore.Build(t, scene, settings), "")
	if err != nil {
		t.Fatal(err)
	}
	return mesh
}

func near(a, b geom.Vec, tolerance float64) bool { return a.Sub(b).Length() <= tolerance }

func TestAPointUnderABalconyStaysOnItsFloor(t *testing.T) {
	mesh := load(t, testscene.Scene{
		testscene.Box("floor", geom.Vec{-8, -1, -8}, geom.Vec{8, 0, 8}),
		testscene.Box("balcony", geom.Vec{-3, 2.8, -3}, geom.Vec{3, 3, 3}),
	}, "")
	for height, want := range map[float64]float64{-1: 0, 0: 0, 1.2: 0, 2: 3, 3: 3, 6: 3} {
		if got, found := mesh.Nearest([3]float64{1, height, 1}, mesh.DefaultExtents()); !found || !near(got.Point, geom.Vec{1, want, 1}, 0.01) {
			t.Errorf("from a height of %v: %v, %v", height, got, found)
		}
	}
	path := mesh.Path([3]float64{7, 0, 7}, [3]float64{1, 3, 1}, mesh.DefaultExtents())
	if path.Status != navmesh.Partial || !near(path.Points[len(path.Points)-1], geom.Vec{1, 0, 1}, 0.01) {
		t.Errorf("path to the balcony: %+v", path)
	}
}

func TestAPointOnASlopeKeepsItsPlaceAndLengthIsIn3D(t *testing.T) {
	a, b, c, d := geom.Vec{0, 0, 0}, geom.Vec{0, 0, 6}, geom.Vec{20, 10, 6}, geom.Vec{20, 10, 0}
	mesh := load(t, testscene.Scene{{Name: "ramp", Triangles: [][3]geom.Vec{{a, b, c}, {a, c, d}}}}, "")
	path := mesh.Path([3]float64{2, 1.25, 3}, [3]float64{18, 8.75, 3}, mesh.DefaultExtents())
	if path.Status != navmesh.Complete || len(path.Points) != 2 {
		t.Fatalf("path: %+v", path)
	}
	if math.Abs(path.Points[0][0]-2) > 1e-9 || math.Abs(path.Points[1][0]-18) > 1e-9 || math.Abs(path.Length-math.Hypot(16, 8)) > 0.1 {
		t.Errorf("path: %+v", path)
	}
	if got, _ := mesh.Nearest([3]float64{10, 7.5, 3}, mesh.DefaultExtents()); !near(got.Point, geom.Vec{11, 5.5, 3}, 0.1) {
		t.Errorf("a point well above the slope moved to %v", got.Point)
	}
}

func TestExtentsFollowTheManifestsAxesAndTheAgentsHeight(t *testing.T) {
	mesh := load(t, testscene.Scene{testscene.Box("floor", geom.Vec{0, 0, -100}, geom.Vec{1000, 2000, 0})},
		"up = 'z'\n[[agent]]\nname = 'tall'\nheight = 180")
	if got := mesh.DefaultExtents(); !near(got, geom.Vec{200, 200, 400}, 1e-9) {
		t.Errorf("default extents are %v", got)
	}
	at := [3]float64{500, 1500, 300}
	if got, found := mesh.Nearest(at, [3]float64{0, 0, 301}); !found || !near(got.Point, geom.Vec{500, 1500, 0}, 1) {
		t.Errorf("straight down: %v, %v", got, found)
	}
	if got, found := mesh.Nearest(at, [3]float64{301, 301, 299}); found {
		t.Errorf("found %v out of reach", got)
	}
	if path := mesh.Path(at, [3]float64{500, -1500, 0}, mesh.DefaultExtents()); path.Status != navmesh.NoEnd || path.Points != nil {
		t.Errorf("path off the floor: %+v", path)
	}
}

func TestRandomPointsAreUniformByArea(t *testing.T) {
	// A large floor of few polygons, and a strip of 2 by 40 that spans many tiles.
	mesh := load(t, testscene.Scene{
		testscene.Box("square", geom.Vec{0, -1, 0}, geom.Vec{12, 0, 10}),
		testscene.Box("strip", geom.Vec{-20, -1, 20}, geom.Vec{20, 0, 22}),
	}, "[[agent]]\nname = 'point'\nradius = 0")
	const draws = 20000
	share := func(draw func(uint64) (navmesh.Location, bool), within func(p [3]float64) bool) (n float64) {
		for seed := range uint64(draws) {
			if l, found := draw(seed); found && within(l.Point) {
				n++
			}
		}
		return n / draws
	}
	centre := geom.Vec{6, 0, 5}
	nearby := func(seed uint64) (navmesh.Location, bool) { return mesh.RandomNear(centre, 4, seed) }
	for name, c := range map[string][2]float64{
		"the strip":        {share(mesh.Random, func(p [3]float64) bool { return p[2] > 15 }), 0.4},
		"a corner":         {share(mesh.Random, func(p [3]float64) bool { return p[0] < 4 && p[2] < 5 }), 0.1},
		"the sphere":       {share(nearby, func(p [3]float64) bool { return near(p, centre, 4.0001) }), 1},
		"half its radius":  {share(nearby, func(p [3]float64) bool { return near(p, centre, 2) }), 0.25},
		"half of its disc": {share(nearby, func(p [3]float64) bool { return p[0] < 6 }), 0.5},
	} {
		if math.Abs(c[0]-c[1]) > 0.015 {
			t.Errorf("%s got %v of the points, want %v", name, c[0], c[1])
		}
	}
}

func TestAStepSlidesAlongAWallAndStopsInACorner(t *testing.T) {
	mesh := load(t, testscene.Scene{testscene.Box("floor", geom.Vec{0, 0, -1}, geom.Vec{30, 10, 0})}, "up = 'z'")
	e := mesh.DefaultExtents()
	wall, found := mesh.NearestWall([3]float64{10, 8, 0}, 5, e)
	edge := wall.Point[1]
	if !found || math.Abs(edge-9.6) > 0.1 || math.Abs(wall.Distance-(edge-8)) > 1e-6 || !near(wall.Normal, geom.Vec{0, -1, 0}, 1e-6) {
		t.Fatalf("the wall is %+v", wall)
	}
	if _, found := mesh.NearestWall([3]float64{10, 8, 0}, 1, e); found {
		t.Error("found a wall beyond the radius")
	}
	for to, want := range map[geom.Vec]geom.Vec{{11, 7, 5}: {11, 7, 0}, {15, 13, 0}: {15, edge, 0}, {60, 60, 0}: {29.6, edge, 0}} {
		if got, ok := mesh.Move([3]float64{10, 8, 0}, to, e); !ok || !near(got.Point, want, 0.1) {
			t.Errorf("a step towards %v ends at %v, want %v", to, got.Point, want)
		}
	}
	if _, ok := mesh.Move([3]float64{10, 8, 0}, [3]float64{math.NaN()}, e); ok {
		t.Error("a step towards NaN was taken")
	}
}
