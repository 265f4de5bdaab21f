//go:build linux

// Timeobstacles adds an obstacle at each point of its standard input and then moves them in turn, with a new view after
// every change. It prints the processor time of one change, garbage collection included, as JSON. "make bench" runs it
// beside DetourTileCache; it is here because the benchmark's module does not import navwatch.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"syscall"

	"navwatch/navmesh"
	"navwatch/store"
)

func main() {
	moves := flag.Int("moves", 10, "move each obstacle `N` times")
	flag.Parse()
	if err := run(flag.Arg(0), *moves); err != nil {
		log.Fatal(err)
	}
}

func run(path string, moves int) error {
	var points [][3]float64
	for p := new([3]float64); ; points = append(points, *p) {
		if _, err := fmt.Scan(&p[0], &p[1], &p[2]); err != nil {
			break
		}
	}
	s, err := store.Open(path)
	if err != nil {
		return err
	}
	mesh, err := navmesh.Load(s, "")
	if err != nil {
		return err
	}
	var barriers navmesh.Barriers
	secondsEach := func(rounds int) float64 {
		runtime.GC()
		start := processorSeconds()
		for n := 0; n < rounds*len(points) && err == nil; n++ {
			i := n % len(points)
			putErr := barriers.Put(uint64(i), obstacle(i, points[i]))
			_, err = barriers.On(mesh)
			err = errors.Join(putErr, err)
			points[i][0] += 0.1
		}
		return (processorSeconds() - start) / float64(rounds*len(points))
	}
	times := map[string]float64{"add": secondsEach(1), "move": secondsEach(moves)}
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(times)
}

// obstacle is a turned crate or a barrel, 1 across, that reaches from 0.5 below a point to 1.5 above it.
func obstacle(number int, at [3]float64) navmesh.Obstacle {
	at[1] += 0.5
	if number%2 == 1 {
		return navmesh.Obstacle{Shape: "cylinder", Center: at, Radius: 0.5, Height: 2}
	}
	return navmesh.Obstacle{Shape: "box", Center: at, Size: [3]float64{1, 2, 1}, Yaw: float64(number) * 180 / math.Pi}
}

func processorSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for bad arguments
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
