package navmesh_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"testing"

	"navwatch/navmesh"
)

func TestASearchGoesOnInSlicesAndCanEndEarly(t *testing.T) {
	scene, from, to := winding(8)
	mesh := load(t, scene, smallTiles)
	request, want := navmesh.PathRequest{From: from, Goals: [][3]float64{{0, 99, 0}, to}}, mesh.Path(from, to, mesh.DefaultExtents())
	want.GoalIndex = 1

	search, slices := must(mesh.NewSearch(request)), 1
	for !search.Step(10) {
		slices++
	}
	if got := search.Path(); slices < 10 || !reflect.DeepEqual(got, want) {
		t.Errorf("after %d slices the path is %+v, want %+v", slices, got, want)
	}

	request.MaxWork = 40
	if got := must(mesh.FindPath(t.Context(), request)); got.Status != navmesh.Partial || got.Limit != navmesh.WorkLimit || got.Length == 0 {
		t.Errorf("an early end gives %+v", got)
	}

	ended, end := context.WithCancel(t.Context())
	end()
	if _, err := mesh.FindPath(ended, request); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
	for _, bad := range []navmesh.PathRequest{{}, {Goals: request.Goals, MaxWork: -1}, {Goals: request.Goals, MaxLength: math.NaN()}} {
		if _, err := mesh.NewSearch(bad); err == nil {
			t.Errorf("%+v is accepted", bad)
		}
	}
}

func TestIslandsHaveTheNamesOfTheirFacesAlongEitherAxes(t *testing.T) {
	for _, settings := range []string{"", "up = 'z'"} {
		mesh := load(t, plain, settings)
		at, _ := mesh.Random(1)
		island, _ := mesh.Island(at.Point, [3]float64{})
		tile, _ := mesh.Tile(mesh.TileAt(at.Point))
		if nearest, found := mesh.NearestOnIsland(island, at.Point, [3]float64{}); island != tile.Faces[0].Island || !found || !near(nearest.Point, at.Point, 1e-6) {
			t.Errorf("the island %q has %v, %v; its faces are on %q", island, nearest, found, tile.Faces[0].Island)
		}
		for _, name := range []string{"", "roof", island + "9", island + ",0,0,0", island + ",", "99999999999,0,0"} {
			if _, found := mesh.NearestOnIsland(name, at.Point, mesh.DefaultExtents()); found {
				t.Errorf("there is an island %q", name)
			}
		}
	}
}
