//go:build unix

package build

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/navmesh"
	"navwatch/store"
)

var killRounds = flag.Int("kills", 1, "how many hundred kills TestKills lands")

// killPhase is a stretch of a writer's work.
type killPhase struct {
	name string
	// kills is how many of each hundred must land in it.
	kills int
	// length is a first guess at how long it lasts.
	length time.Duration
	// slow draws the build out over several saves.
	slow   bool
	active func(*victim) bool
}

var killPhases = []killPhase{
	{"anywhere", 25, 20 * time.Millisecond, false, func(v *victim) bool { return v.building.Load() }},
	{"creation", 12, time.Millisecond, false, (*victim).hasDraft},
	{"tiles", 6, saveEvery / 2, true, func(v *victim) bool { return v.stage.Load() == Building && v.saved.Load() > 0 }},
	{"ahead", 10, time.Millisecond, true, func(v *victim) bool { return v.stage.Load() == Building && v.isWriting() }},
	{"commit", 25, time.Millisecond, false, func(v *victim) bool { return v.stage.Load() == Committing && v.isWriting() }},
	{"repair", 10, time.Millisecond, false, (*victim).hasDraft},
	{"gc", 12, time.Millisecond, false, (*victim).hasDraft},
}

// victim is a child process that gets SIGKILL at Delay after its phase begins. It sends the signal itself, since most
// phases are over before another process could learn of them.
type victim struct {
	Manifest, Store string
	Phase           int
	Delay           time.Duration

	building atomic.Bool
	stage    atomic.Value
	// saved counts the tiles that are certainly stored.
	saved atomic.Int64
}

func (v *victim) hasDraft() bool {
	_, err := os.Stat(v.Store + ".new")
	return err == nil
}

// isWriting reports whether the store's file is open for a write transaction.
func (v *victim) isWriting() bool {
	file := flock.New(v.Store, flock.SetFlag(os.O_RDONLY))
	defer file.Close()
	free, err := file.TryRLock()
	return !free && err == nil
}

// nap is finer than time.Sleep, which may round up to a millisecond.
func nap(d time.Duration) {
	_, _ = unix.Select(0, nil, nil, nil, new(unix.NsecToTimeval(d.Nanoseconds()))) // a shorter nap does no harm
}

func (v *victim) run(t *testing.T) {
	runtime.GOMAXPROCS(4) // the killer must not wait for the build to yield
	phase := killPhases[v.Phase]
	m, err := manifest.Load(v.Manifest)
	must(t, err)
	m.CacheSize = 0
	go func() {
		for !phase.active(v) {
			nap(100 * time.Microsecond)
		}
		nap(v.Delay)
		fmt.Println(phase.active(v), v.saved.Load())
		_ = unix.Kill(os.Getpid(), unix.SIGKILL) // a miss, if it fails
	}()
	if phase.name == "gc" {
		_, err = GC(t.Context(), m.Store, Options{})
	} else {
		saving := 0
		v.building.Store(true)
		defer v.building.Store(false)
		_, err = runWith(t.Context(), m, Options{Jobs: 1, Progress: func(p Progress) {
			v.stage.Store(p.Stage)
			if p.Stage == Building { // tiles are reported, and then stored
				v.saved.Store(int64(saving))
				saving = p.Done
			}
		}}, wrapMethod(func(*tile.Tile) {
			if phase.slow {
				time.Sleep(saveEvery / 10)
			}
		}))
	}
	must(t, err)
}

// A kill counts only if it lands in its phase. Those that come late are checked all the same.
func TestKills(t *testing.T) {
	if v := new(victim); isChild(t, v) {
		v.run(t)
		return
	}
	editions := twoEditions(t)
	var phases sync.WaitGroup // they mostly wait, so more run at once than t.Parallel would allow
	defer phases.Wait()
	for i, phase := range killPhases {
		phases.Go(func() { t.Run(phase.name, func(t *testing.T) { killDuring(t, i, editions) }) })
	}
}

func killDuring(t *testing.T, index int, editions [2]edition) {
	phase, rng := killPhases[index], rand.New(rand.NewPCG(uint64(index), 0))
	p := newProject(t, editions[0].level, "")
	if phase.name != "gc" {
		p.manifest.CacheSize = 0 // or the editions would be built only once
	}
	generation := p.build(Options{}).Generation
	want, landed, tries := phase.kills**killRounds, 0, 0
	for ; landed < want && !t.Failed(); tries++ {
		if tries == 50*want {
			t.Fatalf("only %d of %d kills landed", landed, tries)
		}
		old, next := editions[tries%2], editions[1-tries%2]
		p.save(next.level)
		seen := expectation{editions: map[uint64]edition{generation: old, generation + 1: next}}
		leastCached := 0
		generation++
		switch phase.name {
		case "creation":
			must(t, os.Remove(p.manifest.Store))
			generation, seen = 1, expectation{map[uint64]edition{1: next}, []string{"store_missing"}}
		case "repair":
			p.build(Options{})
			p.spoilOneTile()
			generation++
			leastCached, seen = next.report.Built-1, expectation{map[uint64]edition{generation: next}, []string{"store_damaged", "store_missing"}}
		case "gc":
			p.build(Options{})
			seen.editions = map[uint64]edition{generation: next}
		}

		hit, saved := killWhileReading(t, seen, &victim{
			Manifest: p.manifest.Path, Store: p.manifest.Store, Phase: index, Delay: time.Duration(rng.Float64() * float64(phase.length)),
		})
		// The delays come to span the phase, however fast the machine is.
		if hit {
			landed, phase.length = landed+1, phase.length*11/10
		} else {
			phase.length = phase.length * 3 / 4
		}

		resumed := p.build(Options{})
		if resumed.Digest != next.report.Digest || resumed.Generation != generation || !next.is(p.world()) {
			t.Fatalf("resumed %+v, want generation %d of %+v", resumed, generation, next.report)
		}
		if kept := max(saved, leastCached); resumed.Built > next.report.Built-kept {
			t.Fatalf("built %d of %d tiles, though %d were stored", resumed.Built, next.report.Built, kept)
		}
		if phase.name != "repair" && len(resumed.Warnings) != len(next.report.Warnings) {
			t.Fatalf("the kill left warnings: %v", resumed.Warnings)
		}
		if _, err := os.Stat(p.manifest.Store + ".new"); err == nil {
			t.Fatal("a draft is left over")
		}
	}
	t.Logf("%d of %d kills landed, within about %v", landed, tries, phase.length)
}

// killWhileReading reports whether the kill landed in its phase, and how many tiles were stored by then.
func killWhileReading(t *testing.T, seen expectation, v *victim) (hit bool, saved int) {
	ctx, stop := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	defer readers.Wait()
	defer stop()
	pause := 5 * time.Millisecond
	if killPhases[v.Phase].slow {
		pause = saveEvery / 7
	}
	for _, read := range []func(*testing.T, string) (uint64, error){seen.readWorld, seen.query} {
		readers.Go(func() {
			var latest uint64
			for last := false; !last; time.Sleep(pause) {
				last = ctx.Err() != nil // one read follows the kill
				generation, err := read(t, v.Store)
				if err != nil && !slices.Contains(seen.codes, faultCode(err)) || generation < latest {
					t.Errorf("after generation %d a reader got %d, %v", latest, generation, err)
				}
				latest = generation
			}
		})
	}
	output, state := runChild(t, v)
	if state.Exited() && !state.Success() {
		t.Fatalf("the child failed: %s", output)
	}
	_, _ = fmt.Fscan(strings.NewReader(output), &hit, &saved) // a child that was never killed prints no verdict
	return hit && !state.Exited(), saved
}

// expectation is all that readers may see: editions by their generation, and errors by their code.
type expectation struct {
	editions map[uint64]edition
	codes    []string
}

func (e expectation) readWorld(t *testing.T, path string) (uint64, error) {
	world, err := store.ReadWorld(path, "")
	if err != nil {
		return 0, err
	}
	if want, ok := e.editions[world.Generation]; !ok || !want.is(world) {
		t.Errorf("generation %d is neither the old navmesh nor the new", world.Generation)
	}
	return world.Generation, nil
}

func (e expectation) query(t *testing.T, path string) (uint64, error) {
	s, err := store.Open(path)
	if err != nil {
		return 0, err
	}
	mesh, err := navmesh.Load(s, "")
	if err != nil {
		return 0, err
	}
	if want, ok := e.editions[mesh.Generation()]; !ok || want.answer != nearestToOrigin(mesh) {
		t.Errorf("generation %d answers %v", mesh.Generation(), nearestToOrigin(mesh))
	}
	return mesh.Generation(), nil
}
