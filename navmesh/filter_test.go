package navmesh_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
	"navwatch/navmesh"
)

func volume(area string, x, z, width, depth float64) string {
	return fmt.Sprintf("\n[[volume]]\narea = %q\nshape = 'box'\ncenter = [%v, 0, %v]\nsize = [%v, 20, %v]\n", area, x, z, width, depth)
}

func TestAChangeOfCostsOrNamesReachesMeshesViewsAndStreams(t *testing.T) {
	project := teststore.New(t, "[[area]]\nname = 'mud'\ncost = 2\n"+volume("mud", 0, 0, 10, 200))
	s := project.Build(plain)
	mesh, stream := must(navmesh.Load(s, "")), must(navmesh.NewStream(s, ""))
	view := must(mesh.With(navmesh.Filter{Costs: map[string]float64{"ground": 3}}))
	dry := must(mesh.With(navmesh.Filter{Avoid: []string{"mud"}}))
	cost := func(m *navmesh.Mesh) float64 {
		return math.Round(m.Path([3]float64{-10, 0, 1}, [3]float64{10, 0, 1}, m.DefaultExtents()).Cost)
	}
	costs := func() []float64 { return []float64{cost(mesh), cost(view), must(navmesh.Query(stream, cost))} }
	if got := costs(); !slices.Equal(got, []float64{30, 50, 30}) {
		t.Errorf("the costs are %v", got)
	}

	project.Manifest.Areas[1].Cost = 5
	project.Build(plain)
	before := mesh
	mesh, view = must(mesh.Refresh()), must(view.Refresh())
	must(stream.Refresh())
	if got := costs(); !slices.Equal(got, []float64{60, 80, 60}) || cost(before) != 30 || len(mesh.ChangedSince(before)) > 0 {
		t.Errorf("the costs are %v, and %v have changed", got, mesh.ChangedSince(before))
	}

	project.Manifest.Areas[1].Name, project.Manifest.Volumes[0].Area = "bog", "bog"
	project.Build(plain)
	mesh = must(mesh.Refresh())
	must(stream.Refresh())
	was, _ := before.Tile([2]int{0, 0})
	now := must(navmesh.Query(stream, func(m *navmesh.Mesh) navmesh.Tile {
		tile, _ := m.Tile([2]int{0, 0})
		return tile
	}))
	if !slices.ContainsFunc(now.Faces, func(f navmesh.Face) bool { return f.Area == "bog" }) || now.Version == was.Version ||
		!slices.Contains(mesh.ChangedSince(before), now.Tile) {
		t.Errorf("after a new name, the tile is %+v", now)
	}
	if all := mesh.ChangedSince(nil); !slices.Contains(all, now.Tile) || len(all) != len(mesh.Tiles()) {
		t.Errorf("since nil, %v have changed, of %v", all, mesh.Tiles())
	}
	if _, err := dry.Refresh(); err == nil || !strings.Contains(err.Error(), `no area "mud"`) {
		t.Errorf("a view that avoids an area which has gone: %v", err)
	}
}

func TestRandomPointsAreUniformOverWhatIsNotAvoided(t *testing.T) {
	// Each area has a quarter of its ground on the left. Rugs are so rare that draws among all ground mostly miss them.
	mesh := load(t, plain, volume("lawn", -30, 0, 10, 40)+volume("lawn", 30, 0, 30, 40)+volume("rug", -5, 5, 1, 2)+volume("rug", 5, 5, 3, 2))
	for area, avoid := range map[string][]string{"lawn": {"ground", "rug"}, "rug": {"ground", "lawn"}} {
		const draws = 4000
		view, left := must(mesh.With(navmesh.Filter{Avoid: avoid})), 0.0
		for seed := range uint64(draws) {
			if l, found := view.Random(seed); !found || l.Area != area {
				t.Fatalf("avoiding %v gives %v", avoid, l)
			} else if l.Point[0] < 0 {
				left++
			}
		}
		if math.Abs(left/draws-0.25) > 0.025 {
			t.Errorf("%v of the points on %s are on the left", left/draws, area)
		}
	}
}

func TestAViewsQueriesDoNotAllocate(t *testing.T) {
	view := must(load(t, plain, volume("mud", 0, 0, 10, 10)).With(navmesh.Filter{Avoid: []string{"mud"}}))
	from, to, e := [3]float64{-4, 0, 1}, [3]float64{20, 0, 3}, view.DefaultExtents()
	if n := testing.AllocsPerRun(20, func() {
		view.Nearest(from, e)
		view.Raycast(from, to, e)
		view.Move(from, to, e)
		view.Move([3]float64{-8, 0, -8}, [3]float64{-5, 0, -5}, e) // to a vertex
		view.Raycast(to, [3]float64{30, 3, 3}, e)
		view.NearestWall(from, 5, e)
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestAStreamTakesALongLinkAndTilesListItAtEachEnd(t *testing.T) {
	s := teststore.Build(t, testscene.Scene{
		testscene.Box("here", geom.Vec{0, 0, -1}, geom.Vec{10, 10, 0}), testscene.Box("there", geom.Vec{3000, 4000, -1}, geom.Vec{3010, 4010, 0}),
	}, "up = 'z'\n[[link]]\nfrom = [5, 5, 0]\nto = [3005, 4005, 0]\ntwo_way = true")
	path := must(navmesh.Query(must(navmesh.NewStream(s, "")), func(m *navmesh.Mesh) navmesh.Path {
		return m.Path([3]float64{3005, 4008, 0}, [3]float64{1, 5, 0}, m.DefaultExtents())
	}))
	if math.Abs(path.Length-5007) > 0.01 || !slices.Equal(path.Links, []navmesh.PathLink{{Index: 1, Kind: "link"}}) {
		t.Errorf("the path is %+v", path)
	}
	mesh, ends := must(navmesh.Load(s, "")), [2]geom.Vec{{5, 5, 0}, {3005, 4005, 0}}
	for i, end := range ends {
		tile, _ := mesh.Tile(mesh.TileAt(end))
		if l := tile.Links; len(l) != 1 || !near(l[0].From, end, 0.01) || !near(l[0].To, ends[1-i], 0.01) || !l[0].TwoWay {
			t.Errorf("the links at %v are %+v", end, l)
		}
	}
}
