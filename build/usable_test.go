package build_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"navwatch/build"
	"navwatch/manifest"
)

func TestManifestThatLoadCannotReturnIsRefused(t *testing.T) {
	m := exampleYard()
	defer os.RemoveAll(m.Dir)
	refused := func(err error, want string) {
		t.Helper()
		problems := manifest.Diagnostics(err)
		if len(problems) != 1 || problems[0].Code != "bad_value" || !strings.Contains(problems[0].Message, want) {
			t.Errorf("got %v, want a bad_value that says %s", err, want)
		}
	}
	byHand := &manifest.Manifest{Dir: m.Dir, Store: m.Store, Sources: m.Sources, Agents: []manifest.Agent{{Name: "human", Height: 1.8}}}
	for bad, want := range map[*manifest.Manifest]string{
		nil: "manifest.Load", {}: "manifest.Load", byHand: "manifest.Load", m.WithMethod("exact"): `no method "exact"`,
	} {
		_, err := build.Run(t.Context(), bad, build.Options{})
		refused(err, want)
		_, err = build.RunInto(t.Context(), bad, m.Store, build.Options{})
		refused(err, want)
		_, err = build.Inspect(t.Context(), bad, build.Options{})
		refused(err, want)
	}
	refused(build.Watch(t.Context(), m.Path, build.WatchOptions{Method: "exact"}, func(build.Event) {}), `no method "exact"`)
	if _, err := os.Stat(filepath.Dir(m.Store)); err == nil {
		t.Error("a refused build made the store's folder")
	}
}
