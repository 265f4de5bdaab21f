package crowd_test

import (
	"math"
	"testing"

	"navwatch/crowd"
)

// extremes are numbers that a game may pass by mistake.
var extremes = []float64{0, -1, math.NaN(), math.Inf(1), math.Inf(-1), 5e-324, 1e-300, 1e-160, 1e-20, 1e-6, 1e6, 1e12, 1e300}

// Any call may fail, but none may panic, hang, or leave an agent off the mesh or with a number that is not finite.
func TestAnyCallsInAnyOrderKeepAgentsOnTheMesh(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		w := newWandering(randomLevel(t, seed), seed, 30)
		number := func(usual float64) float64 {
			if w.rng.IntN(8) == 0 {
				return extremes[w.rng.IntN(len(extremes))]
			}
			return usual
		}
		point := func(usual vec) vec { return vec{number(usual[0]), number(usual[1]), number(usual[2])} }
		options := func() crowd.Options {
			return crowd.Options{Radius: number(0), Height: number(0), MaxSpeed: number(0), MaxAcceleration: number(0), StopAtLinks: w.rng.IntN(2) == 0}
		}
		body, follower := must(w.AddBody(w.place(), 0, 0)), must(crowd.NewFollower(w.view, w.place(), crowd.Options{}))
		character := w.place()
		var removed []*crowd.Agent
		for step := range 1500 {
			w.change(step)
			i := w.rng.IntN(len(w.agents))
			a, other := w.agents[i], vec(w.agents[w.rng.IntN(len(w.agents))].Position())
			if len(removed) > 0 && w.rng.IntN(5) == 0 {
				a = removed[w.rng.IntN(len(removed))]
			}
			switch w.rng.IntN(8) {
			case 0:
				_ = a.SetTarget(point(other))
			case 1:
				_ = a.Teleport(point(other))
			case 2:
				_ = a.SetOptions(options())
			case 3:
				a.Stop()
			case 4:
				a.Link()
				a.FinishLink()
			case 5:
				_ = body.Move(point(other), point(vec{1, 0, 1}))
			case 6:
				if added, err := w.Add(point(w.place()), options()); err == nil {
					a.Remove()
					w.agents[i].Remove()
					removed, w.agents[i] = append(removed, w.agents[i]), added
				}
			case 7:
				_ = follower.SetTarget(point(other))
				follower.FinishLink()
			}
			seconds := number(tick)
			w.PlanningWork = []int{-1, 0, 1, 100, math.MaxInt}[w.rng.IntN(5)]
			w.Step(seconds)
			check(follower.SetMesh(w.view))
			velocity := vec(follower.Steer(point(character), seconds))
			if character = character.Add(velocity.Scale(tick)); !(velocity.Length() < 10) {
				t.Fatalf("seed %d, step %d of %v s: the follower's velocity is %v", seed, step, seconds, velocity)
			}
			for k, a := range w.agents {
				_, onMesh := w.view.Nearest(a.Position(), vec{})
				if !onMesh && a.State() != crowd.OnLink || !(vec(a.Velocity()).Length()+vec(a.Position()).Length() < 1e13) {
					t.Fatalf("seed %d, step %d of %v s: agent %d is %s at %v with velocity %v", seed, step, seconds, k, a.State(), a.Position(), a.Velocity())
				}
			}
		}
	}
}

func TestAVanishingStepDoesNothing(t *testing.T) {
	w := newTrips(plain(t))
	a := w.add(vec{}, vec{10, 0, 0}, walker)
	if w.Step(5e-324); a.Velocity() != [3]float64{} {
		t.Errorf("the velocity is %v", a.Velocity())
	}
}

func TestAFollowerArrivesWithLongSteps(t *testing.T) {
	mesh, goal := plain(t), vec{10, 0, 3}
	for _, seconds := range []float64{0.25, 0.5, 1, 3} {
		f, at := must(crowd.NewFollower(mesh, vec{}, walker)), vec{}
		check(f.SetTarget(goal))
		for step := 0; step < 100 && f.State() != crowd.Arrived; step++ {
			at = at.Add(vec(f.Steer(at, seconds)).Scale(seconds))
		}
		if f.State() != crowd.Arrived || at.Sub(goal).Length() > radius/2 {
			t.Errorf("with steps of %v s it is %s at %.2f", seconds, f.State(), at)
		}
	}
}

func TestAFollowerDoesNotWalkOnWithoutItsCharacter(t *testing.T) {
	mesh := plain(t)
	for _, held := range []vec{{0, 20, 0}, {math.NaN(), 0, 0}} {
		f := must(crowd.NewFollower(mesh, vec{}, walker))
		check(f.SetTarget(vec{10, 0, 0}))
		for range 200 {
			f.Steer(held, tick)
		}
		if f.State() != crowd.Walking {
			t.Errorf("a character that is held at %v is %s", held, f.State())
		}
	}
}
