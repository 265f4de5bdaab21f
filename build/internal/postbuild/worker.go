package postbuild

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/export"
)

const (
	// checkEvery is how often an idle worker checks that the last exports are still in place.
	checkEvery = 2 * time.Second
	// checkAtMost bounds the files that it looks at in one go, since an export may have a file for each tile.
	checkAtMost = 2000
	// longestRetry bounds the wait before failed exports are tried again.
	longestRetry = 30 * time.Second
)

// Worker calls [Build.Run] on a goroutine of its own, so that exports and hooks never hold up the next build. When it
// falls behind it keeps only the newest good build, and the newest failure since that build. It tries failed exports
// again, and restores exports that are deleted or altered.
type Worker struct {
	report  func(warnings []diag.Diagnostic, err error)
	stop    context.CancelFunc
	running sync.WaitGroup
	wake    chan struct{}
	caches  export.Caches

	mutex sync.Mutex
	// waiting holds at most a good build and then a failed one.
	waiting []*Build
}

// Start starts a worker, which works until ctx ends and must be closed. It calls report on its own goroutine with the
// warnings and the error of each run, unless they are those of the run that it repeats.
func Start(ctx context.Context, report func(warnings []diag.Diagnostic, err error)) *Worker {
	w := &Worker{report: report, wake: make(chan struct{}, 1), caches: export.Caches{}}
	ctx, w.stop = context.WithCancel(ctx)
	w.running.Go(func() { w.work(ctx) })
	return w
}

// Send hands over a build and returns at once. Send every build, also one that changed nothing, but none that was
// cancelled. If the manifest itself is broken, the build has the last good manifest.
func (w *Worker) Send(b *Build) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.waiting = slices.DeleteFunc(w.waiting, func(older *Build) bool { return older.Failed || !b.Failed })
	w.waiting = append(w.waiting, b)
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// take returns the oldest waiting build, or nil.
func (w *Worker) take() (b *Build) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(w.waiting) > 0 {
		b, w.waiting = w.waiting[0], w.waiting[1:]
	}
	return b
}

// Close stops a running export or hook and waits for that. The next build of the store makes up for what is dropped.
func (w *Worker) Close() {
	w.stop()
	w.running.Wait()
}

func (w *Worker) work(ctx context.Context) {
	var last attempt
	for checks := time.Tick(checkEvery); ctx.Err() == nil; {
		if b := w.take(); b != nil {
			a := w.run(ctx, attempt{Build: b})
			if !b.Failed {
				last = a
			}
			continue
		}
		select {
		case <-w.wake:
		case <-ctx.Done():
		case <-checks:
			if last.due() {
				last = w.run(ctx, last)
			}
		}
	}
}

// attempt is how a build's run ended.
type attempt struct {
	*Build
	// problems describes the run's warnings and error.
	problems string
	// A run that failed is repeated after retry.
	failedAt time.Time
	retry    time.Duration
	// files are the exports as the run left them, and next is the index of the file to check next.
	files []stampedFile
	next  int
}

func (w *Worker) run(ctx context.Context, before attempt) attempt {
	before.caches = w.caches
	warnings, err := before.Run(ctx)
	a := attempt{Build: before.Build, problems: fmt.Sprint(warnings, err)}
	for _, e := range a.Manifest.Exports {
		for _, path := range export.Paths(e) {
			a.files = append(a.files, stampFile(path))
		}
	}
	if err != nil {
		a.failedAt, a.retry = time.Now(), min(max(2*before.retry, checkEvery/2), longestRetry)
	}
	if ctx.Err() == nil && (err != nil || len(warnings) > 0) && a.problems != before.problems {
		w.report(warnings, err)
	}
	return a
}

// due reports whether the run should be repeated now.
func (a *attempt) due() bool {
	if a.retry > 0 {
		return time.Since(a.failedAt) >= a.retry
	}
	for range min(len(a.files), checkAtMost) {
		file := a.files[a.next]
		a.next = (a.next + 1) % len(a.files)
		if stampFile(file.path) != file {
			return true
		}
	}
	return false
}

type stampedFile struct {
	path  string
	stamp filestamp.Stamp
}

func stampFile(path string) stampedFile {
	stamp, _ := filestamp.Of(path) // a missing file has the zero stamp
	return stampedFile{path, stamp}
}
