package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"time"
)

const (
	longestBuild = 5 * time.Minute
	// longestRecovery is how soon a build must follow an error, as after a half-written file.
	longestRecovery = 10 * time.Second
)

// watcher is a running "navwatch watch --json".
type watcher struct {
	kill context.CancelFunc
	// events is closed once the process has ended, after which stderr and exit may be read.
	events chan event
	stderr bytes.Buffer
	exit   error
}

type event struct {
	Event string
	built
	at time.Time
}

func startWatch(ctx context.Context, p *project) (*watcher, error) {
	ctx, kill := context.WithCancel(ctx)
	w := &watcher{kill: kill, events: make(chan event, 64)}
	cmd := exec.CommandContext(ctx, p.program, "watch", "--json", "-m", p.manifest())
	cmd.Stderr = &w.stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}
	go func() {
		defer close(w.events)
		for decoder := json.NewDecoder(stdout); ; {
			var e event
			if decoder.Decode(&e) != nil {
				break
			}
			e.at = time.Now()
			w.events <- e
		}
		kill()
		w.exit = cmd.Wait()
	}()
	return w, nil
}

// awaitBuild returns the next build that is wanted.
func (w *watcher) awaitBuild(wanted func(built) bool) (event, error) {
	deadline := time.NewTimer(longestBuild)
	defer deadline.Stop()
	for {
		select {
		case e, running := <-w.events:
			switch {
			case !running:
				return e, fmt.Errorf("navwatch watch ended (%v)\n%s", w.exit, &w.stderr) //nolint:errorlint // it may be nil
			case e.Event == "built" && wanted(e.built):
				return e, nil
			case e.Event == "error":
				deadline.Reset(longestRecovery)
			}
		case <-deadline.C:
			w.stop()
			return event{}, fmt.Errorf("navwatch watch stored no new navmesh\n%s", &w.stderr)
		}
	}
}

// stop returns once the process has ended.
func (w *watcher) stop() {
	w.kill()
	for range w.events {
	}
}
