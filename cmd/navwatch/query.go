package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"navwatch/internal/query"
	"navwatch/navmesh"
)

func (a *app) queryCommand() *cobra.Command {
	flags := &navmeshFlags{}
	cmd := &cobra.Command{
		Use:   "query",
		Short: "Ask the built navmesh for a nearest point or a path",
		Long: `Ask the built navmesh for a nearest point or a path. Queries never build.

A point is written x,y,z, in the level's units and along the manifest's axes.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usageError(cmd, "unknown query %q; choose nearest, path or batch", args[0])
			}
			return usageError(cmd, "no query is named; choose nearest, path or batch")
		},
	}
	flags.register(cmd)
	cmd.AddCommand(a.nearestCommand(flags), a.pathCommand(flags), a.batchCommand(flags))
	return cmd
}

func (a *app) nearestCommand(flags *navmeshFlags) *cobra.Command {
	request := query.Request{Op: query.OpNearest}
	cmd := &cobra.Command{
		Use:     "nearest --at x,y,z",
		Short:   "Find the closest point of the navmesh",
		Long:    "Find the closest point of the navmesh. Exits with 1 if there is none within the extents.",
		Example: "  navwatch query nearest --at -3,0,4.5",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.ask(*flags, request) },
	}
	requirePoint(cmd, "at", "the point to look around", &request.At)
	allowExtents(cmd, &request)
	return cmd
}

func (a *app) pathCommand(flags *navmeshFlags) *cobra.Command {
	request := query.Request{Op: query.OpPath}
	cmd := &cobra.Command{
		Use:     "path --from x,y,z --to x,y,z",
		Short:   "Find the shortest path",
		Long:    "Find the path that is shortest in plan view. Exits with 1 unless it reaches the goal.",
		Example: "  navwatch query path --from -3,0,4.5 --to 10,3,2",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.ask(*flags, request) },
	}
	requirePoint(cmd, "from", "the start", &request.From)
	requirePoint(cmd, "to", "the goal", &request.To)
	allowExtents(cmd, &request)
	return cmd
}

func (a *app) batchCommand(flags *navmeshFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "batch",
		Short: "Answer one JSON request a line from standard input",
		Long: `Answer one JSON request a line from standard input, with one JSON answer a line:

  {"op":"nearest","at":[x,y,z]}
  {"op":"path","from":[x,y,z],"to":[x,y,z]}

A request may also have "extents", "agent", and an "id" that its answer repeats.
A bad request gets {"error":"..."}, and the batch goes on. Exits with 0 whatever the answers.`,
		Example: "  navwatch query batch < requests.jsonl > answers.jsonl",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			service, err := a.queryService(*flags)
			if err != nil {
				return err
			}
			return service.Batch(cmd.Context(), a.stdin, a.stdout)
		},
	}
}

func (a *app) queryService(flags navmeshFlags) (*query.Service, error) {
	s, _, err := a.openStore(flags)
	if err != nil {
		return nil, err
	}
	return query.NewService(s, flags.agent)
}

// ask answers one request and prints the answer.
func (a *app) ask(flags navmeshFlags, request query.Request) error {
	service, err := a.queryService(flags)
	if err != nil {
		return err
	}
	answer := service.Answer(request)
	if a.json {
		err = a.printJSON(answer)
	} else {
		err = a.printf("%s\n", describeAnswer(request, answer))
	}
	if err == nil && !answer.Yes() {
		return errNo
	}
	return err
}

func describeAnswer(request query.Request, answer query.Answer) string {
	const remedy = "; move it, or look further with --extents"
	switch {
	case answer.Nearest != nil && answer.Found:
		return formatPoint(*answer.Point) + " on " + answer.Area
	case answer.Nearest != nil:
		return "no navmesh near the point " + formatPoint(request.At) + remedy
	case answer.Status == navmesh.NoStart:
		return "no navmesh near the start " + formatPoint(request.From) + remedy
	case answer.Status == navmesh.NoEnd:
		return "no navmesh near the goal " + formatPoint(request.To) + remedy
	}
	text := fmt.Sprintf("%s path, length %s", answer.Status, formatNumber(answer.Length))
	if answer.Status == navmesh.Partial {
		text += "; the goal cannot be reached, so it ends as near as it can"
	}
	lines := []string{text}
	for _, p := range answer.Points {
		lines = append(lines, formatPoint(p))
	}
	return strings.Join(lines, "\n  ")
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// formatPoint writes a point as the flags take it.
func formatPoint(p [3]float64) string {
	return formatNumber(p[0]) + "," + formatNumber(p[1]) + "," + formatNumber(p[2])
}

// pointFlag is a flag that hands its point to a function, which may refuse it.
type pointFlag func([3]float64) error

func (pointFlag) Type() string { return "x,y,z" }

func (pointFlag) String() string { return "" }

func (f pointFlag) Set(text string) error {
	p, ok := query.ParsePoint(text)
	if !ok {
		return errors.New("write three numbers with commas between, such as -3,0,4.5")
	}
	return f(p)
}

func requirePoint(cmd *cobra.Command, name, usage string, target *[3]float64) {
	cmd.Flags().Var(pointFlag(func(p [3]float64) error {
		*target = p
		return nil
	}), name, usage)
	_ = cmd.MarkFlagRequired(name) // fails only if there is no such flag
}

func allowExtents(cmd *cobra.Command, request *query.Request) {
	cmd.Flags().Var(pointFlag(func(p [3]float64) error {
		if slices.Min(p[:]) < 0 {
			return errors.New("extents are half-sizes, so none may be negative")
		}
		request.Extents = &p
		return nil
	}), "extents", "how far to look for navmesh along each axis (default: 2 across and 4 up and down, for an agent 1.8 tall)")
}
