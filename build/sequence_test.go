package build

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/config/tilepath"
	"navwatch/internal/export"
	"navwatch/internal/export/picture"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/store"
)

var sequences = flag.Uint64("sequences", 6, "how many random sequences of edits TestEditSequences builds")

// Verifies reports whether a manifest's store passes verify. An external test file sets it, since verify imports this package.
var Verifies func(*testing.T, *manifest.Manifest) bool

// checkout is a folder that holds one draft after another.
type checkout struct {
	t     *testing.T
	dir   string
	files map[string]string
}

func newCheckout(t *testing.T, d *draft) *checkout {
	c := &checkout{t: t, dir: t.TempDir()}
	c.switchTo(d)
	return c
}

// switchTo touches only the files that differ.
func (c *checkout) switchTo(d *draft) {
	c.t.Helper()
	files := d.files()
	for name := range c.files {
		if files[name] == "" {
			must(c.t, os.Remove(c.path(name)))
		}
	}
	for name, content := range files {
		if c.files[name] != content {
			c.write(name, content)
		}
	}
	c.files = files
}

func (c *checkout) path(name string) string { return filepath.Join(c.dir, name) }

func (c *checkout) write(name, content string) {
	c.t.Helper()
	must(c.t, os.MkdirAll(filepath.Dir(c.path(name)), 0o777))
	must(c.t, os.WriteFile(c.path(name), []byte(content), 0o666))
}

// manifest loads the manifest, with a store of the name given.
func (c *checkout) manifest(store string) *manifest.Manifest {
	c.t.Helper()
	m, err := manifest.Load(c.path(manifest.FileName))
	must(c.t, err)
	m.Store = c.path(filepath.Join("stores", store))
	return m
}

func (c *checkout) run(store string) *Report {
	c.t.Helper()
	return c.runWithin(0, store)
}

func (c *checkout) runWithin(memory int64, store string) *Report {
	c.t.Helper()
	report, err := Run(c.t.Context(), c.manifest(store), Options{Memory: memory})
	must(c.t, err)
	return report
}

func (c *checkout) resume(s *session, store string) *Report {
	c.t.Helper()
	report, err := s.build(c.t.Context(), c.manifest(store), nil, nil)
	must(c.t, err)
	return report
}

func (c *checkout) inspect(store string) *Status {
	c.t.Helper()
	status, err := Inspect(c.t.Context(), c.manifest(store), Options{})
	must(c.t, err)
	return status
}

func (c *checkout) stored(name string) []store.Mesh {
	c.t.Helper()
	contents, err := store.Inspect(c.t.Context(), c.manifest(name).Store)
	must(c.t, err)
	return contents.Current().Meshes
}

// wantClean compares the reports, by their stores, and those stores with a build from nothing.
func (c *checkout) wantClean(reports map[string]*Report) {
	c.t.Helper()
	must(c.t, os.RemoveAll(c.manifest("clean").Store))
	want, wantMeshes := withoutHistory(*c.run("clean")), c.stored("clean")
	for store, report := range reports {
		if got := withoutHistory(*report); !reflect.DeepEqual(got, want) {
			c.t.Fatalf("%s: got %+v, but a clean build gives %+v", store, got, want)
		}
		if !slices.EqualFunc(c.stored(store), wantMeshes, sameMesh) {
			c.t.Fatalf("%s: the store differs from that of a clean build", store)
		}
	}
}

// export writes a store's navmesh in every format, over what the folder holds. It returns the files and the warnings.
func (c *checkout) export(store, folder string) (map[string]heldFile, []manifest.Diagnostic) {
	c.t.Helper()
	exporter := export.Exporter{Store: c.manifest(store).Store}
	var warnings []manifest.Diagnostic
	for _, name := range []string{"a.navmesh", "a.tres", "a.tscn", "a.obj", "a.glb", "{i}_{j}.navmesh", "{i}_{j}.tres", "{i}_{j}.obj", "{i}_{j}.glb"} {
		e := manifest.Export{Path: filepath.Join(folder, name), PerTile: tilepath.Has(name), Layer: manifest.LayerNavmesh}
		summary, err := exporter.Write(c.t.Context(), e, nil)
		must(c.t, err)
		warnings = append(warnings, summary.Warnings...)
	}
	return filesIn(c.t, folder), warnings
}

// wantCleanExports brings a store's exports up to date, and compares them with fresh exports of the clean store.
func (c *checkout) wantCleanExports(step int, store string) {
	c.t.Helper()
	got, gotWarnings := c.export(store, c.path("exports"))
	want, wantWarnings := c.export("clean", c.t.TempDir())
	wantSameFiles(c.t, step, nil, got, want)
	if !reflect.DeepEqual(gotWarnings, wantWarnings) {
		c.t.Fatalf("step %d: the exports warn %v, and fresh ones %v", step, gotWarnings, wantWarnings)
	}
}

// wantDatedExports writes the formats that show the generation's number, and so differ from those of a clean build.
func (c *checkout) wantDatedExports(store string) {
	c.t.Helper()
	exporter := export.Exporter{Store: c.manifest(store).Store, Picture: picture.Options{Width: picture.MinWidth}}
	for _, name := range []string{"a.png", "compact.db"} {
		_, err := exporter.Write(c.t.Context(), manifest.Export{Path: c.manifest(name).Store, Layer: manifest.LayerNavmesh}, nil)
		must(c.t, err)
	}
	if got, want := c.world("compact.db").Tiles, c.world("clean").Tiles; !reflect.DeepEqual(got, want) {
		c.t.Fatal("the compact store differs from a clean build")
	}
}

func (c *checkout) world(name string) *tile.World {
	c.t.Helper()
	world, err := store.ReadWorld(c.manifest(name).Store, "")
	must(c.t, err)
	return world
}

func sameMesh(a, b store.Mesh) bool {
	for coord, row := range a.Records {
		if !row.Equal(b.Records[coord]) {
			return false
		}
	}
	return a.Settings == b.Settings && len(a.Records) == len(b.Records)
}

func withoutHistory(r Report) Report {
	r.Generation, r.Store, r.Seconds, r.Counts = 0, "", Seconds{}, Counts{Tiles: r.Tiles, Polygons: r.Polygons}
	r.Agents = slices.Clone(r.Agents)
	r.Warnings = slices.DeleteFunc(slices.Clone(r.Warnings), func(w manifest.Diagnostic) bool { return w.Code == codeOverBudget })
	for i, agent := range r.Agents {
		r.Agents[i].Counts = Counts{Tiles: agent.Tiles, Polygons: agent.Polygons}
	}
	return r
}

// wantForetold checks a status against the builds before and after it.
func wantForetold(t *testing.T, before *Report, status *Status, after *Report) {
	t.Helper()
	if status.Stale != slices.ContainsFunc(status.Agents, func(a AgentStatus) bool { return len(a.Reasons)+len(a.Dirty) > 0 }) {
		t.Fatalf("the reasons disagree with the verdict: %+v", status)
	}
	tiles, actions := 0, map[string]int{}
	for _, agent := range status.Agents {
		tiles += agent.Tiles
		for _, dirty := range agent.Dirty {
			actions[dirty.Action]++
			if len(dirty.Reasons) == 0 || dirty.Reasons[0].Code == "unknown" {
				t.Fatalf("tile %v is dirty for no known reason", dirty.Tile)
			}
		}
	}
	if got := (Counts{tiles, actions["build"], actions["cached"], actions["remove"], after.Polygons}); got != after.Counts {
		t.Fatalf("status foretold %+v, but the build did %+v", got, after.Counts)
	}
	for _, agent := range after.Agents {
		same := func(old AgentReport) bool { return old.Name == agent.Name && old.Digest == agent.Digest }
		if !status.Stale && !slices.ContainsFunc(before.Agents, same) {
			t.Fatalf("status found nothing stale, but the navmesh of %q has changed", agent.Name)
		}
	}
}

// scraps has a platform that a long link reaches over tiles with no ground, and one that nothing reaches. That one leads
// from a tile with other ground into a tile with none.
var scraps = testscene.Scene{
	testscene.Box("Linked", geom.Vec{-32, -1, 0}, geom.Vec{-27.5, 0, 4}),
	testscene.Box("Unreached", geom.Vec{-27, -1, 0}, geom.Vec{-21, 0, 4}),
}

// One store is kept by a long-lived session, as in a watch, and the other by a new session for each step. Each build
// has a budget of its own, which holds none of the files, some, or all.
func TestEditSequences(t *testing.T) {
	const steps = 15
	forSeeds(t, *sequences, func(t *testing.T, seed uint64) {
		rng := rand.New(rand.NewPCG(seed, 3))
		budgets := rand.New(rand.NewPCG(seed, 4))
		budget := func() int64 { return oneOf(budgets, []int64{1, 100_000, 300_000, DefaultMemory, DefaultMemory}) }
		history := []*draft{newDraft(rng)}
		if seed%3 == 2 {
			history[0].settings["build.method"] = "'bsp'"
		}
		if seed%2 == 1 {
			history[0].settings["build.keep"] = "'reachable'"
			history[0].scenes["props/scraps.obj"] = scraps
			history[0].lists["link"] = []map[string]string{{"from": places[0], "to": "[-30, 0, 2]"}}
		}
		c, s := newCheckout(t, history[0]), newSession(Options{})
		last := map[string]*Report{"watched": c.resume(s, "watched"), "run": c.run("run")}
		undo := draftEdit{name: "undo", apply: func(d *draft, rng *rand.Rand) { *d = *oneOf(rng, history).clone() }}
		for step := range steps {
			d, idle := history[len(history)-1].clone(), true
			for range oneOf(rng, []int{1, 1, 2, 3}) {
				edit := oneOf(rng, draftEdits)
				if rng.IntN(8) == 0 {
					edit = undo
				}
				t.Logf("step %d: %s", step, edit.name)
				edit.apply(d, rng)
				idle = idle && edit.idle
			}
			history = append(history, d)
			c.switchTo(d)
			watchedStatus, runStatus := c.inspect("watched"), c.inspect("run")
			if passes := Verifies(t, c.manifest("run")); passes == runStatus.Stale || passes == watchedStatus.Stale {
				t.Fatalf("verify passes: %v, but the statuses are %+v and %+v", passes, runStatus, watchedStatus)
			}
			s.Memory = budget()
			next := map[string]*Report{"watched": c.resume(s, "watched"), "run": c.runWithin(budget(), "run")}
			c.wantClean(next)
			c.wantCleanExports(step, "watched")
			wantForetold(t, last["watched"], watchedStatus, next["watched"])
			wantForetold(t, last["run"], runStatus, next["run"])
			for store, report := range next {
				if idle && report.Built+report.Cached+report.Removed > 0 {
					t.Fatalf("%s: no tile should be dirty, but got %+v", store, report.Counts)
				}
			}
			if status := c.inspect("watched"); status.Stale {
				t.Fatalf("stale after a build: %+v", status)
			}
			last = next
		}
		c.wantDatedExports("watched")
	})
}

// Alone, no edit can hide behind another that makes the store stale anyway.
func TestStatusAgreesWithVerifyAfterEachKindOfEdit(t *testing.T) {
	for i, edit := range draftEdits {
		t.Run(edit.name, func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(uint64(i), 5))
			d := newDraft(rng)
			c := newCheckout(t, d)
			c.run("run")
			edit.apply(d, rng)
			c.switchTo(d)
			if status, passes := c.inspect("run"), Verifies(t, c.manifest("run")); passes == status.Stale {
				t.Errorf("verify passes: %v, but the status is %+v", passes, status)
			}
		})
	}
}
