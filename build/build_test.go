package build

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

// wrapMethod returns the voxel method with a hook that sees each tile it builds.
func wrapMethod(hook func(*tile.Tile)) func() tiler {
	return func() tiler {
		build := newTiler()
		return func(job *tile.Input) (*tile.Tile, error) {
			built, err := build(job)
			if err == nil {
				hook(built)
			}
			return built, err
		}
	}
}

func runWith(ctx context.Context, m *manifest.Manifest, options Options, newTiler func() tiler) (*Report, error) {
	s := newSession(options)
	s.newTiler = newTiler
	return s.build(ctx, m, nil, nil)
}

func TestAnInterruptedBuildResumes(t *testing.T) {
	p := newProject(t, testscene.Random(1, levelSize), "")
	before := p.build(Options{})
	level := testscene.Random(2, levelSize)
	p.save(level)
	ctx, cancel := context.WithCancel(t.Context())
	const finished = 5
	count := 0
	_, err := runWith(ctx, p.manifest, Options{Jobs: 1}, wrapMethod(func(*tile.Tile) {
		count++
		if count == finished {
			cancel()
		}
	}))
	if !errors.Is(err, context.Canceled) || count != finished {
		t.Fatalf("got %v after %d tiles", err, count)
	}
	if p.world().Generation != before.Generation {
		t.Error("the interrupted build published")
	}
	resumed, clean := p.build(Options{}), newProject(t, level, "").build(Options{})
	if resumed.Cached != finished || resumed.Digest != clean.Digest {
		t.Errorf("resumed %+v, clean %+v", resumed, clean)
	}
}

func TestAPanicNamesTheTileAndItsSources(t *testing.T) {
	p := newProject(t, testscene.Scene{testscene.Box("Plinth", geom.Vec{9.1, 0, -3.7}, geom.Vec{10.1, 1, -2.7})}, "")
	_, err := runWith(t.Context(), p.manifest, Options{}, wrapMethod(func(*tile.Tile) { panic("oops") }))
	var problem *manifest.Diagnostic
	if !errors.As(err, &problem) || problem.Code != "tile_failed" {
		t.Fatalf("got %v", err)
	}
	for _, part := range []string{"tile 1,-1", `"Plinth" in level.obj`, "oops"} {
		if !strings.Contains(problem.Message, part) {
			t.Errorf("%q lacks %q", problem.Message, part)
		}
	}
	if report := p.build(Options{}); report.Built != 1 {
		t.Errorf("afterwards: %+v", report)
	}
}

func TestProgress(t *testing.T) {
	var events []Progress
	report := newProject(t, testscene.Random(1, levelSize), "").build(Options{Progress: func(p Progress) { events = append(events, p) }})
	if len(events) < 4 {
		t.Fatalf("got %v", events)
	}
	want := []Progress{{Stage: Loading}, {Stage: Building, Total: report.Built}, {Stage: Building, Done: report.Built, Total: report.Built}, {Stage: Committing}}
	if got := slices.Concat(events[:2], events[len(events)-2:]); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAgentsAreIndependent(t *testing.T) {
	p := newProject(t, testscene.Random(1, levelSize), `voxel_size = 0.2
[[agent]]
name = "human"
[[agent]]
name = "twin"
[[agent]]
name = "ogre"
radius = 0.8
`)
	first := p.build(Options{})
	human, twin, ogre := first.Agents[0], first.Agents[1], first.Agents[2]
	if twin.Built != 0 || twin.Cached != human.Built || twin.Digest != human.Digest || ogre.Digest == human.Digest ||
		first.Polygons != human.Polygons+twin.Polygons+ogre.Polygons {
		t.Fatalf("got %+v", first)
	}
	p.manifest.Agents = p.manifest.Agents[1:2]
	second := p.build(Options{})
	if second.Built+second.Cached != 0 || second.Removed != human.Tiles+ogre.Tiles || second.Agents[0].Digest != twin.Digest {
		t.Errorf("got %+v", second)
	}
	if name := p.world().Agent.Name; name != "twin" {
		t.Errorf("the default agent is %q", name)
	}
}
