package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"navwatch/build"
)

func TestProgressOffATerminalIsALineNowAndThen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stderr strings.Builder
		p := (&app{stderr: &stderr}).newProgress()
		p.show(build.Progress{Stage: build.Loading})
		for done := range 500 {
			p.show(build.Progress{Stage: build.Building, Done: done, Total: 500})
			time.Sleep(200 * time.Millisecond)
		}
		p.show(build.Progress{Stage: build.Committing})
		p.clear()
		want := `building tiles: 25 of 500 (5%), after 5s
building tiles: 50 of 500 (10%), after 10s
building tiles: 100 of 500 (20%), after 20s
building tiles: 200 of 500 (40%), after 40s
building tiles: 350 of 500 (70%), after 1m10s
committing, after 1m40s
`
		if stderr.String() != want {
			t.Errorf("got\n%s", &stderr)
		}
	})
}

func TestProgressOnATerminalNamesAConversionWhileItRuns(t *testing.T) {
	var stderr strings.Builder
	p := (&app{stderr: &stderr}).newProgress()
	p.terminal = true
	p.show(build.Progress{Stage: build.Loading, Converting: "levels/dock.blend"})
	if !strings.Contains(stderr.String(), "converting dock.blend") {
		t.Errorf("got %q", &stderr)
	}
	stderr.Reset()
	p.show(build.Progress{Stage: build.Loading})
	if stderr.Len() == 0 || strings.Trim(stderr.String(), " \r") != "" {
		t.Errorf("got %q, which does not clear the line", &stderr)
	}
}
