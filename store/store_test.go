package store_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"navwatch/internal/geom"
	"navwatch/internal/testscene"
	"navwatch/internal/teststore"
	"navwatch/store"
)

var floor = testscene.Scene{testscene.Box("floor", geom.Vec{0, -1, 0}, geom.Vec{30, 0, 30})}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAStoreOutlastsAChangeOfDirectory(t *testing.T) {
	folder := filepath.Dir(teststore.Build(t, floor, "").Path())
	names := map[string]string{folder: "tiles.db"}
	if link := filepath.Join(t.TempDir(), "link"); filepath.Separator == '/' {
		must(t, os.Symlink(folder, link))
		names[link], names[filepath.Dir(link)] = "../.navwatch/tiles.db", "link/../.navwatch/tiles.db"
	}
	for from, name := range names {
		t.Chdir(from)
		s, err := store.Open(name)
		must(t, err)
		t.Chdir(t.TempDir())
		if agents, err := s.Agents(); err != nil || !slices.Equal(agents, []string{"human"}) {
			t.Errorf("%s from %s: %v, %v", name, from, agents, err)
		}
	}
}
