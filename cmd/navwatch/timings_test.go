package main

import (
	"strings"
	"testing"

	"navwatch/build"
)

func TestTimingsSplitTheWholeBuildIntoItsStages(t *testing.T) {
	clock := &stopwatch{began: map[build.Stage]float64{build.Loading: 1, build.Building: 3, build.Linking: 6, build.Committing: 10}}
	report := &build.Report{Seconds: build.Seconds{Load: 2, Tiles: 7, Commit: 5, Total: 21}}
	got := strings.Join(strings.Fields(clock.timings(report, 1, 28)), " ")
	const want = "waiting for the store 1.000 s 4% reading and binning 2.000 s 7% tiles 3.000 s 11% links 4.000 s 14% " +
		"stitching and commit 5.000 s 18% checks 6.000 s 21% exports and hooks 7.000 s 25% total 28.000 s 100%"
	if !strings.HasSuffix(got, want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
