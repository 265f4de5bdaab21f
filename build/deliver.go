package build

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"navwatch/build/internal/postbuild"
	"navwatch/internal/base/diag"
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

// buildResult is the outcome of a build, copied so that the caller may go on to change the report.
type buildResult struct {
	manifest *manifest.Manifest
	// built is nil after a failure, which then has an event here.
	built   *postbuild.Build
	failure []byte
	// exportFault is the last that on_error has heard of, which it need not hear at each retry.
	exportFault string
}

func newParcel(m *manifest.Manifest, report *Report, failure error) *buildResult {
	if failure != nil {
		return &buildResult{manifest: m, failure: eventJSON(nil, failure)}
	}
	built := &postbuild.Build{
		Generation: report.Generation, Digests: map[string]string{},
		Level: fmt.Sprint(report.Triangles, report.Bounds), Event: eventJSON(report, nil),
	}
	for _, agent := range report.Agents {
		built.Digests[agent.Name] = agent.Digest
	}
	return &buildResult{manifest: m, built: built}
}

// deliver writes the exports and runs on_build, or runs on_error if the build or an export has failed. The error is
// the context's, or that of the exports.
func (p *buildResult) deliver(ctx context.Context, hookOutput io.Writer) (warnings []diag.Diagnostic, err error) {
	if hookOutput == nil {
		hookOutput = os.Stderr
	}
	failure := p.failure
	if p.built != nil {
		if warnings, err = postbuild.Built(ctx, p.manifest, *p.built, hookOutput); err == nil {
			p.exportFault = ""
			return warnings, nil
		} else if err.Error() == p.exportFault {
			return warnings, err
		}
		failure, p.exportFault = eventJSON(nil, err), err.Error()
	}
	if fault, ok := errors.AsType[*diag.Diagnostic](postbuild.Failed(ctx, p.manifest, failure, hookOutput)); ok {
		warnings = append(warnings, *fault)
	}
	return warnings, err
}

// deliverNow delivers the outcome of a build and returns what [Run] should. The store's lock must have been released.
func (s *session) deliverNow(ctx context.Context, m *manifest.Manifest, report *Report, failure error) (*Report, error) {
	p := newParcel(s.delivered(m), report, failure)
	if p.built != nil {
		p.built.Waiting = func() { s.waiting("it is writing exports or running a hook") }
	}
	warnings, err := p.deliver(ctx, s.HookOutput)
	if failure == nil {
		report.Warnings = append(report.Warnings, warnings...)
		return report, err
	}
	for i := range warnings { // there is no report to hold them
		failure = errors.Join(failure, &warnings[i])
	}
	return nil, failure
}

// delivered returns the manifest without what the options leave out of a delivery.
func (o Options) delivered(m *manifest.Manifest) *manifest.Manifest {
	if !o.NoHooks {
		return m
	}
	without := *m
	without.Hooks = manifest.Hooks{}
	return &without
}
