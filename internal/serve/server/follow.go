package server

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"navwatch/build"
	"navwatch/internal/base/diag"
	"navwatch/internal/serve/api"
	"navwatch/store"
)

const (
	// pollEvery is how often the store's stamp is looked at. A request looks too, so this delays only events.
	pollEvery = 50 * time.Millisecond
	// catchUp is how long a request waits for a generation that is being read, before it takes the one at hand.
	catchUp = 2 * time.Second
)

// follower keeps the navmeshes up to date, and turns their changes into events.
type follower struct {
	options Options
	hub     hub
	service atomic.Pointer[api.Service]
	// latest is what a watch last told of.
	latest atomic.Pointer[watchState]
	wake   chan struct{}

	mutex   sync.Mutex
	pending []build.Event
	// caughtUp is closed when the next update has ended.
	caughtUp chan struct{}

	// The rest belongs to the goroutine that follows.
	path      string
	announced *api.Snapshot
	warned    string
}

// watchState is a watch's last good build, and its last failure if that came later.
type watchState struct {
	report  *build.Report
	failure []*diag.Diagnostic
}

// reportFor prefers the watch's report, which has all its timings, if it describes the snapshot.
func (n *watchState) reportFor(now *api.Snapshot) *build.Report {
	if n.report == nil || n.report.Generation != now.Generation() {
		return reportOf(now)
	}
	return n.report
}

func newFollower(options Options) *follower {
	f := &follower{options: options, wake: make(chan struct{}, 1), caughtUp: make(chan struct{})}
	f.latest.Store(&watchState{})
	return f
}

// Open loads a store's navmeshes. It is for the time before [Server.Serve].
func (f *follower) Open(path string) error {
	err := f.open(path)
	f.announced = f.current()
	return err
}

func (f *follower) open(path string) error {
	s, err := store.Open(path)
	if err != nil {
		return err
	}
	service, err := api.NewService(s, f.options.Agent)
	if err == nil {
		f.path = path
		f.service.Store(service)
	}
	return err
}

// Announce passes on an event of a watch. It never waits.
func (f *follower) Announce(event build.Event) {
	f.mutex.Lock()
	f.pending = append(f.pending, event)
	f.mutex.Unlock()
	f.wakeUp()
}

func (f *follower) wakeUp() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// snapshot returns the current generation, or nil if none has been built. A build that ended before the call is in it,
// unless reading that takes long.
func (f *follower) snapshot(ctx context.Context) *api.Snapshot {
	f.mutex.Lock()
	caughtUp, pending := f.caughtUp, len(f.pending) > 0
	f.mutex.Unlock()
	if service := f.service.Load(); pending || service != nil && service.Behind() {
		f.wakeUp()
		select {
		case <-caughtUp:
		case <-ctx.Done():
		case <-time.After(catchUp):
		}
	}
	return f.current()
}

// current returns the generation at hand, or nil.
func (f *follower) current() *api.Snapshot {
	if service := f.service.Load(); service != nil {
		return service.Current()
	}
	return nil
}

func (f *follower) follow(ctx context.Context) {
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-poll.C:
		case <-f.wake:
		}
		f.mutex.Lock()
		events, done := f.pending, f.caughtUp
		f.caughtUp = make(chan struct{})
		f.mutex.Unlock()
		f.update(events)
		f.mutex.Lock()
		f.pending = f.pending[len(events):] // they count as pending until requests can see them
		f.mutex.Unlock()
		close(done)
	}
}

func (f *follower) update(events []build.Event) {
	path := f.path
	for _, event := range events {
		if event.Report != nil {
			path = event.Report.Store
		}
	}
	if path != f.path {
		f.warnOnce(f.open(path))
	} else if service := f.service.Load(); service != nil {
		f.warnOnce(service.Refresh())
	}
	for _, event := range events {
		f.pass(event)
	}
	if now := f.current(); now != f.announced && !f.options.Watched {
		f.announceBuild(reportOf(now))
	}
}

// warnOnce tells of an error once. Under a watch the next build repairs the store, or reports why not.
func (f *follower) warnOnce(err error) {
	if err == nil || f.options.Watched && f.service.Load() != nil {
		f.warned = ""
	} else if err.Error() != f.warned {
		f.warned = err.Error()
		warning := diag.New("store_unreadable", "the last navmesh is still served, but no later one: %v", err)
		f.options.Warn(warning)
		f.pass(build.Event{Warning: warning})
	}
}

func (f *follower) pass(event build.Event) {
	switch {
	case event.Report != nil:
		f.latest.Store(&watchState{report: event.Report})
		f.announceBuild(event.Report)
		return
	case event.Err != nil:
		f.latest.Store(&watchState{f.latest.Load().report, diag.All(event.Err)})
	}
	f.hub.send("", event)
}

func (f *follower) announceBuild(report *build.Report) {
	now := f.current()
	f.hub.send(eventID(now), newBuiltEvent(report, f.announced, now))
	f.announced = now
}

// reportOf returns the stored report, or what is known without one.
func reportOf(s *api.Snapshot) *build.Report {
	report := &build.Report{}
	if json.Unmarshal(s.Report, report) == nil {
		return report
	}
	report = &build.Report{Generation: s.Generation(), Warnings: []diag.Diagnostic{}}
	for _, mesh := range s.Meshes {
		agent := build.AgentReport{Name: mesh.Agent()}
		for _, t := range mesh.Tiles() {
			agent.Tiles, agent.Polygons = agent.Tiles+1, agent.Polygons+t.Polygons
		}
		report.Agents = append(report.Agents, agent)
		report.Tiles, report.Polygons = report.Tiles+agent.Tiles, report.Polygons+agent.Polygons
	}
	return report
}
