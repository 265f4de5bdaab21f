package build

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"navwatch/build/internal/postbuild"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/export"
	"navwatch/internal/testing/testhook"
	"navwatch/internal/testing/testscene"
	"navwatch/manifest"
	"navwatch/store"
)

// hookedProject is a project whose builds and post-build steps can be run apart, as a kill or a slow hook would part them.
type hookedProject struct {
	t      testing.TB
	m      *manifest.Manifest
	output bytes.Buffer
}

// newHookedProject has three exports, and hooks that take the steps given and then print their input.
func newHookedProject(t testing.TB, steps ...string) *hookedProject {
	d, path := &hookedProject{t: t}, filepath.Join(t.TempDir(), manifest.FileName)
	d.check(os.WriteFile(path, []byte(`source = [{path = "level.obj"}]
		agent = [{name = "human"}, {name = "ogre", radius = 0.8}]
		export = [{path = "out/a.obj"}, {path = "out/a.navmesh"}, {path = "out/b.obj", agent = "ogre"}]`), 0o666))
	m, err := manifest.Load(path)
	d.check(err)
	d.m = m
	m.Hooks.OnBuild.Command = testhook.Command(append(steps, "echo")...)
	m.Hooks.OnError.Command = m.Hooks.OnBuild.Command
	return d
}

func (d *hookedProject) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// commit builds a floor of the width given, and runs no post-build step.
func (d *hookedProject) commit(width float64) *Report {
	d.t.Helper()
	level := testscene.Scene{testscene.Box("floor", geom.Vec{1, 1, 1}, geom.Vec{1 + width, 6, 7})}
	d.check(os.WriteFile(filepath.Join(d.m.Dir, "level.obj"), level.OBJ(), 0o666))
	bare := *d.m
	bare.Exports, bare.Hooks = nil, manifest.Hooks{}
	report, err := Run(d.t.Context(), &bare, Options{})
	d.check(err)
	return report
}

func (d *hookedProject) postBuild(report *Report) {
	d.t.Helper()
	_, err := newSession(Options{HookOutput: &d.output}).postBuild(d.t.Context(), d.m, report, nil)
	d.check(err)
}

// wantHeard checks the events that hooks have printed since it was last called: a generation, or an error's code.
func (d *hookedProject) wantHeard(want ...any) {
	d.t.Helper()
	var got []any
	for line := range strings.Lines(d.output.String()) {
		var event struct {
			Event, Code string
			Generation  uint64
		}
		d.check(json.Unmarshal([]byte(line), &event))
		got = append(got, map[string]any{"built": event.Generation, "error": event.Code}[event.Event])
	}
	d.output.Reset()
	if fmt.Sprint(got...) != fmt.Sprint(want...) {
		d.t.Fatalf("the hooks heard [%s], want [%s]", fmt.Sprint(got...), fmt.Sprint(want...))
	}
}

func (d *hookedProject) read(path string) []byte {
	d.t.Helper()
	data, err := os.ReadFile(path)
	d.check(err)
	return data
}

// fresh returns what each export would hold if it were written now.
func (d *hookedProject) fresh() (contents [][]byte) {
	d.t.Helper()
	for _, e := range d.m.Exports {
		world, err := store.ReadWorld(d.m.Store, e.Agent)
		d.check(err)
		path := filepath.Join(d.m.Dir, "fresh"+filepath.Ext(e.Path))
		_, err = (&export.Exporter{World: world}).Write(d.t.Context(), manifest.Export{Path: path, Layer: manifest.LayerNavmesh}, nil)
		d.check(err)
		contents = append(contents, d.read(path))
	}
	return contents
}

// wantCurrent demands that each export holds the store's navmesh, or else what is given for it.
func (d *hookedProject) wantCurrent(orElse ...[]byte) {
	d.t.Helper()
	for i, want := range d.fresh() {
		got := d.read(d.m.Exports[i].Path)
		if !bytes.Equal(got, want) && (orElse == nil || !bytes.Equal(got, orElse[i])) {
			d.t.Fatalf("%s is stale", d.m.Exports[i].Path)
		}
	}
}

func TestExportsAreCurrentWhateverCameBefore(t *testing.T) {
	d, rng := newHookedProject(t), rand.New(rand.NewPCG(1, 2))
	d.m.Hooks.OnBuild.Command = nil
	width := func() float64 { return float64(5 + rng.IntN(3)) } // few, so that undoing is common
	d.postBuild(d.commit(width()))
	for range 60 {
		e := &d.m.Exports[rng.IntN(len(d.m.Exports))]
		switch rng.IntN(8) {
		case 0: // killed before the exports
			d.commit(width())
		case 1: // overtaken: the files are of the event's generation or of the newer one
			report := d.commit(width())
			ofEvent := d.fresh()
			d.commit(width())
			d.postBuild(report)
			d.wantCurrent(ofEvent...)
		case 2:
			d.check(os.Remove(e.Path))
		case 3: // altered, keeping size and time
			info, err := os.Stat(e.Path)
			d.check(err)
			d.check(os.WriteFile(e.Path, make([]byte, info.Size()), 0o666))
			d.check(os.Chtimes(e.Path, time.Time{}, info.ModTime()))
		case 4:
			e.Agent = d.m.Agents[rng.IntN(2)].Name
		case 5:
			d.m.Up = []manifest.Axis{manifest.UpY, manifest.UpZ}[rng.IntN(2)]
		case 6: // Detour's header holds this, even where the mesh is the same
			d.m.Agents[0].Height += 0.01
		case 7:
			d.check(os.WriteFile(d.m.Store+".delivered", []byte(`{"exports":`), 0o666))
		}
		d.postBuild(d.commit(width()))
		d.wantCurrent()
	}
}

func TestUndoAfterAnOvertakenExport(t *testing.T) {
	d := newHookedProject(t)
	report := d.commit(5)
	d.commit(6)
	d.postBuild(report)
	d.postBuild(d.commit(5))
	d.wantCurrent()
	d.wantHeard(1, 3)
}

func TestOnBuildRunsOnceForEachChange(t *testing.T) {
	d := newHookedProject(t, "need=out/b.obj")
	d.postBuild(d.commit(5))
	d.wantHeard(1)

	path := d.m.Exports[0].Path
	longAgo := time.Unix(1e9, 0)
	d.check(os.Chtimes(path, longAgo, longAgo))
	d.postBuild(d.commit(5))
	d.wantHeard()
	if info, err := os.Stat(path); err != nil || !info.ModTime().Equal(longAgo) {
		t.Errorf("an export was rewritten for nothing: %v", err)
	}

	d.commit(6)
	d.postBuild(d.commit(6))
	d.wantHeard(2)
	d.check(os.Remove(path))
	d.postBuild(d.commit(6))
	d.wantHeard(2)
}

func TestOnBuildIsOwedUntilItSucceeds(t *testing.T) {
	d := newHookedProject(t, "echo", "need=engine")
	d.m.Exports = nil
	engine := filepath.Join(d.m.Dir, "engine")
	d.check(os.WriteFile(engine, nil, 0o666))
	d.postBuild(d.commit(5))
	d.check(os.Remove(engine))
	report := d.commit(6)
	d.postBuild(report)
	if len(report.Warnings) != 1 || report.Warnings[0].Code != "hook_failed" {
		t.Errorf("warnings: %v", report.Warnings)
	}
	d.check(os.WriteFile(engine, nil, 0o666))
	d.postBuild(d.commit(5)) // the failed hook may have loaded what this undoes
	d.postBuild(d.commit(5))
	d.wantHeard(1, 2, 3)
}

func TestFailedExportRunsOnErrorAndSparesTheOthers(t *testing.T) {
	d := newHookedProject(t)
	blocked := d.m.Exports[0].Path
	d.check(os.MkdirAll(blocked, 0o777))
	_, err := newSession(Options{HookOutput: &d.output}).postBuild(t.Context(), d.m, d.commit(5), nil)
	if problems := diag.All(err); len(problems) != 1 || problems[0].Line != 3 || !strings.Contains(problems[0].Message, "out/a.obj") {
		t.Errorf("got %v", err)
	}
	d.wantHeard("write_failed")
	d.read(d.m.Exports[1].Path)
	d.check(os.Remove(blocked))
	d.postBuild(d.commit(5))
	d.wantHeard(1)
	d.wantCurrent()
}

func TestPostBuildWorkerSkipsToTheNewest(t *testing.T) {
	line := testhook.Listen(t)
	d := newHookedProject(t, "echo", line.Call())
	c := postbuild.Start(t.Context(), func(warnings []diag.Diagnostic, err error) { t.Error(warnings, err) })
	defer c.Close()
	c.Send(Options{HookOutput: &d.output}.forPostBuild(d.m, d.commit(5), nil))
	first := line.Answer()
	c.Send(Options{HookOutput: &d.output}.forPostBuild(d.m, d.commit(6), nil))
	c.Send(Options{HookOutput: &d.output}.forPostBuild(d.m, nil, diag.New("fixed", "")))
	c.Send(Options{HookOutput: &d.output}.forPostBuild(d.m, d.commit(7), nil))
	c.Send(Options{HookOutput: &d.output}.forPostBuild(d.m, nil, diag.New("older", "")))
	c.Send(Options{HookOutput: &d.output}.forPostBuild(d.m, nil, diag.New("newest", "")))
	first.Close()
	second := line.Answer()
	d.wantCurrent()
	second.Close()
	last := line.Answer()
	c.Close()
	if !testhook.Dies(last, 10*time.Second) {
		t.Error("a hook outlived the worker")
	}
	d.wantHeard(1, 3, "newest")
}

func TestPostBuildWorkerReportsTroubleAndGoesOn(t *testing.T) {
	d, codes := newHookedProject(t, "exit=1"), make(chan []string)
	c := postbuild.Start(t.Context(), func(warnings []diag.Diagnostic, err error) {
		var got []string
		for _, problem := range diag.All(err) {
			got = append(got, problem.Code)
		}
		codes <- append(got, warnings[0].Code)
	})
	defer c.Close()
	expect := func(m *manifest.Manifest, want ...string) {
		c.Send(Options{HookOutput: &d.output}.forPostBuild(m, d.commit(5), nil))
		if got := <-codes; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	expect(d.m, "hook_failed")
	// The folder stands at a new path, since the worker may restore the old export at any moment.
	blocked := *d.m
	blocked.Exports = slices.Clone(d.m.Exports)
	blocked.Exports[0].Path = filepath.Join(d.m.Dir, "folder.obj")
	d.check(os.Mkdir(blocked.Exports[0].Path, 0o777))
	expect(&blocked, "write_failed", "hook_failed")
}

func TestInterruptedHookIsNoFailureAndIsOwed(t *testing.T) {
	line := testhook.Listen(t)
	d := newHookedProject(t, "echo", line.Call())
	report := d.commit(5)
	for range 2 {
		ctx, cancel := context.WithCancel(t.Context())
		result := make(chan error, 1)
		go func() {
			_, err := newSession(Options{HookOutput: &d.output}).postBuild(ctx, d.m, report, nil)
			result <- err
		}()
		line.Answer()
		cancel()
		if err := <-result; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		d.wantHeard(1)
	}
}

func BenchmarkNothingToDoAfterABuild(b *testing.B) {
	d := newHookedProject(b)
	report := d.commit(5)
	d.postBuild(report)
	for b.Loop() {
		d.postBuild(report)
	}
}
