package main

import (
	"fmt"
	"slices"
	"testing"

	"navwatch/build"
)

func TestStatusOfThousandsOfTilesFitsAScreen(t *testing.T) {
	changed := func(file, object string) build.Reason {
		return build.Reason{Code: "object_changed", File: file, Object: object, Message: fmt.Sprintf("%s: object %q changed", file, object)}
	}
	agent := build.AgentStatus{Name: "human", Tiles: 6000}
	for i := range 5000 {
		agent.Dirty = append(agent.Dirty, build.DirtyTile{Tile: [2]int{i, 0}, Action: "build", Reasons: []build.Reason{
			changed("city.obj", fmt.Sprint("House", i)), changed("city.obj", fmt.Sprint("Shed", i)),
			changed(fmt.Sprintf("park%04d.obj", i/2), "Lawn"),
		}})
	}
	status := &build.Status{Generation: 7, Stale: true, Agents: []build.AgentStatus{agent}}
	lines := statusLines(status, false)
	if len(lines) != mostReasons+2 {
		t.Fatalf("got %d lines", len(lines))
	}
	want := []string{
		"generation 7 is stale: 5000 tiles to build, 1000 unchanged",
		`  city.obj: 10000 objects changed, such as "House0" (5000 tiles: 0,0 1,0 2,0 3,0 4,0 5,0 ...)`,
		`  park0000.obj: object "Lawn" changed (2 tiles: 0,0 1,0)`,
		"  and 2481 more reasons; --all lists everything",
	}
	if got := append(lines[:3:3], lines[len(lines)-1]); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if all := statusLines(status, true); len(all) != 1+3*5000 {
		t.Errorf("--all gives %d lines", len(all))
	}
}
