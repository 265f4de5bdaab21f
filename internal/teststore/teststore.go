// Package teststore builds levels into temporary stores, for tests of the code that reads them.
package teststore

import (
	"os"
	"path/filepath"
	"testing"

	"navwatch/build"
	"navwatch/internal/testscene"
	"navwatch/manifest"
	"navwatch/store"
)

// Build builds a scene under a manifest that starts with settings, and opens its store.
func Build(t testing.TB, scene testscene.Scene, settings string) *store.Store {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	path := filepath.Join(dir, manifest.FileName)
	check(os.WriteFile(filepath.Join(dir, "level.obj"), scene.OBJ(), 0o600))
	check(os.WriteFile(path, []byte(settings+"\n[[source]]\npath = 'level.obj'\n"), 0o600))
	m, err := manifest.Load(path)
	check(err)
	_, err = build.Run(t.Context(), m, build.Options{})
	check(err)
	s, err := store.Open(m.Store)
	check(err)
	return s
}
