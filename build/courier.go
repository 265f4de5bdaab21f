package build

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/export"
	"navwatch/manifest"
)

// tendEvery is how often a courier with nothing to deliver sees to it that the last exports are still in place.
const tendEvery = 2 * time.Second

// postBuildWorker delivers builds on a goroutine of its own, one at a time, so that exports and hooks never hold up the next
// build. When it falls behind it keeps only the newest good build, and the newest failure since that one.
// It tries failed exports again, and restores those that are deleted or altered.
type postBuildWorker struct {
	hookOutput io.Writer
	trouble    func(warnings []diag.Diagnostic, err error)
	stop       context.CancelFunc
	wake, done chan struct{}

	mutex         sync.Mutex
	built, failed *buildResult
}

// tendAtMost bounds the files that a courier looks at in one go, since an export may have one for each tile.
const tendAtMost = 2000

// attempt is how the delivery of a good build ended.
type attempt struct {
	*buildResult
	// trouble describes its warnings and error, and files are its exports. Failed ones are tried again after retry.
	trouble  string
	files    []stampedFile
	failedAt time.Time
	retry    time.Duration
	// next is the file whose turn it is to be looked at.
	next int
}

type stampedFile struct {
	path  string
	stamp filestamp.Stamp
}

func stampFile(path string) stampedFile {
	version, _ := filestamp.Of(path) // a missing file has the zero stamp
	return stampedFile{path, version}
}

func (r *attempt) due() bool {
	if r.retry > 0 {
		return time.Since(r.failedAt) >= r.retry
	}
	for range min(len(r.files), tendAtMost) {
		file := r.files[r.next]
		r.next = (r.next + 1) % len(r.files)
		if stampFile(file.path) != file {
			return true
		}
	}
	return false
}

func (p *buildResult) exportedFiles() (files []stampedFile) {
	for _, e := range p.manifest.Exports {
		paths := []string{e.Path}
		if e.PerTile {
			paths = export.TilePaths(e.Path)
		}
		for _, path := range paths {
			files = append(files, stampFile(path))
		}
	}
	return files
}

// startCourier starts a courier, which works until ctx ends and must be closed. Hooks write to hookOutput, or to
// standard error if it is nil.
//
// trouble is called on the courier's goroutine, never after close has returned, for each delivery that has warnings
// (a failed or stopped hook, an export's own) or an error (failed exports, for which on_error has been run already).
func startCourier(ctx context.Context, hookOutput io.Writer, trouble func(warnings []diag.Diagnostic, err error)) *postBuildWorker {
	c := &postBuildWorker{hookOutput: hookOutput, trouble: trouble, wake: make(chan struct{}, 1), done: make(chan struct{})}
	ctx, c.stop = context.WithCancel(ctx)
	go c.work(ctx)
	return c
}

// send hands over the outcome of a build, its report or else its error, and returns at once. Send every build, also
// one that changed nothing, but none that was cancelled. If the manifest itself is broken, m is the last good one.
func (c *postBuildWorker) send(m *manifest.Manifest, report *Report, failure error) {
	p := newParcel(m, report, failure)
	c.mutex.Lock()
	if failure == nil {
		c.built, c.failed = p, nil
	} else {
		c.failed = p
	}
	c.mutex.Unlock()
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// close stops a running export or hook and waits for that. The next build of the store makes up for what is dropped.
func (c *postBuildWorker) close() {
	c.stop()
	<-c.done
}

func (c *postBuildWorker) work(ctx context.Context) {
	defer close(c.done)
	tend := time.NewTicker(tendEvery)
	defer tend.Stop()
	var last attempt
	for ctx.Err() == nil {
		if p := c.take(); p != nil {
			if r := c.deliver(ctx, attempt{buildResult: p}); p.built != nil {
				last = r
			}
			continue
		}
		select {
		case <-c.wake:
		case <-ctx.Done():
		case <-tend.C:
			if last.due() {
				last = c.deliver(ctx, last)
			}
		}
	}
}

// deliver tells of trouble only if it differs from that of the try before.
func (c *postBuildWorker) deliver(ctx context.Context, before attempt) attempt {
	const longestRetry = 30 * time.Second
	warnings, err := before.deliver(ctx, c.hookOutput)
	r := attempt{buildResult: before.buildResult, trouble: fmt.Sprint(warnings, err), files: before.exportedFiles()}
	if err != nil {
		r.failedAt, r.retry = time.Now(), min(max(2*before.retry, tendEvery/2), longestRetry)
	}
	if ctx.Err() == nil && (err != nil || len(warnings) > 0) && r.trouble != before.trouble {
		c.trouble(warnings, err)
	}
	return r
}

// take returns the older of the waiting parcels, or nil.
func (c *postBuildWorker) take() (p *buildResult) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	p, c.built = c.built, nil
	if p == nil {
		p, c.failed = c.failed, nil
	}
	return p
}
