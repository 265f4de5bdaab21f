package build

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"navwatch/internal/base/diag"
	"navwatch/internal/testing/testscene"
)

// Progress stands in for each stage, since it is called within them.
func TestAPanicInAnyStageIsAnErrorThatTheSessionOutlives(t *testing.T) {
	const settings = "[[agent]]\nmax_drop = 2\n"
	first, second := testscene.Random(1, levelSize), testscene.Random(2, levelSize)
	want := newProject(t, second, settings).build(Options{}).Digest
	for _, stage := range []Stage{Loading, Building, Linking, Committing} {
		p, s := newProject(t, first, settings), newSession(Options{})
		_, err := s.build(t.Context(), p.manifest, nil, nil)
		must(t, err)
		p.save(second)
		s.Progress = func(at Progress) {
			if at.Stage == stage {
				panic("oops")
			}
		}
		_, err = s.build(t.Context(), p.manifest, nil, nil)
		problem, _ := errors.AsType[*diag.Diagnostic](err)
		if !diag.IsInternal(err) || problem.File != p.manifest.Path || !strings.Contains(problem.Message, "oops, at build/panic_test.go:") {
			t.Fatalf("%s: got %v", stage, err)
		}
		s.Progress = func(Progress) {}
		if report, err := s.build(t.Context(), p.manifest, nil, nil); err != nil || report.Digest != want {
			t.Errorf("after a panic in %s: got %+v, %v", stage, report, err)
		}
	}
}

func TestAPanicOnAWorkerDoesNotEndAWatch(t *testing.T) {
	p, events := newProject(t, slab(5), ""), make(chan Event, 100)
	w, watcher := &watched{project: p, events: events}, newWatcher(WatchOptions{}, func(e Event) { events <- e })
	var mended atomic.Bool
	watcher.session.newTiler = func() tiler {
		if !mended.Load() {
			panic("oops")
		}
		return newTiler()
	}
	done := make(chan error)
	go func() { done <- watcher.run(t.Context(), p.manifest.Path) }()
	t.Cleanup(func() {
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("the watch ended with %v", err)
		}
	})
	if problem := w.failed(); !diag.IsInternal(problem) {
		t.Fatalf("got %v", problem)
	}
	mended.Store(true)
	p.save(slab(9))
	w.wantClean(slab(9))
}
