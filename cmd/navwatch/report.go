package main

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"navwatch/build"
	"navwatch/internal/base/atomicfile"
	"navwatch/internal/base/diag"
	"navwatch/internal/tool/report"
)

// checkReportPath rejects a bad --report before the build, which may be long.
func (a *app) checkReportPath(cmd *cobra.Command, path string) error {
	if !cmd.Flags().Changed("report") {
		return nil
	}
	if !a.mayWrite(path, ".html") {
		return usageError(cmd, "--report is %q, but must name an .html file for the report alone, such as navmesh.html", path)
	}
	onlyTrying := errors.New("only trying") // which keeps the old page
	if err := atomicfile.Write(path, func(io.Writer) error { return onlyTrying }); !errors.Is(err, onlyTrying) {
		return diag.CannotWrite("report", path, err)
	}
	return nil
}

// writePage returns a build's error together with its own. A failed build gets a page too, or the last one would be
// taken for its own.
func (a *app) writePage(ctx context.Context, path string, built *build.Report, failure error) error {
	if path == "" || errors.Is(failure, context.Canceled) {
		return failure
	}
	page := &report.Page{Version: thisBuild().Version, Time: time.Now(), Build: built, Errors: diag.All(failure)}
	page.Manifest, _ = a.findManifest() // if there is none, the failure says so
	if err := page.Read(ctx); err != nil {
		page.Errors, failure = append(page.Errors, diag.All(err)...), errors.Join(failure, err)
	}
	if err := atomicfile.Write(path, page.Write); err != nil {
		return errors.Join(failure, diag.CannotWrite("report", path, err))
	}
	return failure
}
