package main

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"time"
)

// scripted is a builder whose builds take the given times, divided among the jobs.
type scripted struct {
	builder
	polygons int
	times    []time.Duration
}

func (s *scripted) buildAnew(_ context.Context, jobs int) (built, error) {
	wall := s.times[0] / time.Duration(jobs)
	s.times = s.times[1:]
	return built{Polygons: s.polygons, cost: cost{wall: wall}}, nil
}

func TestRaceTakesTheBestRunOfAnyModeAndTheMeshOfTheFirst(t *testing.T) {
	slow := &scripted{polygons: 7, times: []time.Duration{50, 50, 80, 80, 90, 90}}
	quick := &scripted{polygons: 9, times: []time.Duration{900, 900, 40, 40, 60, 60}}
	results, err := race(t.Context(), []contender{{"both", []builder{slow, quick}}}, 3, 1, 2)
	if err != nil {
		t.Fatal(err)
	}
	one, two := results[1][0], results[2][0]
	if one.wall != 40 || two.wall != 20 || one.Polygons != 7 {
		t.Errorf("got %+v", results)
	}
}

func TestMedianOfAnEvenCountIsTheMeanOfTheMiddle(t *testing.T) {
	if got := median([]time.Duration{100, 2, 4, 1}); got != 3 {
		t.Errorf("got %d", got)
	}
}

func TestTrialsAndFlagsMixAndTheLargeTownGoesFirst(t *testing.T) {
	o, err := parseOptions(strings.Fields("--size 128 edits --radius 0.6 large --runs=5 jobs"), io.Discard)
	if err != nil || !slices.Equal(o.trials, []string{"large", "edits", "jobs"}) || o.size != 128 || o.runs != 5 || o.radius != 0.6 || o.height != 1.8 {
		t.Errorf("got %+v, %v", o, err)
	}
}

func TestBadOptionsAreRefusedBeforeAnyTrial(t *testing.T) {
	for args, want := range map[string]string{
		"build job": "no trial", "missing.obj": "missing.obj", "--size 100": "multiple of 64", "--large-size 0": "multiple of 64",
		"--runs 0": "1 or more", "--methods voxels,": "no method", "--fast": "--help",
	} {
		if _, err := parseOptions(strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

func TestEditsChangeOnlyWhatTheyName(t *testing.T) {
	const obj = "o crate\nv 1 2 3\nf 1 1 1\no crate2\nv 4 5 6\nf 1 2 2\n"
	if got := string(withObjectMoved([]byte(obj), "crate", 0.25)); got != strings.Replace(obj, "v 1 ", "v 1.25000 ", 1) {
		t.Errorf("moved:\n%s", got)
	}
	const want = "o raft0\nv 2 40 2\nv 2 40 9\nv 9 40 2\nf 1 2 3\no crate\nv 1 2 3\nf 4 4 4\no crate2\nv 4 5 6\nf 4 5 5\n"
	if got := string(withRaftsFirst([]byte(obj), 1)); got != want {
		t.Errorf("with a raft:\n%s", got)
	}
}

func TestTableIsMarkdown(t *testing.T) {
	rows := table{{"", "a", "b"}, row("count", []int{999, 1_002_030}, grouped), row("time", []time.Duration{8_240_000, 2160 * time.Millisecond}, duration)}
	if got := rows.String(); got != "|  | a | b |\n| --- | --- | --- |\n| count | 999 | 1,002,030 |\n| time | 8.2 ms | 2.16 s |\n" {
		t.Errorf("got\n%s", got)
	}
}
