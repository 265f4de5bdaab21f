package build

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/check"
	"navwatch/store"
)

// mostMarkersNamed keeps a pattern that takes every lamp for a marker from burying the other warnings.
const mostMarkersNamed = 20

// checksRecord names the manifest as it would be from any folder.
func (r *run) checksRecord() []byte {
	list := *r.checks
	list.Manifest = filepath.Base(list.Manifest)
	return list.Encode()
}

// storedFailures returns the warnings of markers and routes in the stored report.
func (r *run) storedFailures() []diag.Diagnostic {
	var before Report
	if r.checks.Empty() || json.Unmarshal(r.db.Summaries()[store.ReportSummary], &before) != nil {
		return nil
	}
	return slices.DeleteFunc(before.Warnings, func(w diag.Diagnostic) bool { return !check.IsFailure(w) })
}

// runChecks evaluates the markers and routes on the generation that has been published, and puts their failures in the
// report and in the store's copy of it. It cannot fail the build any more, so its own trouble is a warning too.
func (r *run) runChecks(ctx context.Context) {
	if r.checks.Empty() {
		return
	}
	ctx, done := withGrace(ctx)
	defer done()
	failures, err := r.failures(ctx)
	if err == nil {
		err = r.db.Note(ctx, store.ReportSummary, r.storedReport(failures))
	}
	r.report.warn(failures...)
	if err != nil {
		r.report.warn(*diag.New("store_unchecked", `the navmesh is stored, but its checks did not finish: %v; run "navwatch check"`, err))
	}
}

func (r *run) failures(ctx context.Context) ([]diag.Diagnostic, error) {
	s, err := store.Open(r.store)
	if err != nil {
		return nil, err
	}
	result, err := check.Run(ctx, s, r.checks, "")
	if err != nil {
		return nil, err
	}
	markers := check.Failures(result.Markers)
	if len(markers) > mostMarkersNamed+1 {
		rest := fmt.Sprintf(`%d more markers are off the navmesh; "navwatch check" lists them`, len(markers)-mostMarkersNamed)
		markers = append(markers[:mostMarkersNamed], diag.Diagnostic{Code: markers[0].Code, Message: rest})
	}
	return append(markers, check.Failures(result.Routes)...), nil
}
