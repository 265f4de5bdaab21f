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

const obstacleCount = 1000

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
		if len(points) < obstacleCount {
			points = append(points, strings.Join(strings.Fields(line)[:3], " "))
		}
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
	best := [2]map[string]time.Duration{{}, {}}
	for run := range b.runs * len(commands) {
		command, least := commands[run%2], best[run%2]
		out, _, err := execute(ctx, strings.Join(points, "\n"), command[0], command[1:]...)
		var seconds map[string]float64
		if err = cmp.Or(err, json.Unmarshal(out, &seconds)); err != nil {
			return err
		}
		for change, s := range seconds {
			took := time.Duration(s * float64(time.Second))
			least[change] = min(cmp.Or(least[change], took), took)
		}
	}
	rows := table{{"", "navwatch", "DetourTileCache", "times as fast"}}
	for _, change := range []string{"add", "move"} {
		ours, theirs := best[0][change], best[1][change]
		rows = append(rows, []string{change + " one", duration(ours), duration(theirs), ratio(theirs, ours)})
	}
	return b.print("Obstacles", fmt.Sprintf("%s in the %s m town. Processor time until the navmesh answers with the change. Runs: %d.",
		grouped(len(points)), grouped(b.size), b.runs), rows)
}
