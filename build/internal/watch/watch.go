// Package watch follows a manifest and its sources on disk, and says when to build them.
//
// An event from the system only means "look again". A look lists and stamps files, and only a difference from the last
// look leads to a build, so lost, doubled and stray events do no harm, and polling is the same look on a timer.
//
//   - The scope is the set of paths that matter, and the folders to watch for them.
//   - The notifier keeps those watches and merges their events into hints.
//   - The view is the last look, and turns the next into changes.
//   - The settler decides from changes and the time alone when a build starts, gives way or is repeated.
//
// [Run] joins them. One build runs at a time, on its own goroutine, while the looking goes on.
package watch

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/source"
	"navwatch/manifest"
)

// Request is one build to do.
type Request struct {
	// Manifest is the last good manifest. It is nil if there has been none, and then the request is never built.
	Manifest *manifest.Manifest
	Listing  *source.Listing
	// Recheck tells that no save asked for the request, so its result is news only if it differs from the last.
	Recheck  bool
	unstable map[string]time.Time
}

// Settled reports whether a file has rested long enough for its lack of faces to be believed.
func (r Request) Settled(file source.File) bool {
	_, unstable := r.unstable[file.Path]
	return !unstable
}

// Client does the building. No two of its calls of Build, Done, Needs and Disturbed overlap.
type Client interface {
	Build(ctx context.Context, request Request) error
	// Done follows each build that succeeded, and gives each problem that users should see. Superseded builds have none.
	Done(request Request, err error)
	// Needs returns the sources' other inputs, as far as builds have met them.
	Needs() []source.Need
	// Disturbed reports whether something else has changed what the last build left.
	Disturbed() bool
	Warn(warning *diag.Diagnostic)
}

// Run builds, and builds again on each save, until the context ends. A positive poll is the time between looks, and
// turns events off. It returns the context's error, or at once the error of a manifest that does not exist.
func Run(ctx context.Context, manifestPath string, poll time.Duration, client Client) error {
	l, err := newLoop(manifestPath, poll, usualTiming, client)
	if err != nil {
		return err
	}
	return l.run(ctx)
}

type loop struct {
	client  Client
	view    *view
	settler *settler
	// notifier is nil while polling.
	notifier *notifier
	// interval is the time between full looks that no event asks for.
	interval     time.Duration
	nextFullLook time.Time
	// Events wait until holdEvents, so that a storm of them is not met with one full look after another.
	holdEvents   time.Time
	running      *attempt
	ended        chan error
	lastProblems []*diag.Diagnostic
	// stalled is the file whose writer users have been told of, since a build last started.
	stalled string
	// keptOpen holds the files whose writers are no longer waited for.
	keptOpen map[string]bool
	// lastReplaced is when a file that builds read was last saved by rename.
	lastReplaced time.Time
}

// attempt is a build under way.
type attempt struct {
	Request
	cancel     context.CancelFunc
	superseded bool
	racy       bool
}

func newLoop(manifestPath string, poll time.Duration, t timing, client Client) (*loop, error) {
	v, err := newView(manifestPath)
	if err != nil {
		return nil, err
	}
	l := &loop{client: client, view: v, settler: newSettler(t, time.Now()), interval: poll, ended: make(chan error, 1),
		keptOpen: map[string]bool{}}
	if poll <= 0 {
		l.interval = t.sweep
		if l.notifier, err = newNotifier(); err != nil {
			l.fallBack(err)
		}
	}
	return l, nil
}

func (l *loop) run(ctx context.Context) error {
	defer l.close()
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil {
		var wake <-chan struct{}
		if l.notifier != nil && l.view.scope != nil && !time.Now().Before(l.holdEvents) {
			wake = l.notifier.wake
		}
		select {
		case <-ctx.Done():
		case <-wake:
			// Only a file that was put in place whole starts a build after a look at the hinted files alone. After a wait, all are looked at.
			l.look(ctx, false)
			if at, ok := l.settler.due(); ok && at.Equal(l.settler.lastChange) {
				l.startIfDue(ctx)
			}
		case err := <-l.ended:
			l.finish(ctx, err)
			if at, ok := l.settler.due(); ok && at.Equal(l.settler.lastChange) {
				l.look(ctx, false)
				l.startIfDue(ctx)
			}
		case <-timer.C:
			l.look(ctx, true)
			if _, due := l.settler.due(); !due && l.running == nil && l.client.Disturbed() {
				l.settler.repeat = time.Now()
			}
			l.startIfDue(ctx)
		}
		timer.Reset(time.Until(l.nextTurn()))
	}
	return ctx.Err()
}

// nextTurn returns when the loop must go on though nothing wakes it.
func (l *loop) nextTurn() time.Time {
	next := l.nextFullLook
	if l.holdEvents.After(time.Now()) && l.holdEvents.Before(next) {
		next = l.holdEvents
	}
	if at, ok := l.settler.due(); ok && l.running == nil && at.Before(next) {
		next = at
	}
	return next
}

func (l *loop) close() {
	if l.running != nil {
		l.running.cancel()
		<-l.ended //nolint:errcheck // the watch is over, so its last build has no result
	}
	if l.notifier != nil {
		l.notifier.close()
	}
}

// look notes what has changed, and cancels a build that this makes stale.
func (l *loop) look(ctx context.Context, everything bool) {
	var h hints
	if l.notifier != nil {
		if l.settler.readsBlockSaves && l.view.scope != nil {
			l.awaitPause(ctx)
		}
		h = l.notifier.take()
	}
	h.all = h.all || everything
	changes, ok := l.view.lookAtHints(h)
	if !ok {
		changes = l.lookAtAll(h)
	}
	now := time.Now()
	for _, c := range changes {
		c.partners = l.view.partners[c.path]
		l.settler.note(now, c)
	}
	if len(changes) > 0 && l.running != nil && l.settler.supersede(now) {
		l.running.superseded = true
		l.running.cancel()
	}
}

func (l *loop) lookAtAll(h hints) []change {
	l.forgetClosed()
	start := time.Now()
	changes := l.view.lookAtAll(start, h)
	took := time.Since(start)
	// However large the world, an idle watch takes a hundredth of a core, or a tenth where it was told to poll.
	rest := 10 * took
	if l.notifier != nil {
		rest = 100 * took
		if again, err := l.notifier.follow(l.view.scope.folders, h.lost); err != nil {
			l.fallBack(err)
		} else if again {
			l.nextFullLook = time.Now().Add(min(l.settler.overdueQuiet+took, l.interval))
			return changes
		}
	}
	if len(changes) >= burstSize {
		l.holdEvents = time.Now().Add(min(2*took, l.settler.quiet))
	}
	l.nextFullLook = time.Now().Add(max(l.interval, rest))
	return changes
}

func (l *loop) fallBack(cause error) {
	if l.notifier != nil {
		l.notifier.close()
	}
	l.notifier, l.interval = nil, l.settler.poll
	l.client.Warn(diag.New("watch_failed", "cannot watch for changes (%v), so looking every %v instead; "+
		"raise the system's limits on watches and open files, or pass --poll", cause, l.interval))
}

func (l *loop) startIfDue(ctx context.Context) {
	now := time.Now()
	if at, ok := l.settler.due(); !ok || at.After(now) || l.running != nil || l.waitsForWriter(now) {
		return
	}
	l.stalled = ""
	request := Request{Manifest: l.view.manifest, Listing: l.view.listing}
	request.unstable, request.Recheck = l.settler.start(now)
	ctx, cancel := context.WithCancel(ctx)
	l.running = &attempt{Request: request, cancel: cancel, racy: l.view.racy(now)}
	if problem := l.view.err(); problem != nil {
		l.ended <- problem
		return
	}
	go func() { l.ended <- l.client.Build(ctx, request) }()
}

func (l *loop) finish(ctx context.Context, err error) {
	a := l.running
	l.running = nil
	a.cancel()
	how, problem := classify(err)
	if err != nil && (a.superseded || ctx.Err() != nil) {
		how = outdated
	}
	needs := l.client.Needs()
	racy := a.racy || slices.ContainsFunc(needs, func(need source.Need) bool { return !need.Settled })
	l.settler.finish(time.Now(), how, racy)
	// The save that overtook a build may have sent no event.
	if l.view.follow(needs) || how == outdated && !a.superseded {
		l.look(ctx, true)
	}
	if how == outdated || how == premature {
		return
	}
	problems := diag.All(problem)
	if problem == nil || !a.Recheck || !slices.EqualFunc(problems, l.lastProblems, sameProblem) {
		l.client.Done(a.Request, problem)
	}
	l.lastProblems = problems
}

// sameProblem ignores the message, which may name whichever of several tiles happened to fail first.
func sameProblem(a, b *diag.Diagnostic) bool {
	return a.Code == b.Code && a.File == b.File && a.Line == b.Line
}

// classify says how a build ended, and which of its problems users should see.
func classify(err error) (outcome, error) {
	how := concluded
	var problems []error
	for _, problem := range diag.All(err) {
		switch code := problem.Code; {
		case code == "source_changed":
			return outdated, nil
		case code == "source_unsettled":
			continue
		case code == "source_unreadable" || code == "failure" || strings.HasPrefix(code, "store_"):
			how = transient
		}
		problems = append(problems, problem)
	}
	if err != nil && len(problems) == 0 {
		return premature, nil
	}
	return how, errors.Join(problems...)
}
