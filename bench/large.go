package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// ampleMemory holds the whole of the 2,048 m town.
const ampleMemory = "20GB"

// largeTrial builds the large town once with each budget, and sets its cost for a triangle against the small town's cost.
func (b *bench) largeTrial(ctx context.Context) error {
	rows := table{{"town", "triangles", "`--memory`", "most resident", "build", "time for a triangle", "against the first",
		"processor time for a triangle", "against the first", "digest"}}
	var results []built
	for _, step := range []struct {
		size, runs int
		memory     string
	}{{b.size, b.runs, ""}, {b.largeSize, 1, ampleMemory}, {b.largeSize, 1, ""}, {b.largeSize, 1, b.memory}} {
		r, err := b.buildChunks(ctx, step.size, step.runs, step.memory)
		if err != nil {
			return err
		}
		results = append(results, r)
		first, budget := results[0], "the default"
		if step.memory != "" {
			budget = "`" + step.memory + "`"
		}
		line := []string{grouped(step.size) + " m", grouped(r.Triangles), budget, grouped(int(r.resident/1e6)) + " MB", duration(r.wall)}
		for _, times := range [][2]time.Duration{{r.wall, first.wall}, {r.cpu, first.cpu}} {
			each, firstEach := times[0].Seconds()/float64(r.Triangles), times[1].Seconds()/float64(first.Triangles)
			line = append(line, fmt.Sprintf("%.2f µs", 1e6*each), fmt.Sprintf("%.2f", each/firstEach))
		}
		rows = append(rows, append(line, fmt.Sprintf("`%.12s`", r.Digest)))
	}
	err := b.print("A large world", fmt.Sprintf("A file for each %d m square. Runs: %d of the first town, and one of the large. Jobs: %d.",
		chunkSize, b.runs, b.jobs), rows)
	if results[1].Digest != results[2].Digest || results[1].Digest != results[3].Digest {
		return errors.New("the digest depends on the memory budget")
	}
	return err
}

// buildChunks returns a build with the median times, and the most memory of any run.
func (b *bench) buildChunks(ctx context.Context, size, runs int, memory string) (result built, err error) {
	t, err := b.town(ctx, size, "chunks")
	if err != nil {
		return result, err
	}
	chunks, err := fs.Glob(os.DirFS(t.folder), chunkPattern)
	if err != nil {
		return result, err
	}
	for _, chunk := range chunks {
		if err := warm(t.file(chunk)); err != nil {
			return result, err
		}
	}
	p, err := b.newProject(t.file(chunkPattern), b.methods[0])
	if err != nil {
		return result, err
	}
	defer os.RemoveAll(p.folder)
	if memory != "" {
		p.flags = []string{"--memory", memory}
	}
	var walls, cpus []time.Duration
	var resident int64
	for range runs {
		if result, err = p.buildAnew(ctx, b.jobs); err != nil {
			return result, err
		}
		walls, cpus, resident = append(walls, result.wall), append(cpus, result.cpu), max(resident, result.resident)
	}
	result.cost = cost{median(walls), median(cpus), resident}
	return result, nil
}
