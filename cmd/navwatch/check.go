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
It never builds, and warns if the store is stale. With --store it checks what the store was built with.

The exit code is 0 if all pass, and 1 if any fails.`,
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
			warnings := staleness(cmd.Context(), m)
			a.printWarnings(warnings)
			result, err := check.Run(cmd.Context(), s, list, flags.agent)
			if err != nil {
				return err
			}
			if junit != "" {
				if err := atomicfile.Write(junit, result.WriteJUnit); err != nil {
					return diag.CannotWrite("report", junit, err)
				}
			}
			withWarnings := struct {
				*check.Result
				Warnings []diag.Diagnostic `json:"warnings"`
			}{result, warnings}
			return a.printAnswer(result.Passed, withWarnings, checkLines(result)...)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&junit, "junit", "", "also write a JUnit report to this `FILE`")
	return cmd
}

func staleness(ctx context.Context, m *manifest.Manifest) []diag.Diagnostic {
	warnings := []diag.Diagnostic{}
	if m == nil {
		return warnings
	}
	switch status, err := build.Inspect(ctx, m, build.Options{}); {
	case err != nil && ctx.Err() == nil:
		return append(warnings, *diag.New("store_stale", "the store may be stale, since the level cannot be read now: %v", diag.All(err)[0]))
	case err == nil && status.Stale:
		return append(warnings, *diag.New("store_stale", `the store is stale, so this checks the last build's navmesh; run "navwatch build", or "navwatch status" to see why`))
	}
	return warnings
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
	if len(passed)+len(failed) == 0 {
		return []string{"nothing to check; add a [[marker]] or a [[check]] to the manifest"}
	}
	return append(append(passed, failed...), fmt.Sprintf("generation %d: %s and %s, %d failed",
		result.Generation, english.Count(len(result.Markers), "marker"), english.Count(len(result.Routes), "route"), len(failed)))
}
