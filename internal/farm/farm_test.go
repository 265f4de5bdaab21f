package farm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"navwatch/internal/bake"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/wire"
	"navwatch/internal/testing/testfarm"
	"navwatch/internal/tile"
)

func TestWorkersShareABuildAndFillTheCache(t *testing.T) {
	t.Parallel()
	s := testfarm.Start(t)
	// Neither goes on until both have a job, which would never be if one took them all.
	var both sync.WaitGroup
	both.Add(2)
	for range 2 {
		meet := sync.OnceFunc(func() { both.Done(); both.Wait() })
		startWorker(t, s, building(func(job *tile.Input) (*tile.Tile, error) {
			meet()
			return new(bake.Builder).Build(job)
		}))
	}
	f := dial(t, s, patient)
	if got := cachedFloors(t, f, 140); got != 0 {
		t.Errorf("a new cache has %d tiles", got)
	}
	mustBuildFloors(t, f, 130)
	if got := cachedFloors(t, f, 140); got != 130 {
		t.Errorf("the cache has %d tiles", got)
	}
	eventually(t, "the queue is empty", func() bool { return queuedJobs(t, f) == 0 })
}

func TestTheSameJobsCanBeBuiltAgainAndAtOnce(t *testing.T) {
	t.Parallel()
	s := testfarm.Start(t)
	startWorker(t, s)
	f := dial(t, s, patient)
	mustBuildFloors(t, f, 4)
	var builds sync.WaitGroup
	for range 3 {
		builds.Go(func() { mustBuildFloors(t, f, 4) })
	}
	builds.Wait()
}

func TestBatchesCoverTheTasksWithinTheirLimits(t *testing.T) {
	for _, count := range []int{0, 1, 127, 128, 5000} {
		tasks, next := make([]Task, count), 0
		for i := range tasks {
			tasks[i].Triangles = 3 * mostTriangles / int64(1+i)
		}
		for _, b := range batches(tasks) {
			var triangles int64
			for _, task := range tasks[b.first:b.end] {
				triangles += task.Triangles
			}
			if size := b.end - b.first; b.first != next || size < 1 || size > mostTiles || size > 1 && triangles > mostTriangles {
				t.Fatalf("of %d tasks, the batch %v has %d triangles", count, b, triangles)
			}
			next = b.end
		}
		if next != count {
			t.Errorf("of %d tasks, batches have %d", count, next)
		}
	}
}

// stalled is a builder that says when it has begun, and returns when the test ends.
func stalled(t *testing.T) (build tiler, begun <-chan struct{}) {
	signal := make(chan struct{}, 100)
	return func(*tile.Input) (*tile.Tile, error) {
		signal <- struct{}{}
		<-t.Context().Done()
		return nil, t.Context().Err()
	}, signal
}

func TestAnotherWorkerTakesOverAJob(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*testWorker){
		"interrupted": func(w *testWorker) { w.stop() },
		"cut off":     func(w *testWorker) { w.conn.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := testfarm.Start(t)
			build, begun := stalled(t)
			first, f := startWorker(t, s, building(build)), dial(t, s, patient)
			var builds sync.WaitGroup
			builds.Go(func() { mustBuildFloors(t, f, 3) })
			<-begun
			end(first)
			startWorker(t, s)
			builds.Wait()
			<-first.ended
			if (first.err == nil) != (name == "interrupted") {
				t.Errorf("the first worker ended with %v", first.err)
			}
		})
	}
}

func TestABuildOutlastsARestartOfTheServer(t *testing.T) {
	t.Parallel()
	s := testfarm.Start(t)
	halfway, restarted, tiles := make(chan struct{}), make(chan struct{}), 0
	startWorker(t, s, building(func(job *tile.Input) (*tile.Tile, error) {
		tiles++
		if tiles == 5 {
			close(halfway)
			<-restarted
		}
		return new(bake.Builder).Build(job)
	}))
	f := dial(t, s, patient)
	var builds sync.WaitGroup
	builds.Go(func() { mustBuildFloors(t, f, 10) })
	<-halfway
	s.Stop()
	close(restarted)
	s.Resume()
	builds.Wait()
}

func TestAWorkerOutlastsTheLossOfTheServersDisk(t *testing.T) {
	t.Parallel()
	s := testfarm.Start(t)
	w := startWorker(t, s)
	s.Stop()
	wantError(t, w.await(t, Failed).Diagnostic(), "farm_unreachable", "waiting")
	s.Wipe()
	s.Resume()
	w.await(t, Ready)
	mustBuildFloors(t, dial(t, s, patient), 2)
}

func TestASlowJobIsNeitherRedeliveredNorGivenUp(t *testing.T) {
	t.Parallel()
	atAnyPace(t, func(t *testing.T, limit time.Duration) error {
		s := testfarm.Start(t)
		timeouts := patient.withNoWorker(limit)
		timeouts.Redeliver = limit
		slow := func(w *worker) {
			w.timeouts.Redeliver = limit
			building(func(job *tile.Input) (*tile.Tile, error) {
				time.Sleep(limit * 5 / 4)
				return new(bake.Builder).Build(job)
			})(w)
		}
		a, b := startWorker(t, s, slow), startWorker(t, s, slow)
		built, err := buildFloors(t, dial(t, s, timeouts), 1)
		if says(err, unheard) {
			return err
		} else if built != 1 || err != nil {
			t.Fatalf("%d tiles were built: %v", built, err)
		}
		if events := len(a.events) + len(b.events); events != 2 {
			return fmt.Errorf("there were %d events, and not one start and one end", events)
		}
		return nil
	})
}

func TestABuildWithNoWorkerEndsAndWithdrawsItsJobs(t *testing.T) {
	t.Parallel()
	f := dial(t, testfarm.Start(t), patient.withNoWorker(time.Second))
	_, err := buildFloors(t, f, 3)
	wantError(t, err, "farm_no_worker", "navwatch worker")
	eventually(t, "the queue is empty", func() bool { return queuedJobs(t, f) == 0 })
}

func TestACancelledBuildEnds(t *testing.T) {
	t.Parallel()
	f := dial(t, testfarm.Start(t), patient)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- f.Build(ctx, floors(3), fillFloor, nil) }()
	eventually(t, "the jobs are queued", func() bool { return queuedJobs(t, f) == 3 })
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	eventually(t, "the queue is empty", func() bool { return queuedJobs(t, f) == 0 })
}

func TestABuildEndsIfTheServerStaysAway(t *testing.T) {
	t.Parallel()
	atAnyPace(t, func(t *testing.T, limit time.Duration) error {
		s := testfarm.Start(t)
		build, begun := stalled(t)
		startWorker(t, s, building(build))
		f := dial(t, s, patient.withRetryFor(limit).withNoWorker(limit))
		ended := make(chan error)
		go func() { ended <- f.Build(t.Context(), floors(2), fillFloor, nil) }()
		select {
		case <-begun:
		case err := <-ended:
			return fmt.Errorf("the build ended before its first tile: %w", err)
		}
		s.Stop()
		words := fmt.Sprint("has not answered for ", limit)
		wantError(t, f.Fetch(t.Context(), floors(1), nil), "farm_unreachable", words)
		err := <-ended
		if says(err, unheard) {
			return err
		}
		wantError(t, err, "farm_unreachable", words)
		return nil
	})
}

func TestABuildEndsIfItsJobsAreLost(t *testing.T) {
	t.Parallel()
	atAnyPace(t, func(t *testing.T, limit time.Duration) error {
		s := testfarm.Start(t)
		f := dial(t, s, patient.withNoWorker(limit))
		ended := make(chan error, 1)
		go func() { ended <- f.Build(t.Context(), floors(2), fillFloor, nil) }()
		eventually(t, "the jobs are queued", func() bool { return len(ended) > 0 || queuedJobs(t, f) == 2 })
		must(t, f.jobs.Purge(t.Context()))
		startWorker(t, s)
		err := <-ended
		if says(err, unheard) {
			return err
		}
		wantError(t, err, "farm_job_failed", "lost some jobs")
		return nil
	})
}

func TestWorkersOfAnotherVersionTakeNoJob(t *testing.T) {
	t.Parallel()
	s := testfarm.Start(t)
	old := startWorker(t, s, func(w *worker) { w.version = "0-1-1" })
	atAnyPace(t, func(t *testing.T, limit time.Duration) error {
		_, err := buildFloors(t, dial(t, s, patient.withNoWorker(limit)), 2)
		if says(err, unheard) {
			return err
		}
		wantError(t, err, "farm_no_worker", `version "0-1-1"`)
		return nil
	})
	startWorker(t, s)
	mustBuildFloors(t, dial(t, s, patient), 2)
	if len(old.events) > 0 {
		t.Errorf("the old worker had the event %v", <-old.events)
	}
}

func TestAWorkerRefusesBadJobsAndGoesOn(t *testing.T) {
	t.Parallel()
	s := testfarm.Start(t)
	w, f := startWorker(t, s, func(w *worker) { w.timeouts.CatchUp = 0 }), dial(t, s, patient)
	job := func(version, name string, content []byte) []byte {
		must(t, f.put(t.Context(), f.inputs, name, content))
		return marshal(jobMessage{version, name, "test"})
	}
	var sound wire.Writer
	appendInput(&sound, tile.Key{}, new(floor(0, tile.Voxels)))
	for _, c := range []struct {
		message []byte
		words   string
		tries   int
	}{
		{[]byte("hello"), "malformed job", 1},
		{marshal(jobMessage{Version, nameOf(sound), "a.>"}), "malformed job", 1},
		{job("0-1-1", nameOf(sound), sound), `version "0-1-1"`, 1},
		{job(Version, nameOf(sound[:30]), sound[:30]), "input is malformed", 1},
		{job(Version, nameOf([]byte("other")), sound), "does not match", attempts},
		{marshal(jobMessage{Version, nameOf([]byte("absent")), "test"}), "not found", attempts},
	} {
		_, err := f.js.Publish(t.Context(), jobSubject(Version, "test"), c.message)
		must(t, err)
		for range c.tries {
			wantError(t, w.await(t, Failed).Diagnostic(), "farm_job_failed", c.words)
		}
	}
	eventually(t, "the queue is empty", func() bool { return queuedJobs(t, f) == 0 })
	mustBuildFloors(t, f, 1)
}

func TestAJobThatKeepsFailingEndsTheBuild(t *testing.T) {
	t.Parallel()
	s := testfarm.Start(t)
	f := dial(t, s, patient)
	ended := make(chan error)
	go func() { ended <- f.Build(t.Context(), floors(1), fillFloor, nil) }()
	for range attempts {
		build, begun := stalled(t)
		w := startWorker(t, s, building(build))
		<-begun
		w.stop()
		<-w.ended
	}
	startWorker(t, s)
	wantError(t, <-ended, "farm_job_failed", "5 workers have stopped")
}

func TestAnErrorOfTheBuilderNamesItsTile(t *testing.T) {
	t.Parallel()
	for words, fail := range map[string]func() error{
		"no triangulation": func() error { return errors.New("no triangulation") },
		"panic: oh":        func() error { panic("oh") },
	} {
		s := testfarm.Start(t)
		startWorker(t, s, building(func(job *tile.Input) (*tile.Tile, error) {
			if job.Triangles[0].V[0].Y == 3 {
				return nil, fail()
			}
			return new(bake.Builder).Build(job)
		}))
		f := dial(t, s, patient)
		_, err := buildFloors(t, f, wantedBatches) // two in a batch
		if failed, ok := errors.AsType[*TileError](err); !ok || failed.Task != 3 || !strings.HasPrefix(failed.Reason, words) {
			t.Errorf("got %#v", err)
		}
		mustBuildFloors(t, f, 3)
	}
}

func TestATileThatNeverEndsEndsItsWorkerAndTheBuild(t *testing.T) {
	t.Parallel()
	s := testfarm.Start(t)
	build, _ := stalled(t)
	w := startWorker(t, s, building(build), func(w *worker) { w.timeouts.Tile = 300 * time.Millisecond })
	_, err := buildFloors(t, dial(t, s, patient), 1)
	if failed, ok := errors.AsType[*TileError](err); !ok || !strings.Contains(failed.Reason, "over 300ms") {
		t.Errorf("got %v", err)
	}
	<-w.ended
	wantError(t, w.err, "farm_job_failed", "start the worker again")
}

func TestAnUnsoundTileIsNeitherPassedOnNorCached(t *testing.T) {
	t.Parallel()
	for words, spoil := range map[string]func(*tile.Tile){
		"malformed":    func(t *tile.Tile) { t.DetailTriangles[0][0] = 1000 },
		"does not fit": func(t *tile.Tile) { t.Vertices = append(t.Vertices, geom.Point{X: 9 * geom.Voxel}) },
		"its borders":  func(t *tile.Tile) { t.Vertices[t.Portals[0].Profile[0]].X-- },
	} {
		s := testfarm.Start(t)
		startWorker(t, s, building(func(job *tile.Input) (*tile.Tile, error) {
			built, err := new(bake.Builder).Build(job)
			spoil(built)
			return built, err
		}))
		f := dial(t, s, patient)
		built, err := buildFloors(t, f, 1)
		wantError(t, err, "farm_bad_result", words)
		if _, err := f.index.Get(t.Context(), floors(1)[0].Key.String()); built != 0 || !errors.Is(err, jetstream.ErrKeyNotFound) {
			t.Errorf("%d tiles were passed on, and the index says %v", built, err)
		}
	}
}

// resultOf returns the index's entry for one of the floors.
func resultOf(t *testing.T, f *Farm, task int) jetstream.KeyValueEntry {
	t.Helper()
	entry, err := f.index.Get(t.Context(), floors(task + 1)[task].Key.String())
	must(t, err)
	return entry
}

func TestDamageInTheCacheIsAMissThatABuildFixs(t *testing.T) {
	t.Parallel()
	const count = 7
	s := testfarm.Start(t)
	startWorker(t, s)
	f, ctx := dial(t, s, patient), t.Context()
	mustBuildFloors(t, f, count)
	name := func(task int) string { return string(resultOf(t, f, task).Value()) }
	enter := func(task int, name string) { must(t, f.enter(ctx, floors(count)[task:task+1], name)) }
	content, err := f.get(ctx, f.results, name(0))
	must(t, err)
	content[len(content)-1] ^= 1
	must(t, f.put(ctx, f.results, name(0), content))
	must(t, f.results.Delete(ctx, name(1)))
	enter(2, name(6))
	enter(3, "no name")
	must(t, f.put(ctx, f.results, nameOf([]byte("junk")), []byte("junk")))
	enter(4, nameOf([]byte("junk")))
	if got := cachedFloors(t, f, count); got != 2 {
		t.Errorf("the cache gave %d tiles", got)
	}

	info, err := f.results.GetInfo(ctx, name(5))
	must(t, err)
	stream, err := f.js.Stream(ctx, resultStream)
	must(t, err)
	must(t, stream.Purge(ctx, jetstream.WithPurgeSubject(fmt.Sprintf("$O.%s.C.%s", resultBucket, info.NUID))))
	atAnyPace(t, func(t *testing.T, limit time.Duration) error {
		return dial(t, s, patient.withSilence(limit)).fetchAll(ctx, map[string]holder{name(5): {tasks: []int{5}}}, floors(count), func(int, tile.Finished) {
			t.Error("a result with no chunks gave a tile")
		})
	})

	mustBuildFloors(t, f, count)
	if got := cachedFloors(t, f, count); got != count {
		t.Errorf("the fixed cache gave %d tiles", got)
	}
}

func TestTilesExpireUnlessTheyAreUsed(t *testing.T) {
	t.Parallel()
	s := testfarm.Start(t)
	startWorker(t, s)
	f := dial(t, s, patient)
	mustBuildFloors(t, f, 1)
	first := resultOf(t, f, 0)
	if cachedFloors(t, f, 1) != 1 || resultOf(t, f, 0).Revision() != first.Revision() {
		t.Error("a new tile was not found, or was stored again")
	}
	name, old := string(first.Value()), holder{tasks: []int{0}, aging: true}
	before, err := f.results.GetInfo(t.Context(), name)
	must(t, err)
	must(t, f.fetchAll(t.Context(), map[string]holder{name: old}, floors(1), newHarvest(t).take))
	after, err := f.results.GetInfo(t.Context(), name)
	must(t, err)
	if !after.ModTime.After(before.ModTime) || resultOf(t, f, 0).Revision() == first.Revision() {
		t.Error("an aging tile was not stored again")
	}

	entered := resultOf(t, f, 0).Created()
	must(t, f.SetExpiry(t.Context(), 2*time.Second))
	eventually(t, "the tile is aging, or gone", func() bool {
		age := time.Since(entered) // at least, by the time of the look-up
		holders, err := f.lookUp(t.Context(), floors(1))
		must(t, err)
		if len(holders) == 1 && !holders[name].aging && age > 1900*time.Millisecond {
			t.Errorf("the tile is not aging after %v", age)
		}
		return len(holders) == 0 || holders[name].aging
	})
	eventually(t, "the entry and the result are gone", func() bool {
		_, noEntry := f.index.Get(t.Context(), first.Key())
		_, noResult := f.results.GetInfo(t.Context(), name)
		return errors.Is(noEntry, jetstream.ErrKeyNotFound) && errors.Is(noResult, jetstream.ErrObjectNotFound)
	})
}

func TestAFullCacheStillGivesItsAgeingTiles(t *testing.T) {
	t.Parallel()
	const count = 3 * mostTransfers
	s, ctx := testfarm.Start(t), t.Context()
	startWorker(t, s)
	f := dial(t, s, patient.withRetryFor(0))
	mustBuildFloors(t, f, count)
	stream, err := f.js.Stream(ctx, resultStream)
	must(t, err)
	config := stream.CachedInfo().Config
	config.MaxBytes = int64(stream.CachedInfo().State.Bytes) + 1
	_, err = f.js.UpdateStream(ctx, config)
	must(t, err)
	holders, err := f.lookUp(ctx, floors(count))
	must(t, err)
	for name, h := range holders {
		holders[name] = holder{h.tasks, true}
	}
	h := newHarvest(t)
	must(t, f.fetchAll(ctx, holders, floors(count), h.take))
	if left := cachedFloors(t, f, count); len(h.tasks) != count || left != count {
		t.Errorf("of %d tiles, the cache gave %d and then %d", count, len(h.tasks), left)
	}
}

func TestAFullServerIsNamedAsSuch(t *testing.T) {
	t.Parallel()
	_, err := buildFloors(t, dial(t, testfarm.Start(t, func(o *server.Options) { o.JetStreamMaxStore = 1000 }), patient.withRetryFor(2*time.Second)), 20)
	wantError(t, err, "farm_failed", "not full")
}

func TestARefusalThatComesAfterTheOutageIsStillReported(t *testing.T) {
	t.Parallel()
	f, refused := dial(t, testfarm.Start(t), patient.withRetryFor(0)), errors.New("refused")
	if err := f.try(t.Context(), 0, func(ctx context.Context) error { return cmp.Or(ctx.Err(), refused) }); !errors.Is(err, refused) {
		t.Errorf("got %v", err)
	}
}

func TestAWorkerHoldsNothingThatRunsProgramsAndTheBinaryNoServer(t *testing.T) {
	t.Parallel()
	for target, unwanted := range map[string][]string{
		"navwatch/internal/farm": {"navwatch/internal/base/process", "navwatch/internal/source/convert", "navwatch/manifest"},
		"navwatch/cmd/navwatch":  {"nats-server"},
	} {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", target).Output()
		must(t, err)
		for _, name := range unwanted {
			if strings.Contains(string(out), name) {
				t.Errorf("%s holds %s", target, name)
			}
		}
	}
}
