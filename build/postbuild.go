package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"navwatch/build/internal/postbuild"
	"navwatch/manifest"
)

// postBuild writes the exports and runs the hooks for a build's report or error, and returns what [Run] should. The
// store must have been unlocked.
func (s *session) postBuild(ctx context.Context, m *manifest.Manifest, report *Report, failure error) (*Report, error) {
	b := s.forPostBuild(m, report, failure)
	b.Waiting = func() { s.waiting("it is writing exports or running a hook") }
	warnings, err := b.Run(ctx)
	if failure == nil {
		report.Warnings = append(report.Warnings, warnings...)
		return report, err
	}
	for i := range warnings { // there is no report to hold them
		failure = errors.Join(failure, &warnings[i])
	}
	return nil, failure
}

// forPostBuild copies what exports and hooks need of a build's report or error, so that the caller may go on to change it.
func (o Options) forPostBuild(m *manifest.Manifest, report *Report, failure error) *postbuild.Build {
	b := &postbuild.Build{
		Manifest: new(*m), HookOutput: cmp.Or(o.HookOutput, io.Writer(os.Stderr)), Failed: failure != nil,
		Event: Event{Report: report, Err: failure}.line(), ErrorEvent: func(err error) []byte { return Event{Err: err}.line() },
	}
	if o.NoHooks {
		b.Manifest.Hooks = manifest.Hooks{}
	}
	if failure == nil {
		b.Generation, b.Level, b.Digests = report.Generation, fmt.Sprint(report.Triangles, report.Bounds), map[string]string{}
		for _, agent := range report.Agents {
			b.Digests[agent.Name] = agent.Digest
		}
	}
	return b
}
