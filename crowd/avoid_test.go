package crowd_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"navwatch/crowd"
	"navwatch/internal/testing/testscene"
)

func TestPassagesDoNotJam(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		length, width float64
		sides         []float64
		rows          int
		seconds       float64
	}{
		"a doorway":                {1, 2, []float64{1}, 8, 40},
		"a door for one":           {1, 1.1, []float64{1}, 6, 50},
		"a doorway both ways":      {1, 2, []float64{-1, 1}, 4, 60},
		"a corridor both ways":     {16, 4, []float64{-1, 1}, 6, 35},
		"a tunnel for one abreast": {8, 1.2, []float64{-1, 1}, 2, 60},
	} {
		t.Run(name, func(t *testing.T) {
			mesh := load(t, "", halls(c.length, c.width)...)
			for seed := range uint64(3) {
				w, rng := newTrips(mesh), rand.New(rand.NewPCG(seed, 0))
				for _, side := range c.sides {
					for i := range 6 * c.rows {
						x, z := float64(2*(i/6))+rng.Float64()/5, float64(2*(i%6)-5)+rng.Float64()/5
						w.add(vec{side * (x + 11), 0, z}, vec{side * (x - 28), 0, z}, walker)
					}
				}
				w.mustArrive(t, c.seconds)
				if share := float64(w.overlaps) / float64(w.samples); share > 0.02 {
					t.Errorf("seed %d: agents overlap %.3f of the time", seed, share)
				}
			}
		})
	}
}

func TestExactCirclesCross(t *testing.T) {
	t.Parallel()
	mesh := plain(t)
	for _, count := range []int{2, 3, 4, 16, 60} {
		w := newTrips(mesh)
		for i := range count {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(count))
			w.add(vec{15 * cos, 0, 15 * sin}, vec{-15 * cos, 0, -15 * sin}, walker)
		}
		if w.mustArrive(t, 20); w.overlaps > count/10 {
			t.Errorf("%d agents overlap %d times", count, w.overlaps)
		}
	}
}

func TestAGroupSettlesAroundOneTarget(t *testing.T) {
	t.Parallel()
	mesh, target := plain(t), vec{10, 0, 3}
	for count, within := range map[int]float64{2: 1.25 * radius, 3: 1.25 * radius, 8: 2.5, 80: 9} {
		w := newTrips(mesh)
		for i := range count {
			w.add(vec{float64(-10 - i/10), 0, float64(i % 10)}, target, walker)
		}
		if w.run(60) > 60 {
			t.Errorf("%d agents never come to rest", count)
		}
		for _, a := range w.agents {
			if a.State() != crowd.Arrived || distance(a, target) > within {
				t.Errorf("one of %d is %s, %.2f from the target", count, a.State(), distance(a, target))
			}
		}
	}
}

func TestOneThatHasArrivedMakesWayAndGoesBack(t *testing.T) {
	t.Parallel()
	w := newTrips(load(t, "", halls(3, 1.1)...))
	idler, moved := w.add(vec{}, vec{}, walker), 0.0
	w.add(vec{-8, 0, 0}, vec{10, 0, 0}, walker)
	w.mustArrive(t, 20, func() { moved = max(moved, distance(idler, vec{})) })
	if moved < 1.5 || w.overlaps > 0 {
		t.Errorf("it moved %.1f, with %d overlaps", moved, w.overlaps)
	}
}

func TestThePriorityDecidesWhoBacksOut(t *testing.T) {
	t.Parallel()
	mesh := load(t, "", halls(8, 1.1)...)
	for _, side := range []float64{-1, 1} {
		w, urgent := newTrips(mesh), walker
		urgent.Priority = int(side)
		agents := map[float64]*crowd.Agent{1: w.add(vec{-3, 0, 0}, vec{15, 0, 0}, urgent), -1: w.add(vec{3, 0, 0}, vec{-15, 0, 0}, walker)}
		w.mustArrive(t, 20, func() {
			if speed := side * agents[side].Velocity()[0]; speed < -1 && agents[side].State() == crowd.Walking {
				t.Fatalf("the one with the higher priority backs off at %.1f", speed)
			}
		})
	}
}

func TestBodiesAreAvoided(t *testing.T) {
	t.Parallel()
	w := newTrips(plain(t))
	w.add(vec{-10, 0, 0}, vec{10, 0, 0}, walker)
	w.add(vec{-6, 0, 0.1}, vec{-6, 0, 0.1}, walker)
	at := vec{5, 0, 0}
	player := must(w.AddBody(at, 0.6, 0))
	must(w.AddBody(vec{7, 0, 0}, 0, 0))
	w.mustArrive(t, 15, func() {
		at[0] -= 3 * tick
		check(player.Move(at, vec{-3, 0, 0}))
		for _, a := range w.agents {
			if gap := min(distance(a, at)-0.6, distance(a, vec{7, 0, 0})-radius) - radius; gap < -0.05 {
				t.Fatalf("an agent is %.2f inside a body", -gap)
			}
		}
	})
	chaser := w.add(vec{0, 0, 5}, vec{7, 0, 0}, walker)
	if w.run(10); chaser.State() != crowd.Arrived || distance(chaser, vec{7, 0, 0}) > 3*radius {
		t.Errorf("one whose target is a body is %s at %.1f", chaser.State(), chaser.Position())
	}
}

func TestAnotherStoreyIsIgnored(t *testing.T) {
	t.Parallel()
	w := newTrips(load(t, "", floor(-10, -5, 10, 5), testscene.Box("Deck", vec{-10, 2.3, -5}, vec{10, 2.5, 5})))
	below := w.add(vec{-8, 0, 0}, vec{8, 0, 0}, walker)
	w.add(vec{8, 2.5, 0}, vec{-8, 2.5, 0}, walker)
	w.mustArrive(t, 6, func() {
		if math.Abs(below.Position()[2]) > 1e-6 {
			t.Fatal("it swerves")
		}
	})
}

func TestAgentsAtOnePointSpreadOut(t *testing.T) {
	t.Parallel()
	w := newTrips(plain(t))
	for range 12 {
		w.agents = append(w.agents, must(w.Add(vec{}, walker)))
	}
	for range 400 {
		w.Step(tick)
	}
	if w.run(20) > 20 || w.overlaps > 0 {
		t.Errorf("they do not rest, or have %d overlaps", w.overlaps)
	}
}
