package build

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/store"
)

// levelSize is four of the tests' tiles, and a little.
const levelSize = 28

// project is a folder with a manifest and a level.
type project struct {
	t        *testing.T
	manifest *manifest.Manifest
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newProject uses small tiles, to have many borders. The settings follow that one, within [build].
func newProject(t *testing.T, level testscene.Scene, settings string) *project {
	t.Helper()
	path := filepath.Join(t.TempDir(), "manifest.toml")
	must(t, os.WriteFile(path, []byte("[[source]]\npath = 'level.obj'\n[build]\ntile_size = 6.4\n"+settings), 0o666))
	m, err := manifest.Load(path)
	must(t, err)
	p := &project{t, m}
	p.save(level)
	return p
}

func (p *project) save(level testscene.Scene) {
	p.t.Helper()
	must(p.t, os.WriteFile(filepath.Join(p.manifest.Dir, "level.obj"), level.OBJ(), 0o666))
}

func (p *project) build(options Options) *Report {
	p.t.Helper()
	report, err := Run(p.t.Context(), p.manifest, options)
	must(p.t, err)
	return report
}

func (p *project) world() *tile.World {
	p.t.Helper()
	s, err := store.Open(p.manifest.Store)
	must(p.t, err)
	world, err := store.ReadWorld(s.Path(), "")
	must(p.t, err)
	return world
}

// forSeeds runs a subtest for each seed, so that one can be run alone.
func forSeeds(t *testing.T, seeds uint64, test func(t *testing.T, seed uint64)) {
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			test(t, seed)
		})
	}
}
