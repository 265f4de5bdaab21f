package navmesh_test

import (
	"math"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/navmesh"
)

var decked = append(plain[:1:1], testscene.Box("deck", geom.Vec{10, 5.7, 5}, geom.Vec{20, 6, 15}))

func TestARayIsClearOnlyToTheFloorThatItsGoalStandsFor(t *testing.T) {
	a, b, c, d := geom.Vec{-40, 0, -20}, geom.Vec{-40, 0, -10}, geom.Vec{-20, 10, -10}, geom.Vec{-20, 10, -20}
	m := load(t, append(decked[:2:2], testscene.Object{Name: "ramp", Triangles: [][3]geom.Vec{{a, b, c}, {a, c, d}}}), "")
	for to, want := range map[geom.Vec]navmesh.Status{
		{15, 0, 10}: navmesh.Clear, {15, 2.5, 10}: navmesh.Clear, {5, 6, 10}: navmesh.Clear,
		{15, 6, 10}: navmesh.Hit, {10.2, 6, 10}: navmesh.Hit, {9, 6, 10}: navmesh.Hit, {10.1, 5, 5.1}: navmesh.Hit,
	} {
		if ray := m.Raycast([3]float64{2, 0, 10}, to, m.DefaultExtents()); ray.Status != want || ray.T != 1 {
			t.Errorf("the ray to %v is %+v, want %s", to, ray, want)
		}
	}
	// The ground nearest to a point over a slope is uphill of the ray's end, and still the same floor.
	if ray := m.Raycast([3]float64{-38, 1, -15}, [3]float64{-28, 9, -15}, m.DefaultExtents()); ray.Status != navmesh.Clear {
		t.Errorf("the ray to a point over the ramp is %+v", ray)
	}
}

func TestAnswersGiveTheEndsThatTheyUsed(t *testing.T) {
	m := load(t, decked, "")
	from, to, e := [3]float64{2, 1, 10}, [3]float64{15, 3.5, 10}, m.DefaultExtents()
	is := func(got navmesh.Snap, point geom.Vec, distance float64) bool {
		return near(got.Point, point, 0.01) && math.Abs(got.Distance-distance) < 0.01
	}
	if path := m.Path(from, to, e); path.Status != navmesh.Partial || !is(path.Start, geom.Vec{2, 0, 10}, 1) || !is(path.Goal, geom.Vec{15, 6, 10}, 2.5) {
		t.Errorf("the path is %+v", path)
	}
	if path := m.Path(from, [3]float64{0, 99, 0}, e); !is(path.Start, geom.Vec{2, 0, 10}, 1) || path.Goal != (navmesh.Snap{}) {
		t.Errorf("the path to nowhere is %+v", path)
	}
	if ray := m.Raycast(to, from, e); !is(ray.Start, geom.Vec{15, 6, 10}, 2.5) {
		t.Errorf("the ray is %+v", ray)
	}
}
