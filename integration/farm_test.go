//go:build integration

package integration

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"navwatch/internal/farm"
	"navwatch/internal/testing/testfarm"
)

// farmWorld returns the path of a generated town.
func farmWorld(t testing.TB, size int) string {
	return filepath.Join(generateTown(t, size, "obj"), "world.obj")
}

// checkout returns the path of a manifest that has no store yet.
func checkout(t testing.TB, world, method string) string {
	path := filepath.Join(t.TempDir(), "manifest.toml")
	if err := os.WriteFile(path, fmt.Appendf(nil, "[[source]]\npath = %q\n[build]\nmethod = %q\n", world, method), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// farmReport is the part of a build's report that these tests need.
type farmReport struct {
	Digest               string
	Tiles, Built, Cached int
}

// buildProcess is "navwatch build" under way.
type buildProcess struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func startBuild(t testing.TB, manifest string, args ...string) *buildProcess {
	b := &buildProcess{Cmd: exec.CommandContext(t.Context(), navwatch, append([]string{"build", "--json", "-m", manifest}, args...)...)}
	b.Stdout, b.Stderr = &b.stdout, &b.stderr
	if err := b.Start(); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *buildProcess) report(t testing.TB) farmReport {
	t.Helper()
	if err := b.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &b.stderr)
	}
	return decode[farmReport](t, b.stdout.String())[0]
}

// workerProcess is "navwatch worker" on one core, in an empty folder.
type workerProcess struct {
	*exec.Cmd
	// events is closed at the end of its output.
	events chan farm.Event
}

func startWorker(t testing.TB, url string) *workerProcess {
	w := &workerProcess{exec.CommandContext(t.Context(), navwatch, "worker", "--json", "--jobs", "1", "--farm", url), make(chan farm.Event, 10_000)}
	w.Dir = t.TempDir()
	out, err := w.StdoutPipe()
	if err == nil {
		err = w.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(w.events)
		for lines := bufio.NewScanner(out); lines.Scan(); {
			var event farm.Event
			if json.Unmarshal(lines.Bytes(), &event) == nil {
				w.events <- event
			}
		}
	}()
	t.Cleanup(func() { w.end(os.Kill) })
	w.await(t, farm.Ready)
	return w
}

func (w *workerProcess) await(t testing.TB, kind farm.EventKind) farm.Event {
	t.Helper()
	timeout := time.AfterFunc(3*time.Minute, func() { _ = w.Process.Kill() })
	defer timeout.Stop()
	for event := range w.events {
		if event.Kind == kind {
			return event
		}
	}
	t.Fatalf("the worker has ended with no %q event", kind)
	return farm.Event{}
}

// end returns the events that have not been read.
func (w *workerProcess) end(signal os.Signal) (events []farm.Event) {
	_ = w.Process.Signal(signal) // it may have ended already
	for event := range w.events {
		events = append(events, event)
	}
	_ = w.Wait() // the exit code is in ProcessState
	return events
}

// killMidJob returns the job that the worker had, or "" if the signal came between two.
func (w *workerProcess) killMidJob(t *testing.T) string {
	last := w.await(t, farm.Started)
	for _, event := range w.end(os.Kill) {
		last = event
	}
	if last.Kind != farm.Started {
		return ""
	}
	return last.Job
}

func TestAFarmOutlastsAKilledWorkerAndARestart(t *testing.T) {
	world := farmWorld(t, 256)
	for _, method := range []string{"voxels", "bsp"} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			want := startBuild(t, checkout(t, world, method)).report(t)
			for range 20 {
				if disturbedBuild(t, world, method, want) {
					return
				}
			}
			t.Fatal("no kill came in the middle of a job")
		})
	}
}

// disturbedBuild returns false, having shown nothing, if its kill misses.
func disturbedBuild(t *testing.T, world, method string, want farmReport) bool {
	server := testfarm.Start(t)
	victim, survivors := startWorker(t, server.URL), []*workerProcess{startWorker(t, server.URL), startWorker(t, server.URL)}
	building := startBuild(t, checkout(t, world, method), "--farm", server.URL)
	orphan := victim.killMidJob(t)
	if orphan == "" {
		_ = building.Process.Kill()
		_ = building.Wait()
		survivors[0].end(os.Kill)
		survivors[1].end(os.Kill)
		return false
	}
	// The build cannot end before the orphan is redelivered, so this is in the middle of it.
	server.Stop()
	time.Sleep(time.Second)
	server.Resume()
	if got := building.report(t); got.Digest != want.Digest || got.Built != want.Built {
		t.Errorf("the farm gives %+v, and one machine %+v", got, want)
	}
	adopted := false
	for _, w := range survivors {
		for _, event := range w.end(os.Interrupt) {
			adopted = adopted || event.Kind == farm.Built && event.Job == orphan
		}
		if !w.ProcessState.Success() {
			t.Errorf("a worker ended with %v", w.ProcessState)
		}
	}
	if !adopted {
		t.Errorf("no other worker built the job %s", orphan)
	}
	got := startBuild(t, checkout(t, world, method), "--farm", server.URL).report(t)
	if got.Digest != want.Digest || got.Built != 0 || got.Cached != want.Tiles {
		t.Errorf("with no worker, an empty store gives %+v", got)
	}
	return true
}

func TestAFarmBuildGivesUpInTheStatedTime(t *testing.T) {
	world := farmWorld(t, 64)
	for code, fail := range map[string]func(*testing.T, *testfarm.Server){
		"farm_no_worker": func(*testing.T, *testfarm.Server) {},
		"farm_unreachable": func(t *testing.T, s *testfarm.Server) {
			for deadline := time.Now().Add(time.Minute); s.Bytes("NAVWATCH_JOBS") == 0; time.Sleep(10 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatal("no job has been queued")
				}
			}
			s.Stop()
		},
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			server, manifest := testfarm.Start(t), checkout(t, world, "voxels")
			startBuild(t, manifest).report(t)
			store := func() []byte {
				content, err := os.ReadFile(filepath.Join(filepath.Dir(manifest), ".navwatch", "tiles.db"))
				if err != nil {
					t.Fatal(err)
				}
				return content
			}
			before := store()
			building := startBuild(t, manifest, "--method", "bsp", "--farm", server.URL)
			fail(t, server)
			overdue := time.AfterFunc(2*farm.DefaultTimeouts.NoWorker, func() { _ = building.Process.Kill() })
			defer overdue.Stop()
			err := building.Wait()
			if building.ProcessState.ExitCode() != 2 || !strings.HasPrefix(building.stdout.String(), `{"code":"`+code) {
				t.Errorf("the build ended with %v: %s", err, &building.stdout)
			}
			if !bytes.Equal(store(), before) {
				t.Error("the store has changed")
			}
		})
	}
}
