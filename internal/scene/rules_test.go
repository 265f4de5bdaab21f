package scene

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/source"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

// yard has a tetrahedron of two materials in a group, and the same mesh as a trigger that the file says to ignore.
func yard() *source.Content {
	shape := mesh.Mesh{
		Vertices:  []geom.Vec{{0, 0, 0}, {1, 0, 0}, {0, 2, 0}, {0, 0, 3}},
		Triangles: [][3]uint32{{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}},
		Materials: []mesh.MaterialRun{{Name: "stone"}, {First: 3, Name: "*water1", TwoSided: true}},
	}
	trigger := shape
	trigger.Materials = []mesh.MaterialRun{{Name: "trigger", Role: mesh.Ignored}}
	return &source.Content{Document: mesh.Document{Instances: []mesh.Instance{
		{Node: mesh.Node{Name: "Rock.001", Parent: &mesh.Node{Name: "Inner", Parent: &mesh.Node{Name: "Foliage/far"}}}, Mesh: &shape, Transform: mesh.Identity()},
		{Node: mesh.Node{Name: "gate", Class: "trigger_once"}, Mesh: &trigger, Transform: mesh.Identity()},
	}}}
}

func TestRules(t *testing.T) {
	type rules = []manifest.Rule
	const ground, obstacle, ignore = manifest.RoleGround, manifest.RoleObstacle, manifest.RoleIgnore
	for name, c := range map[string]struct {
		role    manifest.Role
		rules   rules
		want    string // for each triangle: g ground, G two-sided ground, o obstacle
		matched []bool
	}{
		"the file's word":   {ground, nil, "Rock.001:gggG", nil},
		"an obstacle":       {obstacle, nil, "Rock.001:oooo", nil},
		"own name":          {ground, rules{{Object: "rock.???", Role: ignore}}, "", []bool{true}},
		"an ancestor":       {ground, rules{{Object: "Foliage*", Role: obstacle}}, "Rock.001:oooo", []bool{true}},
		"whole names only":  {ground, rules{{Object: "Rock", Role: ignore}, {Object: "R.ck*", Role: ignore}}, "Rock.001:gggG", []bool{false, false}},
		"a material":        {ground, rules{{Material: "stone", Role: ignore}}, "Rock.001:G", []bool{true}},
		"one-sided again":   {ground, rules{{Material: "*water*", TwoSided: new(false)}}, "Rock.001:gggg", []bool{true}},
		"a class":           {ground, rules{{Class: "trigger_*", Role: obstacle}}, "Rock.001:gggG gate:oooo", []bool{true}},
		"the last wins":     {ground, rules{{Object: "*", Role: ignore}, {Material: "stone", Role: obstacle}}, "Rock.001:ooo", []bool{true, true}},
		"all patterns":      {ground, rules{{Object: "gate", Material: "stone", Role: ignore}}, "Rock.001:gggG", []bool{false}},
		"only what matches": {ignore, rules{{Object: "gate", Role: ground}}, "gate:gggg", []bool{true}},
	} {
		entry := &manifest.Source{Scale: [3]float64{1, 1, 1}, Role: c.role, Rules: c.rules}
		placed, err := Place(parallel.NewPool(t.Context(), 1), yard(), entry, WorldSettings{})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, o := range placed.Objects {
			text := o.Name + ":"
			for i := range o.Mesh.Triangles {
				f, _ := o.SurfaceAt(i)
				text += map[[2]bool]string{{true, false}: "g", {true, true}: "G", {false, false}: "o", {false, true}: "o"}[[2]bool{f.Ground, f.TwoSided}]
			}
			got = append(got, text)
		}
		if strings.Join(got, " ") != c.want || !slices.Equal(placed.Matched, c.matched) {
			t.Errorf("%s: got %q and %v, want %q and %v", name, got, placed.Matched, c.want, c.matched)
		}
	}
}

func TestIgnoredFacesOpenASolid(t *testing.T) {
	for _, label := range []string{"usemtl", "g"} {
		m := project(t, map[string]string{"a.obj": strings.Replace(tetrahedron, "f 2", label+" lid\nf 2", 1)}, "a.obj", "a.obj")
		m.Sources[1].Rules = []manifest.Rule{{Material: "lid", Role: manifest.RoleIgnore}, {Object: "lid", Role: manifest.RoleIgnore}}
		var shells []mesh.Shell
		for _, o := range load(t, m).Objects {
			if err := FindShells(parallel.NewPool(t.Context(), 1), []*Object{&o}); err != nil {
				t.Fatal(err)
			}
			shells = append(shells, o.Mesh.Shells...)
		}
		if got := fmt.Sprintf("%d", shells); got != "[1 1 1 1 0 0 0]" {
			t.Errorf("%s: shells %s, want four closed and three open", label, got)
		}
	}
}

func TestHeightmapsFillTheirSize(t *testing.T) {
	// The corners of the picture: top left low, top right low, bottom left high.
	ramp := &mesh.Mesh{Vertices: []geom.Vec{{0, 0, 0}, {1, 0, 0}, {0, 1, 1}}, Triangles: [][3]uint32{{0, 2, 1}}}
	c := &source.Content{Heightmap: true, Document: mesh.Document{Instances: []mesh.Instance{{Mesh: ramp, Transform: mesh.Identity()}}}}
	for frame, want := range map[geom.Frame][3]geom.Vec{
		geom.YUp: {{1, 0, 0}, {1, 20, 30}, {11, 0, 0}},
		geom.ZUp: {{1, 20, 0}, {1, 0, 30}, {11, 20, 0}},
	} {
		entry := &manifest.Source{Scale: [3]float64{1, 1, 1}, Position: [3]float64{1, 0, 0}}
		if _, err := Place(parallel.NewPool(t.Context(), 1), c, entry, WorldSettings{Frame: frame}); err == nil {
			t.Error("a heightmap is placed without a size")
		}
		entry.Size = [3]float64{10, 20, 30}
		placed, err := Place(parallel.NewPool(t.Context(), 1), c, entry, WorldSettings{Frame: frame})
		if err != nil {
			t.Fatal(err)
		}
		for f := range placed.Objects[0].Triangles() {
			if got := [3]geom.Vec{frame.Out(f[0]), frame.Out(f[1]), frame.Out(f[2])}; got != want {
				t.Errorf("frame %d: got %v, want %v", frame, got, want)
			}
		}
	}
}

func TestAreasSlopesAndHulls(t *testing.T) {
	world := WorldSettings{Areas: map[string]tile.AreaID{"road": 1, "water": 2}}
	entry := &manifest.Source{Scale: [3]float64{1, 1, 1}, Area: "road", MaxSlope: new(60.0), Solid: manifest.SolidTerrain, Rules: []manifest.Rule{
		{Material: "*water*", Area: "ground", MaxSlope: new(0.0)}, {Material: "*water1", Area: "water"}, {Object: "gate", Role: manifest.RoleGround},
	}}
	place := func() []Object {
		c := yard()
		c.Instances[1].Mesh = c.Instances[0].Mesh
		placed, err := Place(parallel.NewPool(t.Context(), 1), c, entry, world)
		if err != nil {
			t.Fatal(err)
		}
		return placed.Objects
	}
	road, water := SurfaceRun{Ground: true, Area: 1, OwnSlope: true, MaxSlope: 60}, SurfaceRun{First: 3, Ground: true, TwoSided: true, Area: 2, OwnSlope: true}
	if o := place()[0]; !slices.Equal(o.Surfaces, []SurfaceRun{road, water}) || !o.Terrain || !o.Solid {
		t.Errorf("got %+v", o)
	}
	// The stone has an area of 5.5, and the water one of 3.5.
	entry.Solid = manifest.SolidHull
	if o := place(); !slices.Equal(o[0].Surfaces, []SurfaceRun{road}) || o[0].Terrain || o[0].Mesh != o[1].Mesh {
		t.Errorf("the hulls are %+v", o)
	}
	before := PlacementID(entry, world)
	world.Areas["water"] = 3
	if PlacementID(entry, world) == before {
		t.Error("an area's number does not count")
	}
}
