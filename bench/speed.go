package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
)

// contender is a column of a table.
type contender struct {
	name string
	// modes are timed, and the fastest counts. Other figures come from the first mode.
	modes []builder
}

// contenders returns navwatch with each method, and last Recast.
func (b *bench) contenders(level string, methods []string) ([]contender, error) {
	level, err := filepath.Abs(level)
	if err != nil {
		return nil, err
	}
	var all []contender
	for _, method := range methods {
		p, err := b.newProject(level, method)
		if err != nil {
			return nil, err
		}
		all = append(all, contender{"navwatch, " + method, []builder{p}})
	}
	modes := []builder{b.newRecast(level, defaultPartition), b.newRecast(level, quickPartition)}
	return append(all, contender{"Recast", modes}), warm(level)
}

// race returns, for each count of jobs and each contender, a build with the least wall time of any mode: other work on
// the machine only ever adds to a time. All take turns within a run, so that a quiet moment does not favour one alone.
func race(ctx context.Context, contenders []contender, runs int, jobCounts ...int) (map[int][]built, error) {
	results := map[int][]built{}
	for _, jobs := range jobCounts {
		results[jobs] = make([]built, len(contenders))
	}
	for range runs {
		for _, jobs := range jobCounts {
			for i, c := range contenders {
				for k, mode := range c.modes {
					result, err := mode.buildAnew(ctx, jobs)
					if err != nil {
						return nil, err
					}
					best := &results[jobs][i]
					wall := min(cmp.Or(best.wall, result.wall), result.wall)
					if k == 0 {
						*best = result
					}
					best.cost = cost{wall: wall}
				}
			}
		}
	}
	return results, nil
}

func (b *bench) buildTrial(ctx context.Context) error {
	t, err := b.town(ctx, b.size, "obj")
	if err != nil {
		return err
	}
	return b.compare(ctx, fmt.Sprintf("the %s m town", grouped(b.size)), t.file("world.obj"), t.file("pairs.txt"))
}

// compare prints speed and quality, and paths if there is a file of their ends.
func (b *bench) compare(ctx context.Context, name, level, pairs string) error {
	contenders, err := b.contenders(level, b.methods)
	if err != nil {
		return err
	}
	raced, err := race(ctx, contenders, b.runs, b.jobs)
	if err != nil {
		return err
	}
	results := raced[b.jobs]
	peer := results[len(results)-1]
	rows := table{
		row("", contenders, func(c contender) string { return c.name }),
		row("build", results, func(r built) string { return duration(r.wall) }),
		row("times Recast's speed", results, func(r built) string { return ratio(peer.wall, r.wall) }),
		row("polygons", results, func(r built) string { return grouped(r.Polygons) }),
	}
	if !b.speedOnly {
		quality, err := b.qualityRows(ctx, contenders, level)
		if err != nil {
			return err
		}
		rows = append(rows, quality...)
	}
	if !b.speedOnly && pairs != "" {
		paths, err := pathRows(ctx, contenders, pairs)
		if err != nil {
			return err
		}
		rows = append(rows, paths...)
	}
	return b.print("A whole build of "+name,
		fmt.Sprintf("%s triangles. Runs: %d. Jobs: %d.", grouped(results[0].Triangles), b.runs, b.jobs), rows)
}

func (b *bench) jobsTrial(ctx context.Context) error {
	t, err := b.town(ctx, b.size, "obj")
	if err != nil {
		return err
	}
	contenders, err := b.contenders(t.file("world.obj"), b.methods[:1])
	if err != nil {
		return err
	}
	raced, err := race(ctx, contenders, b.runs, 1, b.jobs)
	if err != nil {
		return err
	}
	rows := table{{"", "1 job", fmt.Sprintf("%d jobs", b.jobs), "times as fast"}}
	for i, c := range contenders {
		one, many := raced[1][i].wall, raced[b.jobs][i].wall
		rows = append(rows, []string{c.name, duration(one), duration(many), ratio(one, many)})
	}
	return b.print("Jobs", fmt.Sprintf("The %s m town. Runs: %d.", grouped(b.size), b.runs), rows)
}
