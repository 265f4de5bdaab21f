package source

import (
	"path/filepath"
	"strings"
	"testing"

	"navwatch/internal/format/mesh"
	"navwatch/manifest"
)

func TestAGlobSkipsOnlyLibrariesAndNamesWhatIsLost(t *testing.T) {
	own := mesh.Origin{Objects: []string{"Crate", "Floor"}}
	from := func(file string, objects ...string) mesh.Origin { return mesh.Origin{File: file, Objects: objects} }
	for name, c := range map[string]struct {
		origins    [3][]mesh.Origin
		kept, lost string
	}{
		"no links":          {[3][]mesh.Origin{{own}, {own}, {own}}, "abc", ""},
		"a whole file":      {[3][]mesh.Origin{{{File: "b", Whole: true}}, {own}}, "ac", ""},
		"one of two":        {[3][]mesh.Origin{{from("b", "Crate")}, {own}}, "ac", "b:Floor"},
		"each by another":   {[3][]mesh.Origin{{from("b", "Crate")}, {own}, {from("b", "Floor")}}, "ac", ""},
		"only by a library": {[3][]mesh.Origin{{from("b")}, {from("c", "Crate", "Floor")}, {own}}, "a", "c:Crate"},
		"a pair":            {[3][]mesh.Origin{{from("b")}, {from("a"), from("c")}}, "ab", ""},
		"a ring":            {[3][]mesh.Origin{{from("b")}, {from("c")}, {from("a")}}, "abc", ""},
	} {
		glob, folder := &manifest.Source{Path: "*"}, t.TempDir()
		var l Listing
		for i, name := range []string{"a", "b", "c"} {
			l.Files = append(l.Files, File{Path: filepath.Join(folder, name), Name: name})
			l.Uses = append(l.Uses, Use{glob, i})
		}
		uses, warnings := l.UsesWithoutLibraries(func(file int) []mesh.Origin { return c.origins[file] })
		var kept, lost strings.Builder
		for _, use := range uses {
			kept.WriteString(l.Files[use.File].Name)
		}
		for _, warning := range warnings {
			lost.WriteString(warning.File + ":" + warning.Object)
		}
		if kept.String() != c.kept || lost.String() != c.lost {
			t.Errorf("%s: it keeps %q and loses %q, want %q and %q", name, &kept, &lost, c.kept, c.lost)
		}
	}
}
