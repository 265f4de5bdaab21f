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

	"navwatch/build/internal/watch"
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
		w.silentFor(watch.KeptOpenAfter - 2*writerWarning)
		finish()
		w.wantClean(level)
	})
}

func TestABuildWaitsForAStalledSave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProject(t, slab(5), "")
		p.build(Options{})
		level, finish := stallSave(p)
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

// keepOpen returns a function that saves a level through a handle that stays open.
func keepOpen(p *project) (save func(testscene.Scene)) {
	file, err := os.OpenFile(filepath.Join(p.manifest.Dir, "level.obj"), os.O_RDWR, 0)
	must(p.t, err)
	p.t.Cleanup(func() { file.Close() })
	return func(level testscene.Scene) {
		_, err := file.WriteAt(level.OBJ(), 0)
		must(p.t, errors.Join(err, file.Truncate(int64(len(level.OBJ())))))
	}
}

func TestABuildTakesAFileThatIsKeptOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProject(t, slab(5), "")
		keepOpen(p)(slab(9))
		got := p.build(Options{})
		if clean := newProject(t, slab(9), "").build(Options{}); got.Digest != clean.Digest || len(got.Warnings) > 0 {
			t.Errorf("got %+v, clean %+v", got, clean)
		}
	})
}

func TestAWatchWaitsOnlyOnceForAFileThatIsKeptOpen(t *testing.T) {
	onFakeClock(t, func(t *testing.T, w *watched, _ *Report) {
		save := keepOpen(w.project)
		save(slab(9))
		if event := w.next(); event.Warning == nil || event.Warning.Code != "source_open" {
			t.Fatalf("got %+v, want a warning", event)
		}
		w.wantClean(slab(9))
		start := time.Now()
		save(slab(12))
		if w.wantClean(slab(12)); time.Since(start) >= writerWarning {
			t.Errorf("it waited for %v", time.Since(start))
		}
	})
}

func TestABuildWaitsForNoFileThatIsOpenButNotSaved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProject(t, slab(5), "")
		time.Sleep(100 * 365 * 24 * time.Hour) // the fake clock starts in the past, where no file is old
		keepOpen(p)
		start := time.Now()
		if p.build(Options{}); time.Since(start) >= writerPoll {
			t.Errorf("it waited for %v", time.Since(start))
		}
	})
}
