package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"navwatch/internal/base/diag"
	"navwatch/internal/tool/explain"
	"navwatch/manifest"
)

func (a *app) explainCommand() *cobra.Command {
	var at, to [3]float64
	var agent string
	var method manifest.Method
	cmd := &cobra.Command{
		Use:   "explain --at x,y,z [--to x,y,z]",
		Short: "Say why a point is not walkable, or why two are not connected",
		Long: `Explain says why a point is or is not walkable, and which object causes that. With --to, it finds the way over the
level's surfaces that comes nearest to being walkable, and says what blocks it.

It reads the manifest's sources, and writes nothing. The exit code is 1 if the point is not walkable, or there is no way.`,
		Example: "  navwatch explain --at -11,0,13\n  navwatch explain --at 0,0,16 --to 15,5.5,-9",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			m, err := a.loadManifest()
			if err != nil {
				return err
			}
			e, err := explain.New(cmd.Context(), m.WithMethod(method))
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("to") {
				s, err := e.Between(cmd.Context(), agent, at, to)
				if err != nil {
					return err
				}
				return a.printExplanation(s, describeSeparation(s), s.Connected, s.From.Stale || s.To.Stale)
			}
			answer, err := e.At(cmd.Context(), agent, at)
			if err != nil {
				return err
			}
			text := answer.Message
			if !answer.Walkable {
				text = "not walkable: " + text
			}
			return a.printExplanation(answer, text, answer.Walkable, answer.Stale)
		},
	}
	requirePoint(cmd, "at", "the point, on or a little above the surface in question", &at)
	cmd.Flags().Var(pointFlag(&to), "to", "a second point, to which there should be a way")
	cmd.Flags().StringVar(&agent, "agent", "", "explain for the agent with this `NAME` (default: the first)")
	registerMethod(cmd, &method)
	return cmd
}

func describeSeparation(s *explain.Separation) string {
	if s.Closest == nil {
		return s.Message
	}
	return fmt.Sprintf("not connected: the likeliest way leaves the navmesh for %s, from %s to %s\nbetween them: %s",
		formatNumber(s.Gap), formatPoint(s.Closest[0]), formatPoint(s.Closest[1]), s.Message)
}

func (a *app) printExplanation(result any, text string, yes, stale bool) error {
	if stale {
		a.warn(diag.New("store_stale",
			`the store is behind the level, so the answer may be wrong about islands and unreached ground; run "navwatch build", `+
				`or give the --method that it was built by`))
	}
	return a.printAnswer(yes, result, text)
}
