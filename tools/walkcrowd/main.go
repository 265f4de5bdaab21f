// Walkcrowd walks one agent for each line of its standard input, which holds a start and a goal, on one core. It prints
// all positions every half second as a line of JSON, and last its times. "make bench" runs it beside DetourCrowd; it is
// here because the benchmark's module does not import navwatch.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"time"

	"navwatch/crowd"
	"navwatch/navmesh"
	"navwatch/store"
)

const stepSeconds, stepsPerFrame = 0.05, 10

func main() {
	steps := flag.Int("steps", 1200, "take `N` steps")
	flag.Parse()
	runtime.GOMAXPROCS(1)
	if err := run(flag.Arg(0), *steps); err != nil {
		log.Fatal(err)
	}
}

func run(path string, steps int) error {
	s, err := store.Open(path)
	if err != nil {
		return err
	}
	mesh, err := navmesh.Load(s, "")
	if err != nil {
		return err
	}
	walkers := crowd.New(mesh)
	agents, err := addAgents(walkers)
	if err != nil {
		return err
	}
	out, frame := json.NewEncoder(os.Stdout), make([][3]float64, len(agents))
	var total, slowest time.Duration
	for step := 1; step <= steps; step++ {
		start := time.Now()
		walkers.Step(stepSeconds)
		spent := time.Since(start)
		total, slowest = total+spent, max(slowest, spent)
		if step%stepsPerFrame != 0 {
			continue
		}
		for i, agent := range agents {
			frame[i] = agent.Position()
		}
		if err := out.Encode(frame); err != nil {
			return err
		}
	}
	return out.Encode(map[string]float64{"seconds": total.Seconds(), "slowest_step": slowest.Seconds()})
}

func addAgents(walkers *crowd.Crowd) (agents []*crowd.Agent, _ error) {
	for in := bufio.NewReader(os.Stdin); ; {
		var from, to [3]float64
		if _, err := fmt.Fscan(in, &from[0], &from[1], &from[2], &to[0], &to[1], &to[2]); err != nil {
			return agents, nil
		}
		agent, err := walkers.Add(from, crowd.Options{Radius: 0.4, Height: 1.8, MaxSpeed: 3.5, MaxAcceleration: 8})
		if err != nil {
			return nil, err
		}
		if err := agent.SetTarget(to); err != nil {
			return nil, err
		}
		agents = append(agents, agent)
	}
}
