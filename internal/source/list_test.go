package source

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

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

func TestExpand(t *testing.T) {
	m := project(t, map[string]string{"b.obj": "", "a.obj": "", "[a].obj": "", "d.obj/c.obj": "", "old [1]/e.obj": ""})
	for pattern, want := range map[string][]string{
		"./a.obj":                       {"a.obj"},
		"[a].obj":                       {"[a].obj"},
		"[ab].obj":                      {"a.obj", "b.obj"},
		"{b,a,b}.obj":                   {"a.obj", "b.obj"},
		"**/*.obj":                      {"[a].obj", "a.obj", "b.obj", "d.obj/c.obj", "old [1]/e.obj"},
		"old [1]/*.obj":                 {"old [1]/e.obj"},
		"../*/d.obj/*":                  {"../game [v2] {x}/d.obj/c.obj"},
		filepath.ToSlash(m.Dir) + "/a*": {filepath.ToSlash(m.Dir) + "/a.obj"},
	} {
		files, err := newLister(m).source(&manifest.Source{Path: pattern})
		var got []string
		for _, file := range files {
			got = append(got, file.Name)
			if _, err := os.Stat(file.Path); err != nil {
				t.Error(err)
			}
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", pattern, got, err)
		}
	}
}

func TestGlobIgnoresLetterCase(t *testing.T) {
	m := project(t, map[string]string{"Props/ANNEX.OBJ": "", "Props/yard.obj": "", "Props/yard.OBJ.BAK": ""})
	for _, pattern := range []string{"Props/*.obj", "**/*.Obj", "P*/{annex,YARD}.obj", "props/*.obj", "{kit,PROPS}/[A-Y]*"} {
		files, err := newLister(m).source(&manifest.Source{Path: pattern})
		if err != nil || len(files) != 2 || filepath.Base(files[0].Path) != "ANNEX.OBJ" || filepath.Base(files[1].Path) != "yard.obj" {
			t.Errorf("%s: got %v, %v", pattern, files, err)
		}
	}
}
