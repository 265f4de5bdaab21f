package build

import (
	"context"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/source/convert"
	"navwatch/tiling/tracker"
)

// update brings the tracker up to date. It does so on another goroutine, so that this one is free to report progress
// while converters run.
func (s *session) update(ctx context.Context, sources tracker.Sources) (err error) {
	var converting []string
	calls := make(chan func())
	report := func(warning *diag.Diagnostic) {
		at := Progress{Stage: Loading, Warning: warning}
		if len(converting) > 0 {
			at.Converting = converting[0]
		}
		s.Progress(at)
	}
	sources.Warn = func(warning *diag.Diagnostic) { calls <- func() { report(warning) } }
	ctx = convert.Announcing(ctx, func(name string) (ended func()) {
		calls <- func() {
			converting = append(converting, name)
			report(nil)
		}
		return func() {
			calls <- func() {
				converting = slices.DeleteFunc(converting, func(other string) bool { return other == name })
				report(nil)
			}
		}
	})
	go func() {
		defer close(calls)
		err = diag.Guard(sources.Manifest.Path, "", func() error { return s.tracker.Update(ctx, sources, s.Jobs) })
	}()
	for call := range calls {
		call()
	}
	return err
}
