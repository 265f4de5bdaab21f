package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The drivers walk agents 0.8 wide at up to 3.5, and print a frame every 10 of their 20 steps a second.
const frameSeconds, stepsPerFrame, agentWidth, agentSpeed = 0.5, 10, 0.8, 3.5

// crowdsTrial walks the same trips over the same navmesh with both programs.
func (b *bench) crowdsTrial(ctx context.Context) error {
	town, err := b.townScene(ctx)
	if err != nil {
		return err
	}
	rows := table{{"scene", "agents", "program", "arrived", "trip", "overlap", "off the mesh", "too fast", "an agent's step", "slowest step"}}
	for _, scene := range append(flatScenes(), town) {
		p, err := b.buildScene(ctx, &scene)
		if err != nil {
			return err
		}
		steps := strconv.Itoa(int(float64(scene.seconds)/frameSeconds) * stepsPerFrame)
		for _, command := range [][]string{
			{"navwatch", b.tool("walkcrowd"), "--steps", steps, p.file(".navwatch/tiles.db")},
			{"DetourCrowd", b.tool("recast-peer"), "crowd", p.file("level.navmesh"), "--steps", steps},
		} {
			out, _, err := execute(ctx, scene.input(), command[1], command[2:]...)
			if err != nil {
				return err
			}
			cells, err := judgeTracks(ctx, out, &scene, p)
			if err != nil {
				return err
			}
			rows = append(rows, append([]string{scene.name, grouped(len(scene.trips)), command[0]}, cells...))
		}
	}
	return b.print("Crowds", fmt.Sprintf("One run on one core, planning included. The town is %s m.", grouped(b.size)), rows)
}

func (b *bench) townScene(ctx context.Context) (crowdScene, error) {
	t, err := b.town(ctx, b.size, "obj")
	if err != nil {
		return crowdScene{}, err
	}
	pairs, err := os.ReadFile(t.file("pairs.txt"))
	scene := crowdScene{name: "town", seconds: 150, file: t.file("world.obj")}
	for line := range strings.Lines(string(pairs)) {
		var from, to position
		if _, err := fmt.Sscan(line, &from[0], &from[1], &from[2], &to[0], &to[1], &to[2]); err != nil {
			return scene, err
		}
		scene.trips = append(scene.trips, [2]position{from, to})
	}
	return scene, err
}

// buildScene also exports the navmesh for Detour.
func (b *bench) buildScene(ctx context.Context, scene *crowdScene) (*project, error) {
	if scene.file == "" {
		scene.file = filepath.Join(b.scratch, scene.name+".obj")
		if err := os.WriteFile(scene.file, scene.obj(), 0o666); err != nil {
			return nil, err
		}
	}
	p, err := b.newProject(scene.file, b.methods[0])
	if err != nil {
		return nil, err
	}
	if _, err := p.build(ctx, b.jobs); err != nil {
		return nil, err
	}
	_, _, err = execute(ctx, "", p.program, "export", "-o", p.file("level.navmesh"), "-m", p.manifest())
	return p, err
}

// judgeTracks returns the cells of a row for a driver's output.
func judgeTracks(ctx context.Context, output []byte, scene *crowdScene, p *project) ([]string, error) {
	lines := slices.Collect(bytes.Lines(output))
	frames := make([][]position, len(lines)-1)
	for i := range frames {
		if err := json.Unmarshal(lines[i], &frames[i]); err != nil {
			return nil, err
		}
	}
	var times struct {
		Seconds float64
		Slowest float64 `json:"slowest_step"`
	}
	if err := json.Unmarshal(lines[len(frames)], &times); err != nil {
		return nil, err
	}
	arrived, underWay, tooFast, overlaps := 0, 0, 0, 0
	for i, trip := range scene.trips {
		there := func(frame []position) bool { return math.Hypot(frame[i].across(trip[1]), frame[i][1]-trip[1][1]) < 0.5 }
		if there(frames[len(frames)-1]) {
			arrived++
		}
		for k := 0; k < len(frames) && !there(frames[k]); k++ {
			underWay++
		}
		for k := range frames[1:] {
			if frames[k][i].across(frames[k+1][i]) > 1.2*agentSpeed*frameSeconds {
				tooFast++
			}
		}
	}
	for _, frame := range frames {
		overlaps += overlapping(frame)
	}
	offMesh, err := countOffMesh(ctx, frames, p)
	agents, samples := float64(len(scene.trips)), float64(len(scene.trips)*len(frames))
	return []string{
		fmt.Sprintf("%.1f%%", 100*float64(arrived)/agents), fmt.Sprintf("%.1f s", frameSeconds*float64(underWay)/agents),
		fmt.Sprintf("%.4f", float64(overlaps)/samples), grouped(offMesh), grouped(tooFast),
		fmt.Sprintf("%.2f µs", 1e6*times.Seconds/samples/stepsPerFrame), duration(time.Duration(times.Slowest * float64(time.Second))),
	}, err
}

// across returns the distance seen from above.
func (p position) across(q position) float64 { return math.Hypot(p[0]-q[0], p[2]-q[2]) }

// overlapping counts the agents that are over 0.1 inside another.
func overlapping(frame []position) (count int) {
	cells := map[[2]float64][]int{}
	for i, at := range frame {
		cell := [2]float64{math.Floor(at[0]), math.Floor(at[2])}
		cells[cell] = append(cells[cell], i)
	}
	for i, at := range frame {
		inside := func(k int) bool {
			return k != i && math.Abs(at[1]-frame[k][1]) < 1 && at.across(frame[k]) < agentWidth-0.1
		}
		for n := range 9 {
			if slices.ContainsFunc(cells[[2]float64{math.Floor(at[0]) + float64(n%3-1), math.Floor(at[2]) + float64(n/3-1)}], inside) {
				count++
				break
			}
		}
	}
	return count
}

// countOffMesh looks at every tenth frame.
func countOffMesh(ctx context.Context, frames [][]position, p *project) (int, error) {
	var requests strings.Builder
	for k := 0; k < len(frames); k += 10 {
		for _, at := range frames[k] {
			fmt.Fprintf(&requests, `{"op": "nearest", "at": [%v, %v, %v], "extents": [0.02, 0.5, 0.02]}`+"\n", at[0], at[1], at[2])
		}
	}
	answers, _, err := p.answer(ctx, requests.String())
	count := 0
	for line := range bytes.Lines(answers) {
		var answer struct{ Found bool }
		if err := json.Unmarshal(line, &answer); err != nil {
			return 0, err
		}
		if !answer.Found {
			count++
		}
	}
	return count, err
}
