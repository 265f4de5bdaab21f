package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"navwatch/internal/base/atomicfile"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/english"
	"navwatch/internal/check"
	"navwatch/internal/tool/diff"
)

func (a *app) diffCommand() *cobra.Command {
	var agent, png string
	var tolerance float64
	cmd := &cobra.Command{
		Use:   "diff OLD.db NEW.db",
		Short: "Say how the ground differs between two navmeshes",
		Long: `Diff compares two stores, agent by agent: ground that was lost, gained or repainted, and regions that were cut off
or joined. It compares the ground, so other polygons or tiles for the same floor are no difference.

The exit code is 0 if the ground is the same, and 1 if it differs.`,
		Example:           "  navwatch export -o yesterday.db\n  navwatch diff yesterday.db .navwatch/tiles.db --png changes.png",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: filesEnding("db"),
		RunE: func(cmd *cobra.Command, stores []string) error {
			if cmd.Flags().Changed("tolerance") && !(tolerance > 0) {
				return usageError(cmd, "--tolerance is %v, but must be a length above 0", tolerance)
			}
			if cmd.Flags().Changed("png") && !a.mayWrite(png, ".png", stores...) {
				return usageError(cmd, "--png is %q, but must name a .png file that is not part of the level, such as changes.png", png)
			}
			result, err := diff.Stores(cmd.Context(), stores[0], stores[1], agent, tolerance)
			if err != nil {
				return err
			}
			if png != "" {
				if err := atomicfile.Write(png, result.WritePNG); err != nil {
					return diag.CannotWrite("picture", png, err)
				}
			}
			var lines []string
			for _, agent := range result.Agents {
				lines = append(lines, diffLines(agent)...)
			}
			return a.printAnswer(result.Same, result, lines...)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&agent, "agent", "", "compare only the navmesh of the agent with this `NAME` (default: all)")
	flags.StringVar(&png, "png", "", "draw the first agent that differs in this `FILE`")
	flags.Float64Var(&tolerance, "tolerance", 0, "take ground that has moved by at most this `LENGTH` for the same (default: about 1.5 voxels)")
	return cmd
}

var wayWords = map[diff.Change]map[string]string{
	diff.CutOff: {"in": ", no way in", "out": ", no way out", "both": ", no way in or out"},
	diff.Joined: {"in": ", a new way in", "out": ", a new way out", "both": ", new ways in and out"},
}

func diffLines(agent *diff.Agent) []string {
	if !agent.Differs() {
		return []string{fmt.Sprintf("%s: the same ground, to within %.4g (area %s)", agent.Name, agent.Tolerance, diff.ShowArea(agent.NewArea))}
	}
	var sums []string
	if agent.Status != "changed" {
		sums = append(sums, "the agent was "+agent.Status)
	}
	for _, change := range diff.Changes {
		if area := agent.Areas[change]; area > 0 {
			sums = append(sums, fmt.Sprintf("%s %v", diff.ShowArea(area), change))
		}
	}
	lines := []string{fmt.Sprintf("%s: %s (area %s, was %s)", agent.Name, strings.Join(sums, ", "), diff.ShowArea(agent.NewArea), diff.ShowArea(agent.OldArea))}
	listed := agent.Listed()
	for i, r := range listed {
		lines = append(lines, fmt.Sprintf("%4d  %-9v  %s at %s%s", i+1, r.Change, diff.ShowArea(r.Area), check.ShowPoint(r.At), wayWords[r.Change][r.Way]))
	}
	if rest := len(agent.Regions) - len(listed); rest > 0 {
		lines = append(lines, fmt.Sprintf("      and %s, which --json lists", english.Count(rest, "smaller region")))
	}
	return lines
}
