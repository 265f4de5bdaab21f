package build

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"navwatch/build/internal/postbuild"
	"navwatch/build/internal/watch"
	"navwatch/internal/base/diag"
	"navwatch/internal/source"
	"navwatch/internal/source/convert"
	"navwatch/manifest"
)

// DefaultPoll is the time between looks when the system cannot report changes.
const DefaultPoll = watch.DefaultPoll

// WatchOptions change how a watch runs. The zero value suits most uses.
type WatchOptions struct {
	// Options apply to each build, except that Full ends with the first one that succeeds.
	Options
	// Poll, if positive, is the time between looks at the files, for drives that report no changes. Otherwise the
	// system reports them, and the watch polls only if that fails.
	Poll time.Duration
	// Method, if set, replaces the manifest's.
	Method manifest.Method
}

// Event is news from a watch. Exactly one of its fields is set, and the receiver may keep it. It marshals to what
// "navwatch watch --json" prints.
type Event struct {
	// Report describes a build that is now in the store.
	Report *Report
	// Err holds a [manifest.Diagnostic] for each problem of a build or of its exports. Readers still see the last
	// generation that was reported.
	Err error
	// Warning is a problem outside a build: with a hook, with an export, or with watching itself.
	Warning *manifest.Diagnostic
}

// MarshalJSON returns an object whose "event" is "built", "error" or "warning".
func (e Event) MarshalJSON() ([]byte, error) { return e.line(), nil }

// line returns what hooks read and "watch --json" prints. An error has the fields of its first diagnostic, and all of
// them under "errors".
func (e Event) line() []byte {
	fields := struct {
		Event string `json:"event"`
		*Report
		*diag.Diagnostic
		Errors []*diag.Diagnostic `json:"errors,omitempty"`
	}{"built", e.Report, e.Warning, diag.All(e.Err)}
	if e.Warning != nil {
		fields.Event = "warning"
	} else if len(fields.Errors) > 0 {
		fields.Event, fields.Diagnostic = "error", fields.Errors[0]
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(fields) // plain data whose numbers are finite
	return line.Bytes()
}

// Watch builds as [Run] does, and again whenever the manifest or a source is saved, until the context ends. An error
// is an event, and the next good save fixes it. A build that a newer save overtakes has no event. Exports and hooks
// follow a build's event, and do not hold up the next build.
//
// Calls of handle and of Progress come from several goroutines, but one at a time, and none after Watch returns. The
// watch waits for them, so they should be quick.
//
// The error is the context's, unless the method is unknown or the manifest cannot be found at the start.
func Watch(ctx context.Context, manifestPath string, options WatchOptions, handle func(Event)) error {
	if err := options.Method.Check(); err != nil && options.Method != "" {
		return err
	}
	return newWatcher(options, handle).run(ctx, manifestPath)
}

// watcher does the builds that a watch asks for, and tells of them.
type watcher struct {
	session   *session
	poll      time.Duration
	method    manifest.Method
	postBuild *postbuild.Worker
	keeper    *convert.Keeper
	// built is the report of the latest build, and told the result of the last build announced, or nil after an error.
	built, told *Report

	// calling keeps the caller's functions from overlapping.
	calling sync.Mutex
	handle  func(Event)
}

func newWatcher(options WatchOptions, handle func(Event)) *watcher {
	w := &watcher{session: newSession(options.Options), poll: options.Poll, method: options.Method, handle: handle}
	progress := w.session.Progress
	w.session.Progress = func(at Progress) {
		w.calling.Lock()
		defer w.calling.Unlock()
		progress(at)
	}
	return w
}

func (w *watcher) run(ctx context.Context, manifestPath string) error {
	w.keeper = convert.NewKeeper(ctx)
	defer w.keeper.Close()
	w.postBuild = postbuild.Start(ctx, func(warnings []diag.Diagnostic, err error) {
		if err != nil {
			w.tell(Event{Err: err})
		}
		for i := range warnings {
			w.Warn(&warnings[i])
		}
	})
	defer w.postBuild.Close()
	return watch.Run(ctx, manifestPath, w.poll, w)
}

func (w *watcher) Build(ctx context.Context, request watch.Request) (err error) {
	w.built, err = w.session.build(w.keeper.In(ctx), request.Manifest.WithMethod(w.method), request.Listing, request.Settled)
	w.keeper.Prepare(request.Listing.Converters())
	return err
}

func (w *watcher) Done(request watch.Request, err error) {
	event, before := Event{Err: err}, w.told
	w.told = nil
	if err == nil {
		event.Report, w.told = w.built, resultOf(w.built)
		if request.Recheck && before != nil && sameResult(before, w.told) && !slices.ContainsFunc(w.built.Warnings, concernsStore) {
			return
		}
	}
	// The report is copied before the caller has it, and the post-build worker cannot report a problem until after.
	w.calling.Lock()
	defer w.calling.Unlock()
	if request.Manifest != nil {
		w.postBuild.Send(w.session.forPostBuild(request.Manifest.WithMethod(w.method), event.Report, err))
	}
	w.handle(event)
}

func (w *watcher) Needs() []source.Need {
	if w.session.tracker == nil {
		return nil
	}
	return w.session.tracker.Needs()
}

func (w *watcher) Disturbed() bool { return w.told != nil && w.session.db.Stale() }

func (w *watcher) Warn(warning *diag.Diagnostic) { w.tell(Event{Warning: warning}) }

func (w *watcher) tell(event Event) {
	w.calling.Lock()
	defer w.calling.Unlock()
	w.handle(event)
}
