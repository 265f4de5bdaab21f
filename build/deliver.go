package build

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"navwatch/internal/deliver"
	"navwatch/internal/diag"
	"navwatch/manifest"
)

// eventJSON returns, as one line, what hooks read and "watch --json" prints of a build: its report, or else its error.
// An error has the fields of its first fault, and all the faults under "errors".
func eventJSON(report *Report, failure error) []byte {
	var event any = struct {
		Event string `json:"event"`
		*Report
	}{"built", report}
	if faults := diag.All(failure); len(faults) > 0 {
		event = struct {
			Event string `json:"event"`
			*diag.Diagnostic
			Errors []*diag.Diagnostic `json:"errors"`
		}{"error", faults[0], faults}
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(event) // plain data whose numbers are finite
	return line.Bytes()
}

// parcel is the outcome of a build, copied so that the caller may go on to change the report.
type parcel struct {
	manifest *manifest.Manifest
	// built is nil after a failure, which then has an event here.
	built   *deliver.Build
	failure []byte
}

func newParcel(m *manifest.Manifest, report *Report, failure error) *parcel {
	if failure != nil {
		return &parcel{manifest: m, failure: eventJSON(nil, failure)}
	}
	built := &deliver.Build{
		Generation: report.Generation, Digests: map[string]string{},
		Level: fmt.Sprint(report.Triangles, report.Bounds), Event: eventJSON(report, nil),
	}
	for _, agent := range report.Agents {
		built.Digests[agent.Name] = agent.Digest
	}
	return &parcel{manifest: m, built: built}
}

// deliver writes the exports and runs on_build, or runs on_error if the build or an export has failed. The error is
// the context's, or that of the exports.
func (p *parcel) deliver(ctx context.Context, hookOutput io.Writer) (warnings []diag.Diagnostic, err error) {
	if hookOutput == nil {
		hookOutput = os.Stderr
	}
	failure := p.failure
	if p.built != nil {
		if warnings, err = deliver.Built(ctx, p.manifest, *p.built, hookOutput); err == nil {
			return warnings, nil
		}
		failure = eventJSON(nil, err)
	}
	if fault, ok := errors.AsType[*diag.Diagnostic](deliver.Failed(ctx, p.manifest, failure, hookOutput)); ok {
		warnings = append(warnings, *fault)
	}
	return warnings, err
}

// deliverNow delivers the outcome of a build and returns what [Run] should. The store's lock must have been released.
func deliverNow(ctx context.Context, m *manifest.Manifest, report *Report, failure error, hookOutput io.Writer) (*Report, error) {
	warnings, err := newParcel(m, report, failure).deliver(ctx, hookOutput)
	if failure == nil && err == nil {
		report.Warnings = append(report.Warnings, warnings...)
		return report, nil
	}
	if failure != nil {
		err = failure
	}
	for i := range warnings { // there is no report to hold them
		err = errors.Join(err, &warnings[i])
	}
	return nil, err
}

// courier delivers builds on a goroutine of its own, one at a time, so that exports and hooks never hold up the next
// build. When it falls behind it keeps only the newest good build, and the newest failure since that one.
type courier struct {
	hookOutput io.Writer
	trouble    func(warnings []diag.Diagnostic, err error)
	stop       context.CancelFunc
	wake, done chan struct{}

	mutex         sync.Mutex
	built, failed *parcel
}

// startCourier starts a courier, which works until ctx ends and must be closed. Hooks write to hookOutput, or to
// standard error if it is nil.
//
// trouble is called on the courier's goroutine, never after close has returned, for each delivery that has warnings
// (a failed or stopped hook, an export's own) or an error (failed exports, for which on_error has been run already).
func startCourier(ctx context.Context, hookOutput io.Writer, trouble func(warnings []diag.Diagnostic, err error)) *courier {
	c := &courier{hookOutput: hookOutput, trouble: trouble, wake: make(chan struct{}, 1), done: make(chan struct{})}
	ctx, c.stop = context.WithCancel(ctx)
	go c.work(ctx)
	return c
}

// send hands over the outcome of a build, its report or else its error, and returns at once. Send every build, also
// one that changed nothing, but none that was cancelled. If the manifest itself is broken, m is the last good one.
func (c *courier) send(m *manifest.Manifest, report *Report, failure error) {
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
func (c *courier) close() {
	c.stop()
	<-c.done
}

func (c *courier) work(ctx context.Context) {
	defer close(c.done)
	for ctx.Err() == nil {
		if p := c.take(); p == nil {
			select {
			case <-c.wake:
			case <-ctx.Done():
			}
		} else if warnings, err := p.deliver(ctx, c.hookOutput); ctx.Err() == nil && (err != nil || len(warnings) > 0) {
			c.trouble(warnings, err)
		}
	}
}

// take returns the older of the waiting parcels, or nil.
func (c *courier) take() (p *parcel) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if p, c.built = c.built, nil; p == nil {
		p, c.failed = c.failed, nil
	}
	return p
}
