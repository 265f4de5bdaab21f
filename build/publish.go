package build

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/check"
	"navwatch/internal/config/storepath"
	"navwatch/store"
)

// mostFailuresNamed keeps a pattern that takes every lamp for a marker from burying the other warnings.
const mostFailuresNamed = 20

// publish makes the stitched plans the store's next generation, whose number it puts in the report.
func (s *session) publish(ctx context.Context, l *level, plans []*plan, summaries map[string][]byte, c *cache, report *Report, start time.Time) error {
	change := &store.Change{Frame: l.Frame(), Tiles: forStore(c.fresh), Summaries: summaries, CacheBytes: l.manifest.CacheSize}
	clear(c.fresh) // if this write fails, so would another
	change.Areas = l.areas()
	for _, p := range plans {
		change.Meshes = append(change.Meshes, p.next)
	}
	checks := *l.checks
	checks.Manifest = filepath.Base(checks.Manifest) // so that the name is the same from any folder
	change.Summaries[store.ChecksSummary] = checks.Encode()
	putSnaps(change.Summaries, s.db.Summaries(), plans)
	change.Summaries[settingsSummary] = l.encodeSettings()
	change.Summaries[storepath.OwnerSummary] = storepath.OwnerRecord(l.manifest.Place(), l.manifest.Store)
	change.Summaries[methodSummary] = nil
	if method := l.manifest.MethodOverride; method != "" {
		change.Summaries[methodSummary] = []byte(method)
	}
	// Most builds break and fix no check, and with the last build's failures their report needs no second transaction.
	var last Report
	if !checks.Empty() {
		_ = json.Unmarshal(s.db.Summaries()[store.ReportSummary], &last) // a damaged report has no failures
	}
	failures := slices.DeleteFunc(last.Warnings, func(w diag.Diagnostic) bool { return !check.IsFailure(w) })
	change.Report = func(generation uint64) []byte {
		report.Generation = generation
		return s.encodeReport(*report, failures, start)
	}
	ctx, done := withGrace(ctx)
	defer done()
	if err := s.db.Publish(ctx, change); err != nil {
		return err
	}
	l.Saved()
	return nil
}

// encodeReport returns the report that readers of the store get. The stored report stays while it describes the same
// result, so that a build that changes nothing writes nothing.
func (s *session) encodeReport(report Report, failures []diag.Diagnostic, start time.Time) []byte {
	report.Warnings = slices.DeleteFunc(slices.Clone(report.Warnings), concernsRun)
	report.warn(failures...)
	stored, before := s.db.Summaries()[store.ReportSummary], Report{}
	if json.Unmarshal(stored, &before) == nil && sameResult(&before, &report) {
		return stored
	}
	report.Seconds.Total = secondsSince(start)
	text, _ := json.Marshal(report) // plain data whose numbers are finite
	return text
}

// check evaluates the markers and routes, and returns their failures, which it also puts in the stored report. It reads
// the published store as a game would, so it delays no reader. It cannot fail the build, so its own error is a warning too.
func (s *session) check(ctx context.Context, checks *check.List, report *Report, start time.Time) []diag.Diagnostic {
	if checks.Empty() {
		return nil
	}
	ctx, done := withGrace(ctx)
	defer done()
	var failures []diag.Diagnostic
	err := diag.Recover(func() (err error) {
		if failures, err = failuresIn(ctx, s.store, checks); err != nil {
			return err
		}
		return s.db.Note(ctx, store.ReportSummary, s.encodeReport(*report, failures, start))
	})
	if err != nil {
		return append(failures, *diag.New("store_unchecked", `the navmesh is stored, but its checks did not finish: %v; run "navwatch check"`, err))
	}
	return failures
}

func failuresIn(ctx context.Context, path string, checks *check.List) ([]diag.Diagnostic, error) {
	s, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	result, err := check.Run(ctx, s, checks, "")
	if err != nil {
		return nil, err
	}
	return summed(check.Failures(slices.Concat(result.Markers, result.Routes))), nil
}

// summed keeps the first failures of the markers, and of each check by their code, and puts one warning in place of the rest.
func summed(failures []diag.Diagnostic) (warnings []diag.Diagnostic) {
	groupOf := func(failure diag.Diagnostic) diag.Diagnostic {
		if failure.Code == "marker_off_mesh" {
			return diag.Diagnostic{Code: failure.Code, Message: "markers are off the navmesh"}
		}
		return diag.Diagnostic{Code: failure.Code, Message: "routes of this check fail", File: failure.File, Line: failure.Line}
	}
	sizes, seen := map[diag.Diagnostic]int{}, map[diag.Diagnostic]int{}
	for _, failure := range failures {
		sizes[groupOf(failure)]++
	}
	for _, failure := range failures {
		group := groupOf(failure)
		seen[group]++
		if rest := sizes[group] - mostFailuresNamed; seen[group] <= mostFailuresNamed || rest == 1 {
			warnings = append(warnings, failure)
		} else if seen[group] == sizes[group] {
			group.Message = fmt.Sprintf(`%d more %s; "navwatch check" lists them`, rest, group.Message)
			warnings = append(warnings, group)
		}
	}
	return warnings
}
