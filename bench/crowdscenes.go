package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

type position [3]float64

// crowdScene is a level, with a start and a goal for each agent.
type crowdScene struct {
	name    string
	seconds int
	// floors holds the low and high X and Z of some rectangles. The town has a file instead.
	floors [][4]float64
	file   string
	trips  [][2]position
}

func (s *crowdScene) obj() []byte {
	var text []byte
	for _, f := range s.floors {
		text = fmt.Appendf(text, "v %[1]v 0 %[2]v\nv %[1]v 0 %[4]v\nv %[3]v 0 %[4]v\nv %[3]v 0 %[2]v\nf -4 -3 -2 -1\n", f[0], f[1], f[2], f[3])
	}
	return text
}

func (s *crowdScene) input() string {
	var text strings.Builder
	for _, trip := range s.trips {
		fmt.Fprintln(&text, trip[0][0], trip[0][1], trip[0][2], trip[1][0], trip[1][1], trip[1][2])
	}
	return text.String()
}

func flatScenes() []crowdScene {
	rng := rand.New(rand.NewPCG(1, 1))
	// ranks yields places about 2 apart, from an X of 0 on.
	ranks := func(side int) func(yield func(x, z float64) bool) {
		return func(yield func(x, z float64) bool) {
			for i := 0; i < side*side && yield(float64(2*(i/side))+rng.Float64()/5, float64(2*(i%side)-side)+0.9+rng.Float64()/5); {
				i++
			}
		}
	}
	circle := crowdScene{name: "circle", seconds: 60, floors: [][4]float64{{-30, -30, 30, 30}}}
	for i := range 100 {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i) + rng.Float64()/5) / 100)
		circle.trips = append(circle.trips, [2]position{{24 * cos, 0, 24 * sin}, {-24 * cos, 0, -24 * sin}})
	}
	doorway := crowdScene{name: "doorway", seconds: 90, floors: [][4]float64{{-30, -12, -0.5, 12}, {-0.5, -1, 0.5, 1}, {0.5, -12, 30, 12}}}
	for x, z := range ranks(10) {
		doorway.trips = append(doorway.trips, [2]position{{x - 22, 0, z}, {x + 9, 0, z}})
	}
	corridor := crowdScene{name: "corridor", seconds: 90, floors: [][4]float64{{-35, -10, -10, 10}, {-10, -2, 10, 2}, {10, -10, 35, 10}}}
	for _, side := range []float64{-1, 1} {
		for x, z := range ranks(6) {
			corridor.trips = append(corridor.trips, [2]position{{side * (x + 15), 0, z}, {side * (x - 30), 0, z}})
		}
	}
	// In the square, each goes to another's place in the same stretch of its column.
	const side, stretch = 100, 20
	square := crowdScene{name: "square", seconds: 30, floors: [][4]float64{{-5, -155, 305, 155}}}
	for x, z := range ranks(side) {
		at := position{1.5 * x, 0, 1.5 * z}
		square.trips = append(square.trips, [2]position{at, at})
		if n := len(square.trips); n%stretch == 0 {
			column := square.trips[n-stretch:]
			rng.Shuffle(stretch, func(i, k int) { column[i][1], column[k][1] = column[k][1], column[i][1] })
		}
	}
	return []crowdScene{circle, doorway, corridor, square}
}
