package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"navwatch/build/internal/watch"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testhook"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

// watched is a project under a watch, which ends with the test.
type watched struct {
	*project
	events chan Event
	// panics makes every tile panic.
	panics atomic.Bool
}

func slab(width float64) testscene.Scene {
	return testscene.Scene{testscene.Box("Slab", geom.Vec{1, -1, 1}, geom.Vec{width, 0, 5})}
}

// startWatch watches a slab 5 wide. The settings are as for newProject.
func startWatch(t *testing.T, poll time.Duration, settings string) *watched {
	w := &watched{project: newProject(t, slab(5), settings), events: make(chan Event, 100)}
	watcher := newWatcher(WatchOptions{Options: Options{HookOutput: io.Discard}, Poll: poll}, func(e Event) { w.events <- e })
	watcher.session.newTiler = wrapMethod(func(*tile.Tile) {
		if w.panics.Load() {
			panic("oops")
		}
	})
	done := make(chan error)
	go func() { done <- watcher.run(t.Context(), w.manifest.Path) }()
	t.Cleanup(func() {
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("the watch ended with %v", err)
		}
	})
	return w
}

// onFakeClock runs a story from just after the first build. The watch polls, so that its waits are the usual ones
// and yet take no time, and the lack of an event is certain.
func onFakeClock(t *testing.T, story func(t *testing.T, w *watched, first *Report)) {
	synctest.Test(t, func(t *testing.T) {
		w := startWatch(t, watch.DefaultPoll, "")
		story(t, w, w.built())
	})
}

func (w *watched) next() Event {
	w.t.Helper()
	select {
	case event := <-w.events:
		return event
	case <-time.After(time.Minute):
		w.t.Fatal("no event")
		return Event{}
	}
}

func (w *watched) built() *Report {
	w.t.Helper()
	event := w.next()
	if event.Report == nil {
		w.t.Fatalf("got %+v, want a report", event)
	}
	return event.Report
}

func (w *watched) failed() *diag.Diagnostic {
	w.t.Helper()
	event := w.next()
	if event.Err == nil {
		w.t.Fatalf("got %+v, want an error", event)
	}
	return diag.All(event.Err)[0]
}

func (w *watched) silentFor(wait time.Duration) {
	w.t.Helper()
	time.Sleep(wait)
	if len(w.events) > 0 {
		w.t.Fatalf("got %+v, want no event", <-w.events)
	}
}

func (w *watched) write(name, text string) {
	w.t.Helper()
	must(w.t, os.WriteFile(filepath.Join(w.manifest.Dir, name), []byte(text), 0o666))
}

// wantClean demands that the next event, and the store, be those of a clean build of the level.
func (w *watched) wantClean(level testscene.Scene) *Report {
	w.t.Helper()
	got, clean := w.built(), newProject(w.t, level, "").build(Options{})
	if got.Digest != clean.Digest || w.world().Generation != got.Generation {
		w.t.Errorf("got %+v, clean %+v", got, clean)
	}
	return got
}

func TestWatchIsSilentBetweenSaves(t *testing.T) {
	onFakeClock(t, func(t *testing.T, w *watched, first *Report) {
		first.Digest, first.Bounds[0][0] = "the caller's", 99
		w.silentFor(time.Minute)
		w.save(slab(12))
		w.wantClean(slab(12))
		w.silentFor(time.Minute)
		w.save(slab(5))
		if undone := w.wantClean(slab(5)); undone.Built != 0 {
			t.Errorf("undo built %d tiles", undone.Built)
		}
	})
}

func TestWatchKeepsTheLastGoodNavmesh(t *testing.T) {
	whole := string(slab(20).OBJ())
	for name, text := range map[string]string{
		"zero bytes": "",
		"cut off":    whole[:strings.Index(whole, "\nf ")+len("\nf 1")],
		"broken":     "v 0 0 0\nf 1 2 3\n",
	} {
		t.Run(name, func(t *testing.T) {
			onFakeClock(t, func(t *testing.T, w *watched, first *Report) {
				w.write("level.obj", text)
				if problem := w.failed(); problem.File != "level.obj" || w.world().Generation != first.Generation {
					t.Errorf("got %v, and generation %d", problem, w.world().Generation)
				}
				w.silentFor(time.Minute)
				w.save(slab(12))
				w.wantClean(slab(12))
			})
		})
	}
}

func TestWatchHoldsBackGoodFilesWithABrokenOne(t *testing.T) {
	onFakeClock(t, func(t *testing.T, w *watched, first *Report) {
		w.write("other.obj", "f 1 2 3\n")
		w.write("manifest.toml", "source = [{path = '*.obj'}]\nbuild.tile_size = 6.4\n")
		for _, width := range []float64{9, 12} {
			w.save(slab(width))
			if problem := w.failed(); problem.File != "other.obj" || w.world().Generation != first.Generation {
				t.Errorf("got %v, and generation %d", problem, w.world().Generation)
			}
		}
		must(t, os.Remove(filepath.Join(w.manifest.Dir, "other.obj")))
		w.wantClean(slab(12))
	})
}

func TestWatchWaitsOutAnExportUnderWay(t *testing.T) {
	onFakeClock(t, func(_ *testing.T, w *watched, _ *Report) {
		for _, text := range []string{"", "v 0 0 0\n"} {
			w.write("level.obj", text)
			w.silentFor(1500 * time.Millisecond)
		}
		w.save(slab(12))
		w.wantClean(slab(12))
	})
}

func TestWatchBelievesAFacelessFileOnceItIsStable(t *testing.T) {
	onFakeClock(t, func(t *testing.T, w *watched, _ *Report) {
		w.write("level.obj", "v 0 0 0\n")
		w.silentFor(1900 * time.Millisecond)
		report := w.built()
		if report.Tiles != 0 || !slices.ContainsFunc(report.Warnings, func(d diag.Diagnostic) bool { return d.Code == "no_faces" }) {
			t.Errorf("got %+v", report)
		}
		w.silentFor(time.Minute)
	})
}

func TestWatchFollowsTheManifestToAnotherStore(t *testing.T) {
	onFakeClock(t, func(t *testing.T, w *watched, first *Report) {
		const good = "source = [{path = 'level.obj'}]\nbuild.tile_size = 6.4\n"
		w.write("manifest.toml", good+"store = ")
		if problem := w.failed(); problem.Line != 3 {
			t.Errorf("got %v", problem)
		}
		w.write("manifest.toml", good)
		if fixed := w.built(); fixed.Generation != first.Generation {
			t.Errorf("got %+v", fixed)
		}
		w.write("manifest.toml", good+"store = 'elsewhere/tiles.db'")
		w.manifest.Store = filepath.Join(w.manifest.Dir, "elsewhere", "tiles.db")
		w.wantClean(slab(5))
	})
}

func TestWatchSharesAndRemakesItsStore(t *testing.T) {
	onFakeClock(t, func(t *testing.T, w *watched, _ *Report) {
		w.silentFor(time.Minute)
		w.save(slab(12))
		w.build(Options{})
		w.wantClean(slab(12))
		w.silentFor(time.Minute)
		must(t, os.RemoveAll(filepath.Dir(w.manifest.Store)))
		w.save(slab(20))
		w.wantClean(slab(20))
	})
}

func TestWatchOutlivesAPanic(t *testing.T) {
	onFakeClock(t, func(t *testing.T, w *watched, _ *Report) {
		w.panics.Store(true)
		w.save(slab(12))
		if problem := w.failed(); problem.Code != "tile_failed" {
			t.Errorf("got %v", problem)
		}
		w.silentFor(time.Minute)
		w.panics.Store(false)
		w.save(slab(20))
		w.wantClean(slab(20))
	})
}

func TestWatchBuildsWhileAHookHangs(t *testing.T) {
	line := testhook.Listen(t)
	command, err := json.Marshal(testhook.Command(line.Call(), "exit=1"))
	must(t, err)
	w := startWatch(t, 0, fmt.Sprintf("[hooks]\non_build = %s\n", command))
	w.built()
	hook := line.Answer()
	w.save(slab(12))
	w.wantClean(slab(12))
	hook.Close()
	if event := w.next(); event.Warning == nil || event.Warning.Code != "hook_failed" {
		t.Errorf("got %+v", event)
	}
}

func TestWatchTellsOfAFailedExportAfterItsBuild(t *testing.T) {
	w := startWatch(t, 0, "[[export]]\npath = 'manifest.toml/navmesh.obj'\n")
	w.built()
	if problem := w.failed(); problem.Code != "write_failed" {
		t.Errorf("got %v", problem)
	}
}

func TestARecheckIsNewsOnlyIfItsResultDiffers(t *testing.T) {
	news := false
	w := newWatcher(WatchOptions{}, func(Event) { news = true })
	odd, repaired := diag.Diagnostic{Code: "odd"}, diag.Diagnostic{Code: "store_repaired"}
	for i, step := range []struct {
		report Report
		news   bool
	}{
		{Report{Digest: "a", Counts: Counts{Built: 3}, Warnings: []diag.Diagnostic{}}, true},
		{Report{Digest: "a", Warnings: []diag.Diagnostic{}}, false},
		{Report{Digest: "b", Warnings: []diag.Diagnostic{}}, true},
		{Report{Digest: "b", Warnings: []diag.Diagnostic{odd}}, true},
		{Report{Digest: "b", Warnings: []diag.Diagnostic{odd, repaired}}, true},
		{Report{Digest: "b", Warnings: []diag.Diagnostic{odd}}, false},
	} {
		w.built, news = &step.report, false
		w.Done(watch.Request{Recheck: true}, nil)
		if news != step.news {
			t.Errorf("step %d: news is %v", i, news)
		}
	}
}

func TestEventJSON(t *testing.T) {
	problem := diag.New("odd", "a < b").In("a.obj", 2)
	const fields = `"code":"odd","message":"a < b","file":"a.obj","line":2`
	for want, event := range map[string]Event{
		`{"event":"built","generation":7,`:                             {Report: &Report{Generation: 7}},
		`{"event":"error",` + fields + `,"errors":[{` + fields + `}]}`: {Err: problem},
		`{"event":"warning",` + fields + `}`:                           {Warning: problem},
	} {
		if got, err := event.MarshalJSON(); err != nil || !strings.HasPrefix(string(got), want) {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestWatchRestoresItsStore(t *testing.T) {
	onFakeClock(t, func(t *testing.T, w *watched, _ *Report) {
		older, err := os.ReadFile(w.manifest.Store)
		must(t, err)
		w.save(slab(12))
		w.wantClean(slab(12))
		for _, harm := range []func() error{
			func() error { return os.WriteFile(w.manifest.Store, older, 0o666) },
			func() error { return os.Truncate(w.manifest.Store, 100) },
			func() error { return os.RemoveAll(filepath.Dir(w.manifest.Store)) },
		} {
			w.silentFor(time.Minute)
			must(t, harm())
			time.Sleep(time.Minute)
			if got, want := w.world().Tiles, 2; len(got) != want {
				t.Fatalf("the store has %d tiles, want %d", len(got), want)
			}
			for len(w.events) > 0 {
				w.built()
			}
		}
	})
}

func TestWatchTendsItsExports(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := startWatch(t, watch.DefaultPoll, "[[export]]\npath = 'out/a.obj'")
		out := filepath.Join(w.manifest.Dir, "out")
		wantExport := func() {
			t.Helper()
			w.silentFor(time.Minute)
			synctest.Wait() // the post-build worker's tick falls on the same instant
			_, err := os.Stat(filepath.Join(out, "a.obj"))
			must(t, err)
			must(t, os.RemoveAll(out))
		}
		w.built()
		wantExport()
		wantExport()
		w.write("out", "in the way")
		if problem := w.failed(); problem.Code != "write_failed" {
			t.Fatal(problem)
		}
		w.silentFor(time.Minute)
		must(t, os.Remove(out))
		wantExport()
	})
}
