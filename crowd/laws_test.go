package crowd_test

import (
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"

	"navwatch/crowd"
	"navwatch/internal/testing/testscene"
	"navwatch/navmesh"
)

var seeds = flag.Uint64("seeds", 3, "how many random levels get a crowd")

// wandering is a mixed crowd on a random level, among obstacles that move.
type wandering struct {
	*crowd.Crowd
	rng        *rand.Rand
	mesh, view *navmesh.Mesh
	barriers   navmesh.Barriers
	agents     []*crowd.Agent
	options    []crowd.Options
}

func randomLevel(t *testing.T, seed uint64) *navmesh.Mesh {
	return load(t, "[[agent]]\nmax_drop = 2\n", testscene.Random(seed, 40)...)
}

func newWandering(mesh *navmesh.Mesh, seed uint64, count int) *wandering {
	w := &wandering{Crowd: crowd.New(mesh), rng: rand.New(rand.NewPCG(seed, 1)), mesh: mesh, view: mesh}
	for range count {
		o := crowd.Options{Radius: w.between(2, 5) / 10, MaxSpeed: w.between(1, 6), MaxAcceleration: w.between(2, 20), Priority: w.rng.IntN(2)}
		w.agents, w.options = append(w.agents, must(w.Add(w.place(), o))), append(w.options, o)
	}
	return w
}

func (w *wandering) between(low, high int) float64 {
	return float64(64*low+w.rng.IntN(64*(high-low))) / 64
}

func (w *wandering) place() vec {
	at, _ := w.view.Random(w.rng.Uint64())
	return at.Point
}

// change sends on those that have ended their trips, and now and then moves an obstacle.
func (w *wandering) change(step int) {
	if step%25 == 0 {
		check(w.barriers.Put(w.rng.Uint64N(3), navmesh.Obstacle{Shape: "box", Center: w.place(), Size: vec{6, 3, 1}, Yaw: w.between(0, 180)}))
		w.view = must(w.barriers.On(w.mesh))
		check(w.SetMesh(w.view))
	}
	for _, a := range w.agents {
		if (a.State() == crowd.Arrived || a.State() == crowd.Blocked) && w.rng.IntN(20) == 0 {
			check(a.SetTarget(w.place()))
		}
	}
}

func TestAgentsKeepToTheMeshAndTheirLimits(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		w := newWandering(randomLevel(t, seed), seed, 50)
		type sample struct {
			at, velocity vec
			state        crowd.State
		}
		before, walked := make([]sample, len(w.agents)), 0.0
		for step := range 400 {
			w.change(step)
			for i, a := range w.agents {
				before[i] = sample{a.Position(), a.Velocity(), a.State()}
			}
			seconds := w.between(1, 10) / 100
			w.Step(seconds)
			for i, a := range w.agents {
				if a.State() == crowd.OnLink || before[i].state == crowd.OnLink {
					continue
				}
				const rounding = 1e-6
				o, at, velocity := w.options[i], vec(a.Position()), vec(a.Velocity())
				moved, change := at.Sub(before[i].at).XZ().Length(), o.MaxAcceleration*seconds+rounding
				walked += moved
				var fault string
				switch _, onMesh := w.view.Nearest(at, vec{}); {
				case !onMesh:
					fault = "is off the mesh"
				case !(velocity.Length() <= o.MaxSpeed+rounding) || moved > o.MaxSpeed*seconds+4*w.mesh.Resolution():
					fault = "is too fast"
				case velocity.Length() > before[i].velocity.Length()+change:
					fault = "speeds up too quickly"
				case velocity.Sub(before[i].velocity).Length() > change && !a.Touches():
					fault = "turns or brakes too quickly"
				default:
					continue
				}
				t.Fatalf("seed %d, step %d: agent %d %s: from %v to %v at %v in %v s, with %+v", seed, step, i, fault, before[i], at, velocity, seconds, o)
			}
		}
		if walked < 1000 {
			t.Errorf("seed %d: they walked only %.0f", seed, walked)
		}
	}
}

// The integration tests compare the digest that this logs between processors.
func TestTracksDoNotDependOnTheCores(t *testing.T) {
	t.Parallel()
	mesh := randomLevel(t, 7)
	var digests []uint64
	for _, workers := range []int{1, 2, 4} {
		w, digest := newWandering(mesh, 7, 520), fnv.New64a()
		w.Workers = workers
		for step := range 100 {
			w.change(step)
			w.Step(tick)
		}
		for _, a := range w.agents {
			fmt.Fprint(digest, a.Position(), a.Velocity(), a.State())
		}
		digests = append(digests, digest.Sum64())
	}
	if t.Logf("digest %x", digests[0]); len(slices.Compact(digests)) > 1 {
		t.Errorf("the digests are %x", digests)
	}
}

func TestAStepAllocatesNothing(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties pools")
	}
	w := newTrips(load(t, "", halls(4, 6)...))
	w.Workers = 2
	for i := range 270 {
		w.add(vec{float64(-28 + i/18), 0, float64(i%18 - 9)}, vec{float64(10 + i/18), 0, float64(i%18 - 9)}, walker)
	}
	w.run(10)
	// The count is a mean, rounded down, so each run is many steps.
	if count := testing.AllocsPerRun(5, func() {
		for range 20 {
			w.Step(tick)
		}
	}); count > 0 {
		t.Errorf("%v allocations", count)
	}
}
