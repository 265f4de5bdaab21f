package main

import (
	"fmt"
	"runtime"
	"strings"
	"time"

	"navwatch/build"
	"navwatch/internal/base/english"
)

// stopwatch notes when each stage of a build began, which tells apart what build.Seconds lumps together.
type stopwatch struct {
	start time.Time
	began map[build.Stage]float64
}

func newStopwatch() *stopwatch {
	return &stopwatch{start: time.Now(), began: map[build.Stage]float64{}}
}

func (w *stopwatch) seconds() float64 { return time.Since(w.start).Seconds() }

func (w *stopwatch) note(stage build.Stage) {
	if _, noted := w.began[stage]; !noted {
		w.began[stage] = w.seconds()
	}
}

// timings returns what --timings prints for a build that took total seconds. It names no file, so that it can be shared.
func (w *stopwatch) timings(report *build.Report, jobs int, total float64) string {
	s, waiting, links := report.Seconds, w.began[build.Loading], 0.0
	if began, linked := w.began[build.Linking]; linked {
		links = min(s.Tiles, w.began[build.Committing]-began)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%v, %s on %s\n%s, %s, %s (%d built)\n", thisBuild(),
		english.Count(jobs, "job"), english.Count(runtime.NumCPU(), "core"),
		english.Count(report.Triangles, "triangle"), english.Count(len(report.Agents), "agent"), english.Count(report.Tiles, "tile"), report.Built)
	for _, stage := range []struct {
		name    string
		seconds float64
	}{
		{"waiting for the store", waiting},
		{"reading and binning", s.Load},
		{"tiles", s.Tiles - links},
		{"links", links},
		{"stitching and commit", s.Commit},
		{"checks", s.Total - waiting - s.Load - s.Tiles - s.Commit},
		{"exports and hooks", total - s.Total},
		{"total", total},
	} {
		seconds := max(0, stage.seconds) // the two clocks start a moment apart
		fmt.Fprintf(&text, "  %-22s %8.3f s %4.0f%%\n", stage.name, seconds, 100*seconds/max(total, 1e-9))
	}
	return text.String()
}
