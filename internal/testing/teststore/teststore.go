// Package teststore builds levels into temporary stores, for tests of the code that reads them.
package teststore

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"navwatch/build"
	"navwatch/internal/base/atomicfile"
	"navwatch/internal/testing/testscene"
	"navwatch/manifest"
	"navwatch/store"
)

// Project is a folder with a manifest and one level file.
type Project struct {
	t        testing.TB
	Manifest *manifest.Manifest
}

// New makes a project whose manifest starts with settings, and ends with any further lines of its source. It has no
// level yet.
func New(t testing.TB, settings string, source ...string) *Project {
	t.Helper()
	p := &Project{t: t}
	path := filepath.Join(t.TempDir(), manifest.FileName)
	p.check(os.WriteFile(path, []byte(settings+"\n[[source]]\npath = 'level.obj'\n"+strings.Join(source, "\n")), 0o600))
	var err error
	p.Manifest, err = manifest.Load(path)
	p.check(err)
	return p
}

func (p *Project) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Save replaces the level in one step.
func (p *Project) Save(scene testscene.Scene) {
	p.t.Helper()
	p.check(atomicfile.Write(filepath.Join(p.Manifest.Dir, "level.obj"), func(w io.Writer) error {
		_, err := w.Write(scene.OBJ())
		return err
	}))
}

// Build saves a level, builds it, and opens the store.
func (p *Project) Build(scene testscene.Scene) *store.Store {
	p.t.Helper()
	p.Save(scene)
	_, err := build.Run(p.t.Context(), p.Manifest, build.Options{})
	p.check(err)
	s, err := store.Open(p.Manifest.Store)
	p.check(err)
	return s
}

// Build builds a scene in a new project.
func Build(t testing.TB, scene testscene.Scene, settings string) *store.Store {
	t.Helper()
	return New(t, settings).Build(scene)
}
