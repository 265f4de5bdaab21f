package build

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
)

func TestWrongUnitsGetAWordBeforeTheWork(t *testing.T) {
	inCentimetres := testscene.Scene{testscene.Box("Floor", geom.Vec{0, -10, 0}, geom.Vec{1000, 0, 1000})}
	p := newProject(t, inCentimetres, "")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var first Progress
	_, err := Run(ctx, p.manifest, Options{Progress: func(at Progress) {
		if at.Stage == Building && ctx.Err() == nil {
			first = at
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || first.Warning == nil || first.Warning.Code != "many_tiles" || first.Warning.Object != "Floor" {
		t.Errorf("got %+v, %v", first, err)
	}
}

func TestAHugeFaceGetsAWordBeforeItIsBinned(t *testing.T) {
	p := newProject(t, testscene.Scene{testscene.Box("Floor", geom.Vec{0, -1, 0}, geom.Vec{12_000, 0, 12_000})}, "")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var before, after runtime.MemStats
	var first Progress
	runtime.ReadMemStats(&before)
	_, err := Run(ctx, p.manifest, Options{Progress: func(at Progress) {
		if at.Warning != nil && ctx.Err() == nil {
			runtime.ReadMemStats(&after)
			first = at
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || first.Stage != Loading || first.Warning.Code != "many_tiles" || first.Warning.Object != "Floor" {
		t.Errorf("got %+v, %v", first, err)
	}
	if spent := after.TotalAlloc - before.TotalAlloc; spent > 50e6 {
		t.Errorf("%d bytes were allocated before the warning", spent)
	}
}

func TestAStrayVertexIsNamed(t *testing.T) {
	for settings, want := range map[string]int{"": 1, "bounds = {min = [-1, -1, -1], max = [9000, 9, 9]}": 0} {
		p := newProject(t, nil, settings)
		level := "o Floor\nv 0 0 0\nv 0 0 5\nv 5 0 0\nf 1 2 3\no Rail\nv 1 1 1\nv 1 2 1\nv 8000 1 1\nf 4 5 6\n"
		must(t, os.WriteFile(filepath.Join(p.manifest.Dir, "level.obj"), []byte(level), 0o666))
		got := p.build(Options{}).Warnings
		if len(got) != want || want == 1 && (got[0].Code != "stray_vertex" || got[0].Object != "Rail") {
			t.Errorf("%q: got %v", settings, got)
		}
	}
}
