//go:build linux || windows

package build

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
)

// stallSave writes the valid first half of a level in place, and returns the level and a function that ends the save.
func stallSave(p *project) (level testscene.Scene, finish func()) {
	level = slices.Concat(slab(9), testscene.Scene{testscene.Box("Annex", geom.Vec{9, -1, 1}, geom.Vec{20, 0, 5})})
	whole, valid := level.OBJ(), len(slab(9).OBJ())
	file, err := os.Create(filepath.Join(p.manifest.Dir, "level.obj"))
	must(p.t, err)
	p.t.Cleanup(func() { file.Close() })
	_, err = file.Write(whole[:valid])
	must(p.t, err)
	return level, func() {
		_, err := file.Write(whole[valid:])
		must(p.t, errors.Join(err, file.Close()))
	}
}

func TestAStalledSaveIsNotPublishedCutShort(t *testing.T) {
	onFakeClock(t, func(t *testing.T, w *watched, _ *Report) {
		level, finish := stallSave(w.project)
		if event := w.next(); event.Warning == nil || event.Warning.Code != "source_open" {
			t.Fatalf("got %+v, want a warning", event)
		}
		w.silentFor(time.Minute)
		finish()
		w.wantClean(level)
	})
}

func TestABuildWaitsForAStalledSave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProject(t, slab(5), "")
		first := p.build(Options{})
		level, finish := stallSave(p)
		_, err := Run(t.Context(), p.manifest, Options{})
		if !errors.Is(err, diag.Kind("source_open")) || p.world().Generation != first.Generation {
			t.Fatalf("got %v, and generation %d", err, p.world().Generation)
		}
		got := p.build(Options{Progress: func(at Progress) {
			if at.Warning != nil && at.Warning.Code == "source_open" {
				finish()
			}
		}})
		if clean := newProject(t, level, "").build(Options{}); got.Digest != clean.Digest {
			t.Errorf("got %+v, clean %+v", got, clean)
		}
	})
}

func TestABuildWaitsForNoFileThatIsOpenButNotSaved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProject(t, slab(5), "")
		time.Sleep(100 * 365 * 24 * time.Hour) // the fake clock starts in the past, where no stamp is settled
		p.build(Options{})
		file, err := os.OpenFile(filepath.Join(p.manifest.Dir, "level.obj"), os.O_RDWR, 0)
		must(t, err)
		defer file.Close()
		start := time.Now()
		if p.build(Options{}); time.Since(start) >= writerPoll {
			t.Errorf("it waited for %v", time.Since(start))
		}
	})
}
