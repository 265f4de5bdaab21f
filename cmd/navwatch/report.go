package main

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"navwatch/internal/base/atomicfile"
	"navwatch/internal/base/diag"
	"navwatch/internal/config/storepath"
	"navwatch/internal/tool/report"
	"navwatch/store"
)

// reportFlags ask for a page about a build.
type reportFlags struct{ path, since string }

func (f *reportFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "report", "", "also write a page about the build to this HTML `FILE`")
	cmd.Flags().StringVar(&f.since, "since", "", "show on that page how the ground differs from this older `STORE`")
}

// checkReportFlags rejects bad flags before the build, which may be long.
func (a *app) checkReportFlags(cmd *cobra.Command, flags reportFlags) error {
	if cmd.Flags().Changed("since") {
		if err := a.checkSince(cmd, flags); err != nil {
			return err
		}
	}
	if !cmd.Flags().Changed("report") {
		return nil
	}
	path := flags.path
	if !a.mayWrite(path, ".html") {
		return usageError(cmd, "--report is %q, but must name an .html file for the report alone, such as navmesh.html", path)
	}
	onlyTrying := errors.New("only trying") // which keeps the old page
	if err := atomicfile.Write(path, func(io.Writer) error { return onlyTrying }); !errors.Is(err, onlyTrying) {
		return diag.CannotWrite("report", path, err)
	}
	return nil
}

func (a *app) checkSince(cmd *cobra.Command, flags reportFlags) error {
	if flags.path == "" {
		return usageError(cmd, `--since adds to the page of --report; give that too, or use "navwatch diff"`)
	}
	if m := a.manifestAtHand(nil); flags.since == "" || m != nil && storepath.SameFile(flags.since, m.Store) {
		return usageError(cmd, `--since is %q, but must name a copy that the build leaves alone; make one with "navwatch export -o old.db"`, flags.since)
	}
	_, err := store.Get(cmd.Context(), flags.since, (*store.Reader).Generation)
	return err
}

// writePage returns a build's error together with its own. A failed build gets a page too, or the last one would be
// taken for its own.
func (a *app) writePage(ctx context.Context, flags reportFlags, page *report.Page, failure error) error {
	if flags.path == "" || errors.Is(failure, context.Canceled) {
		return failure
	}
	page.Version, page.Time, page.Since, page.Errors = thisBuild().Version, time.Now(), flags.since, diag.All(failure)
	page.Manifest, _ = a.findManifest() // if there is none, the failure says so
	if err := page.Read(ctx); err != nil {
		page.Errors, failure = append(page.Errors, diag.All(err)...), errors.Join(failure, err)
	}
	if err := atomicfile.Write(flags.path, page.Write); err != nil {
		return errors.Join(failure, diag.CannotWrite("report", flags.path, err))
	}
	return failure
}
