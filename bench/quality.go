package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"
)

const judgedPoints = "200000"

// verdict is the part of the judge's report that is shown.
type verdict struct {
	Triangles   int
	Coverage    float64                    `json:"coverage_pct"`
	Unsafe      float64                    `json:"unsafe_pct"`
	InsideSolid float64                    `json:"inside_solid_pct"`
	HeightError struct{ P50, P99 float64 } `json:"height_error"`
}

func (b *bench) qualityRows(ctx context.Context, contenders []contender, level string) (table, error) {
	verdicts := make([]verdict, len(contenders))
	for i, c := range contenders {
		navmesh, err := c.modes[0].exportOBJ(ctx)
		if err != nil {
			return nil, err
		}
		args := append(asFlags(b.agent()), "--scene", level, "--navmesh", navmesh,
			"--tolerance", fmt.Sprint(b.voxelSize/2), "--samples", judgedPoints)
		if _, err := executeJSON(ctx, &verdicts[i], b.tool("judge"), args...); err != nil {
			return nil, err
		}
	}
	return table{
		row("detail triangles", verdicts, func(v verdict) string { return grouped(v.Triangles) }),
		row("coverage", verdicts, func(v verdict) string { return fmt.Sprintf("%.2f%%", v.Coverage) }),
		row("unsafe", verdicts, func(v verdict) string { return fmt.Sprintf("%.3f%%", v.Unsafe) }),
		row("inside solids", verdicts, func(v verdict) string { return fmt.Sprintf("%.3f%%", v.InsideSolid) }),
		row("height error, median and 99th percentile", verdicts, func(v verdict) string {
			return fmt.Sprintf("%.3f, %.3f m", v.HeightError.P50, v.HeightError.P99)
		}),
	}, nil
}

// walk is one contender's answer to every pair of ends.
type walk struct {
	// lengths holds the length of each complete path, by the pair's index.
	lengths map[int]float64
	perPath time.Duration
}

func pathRows(ctx context.Context, contenders []contender, pairsFile string) (table, error) {
	text, err := os.ReadFile(pairsFile)
	if err != nil {
		return nil, err
	}
	pairs := slices.Collect(strings.Lines(string(text)))
	walks := make([]walk, len(contenders))
	for i, c := range contenders {
		if walks[i], err = findPaths(ctx, c.modes[0], pairs); err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
	}
	meanLength := func(w walk) string {
		var sum, count float64
		for i := range pairs {
			if !slices.ContainsFunc(walks, func(other walk) bool { _, found := other.lengths[i]; return !found }) {
				sum, count = sum+w.lengths[i], count+1
			}
		}
		return fmt.Sprintf("%.1f m", sum/count)
	}
	return table{
		row("paths found, of "+grouped(len(pairs)), walks, func(w walk) string { return grouped(len(w.lengths)) }),
		row("their mean length, where all found one", walks, meanLength),
		row("time for a path on one thread, text in and out included", walks, func(w walk) string { return duration(w.perPath) }),
	}, nil
}

func findPaths(ctx context.Context, mode builder, pairs []string) (walk, error) {
	var requests strings.Builder
	for _, pair := range pairs {
		requests.WriteString(mode.pathRequest(strings.Fields(pair)) + "\n")
	}
	// A path's time comes from the time of more rounds, so that starting and loading cancel out.
	const moreRounds = 4
	_, long, err := quickerOfTwo(ctx, mode, strings.Repeat(requests.String(), 1+moreRounds))
	if err != nil {
		return walk{}, err
	}
	answers, short, err := quickerOfTwo(ctx, mode, requests.String())
	if err != nil {
		return walk{}, err
	}
	w := walk{lengths: map[int]float64{}, perPath: (long - short) / time.Duration(moreRounds*len(pairs))}
	decoder := json.NewDecoder(bytes.NewReader(answers))
	for i := range pairs {
		var path struct {
			Status string
			Length float64
		}
		if err := decoder.Decode(&path); err != nil {
			return walk{}, fmt.Errorf("the answer to path %d: %w", i+1, err)
		}
		if path.Status == "complete" {
			w.lengths[i] = path.Length
		}
	}
	return w, nil
}

func quickerOfTwo(ctx context.Context, mode builder, requests string) (answers []byte, least time.Duration, err error) {
	least = math.MaxInt64
	for range 2 {
		var spent cost
		if answers, spent, err = mode.answer(ctx, requests); err != nil {
			return nil, 0, err
		}
		least = min(least, spent.wall)
	}
	return answers, least, nil
}
