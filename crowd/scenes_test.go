package crowd_test

import (
	"math"
	"testing"

	"navwatch/crowd"
	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
	"navwatch/navmesh"
)

type vec = geom.Vec

const tick, radius = 0.05, 0.4

var walker = crowd.Options{MaxSpeed: 3.5, MaxAcceleration: 8}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func floor(x0, z0, x1, z1 float64) testscene.Object {
	return testscene.Box("Floor", vec{x0, -0.5, z0}, vec{x1, 0, z1})
}

func load(t testing.TB, settings string, scene ...testscene.Object) *navmesh.Mesh {
	return must(navmesh.Load(teststore.Build(t, scene, settings), ""))
}

func plain(t testing.TB) *navmesh.Mesh { return load(t, "", floor(-25, -25, 25, 25)) }

// halls returns two halls and a passage between them, along X.
func halls(length, width float64) testscene.Scene {
	return testscene.Scene{floor(-30, -10, -length/2, 10), floor(-length/2, -width/2, length/2, width/2), floor(length/2, -10, 30, 10)}
}

// trips is a crowd whose agents each have a goal.
type trips struct {
	*crowd.Crowd
	agents []*crowd.Agent
	goals  []vec
	// overlaps counts the steps that an agent has spent well inside another, of all samples.
	overlaps, samples int
}

func newTrips(mesh *navmesh.Mesh) *trips { return &trips{Crowd: crowd.New(mesh)} }

func (w *trips) add(from, to vec, options crowd.Options) *crowd.Agent {
	a := must(w.Add(from, options))
	check(a.SetTarget(to))
	w.agents, w.goals = append(w.agents, a), append(w.goals, to)
	return a
}

func distance(a *crowd.Agent, to vec) float64 { return to.Sub(a.Position()).Length() }

// run steps until all stand still at the end of their trips, and returns how long that took, or infinity.
func (w *trips) run(seconds float64, each ...func()) float64 {
	for step := range int(seconds / tick) {
		w.Step(tick)
		for _, f := range each {
			f()
		}
		busy := false
		for i, a := range w.agents {
			busy = busy || a.State() == crowd.Walking || a.State() == crowd.OnLink || a.Velocity() != [3]float64{}
			for k := 0; step%10 == 0 && k < i; k++ {
				if distance(a, w.agents[k].Position()) < 1.75*radius {
					w.overlaps += 2
				}
			}
		}
		if step%10 == 0 {
			w.samples += len(w.agents)
		}
		if !busy {
			return float64(step+1) * tick
		}
	}
	return math.Inf(1)
}

func (w *trips) mustArrive(t *testing.T, seconds float64, each ...func()) {
	t.Helper()
	if took := w.run(seconds, each...); took > seconds {
		t.Errorf("some still walk after %v s", seconds)
	}
	for i, a := range w.agents {
		if a.State() != crowd.Arrived || distance(a, w.goals[i]) > radius/2 {
			t.Fatalf("agent %d for %.2f is %s at %.2f", i, w.goals[i], a.State(), a.Position())
		}
	}
}
