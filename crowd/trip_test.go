package crowd_test

import (
	"math"
	"testing"

	"navwatch/crowd"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/testing/teststore"
	"navwatch/navmesh"
)

func TestAMovingTargetNeedsFewSearches(t *testing.T) {
	t.Parallel()
	w, target := newTrips(load(t, "", halls(2, 2)...)), vec{20, 0, 8}
	a := w.add(vec{-25, 0, 8}, target, walker)
	for range 160 {
		target[2] -= tick
		check(a.SetTarget(target))
		w.Step(tick)
	}
	w.goals[0] = target
	if w.mustArrive(t, 8); w.Searches() > 6 {
		t.Errorf("%d searches", w.Searches())
	}
}

func TestAGroupSharesItsSearches(t *testing.T) {
	t.Parallel()
	w := newTrips(load(t, "", halls(2, 2)...))
	for i := range 100 {
		w.add(vec{float64(-28 + i/10), 0, float64(i%10 - 5)}, vec{28, 0, 8}, walker)
	}
	if w.run(1); w.Searches() > 25 {
		t.Errorf("%d searches", w.Searches())
	}
}

func TestPlanningIsSpreadOverSteps(t *testing.T) {
	t.Parallel()
	w := newTrips(load(t, "", halls(2, 3)...))
	w.PlanningWork = 5
	for i := range 8 {
		w.add(vec{-20, 0, float64(2*i - 8)}, vec{20, 0, float64(2*i - 8)}, walker)
	}
	if w.Step(tick); w.Searches() != 1 {
		t.Errorf("%d searches in the first step", w.Searches())
	}
	w.mustArrive(t, 30)
}

func TestOnlyThoseWhoseWayIsTouchedPlanAgain(t *testing.T) {
	t.Parallel()
	mesh := plain(t)
	w := newTrips(mesh)
	w.add(vec{-20, 0, 20}, vec{20, 0, 20}, walker)
	w.add(vec{-20, 0, -20}, vec{20, 0, -20}, walker)
	buried := w.add(vec{5, 0, 20.5}, vec{5, 0, 20.5}, walker)
	w.run(1)
	var match navmesh.Barriers
	check(match.Put(1, navmesh.Obstacle{Shape: "box", Center: vec{5, 1, 20}, Size: vec{4, 2, 4}}))
	before := w.Searches()
	check(w.SetMesh(must(match.On(mesh))))
	if w.goals[2] = buried.Position(); distance(buried, vec{5, 0, 22.4}) > 0.1 {
		t.Errorf("the one under the obstacle is at %.2f", buried.Position())
	}
	if w.mustArrive(t, 15); w.Searches() != before+2 {
		t.Errorf("%d searches", w.Searches()-before)
	}
}

func TestAClosedDoorBlocksUntilItOpens(t *testing.T) {
	t.Parallel()
	scene := append(halls(4, 2), testscene.Box("Gate", vec{-0.1, 0, -1}, vec{0.1, 2, 1}))
	mesh := must(navmesh.Load(teststore.New(t, "", "[[source.rule]]", "object = 'Gate'", "role = 'door'").Build(scene), ""))
	w := newTrips(mesh)
	for i := range 6 {
		w.add(vec{-12, 0, float64(i)}, vec{10, 0, float64(2*i - 5)}, walker)
	}
	w.run(1)
	check(w.SetMesh(must(mesh.With(navmesh.Filter{Closed: []string{"Gate"}}))))
	w.run(30)
	for _, a := range w.agents {
		if x := a.Position()[0]; a.State() != crowd.Blocked || x > -0.45 || x < -5 {
			t.Errorf("an agent is %s at %.1f", a.State(), a.Position())
		}
	}
	check(w.SetMesh(mesh))
	w.mustArrive(t, 15)
}

func TestANewGenerationLeadsRoundANewWall(t *testing.T) {
	t.Parallel()
	project, scene := teststore.New(t, ""), testscene.Scene{floor(-20, -10, 20, 10)}
	mesh := must(navmesh.Load(project.Build(scene), ""))
	w := newTrips(mesh)
	a, farthest := w.add(vec{-15, 0, 0}, vec{15, 0, 0}, walker), 0.0
	w.run(1)
	project.Build(append(scene, testscene.Box("Wall", vec{0, 0, -10}, vec{1, 3, 6})))
	check(w.SetMesh(must(mesh.Refresh())))
	if w.mustArrive(t, 12, func() { farthest = max(farthest, a.Position()[2]) }); farthest < 6.3 {
		t.Errorf("it passes the wall at %.1f", farthest)
	}
}

func ladder(t *testing.T) *navmesh.Mesh {
	const link = "[[link]]\nname = 'Ladder'\nfrom = [-1.5, 0, 0]\nto = [1.5, 3, 0]\n"
	return load(t, link, floor(-15, -8, -0.5, 8), floor(0.5, -8, 15, 8).Moved(vec{0, 3, 0}))
}

func TestLinksAreCrossedOrPlayed(t *testing.T) {
	t.Parallel()
	for _, stops := range []bool{false, true} {
		w, options := newTrips(ladder(t)), walker
		options.StopAtLinks = stops
		for i := range 5 {
			z := float64(2*i - 5)
			w.add(vec{-10, 0, z}, vec{10, 3, z}, options)
			w.add(vec{10, 3, z + 1}, vec{-10, 0, z + 1}, options)
		}
		waited := map[*crowd.Agent]int{}
		w.mustArrive(t, 40, func() {
			for _, a := range w.agents {
				link, on := a.Link()
				if on != (a.State() == crowd.OnLink) || on && (link.Name != "Ladder" || stops && distance(a, link.From) > 1.01*radius) {
					t.Fatalf("an agent is %s at %.2f with %v", a.State(), a.Position(), link)
				}
				if on {
					waited[a]++
				}
				if stops && waited[a] == 10 {
					a.FinishLink()
				}
			}
		})
		if len(waited) != len(w.agents) {
			t.Errorf("%d took the link", len(waited))
		}
	}
}

func TestAFollowerSteersACharacterThatIsPushed(t *testing.T) {
	t.Parallel()
	mesh, at, goal := ladder(t), vec{-12, 0, 5}, vec{12, 3, -5}
	f := must(crowd.NewFollower(mesh, at, walker))
	check(f.SetTarget(goal))
	for step := 0; step < 400 && f.State() != crowd.Arrived; step++ {
		at = at.Add(vec(f.Steer(at, tick)).Scale(0.9 * tick))
		if step == 20 {
			at[2] -= 9
		}
		if link, on := f.Link(); on {
			at = link.To
			f.FinishLink()
		}
	}
	if f.State() != crowd.Arrived || at.Sub(goal).Length() > radius/2 {
		t.Errorf("it is %s at %.2f", f.State(), at)
	}
}

func TestStopTeleportAndRemove(t *testing.T) {
	t.Parallel()
	w := newTrips(plain(t))
	a := w.add(vec{-20, 0, 0}, vec{20, 0, 0}, walker)
	w.run(2)
	a.Stop()
	if w.run(2) > 1.5 || a.State() != crowd.Arrived || a.Position()[0] > -12 {
		t.Errorf("it is %s at %.2f", a.State(), a.Position())
	}
	gone := must(w.Add(vec{20, 0, 0}, walker))
	check(gone.SetTarget(vec{20, 0, 0.1}))
	gone.Remove()
	check(a.SetTarget(vec{20, 0, 0}))
	check(a.Teleport(vec{15, 0, 0}))
	w.mustArrive(t, 3)
}

func TestZUp(t *testing.T) {
	t.Parallel()
	w := newTrips(load(t, "up = 'z'", testscene.Box("Floor", vec{0, 0, 1}, vec{10, 20, 2})))
	a := w.add(vec{2, 2, 2}, vec{2, 18, 2}, walker)
	if w.run(1); vec(a.Velocity()).Sub(vec{0, 3.5, 0}).Length() > 1e-6 {
		t.Errorf("its velocity is %v", a.Velocity())
	}
	w.mustArrive(t, 5)
}

func TestBadInputIsRefused(t *testing.T) {
	t.Parallel()
	mesh, nan := plain(t), math.NaN()
	w := newTrips(mesh)
	a := w.add(vec{}, vec{5, 0, 0}, crowd.Options{})
	failure := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"a start off the mesh":  failure(w.Add(vec{100, 0, 0}, walker)),
		"a negative radius":     failure(w.Add(vec{}, crowd.Options{Radius: -1})),
		"an infinite speed":     a.SetOptions(crowd.Options{MaxSpeed: math.Inf(1)}),
		"a target of NaN":       a.SetTarget(vec{nan, 0, 0}),
		"a teleport to nowhere": a.Teleport(vec{0, 50, 0}),
		"a body at NaN":         failure(w.AddBody(vec{0, nan, 0}, 0, 0)),
		"a mesh with no ground": w.SetMesh(must(mesh.With(navmesh.Filter{Avoid: []string{"ground"}}))),
	} {
		if err == nil {
			t.Errorf("%s is taken", name)
		}
	}
	for _, seconds := range []float64{nan, -1, 0, 1e-300, math.Inf(1)} {
		w.Step(seconds)
	}
	w.mustArrive(t, 2)
}
