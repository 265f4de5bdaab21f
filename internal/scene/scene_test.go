package scene

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/manifest"
)

const tetrahedron = "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"

// project writes files into a folder whose name looks like a glob, and returns a manifest with a source for each path.
func project(t *testing.T, files map[string]string, paths ...string) *manifest.Manifest {
	t.Helper()
	m := &manifest.Manifest{Path: "manifest.toml", Dir: filepath.Join(t.TempDir(), "game [v2] {x}")}
	for name, text := range files {
		path := filepath.Join(m.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for i, path := range paths {
		m.Sources = append(m.Sources, manifest.Source{Path: path, Line: 10 + i, Scale: [3]float64{1, 1, 1}})
	}
	return m
}

func load(t *testing.T, m *manifest.Manifest) *Scene {
	t.Helper()
	s, err := Load(t.Context(), m, 2)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAllErrorsAreReportedWithTheirPlaces(t *testing.T) {
	m := project(t, map[string]string{
		"bad.obj": "v 0 0 0\nf 1 1 2\n", "a.usd": "", "dir/x": "", "zeros.obj": strings.Repeat("\x00", 99),
		"lfs.obj": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n",
	}, "bad.obj", "a.usd", "lfs.obj", "zeros.obj", "gone.obj", "none/*.obj", "[.obj", "dir", "bad.obj")
	_, err := Load(t.Context(), m, 2)
	var got []diag.Diagnostic
	for _, d := range diag.All(err) {
		got = append(got, diag.Diagnostic{Code: d.Code, File: d.File, Line: d.Line})
	}
	want := []diag.Diagnostic{
		{Code: "obj_index", File: "bad.obj", Line: 2},
		{Code: "unknown_format", File: "a.usd"},
		{Code: "lfs_pointer", File: "lfs.obj"},
		{Code: "obj_binary", File: "zeros.obj"},
		{Code: "source_missing", File: "manifest.toml", Line: 14},
		{Code: "source_missing", File: "manifest.toml", Line: 15},
		{Code: "bad_glob", File: "manifest.toml", Line: 16},
		{Code: "source_is_folder", File: "manifest.toml", Line: 17},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", err)
	}
}

func TestPlacing(t *testing.T) {
	const y, z = manifest.UpY, manifest.UpZ
	type three = [3]float64
	one := three{1, 1, 1}
	for name, c := range map[string]struct {
		up       manifest.Axis
		source   manifest.Source
		min, max geom.Vec // in the manifest's frame
	}{
		"as it is":    {y, manifest.Source{Up: y, Scale: one}, three{}, three{1, 2, 3}},
		"all z-up":    {z, manifest.Source{Up: z, Scale: three{1, 1, 2}, Position: three{0, 0, 1}}, three{0, 0, 1}, three{1, 2, 7}},
		"z-up file":   {y, manifest.Source{Up: z, Scale: three{1, 2, 1}}, three{0, 0, -2}, three{1, 6, 0}},
		"y-up file":   {z, manifest.Source{Up: y, Scale: one}, three{0, -3, 0}, three{1, 0, 2}},
		"yaw":         {y, manifest.Source{Up: y, Scale: three{2, 1, 1}, Rotation: three{0, 90, 0}, Position: one}, three{1, 1, -1}, three{4, 3, 1}},
		"x, y then z": {y, manifest.Source{Up: y, Scale: one, Rotation: three{90, 90, 90}}, three{0, 0, -1}, three{3, 2, 0}},
		"mirrored":    {y, manifest.Source{Up: y, Scale: three{-1, 1, 1}}, three{-1, 0, 0}, three{0, 2, 3}},
	} {
		m := project(t, map[string]string{"a.OBJ": tetrahedron})
		c.source.Path = "a.OBJ"
		m.Up, m.Sources = c.up, []manifest.Source{c.source}
		s := load(t, m)
		volume := 0.0
		for f := range s.Objects[0].Triangles() {
			volume += f[0].Cross(f[1]).Dot(f[2])
		}
		if got := s.Frame.BoxOut(s.Box); got != (geom.Box{Min: c.min, Max: c.max}) || volume <= 0 {
			t.Errorf("%s: box %v, volume %v", name, got, volume)
		}
	}
}

func TestRolesBoundsAndCounts(t *testing.T) {
	m := project(t, map[string]string{"a.obj": tetrahedron + "f 1 1 1\nv 99 99 99\n", "empty.obj": "# nothing\n"},
		"a.obj", "a.obj", "a.obj", "a.obj", "a.obj", "empty.obj")
	m.Sources[1].Role, m.Sources[2].Solid, m.Sources[3].Role = manifest.RoleObstacle, manifest.SolidOff, manifest.RoleIgnore
	m.Sources[4].Position[0] = 50
	m.Bounds = &manifest.Bounds{Min: [3]float64{1, 0, 0}, Max: [3]float64{49, 1, 1}}
	s := load(t, m)
	var allowed [][2]bool
	for _, object := range s.Objects {
		allowed = append(allowed, [2]bool{object.Surfaces[0].Ground, object.Solid})
		if object.Mesh != s.Objects[0].Mesh {
			t.Error("a file that is placed twice is read twice")
		}
	}
	if !slices.Equal(allowed, [][2]bool{{true, true}, {false, true}, {true, false}}) ||
		len(s.Objects[0].Mesh.Triangles) != 5 || s.Box.Max != (geom.Vec{1, 2, 3}) {
		t.Errorf("markup %v, box %v", allowed, s.Box)
	}
}

func TestGroupsDoNotOpenASolid(t *testing.T) {
	grouped := strings.NewReplacer("f 1 2", "g b\nf 1 2", "f 2", "g c\nf 2").Replace(tetrahedron)
	for text, objects := range map[string]int{grouped: 3, "o whole\n" + grouped: 1} {
		s := load(t, project(t, map[string]string{"a.obj": text}, "a.obj"))
		if len(s.Objects) != objects {
			t.Errorf("%d objects, want %d", len(s.Objects), objects)
		}
		for _, object := range s.Objects {
			if err := FindShells(parallel.NewPool(t.Context(), 1), []*Object{&object}); err != nil {
				t.Fatal(err)
			}
			if len(object.Mesh.Shells) == 0 || slices.Contains(object.Mesh.Shells, mesh.Open) {
				t.Errorf("%q is open", object.Name)
			}
		}
	}
}

func TestOverflowIsAnError(t *testing.T) {
	m := project(t, map[string]string{"a.obj": "o far\n" + strings.Replace(tetrahedron, "v 1", "v 1e308", 1)}, "a.obj")
	m.Sources[0].Scale[0] = 10
	if _, err := Load(t.Context(), m, 1); err == nil || diag.All(err)[0].Object != "far" {
		t.Errorf("got %v", err)
	}
}
