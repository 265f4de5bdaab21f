package farm

import (
	"bytes"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"navwatch/internal/bake"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testfarm"
	"navwatch/internal/tile"
)

// patient timeouts never run out, however slow the machine. A test shortens only those that it waits for.
var patient = Timeouts{
	Connect: time.Minute, Request: time.Minute, Cleanup: time.Minute, RetryFor: time.Minute,
	CatchUp: time.Minute, NoWorker: time.Minute, Redeliver: time.Second, Tile: time.Minute,
}

func (l Timeouts) withRetryFor(d time.Duration) Timeouts {
	l.RetryFor = d
	return l
}

// withSilence is for a request that will never be answered.
func (l Timeouts) withSilence(d time.Duration) Timeouts {
	l.Request, l.RetryFor = d, d
	return l
}

// atAnyPace is for a test that waits out a limit within which something else must happen. The scene returns the error
// that a machine too slow for that would give, and is then played more slowly. A real problem shows at every pace.
func atAnyPace(t *testing.T, scene func(t *testing.T, limit time.Duration) (tooSlow error)) {
	t.Helper()
	var tooSlow error
	for _, limit := range []time.Duration{2 * time.Second, 8 * time.Second, 32 * time.Second} {
		t.Run(limit.String(), func(t *testing.T) { tooSlow = scene(t, limit) })
		if tooSlow == nil {
			return
		}
	}
	t.Errorf("at the slowest pace too: %v", tooSlow)
}

func says(err error, words string) bool { return err != nil && strings.Contains(err.Error(), words) }

// unheard is in the error of a build that has heard no worker in time.
const unheard = "no worker has been at work"

func (l Timeouts) withNoWorker(d time.Duration) Timeouts {
	l.NoWorker = d
	return l
}

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // most of the time is spent waiting for timeouts
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// dial applies the timeouts only once the farm is set up.
func dial(t *testing.T, s *testfarm.Server, timeouts Timeouts) *Farm {
	t.Helper()
	f, err := Dial(t.Context(), s.URL, patient)
	must(t, err)
	t.Cleanup(f.Close)
	f.timeouts = timeouts
	return f
}

// floor returns the job of a sloping floor at a height that tells it from others.
func floor(height int32, method tile.Method) tile.Input {
	const far = 4000
	a, b := geom.Point{X: -far, Y: height, Z: -far}, geom.Point{X: -far, Y: height, Z: far}
	c, d := geom.Point{X: far, Y: height + 500, Z: far}, geom.Point{X: far, Y: height + 500, Z: -far}
	return tile.Input{
		Settings:  tile.Settings{Method: method, TileVoxels: 8, Height: 2304, Radius: 512, Step: 512, Rise: 256, HeightTolerance: 128, Simplify: 256},
		Bounds:    geom.Everywhere,
		Triangles: []tile.Triangle{{V: [3]geom.Point{a, b, c}, Flags: tile.Walkable}, {V: [3]geom.Point{a, c, d}, Flags: tile.Walkable}},
	}
}

// floors returns tasks whose jobs [fillFloor] gives.
func floors(count int) (tasks []Task) {
	for i := range count {
		sum := sha256.Sum256(fmt.Append(nil, i))
		tasks = append(tasks, Task{Key: tile.Key(sum[:16]), Side: 8 * geom.Voxel, Triangles: 2})
	}
	return tasks
}

func fillFloor(i int, job *tile.Input) error {
	*job = floor(int32(i), tile.Method(i%2))
	return nil
}

// harvest gathers the tiles of floors, and compares each with one built here.
type harvest struct {
	t     *testing.T
	mutex sync.Mutex
	tasks map[int]bool
}

func newHarvest(t *testing.T) *harvest { return &harvest{t: t, tasks: map[int]bool{}} }

func (h *harvest) take(task int, got tile.Finished) {
	var job tile.Input
	_ = fillFloor(task, &job) // never fails
	want, err := new(bake.Builder).Build(&job)
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if err != nil || len(want.Polygons) == 0 || !bytes.Equal(got.Bytes, want.Encode()) || h.tasks[task] {
		h.t.Errorf("tile %d is wrong, or has come twice: %v", task, err)
	}
	h.tasks[task] = true
}

// buildFloors returns how many tiles were passed on.
func buildFloors(t *testing.T, f *Farm, count int) (int, error) {
	h := newHarvest(t)
	err := f.Build(t.Context(), floors(count), fillFloor, h.take)
	return len(h.tasks), err
}

func mustBuildFloors(t *testing.T, f *Farm, count int) {
	t.Helper()
	if built, err := buildFloors(t, f, count); built != count || err != nil {
		t.Errorf("%d of %d tiles were built: %v", built, count, err)
	}
}

// cachedFloors returns how many the team cache has.
func cachedFloors(t *testing.T, f *Farm, count int) int {
	t.Helper()
	h := newHarvest(t)
	must(t, f.Fetch(t.Context(), floors(count), h.take))
	return len(h.tasks)
}

// testWorker has one core and a connection of its own.
type testWorker struct {
	*worker
	stop   context.CancelFunc
	events chan Event
	// err is set when ended is closed.
	ended chan struct{}
	err   error
}

func startWorker(t *testing.T, s *testfarm.Server, changes ...func(*worker)) *testWorker {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	w := &testWorker{stop: stop, events: make(chan Event, 10_000), ended: make(chan struct{})}
	w.worker = dial(t, s, patient).newWorker(func(e Event) { w.events <- e })
	for _, change := range changes {
		change(w.worker)
	}
	go func() {
		defer close(w.ended)
		w.err = w.run(ctx, 1)
	}()
	t.Cleanup(func() { <-w.ended })
	w.await(t, Ready)
	return w
}

func (w *testWorker) await(t *testing.T, kind EventKind) Event {
	t.Helper()
	for {
		select {
		case event := <-w.events:
			if event.Kind == kind {
				return event
			}
		case <-time.After(time.Minute):
			t.Fatalf("the worker has had no %q event", kind)
		}
	}
}

func building(build tiler) func(*worker) {
	return func(w *worker) { w.newTiler = func() tiler { return build } }
}

func wantError(t *testing.T, err error, code, words string) {
	t.Helper()
	if problems := diag.All(err); len(problems) != 1 || problems[0].Code != code || !strings.Contains(problems[0].Message, words) {
		t.Errorf("got %v, want the code %s and the words %q", err, code, words)
	}
}

// eventually waits for something that a server does in its own time.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never true: %s", what)
		}
	}
}

func queuedJobs(t *testing.T, f *Farm) uint64 {
	t.Helper()
	stream, err := f.js.Stream(t.Context(), jobStream)
	must(t, err)
	return stream.CachedInfo().State.Msgs
}
