package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/english"
	"navwatch/internal/tool/verify"
	"navwatch/manifest"
)

func (a *app) verifyCommand() *cobra.Command {
	var options verify.Options
	var method manifest.Method
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Prove that the store is intact and equals a clean build",
		Long: `Verify checks every checksum in the store, makes a clean build in a temporary folder, and names each tile that differs.
It never writes to the store or beside it, and runs no hooks.

With --store it checks only that file's checksums, unless --manifest names what to compare it with.

The exit code is 0 if all holds, and 1 if the store is damaged or differs.`,
		Example: "  navwatch verify\n  navwatch verify --store server/level.db -m manifest.toml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			own := options.Store == ""
			if own || a.manifestPath != "" {
				m, err := a.loadManifest()
				if err != nil {
					return err
				}
				options.Manifest = m.WithMethod(method)
				if own {
					options.Store = m.Store
				}
			} else if method != "" || options.Agent != "" {
				return usageError(cmd, "--method and --agent concern the clean build, which --store leaves out; add --manifest")
			}
			progress := a.newProgress()
			options.Build.Progress = progress.show
			result, err := verify.Run(cmd.Context(), options)
			progress.clear()
			if errors.Is(err, context.Canceled) {
				return diag.New("interrupted", "interrupted; the store is as it was")
			} else if err != nil {
				return err
			}
			return a.printAnswer(result.Passed, result, verdictLines(result, own)...)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Store, "store", "", "check this store `FILE`, with no need for a manifest")
	flags.StringVar(&options.Agent, "agent", "", "compare only the navmesh of the agent with this `NAME` (default: all)")
	registerJobs(cmd, &options.Build.Jobs)
	registerMemory(cmd, &options.Build.Memory)
	registerMethod(cmd, &method)
	return cmd
}

// verdictLines puts the tiles first, so that what concerns them all stays in sight. Own tells that the store is the
// manifest's, on which the other commands act.
func verdictLines(r *verify.Result, own bool) (lines []string) {
	for _, t := range r.Tiles {
		line := fmt.Sprintf("tile %d,%d of %q %s", t.Tile[0], t.Tile[1], t.Agent, t.Message)
		if len(t.Sources) > 0 {
			line += " (" + firstFew(t.Sources) + ")"
		}
		lines = append(lines, line)
	}
	for _, problem := range r.Faults {
		lines = append(lines, problem.Error())
	}
	return append(lines, verdict(r, own))
}

func verdict(r *verify.Result, own bool) string {
	switch intact := fmt.Sprintf("generation %d is intact (%s)", r.Generation, english.Count(r.Records, "checksum")); {
	case r.Passed && r.Digest == "":
		return intact + "; with no manifest, it was not compared with a clean build"
	case r.Passed:
		return fmt.Sprintf("%s and equals a clean build (%s, digest %s)", intact, english.Count(r.Compared, "tile"), r.Digest)
	case r.Generation == 0:
		return "the store cannot be read, so nothing was compared"
	}
	text := fmt.Sprintf("generation %d fails with %s", r.Generation, english.Count(len(r.Tiles), "tile"))
	if len(r.Faults) > 0 {
		text += " and " + english.Count(len(r.Faults), "other problem")
	}
	switch {
	case own && r.OutOfDate():
		return text + `; "navwatch status" names what has changed, and "navwatch build --full" replaces it all`
	case own && len(r.Tiles) > 0:
		return text + `; "navwatch build --full" replaces it all`
	}
	return text // each problem has its own remedy
}

func firstFew(names []string) string {
	const most = 3
	if len(names) <= most+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
