package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
)

// obstaclesTrial gives both programs the same crates and barrels, at the starts of the town's paths.
func (b *bench) obstaclesTrial(ctx context.Context) error {
	t, err := b.town(ctx, b.size, "obj")
	if err != nil {
		return err
	}
	pairs, err := os.ReadFile(t.file("pairs.txt"))
	if err != nil {
		return err
	}
	var points []string
	for line := range strings.Lines(string(pairs)) {
		points = append(points, strings.Join(strings.Fields(line)[:3], " "))
	}
	p, err := b.newProject(t.file("world.obj"), b.methods[0])
	if err != nil {
		return err
	}
	if _, err := p.build(ctx, b.jobs); err != nil {
		return err
	}
	commands := [2][]string{
		{b.tool("timeobstacles"), p.file(".navwatch/tiles.db")},
		append([]string{b.tool("recast-peer"), "obstacles", t.file("world.obj")}, asFlags(b.list())...),
	}
	rows := table{{"", "navwatch", "DetourTileCache", "times as fast"}}
	for _, count := range []int{100, 1000} {
		some := points[:min(count, len(points))]
		best, err := b.bestChanges(ctx, commands, strings.Join(some, "\n"))
		if err != nil {
			return err
		}
		for _, change := range []string{"add", "move"} {
			ours, theirs := best[0][change], best[1][change]
			rows = append(rows, []string{change + " one of " + grouped(len(some)), duration(ours), duration(theirs), ratio(theirs, ours)})
		}
	}
	return b.print("Obstacles", fmt.Sprintf("The %s m town. Processor time until the navmesh answers with the change. Runs: %d.",
		grouped(b.size), b.runs), rows)
}

// bestChanges runs two programs by turns, and returns for each the least time of each kind of change.
func (b *bench) bestChanges(ctx context.Context, commands [2][]string, points string) ([2]map[string]time.Duration, error) {
	best := [2]map[string]time.Duration{{}, {}}
	for run := range b.runs * len(commands) {
		command, least := commands[run%2], best[run%2]
		out, _, err := execute(ctx, points, command[0], command[1:]...)
		var seconds map[string]float64
		if err = cmp.Or(err, json.Unmarshal(out, &seconds)); err != nil {
			return best, err
		}
		for change, s := range seconds {
			took := time.Duration(s * float64(time.Second))
			least[change] = min(cmp.Or(least[change], took), took)
		}
	}
	return best, nil
}
