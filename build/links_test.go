package build

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/connect/offmesh"
	"navwatch/internal/source"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
	"navwatch/store"
)

// anyPoint is mostly near the ground of a draft, or the top of a prop.
func anyPoint(rng *rand.Rand) string {
	return fmt.Sprintf("[%d, %g, %d]", rng.IntN(draftSize)-draftSize/2, oneOf(rng, []float64{0.5, 1, 1, 3}), rng.IntN(draftSize)-draftSize/2)
}

var linkKeys = keyChoices{"two_way": {"true", "false"}, "name": {"'a'", "'b'"}, "kind": {"'lift'"}, "cost": {"0", "3"}}

func anyLink(rng *rand.Rand) map[string]string {
	link := map[string]string{"from": anyPoint(rng), "to": oneOf(rng, []string{"[0.1, 1.5, 0.5]", "'spawn'", "'spawn#2'"})}
	return withAnyKey(withAnyKey(link, rng, linkKeys), rng, linkKeys)
}

func anyMarker(rng *rand.Rand) map[string]string {
	return map[string]string{"name": "'spawn'", "position": anyPoint(rng)}
}

// ruleEdits must build no tile.
var ruleEdits = []draftEdit{
	{name: "add a link", apply: addEntry("link", 6, anyLink)},
	{name: "change a link", apply: setKey("link", linkKeys)},
	{name: "remove a link", apply: removeEntry("link", 0)},
	{name: "reorder the links", apply: shuffleEntries("link")},
	{name: "add a marker", apply: addEntry("marker", 4, anyMarker)},
	{name: "remove a marker", apply: removeEntry("marker", 1)},
	{name: "add a check", apply: addEntry("check", 3, func(rng *rand.Rand) map[string]string {
		return map[string]string{"from": "'spawn'", "to": anyPoint(rng)}
	})},
	{name: "remove a check", apply: removeEntry("check", 0)},
	{name: "change a cost", apply: setKey("area", keyChoices{"cost": {"1", "2", "0.5"}})},
	{name: "change keep", apply: func(d *draft, rng *rand.Rand) {
		d.settings = withAnyKey(d.settings, rng, keyChoices{"build.keep": {"'all'", "'reachable'"}, "build.min_island_area": {"0", "3"}})
	}},
	{name: "change max_drop", apply: setKey("agent", keyChoices{"max_drop": {"0", "1.2", "4"}})},
	{name: "change max_climb", apply: setKey("agent", keyChoices{"max_climb": {"0", "1.2", "3"}})},
	{name: "change max_jump", apply: setKey("agent", keyChoices{"max_jump": {"0", "1", "4"}})},
}

// One store is kept by a long-lived session, and the other by a new one for each step, as by a new process.
func TestEditsOfRulesAndGeometryEqualCleanBuilds(t *testing.T) {
	geometry := slices.DeleteFunc(slices.Clone(draftEdits), func(e draftEdit) bool {
		return !slices.Contains([]string{"move an object", "delete an object", "add a file", "delete a file", "place a file again"}, e.name)
	})
	forSeeds(t, *sequences, func(t *testing.T, seed uint64) {
		rng := rand.New(rand.NewPCG(seed, 4))
		d := newDraft(rng)
		d.settings["cache_size"], d.settings["build.keep"] = oneOf(rng, []string{"0", "'1MB'"}), oneOf(rng, []string{"'all'", "'reachable'"})
		d.lists["agent"] = []map[string]string{{"max_drop": "4", "max_jump": "1", "max_climb": "2"}}
		d.lists["marker"], d.lists["area"] = []map[string]string{anyMarker(rng), anyMarker(rng)}, []map[string]string{{"name": "'ground'"}}
		d.lists["link"] = []map[string]string{anyLink(rng)}
		history, c, s := []*draft{d}, newCheckout(t, d), newSession(Options{})
		last := map[string]*Report{"watched": c.resume(s, "watched"), "run": c.run("run")}
		for step := range 14 {
			d, ofRules := history[len(history)-1].clone(), rng.IntN(5) < 3
			edit := oneOf(rng, geometry)
			if ofRules {
				edit = oneOf(rng, ruleEdits)
			} else if rng.IntN(5) == 0 {
				edit = draftEdit{name: "undo", apply: func(d *draft, rng *rand.Rand) { *d = *oneOf(rng, history).clone() }}
			}
			t.Logf("step %d: %s", step, edit.name)
			edit.apply(d, rng)
			history = append(history, d)
			c.switchTo(d)
			status := c.inspect("run")
			next := map[string]*Report{"watched": c.resume(s, "watched"), "run": c.run("run")}
			c.wantClean(next)
			wantForetold(t, last["run"], status, next["run"])
			if !status.Stale && ofRules && next["run"].Generation != last["run"].Generation {
				t.Fatal("status found nothing stale, but there is a new generation")
			}
			for store, report := range next {
				if ofRules && report.Built+report.Cached+report.Removed > 0 {
					t.Fatalf("%s: no tile should be dirty, but got %+v", store, report.Counts)
				}
				if c.inspect(store).Stale {
					t.Fatalf("%s is stale after a build", store)
				}
			}
			last = next
		}
	})
}

func TestAgentsShareTheReadingOfASource(t *testing.T) {
	d := sampleDraft(1)
	c, s := newCheckout(t, d), newSession(Options{})
	c.settle()
	first := c.resume(s, "db")
	d = d.clone()
	d.lists["agent"] = append(d.lists["agent"], map[string]string{"name": "'ogre'", "radius": "0.6"})
	c.switchTo(d)
	m := c.manifest("db")
	listing, err := source.List(m)
	must(t, err)
	for path := range d.scenes { // a file that goes after it has been listed cannot be opened without an error
		must(t, os.Remove(c.path(path)))
	}
	report, err := s.build(t.Context(), m, listing, nil)
	must(t, err)
	if human, ogre := report.Agents[0], report.Agents[1]; human.Built+human.Cached > 0 || human.Digest != first.Agents[0].Digest || ogre.Built == 0 {
		t.Errorf("got %+v", report.Agents)
	}
}

func TestLinksAreGeneratedOnlyWithinReachOfAnEditAndAreCached(t *testing.T) {
	// A strip of ten tiles, each with a crate of another height.
	level := testscene.Scene{testscene.Box("Floor", geom.Vec{1.5, -1, 1.5}, geom.Vec{62.5, 0, 5})}
	for i := range 10 {
		x := 6.4*float64(i) + 2.2
		level = append(level, testscene.Box("Crate", geom.Vec{x, 0, 2}, geom.Vec{x + 2, 1 + 0.1*float64(i), 4}))
	}
	p := newProject(t, level, "[[agent]]\nmax_drop = 3\n")
	build := func(options Options, want int64) *Report {
		t.Helper()
		var generated atomic.Int64
		s := newSession(options)
		s.newLinker = func() linker {
			generate := newGenerator()
			return func(settings *offmesh.Settings, around offmesh.Surroundings) []tile.OffMeshLink {
				generated.Add(1)
				return generate(settings, around)
			}
		}
		report, err := s.build(t.Context(), p.manifest, nil, nil)
		must(t, err)
		if generated.Load() != want || report.Links < 10 {
			t.Fatalf("generated for %d tiles, want %d, with %d links", generated.Load(), want, report.Links)
		}
		return report
	}
	collect := func(want int) {
		t.Helper()
		collected, err := GC(t.Context(), p.manifest.Store, Options{})
		must(t, err)
		if collected.Dropped != want {
			t.Fatalf("gc dropped %d records, want %d", collected.Dropped, want)
		}
	}
	first := build(Options{}, 10)
	build(Options{}, 0)
	edited := slices.Clone(level)
	edited[5] = edited[5].Moved(geom.Vec{0, -0.3, 0})
	p.save(edited)
	build(Options{}, 3)
	p.save(level)
	build(Options{}, 0)
	collect(1 + 3)
	p.manifest.Agents[0].MaxDrop = 4
	build(Options{}, 10)
	p.manifest.Agents[0].MaxDrop = 3
	build(Options{}, 0)
	collect(10)
	if full := build(Options{Full: true, Jobs: 1}, 10); full.Digest != first.Digest {
		t.Error("a full build has other links")
	}
	_, err := store.Inspect(t.Context(), p.manifest.Store)
	must(t, err)
}
