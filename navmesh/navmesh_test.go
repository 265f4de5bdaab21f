package navmesh_test

import (
	"math"
	"testing"

	"navwatch/internal/geom"
	"navwatch/internal/testscene"
	"navwatch/internal/teststore"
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
