package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"navwatch/build"
	"navwatch/internal/base/atomicfile"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/english"
	"navwatch/internal/check"
	"navwatch/manifest"
)

func (a *app) checkCommand() *cobra.Command {
	var flags navmeshFlags
	var junit string
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check that markers are on the navmesh, and that routes are there",
		Long: `Check evaluates the markers for the default agent, and every [[check]] route. With --agent it takes that agent's.
It never builds, and fails if the store is stale. With --store it checks what the store was built with.

The exit code is 0 if all pass, and 1 if any fails or the store is stale.`,
		Example: "  navwatch check\n  navwatch check --store level.db --junit navmesh.xml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, m, err := a.openStore(flags)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("junit") && (junit == "" || a.isInput(junit, s.Path())) {
				return usageError(cmd, "--junit is %q, but must name a file for the report alone, such as navmesh.xml", junit)
			}
			list, err := check.Current(cmd.Context(), s, m)
			if err != nil {
				return err
			}
			result, err := check.Run(cmd.Context(), s, list, flags.agent)
			if err != nil {
				return err
			}
			if m != nil {
				result.FailIf(staleness(cmd.Context(), m))
			}
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			if junit != "" {
				if err := atomicfile.Write(junit, result.WriteJUnit); err != nil {
					return diag.CannotWrite("report", junit, err)
				}
			}
			return a.printAnswer(result.Passed, result, checkLines(result)...)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&junit, "junit", "", "also write a JUnit report to this `FILE`")
	return cmd
}

// staleness returns why the store's navmesh may not be that of the level, or nil.
func staleness(ctx context.Context, m *manifest.Manifest) *diag.Diagnostic {
	switch status, err := build.InspectAsBuilt(ctx, m); {
	case err != nil:
		return diag.New("store_stale", "the store may be stale, since the level cannot be read now: %v", diag.All(err)[0])
	case status.Stale:
		return diag.New("store_stale", `the store is stale, so these results are for the last build's navmesh; run "navwatch build", or "navwatch status" to see why`)
	}
	return nil
}

// checkLines puts the failures last, where they stay in sight.
func checkLines(result *check.Result) []string {
	var passed, failed []string
	for _, o := range slices.Concat(result.Markers, result.Routes) {
		if o.Passed {
			passed = append(passed, "ok    "+o.Message)
		} else {
			failed = append(failed, "FAIL  "+o.Error())
		}
	}
	var stale []string
	for _, problem := range result.Stale {
		stale = append(stale, "FAIL  "+problem.Error())
	}
	if len(passed)+len(failed)+len(stale) == 0 {
		return []string{"nothing to check; add a [[marker]] or a [[check]] to the manifest"}
	}
	summary := fmt.Sprintf("generation %d: %s and %s, %d failed",
		result.Generation, english.Count(len(result.Markers), "marker"), english.Count(len(result.Routes), "route"), len(failed))
	return slices.Concat(passed, failed, []string{summary}, stale)
}
