package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"navwatch/internal/base/atomicfile"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/english"
	"navwatch/internal/tool/diff"
)

func (a *app) diffCommand() *cobra.Command {
	var agent, png string
	var tolerance float64
	var failOn []diff.Change
	cmd := &cobra.Command{
		Use:   "diff OLD.db NEW.db",
		Short: "Say how the ground differs between two navmeshes",
		Long: `Diff compares two stores, agent by agent: ground that was lost, gained or repainted, and regions that were cut off
or joined. It compares the ground, so other polygons or tiles for the same floor are no difference.

The exit code is 0 if the ground is the same, and 1 if it differs. With --fail-on, only those changes give 1.`,
		Example:           "  navwatch export -o yesterday.db\n  navwatch diff yesterday.db .navwatch/tiles.db --png changes.png --fail-on cut_off,lost",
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
				lines = append(lines, agent.Lines()...)
			}
			return a.printAnswer(result.Same || failOn != nil && !result.Has(failOn), result, lines...)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&agent, "agent", "", "compare only the navmesh of the agent with this `NAME` (default: all)")
	flags.StringVar(&png, "png", "", "draw the first agent that differs in this `FILE`")
	flags.Var(parsed(&failOn, "changes", parseChanges), "fail-on", "exit with code 1 only for these `CHANGES`, such as cut_off,lost (default: any)")
	flags.Float64Var(&tolerance, "tolerance", 0, "take ground that has moved by at most this `LENGTH` for the same (default: about 1.5 voxels)")
	return cmd
}

func parseChanges(text string) (changes []diff.Change, err error) {
	for word := range strings.SplitSeq(text, ",") {
		change := diff.Change(strings.TrimSpace(word))
		if !slices.Contains(diff.Changes, change) {
			return nil, fmt.Errorf("choose from %s, with commas between", english.Quoted(diff.Changes))
		}
		changes = append(changes, change)
	}
	return changes, nil
}
