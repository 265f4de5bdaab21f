package store_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
	"navwatch/navmesh"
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

// shipped returns a copy of a store in a folder of its own, and its bytes.
func shipped(t *testing.T) (*store.Store, []byte) {
	whole, err := os.ReadFile(teststore.Build(t, floor, "").Path())
	must(t, err)
	path := filepath.Join(t.TempDir(), "level.db")
	must(t, os.WriteFile(path, whole, 0o600))
	s, err := store.Open(path)
	must(t, err)
	return s, whole
}

func TestErrorsHaveOneKindAndARemedyForAShippedStore(t *testing.T) {
	s, whole := shipped(t)
	mesh, err := navmesh.Load(s, "")
	must(t, err)
	expect := func(kind error, remedy string, errs ...error) {
		t.Helper()
		for _, err := range errs {
			for _, other := range []error{store.ErrMissing, store.ErrBusy, store.ErrDamaged, store.ErrUnknownAgent} {
				if errors.Is(err, other) != errors.Is(kind, other) || !strings.Contains(err.Error(), remedy) {
					t.Fatalf("got %v; want %v, with %q", err, kind, remedy)
				}
			}
		}
	}
	read := func(agent string) []error {
		_, load := navmesh.Load(s, agent)
		_, stream := navmesh.NewStream(s, agent)
		if agent != "" {
			return []error{load, stream}
		}
		_, open := store.Open(s.Path())
		_, refresh := mesh.Refresh()
		return []error{load, stream, open, refresh}
	}
	expect(store.ErrUnknownAgent, `choose from "human"`, read("elf")...)
	must(t, os.WriteFile(s.Path(), whole[:10000], 0o600))
	expect(store.ErrDamaged, "navwatch export", read("")...)
	must(t, os.Remove(s.Path()))
	expect(store.ErrMissing, "navwatch export", read("")...)
}

func TestAStoreThatIsOverwrittenInPlaceIsReadWholeOrSaidToBeDamaged(t *testing.T) {
	s, whole := shipped(t)
	ctx, stop := context.WithCancel(t.Context())
	var copier sync.WaitGroup
	defer copier.Wait()
	defer stop()
	copier.Go(func() {
		for ctx.Err() == nil {
			_ = os.WriteFile(s.Path(), whole, 0o600) // Windows refuses while the file is mapped
		}
	})
	for range 3000 {
		mesh, err := navmesh.Load(s, "")
		if err == nil && len(mesh.Tiles()) != 9 {
			t.Fatalf("got the tiles %v", mesh.Tiles())
		}
		if err != nil && (!errors.Is(err, store.ErrDamaged) || !strings.Contains(err.Error(), "by a rename")) {
			t.Fatal(err)
		}
	}
}
