package main

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"navwatch/internal/base/diag"
	"navwatch/internal/serve/api"
	"navwatch/navmesh"
)

// question is a query's command, and the request that its flags fill in.
type question struct {
	*cobra.Command
	api.Request
}

func (a *app) queryCommand() *cobra.Command {
	flags := &navmeshFlags{}
	cmd := &cobra.Command{
		Use:   "query",
		Short: "Ask the built navmesh for points, paths and tiles",
		Long: `Ask the built navmesh for points, paths and tiles. Queries never build, and read only the tiles that they need.

A point is written x,y,z, in the level's units and along the manifest's axes.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			var names []string
			for _, sub := range cmd.Commands() {
				names = append(names, sub.Name())
			}
			if len(args) > 0 {
				return usageError(cmd, "unknown query %q; choose from %s", args[0], strings.Join(names, ", "))
			}
			return usageError(cmd, "no query is named; choose from %s", strings.Join(names, ", "))
		},
	}
	flags.register(cmd)
	add := func(sub *cobra.Command, flagSets ...func(*question)) {
		q := &question{sub, api.Request{Op: sub.Name()}}
		for _, register := range flagSets {
			register(q)
		}
		sub.Args = cobra.NoArgs
		sub.RunE = func(cmd *cobra.Command, _ []string) error { return a.ask(cmd.Context(), *flags, q.Request) }
		cmd.AddCommand(sub)
	}
	add(&cobra.Command{
		Use:     "nearest --at x,y,z",
		Short:   "Find the closest point of the navmesh",
		Long:    "Find the closest point of the navmesh. Exits with 1 if there is none within the extents.",
		Example: "  navwatch query nearest --at -3,0,4.5",
	}, requireAt("the point to look around"), allowFilter, allowExtents, allowIsland)
	add(&cobra.Command{
		Use:     "ground --at x,y,z",
		Short:   "List every floor above and below a point",
		Long:    "List every floor straight above and below a point, lowest first. Exits with 1 if there is none.",
		Example: "  navwatch query ground --at -3,0,4.5",
	}, requireAt("a point of the vertical line to look along"), allowFilter)
	add(&cobra.Command{
		Use:   "path --from x,y,z --to x,y,z",
		Short: "Find the cheapest path",
		Long: `Find the cheapest path, by the costs of the areas that it crosses and through any links. With equal costs that is the
shortest seen from above. With several goals, it leads to the cheapest. Exits with 1 unless it reaches a goal.`,
		Example: "  navwatch query path --from -3,0,4.5 --to 10,3,2\n  navwatch query path --from -3,0,4.5 --to 10,3,2 --cost road=0.5 --avoid water",
	}, requireGoals, allowExtents, allowFilter, allowPathOptions, allowLimits)
	add(&cobra.Command{
		Use:     "raycast --from x,y,z --to x,y,z",
		Short:   "Say whether the agent can walk straight to a point",
		Long:    "Say whether the agent can walk straight to a point, and if not, where it stops. Exits with 1 unless the way is clear.",
		Example: "  navwatch query raycast --from -3,0,4.5 --to 10,0,2",
	}, requireEnds, allowExtents, allowFilter)
	add(&cobra.Command{
		Use:     "island --at x,y,z",
		Short:   "Name the island that a point is on",
		Long:    "Name the island at the closest point of the navmesh. Within one, paths lead both ways. Exits with 1 if there is no such point.",
		Example: "  navwatch query island --at -3,0,4.5",
	}, requireAt("the point to look around"), allowExtents, allowFilter)
	add(&cobra.Command{
		Use:     "connected --from x,y,z --to x,y,z",
		Short:   "Say whether a path exists, without finding it",
		Long:    "Say whether a path leads from one point to another, without finding it. Exits with 1 if none does.",
		Example: "  navwatch query connected --from -3,0,4.5 --to 10,3,2",
	}, requireEnds, allowExtents, allowFilter)
	add(&cobra.Command{
		Use:     "valid --point x,y,z --point x,y,z...",
		Short:   "Say whether a path can still be followed",
		Long:    "Say whether a straight walk or an open link leads from each point of a path to the next. Exits with 1 if not.",
		Example: "  navwatch query valid --point -3,0,4.5 --point 2,0,4 --point 10,3,2",
	}, requirePoints, allowFilter)
	add(&cobra.Command{
		Use:   "random [--near x,y,z --radius R]",
		Short: "Pick a point of the navmesh, uniformly by area",
		Long: `Pick a point of the navmesh, uniformly by area. With --near, pick one within the sphere that can be reached from
its centre. Exits with 1 if there is none.`,
		Example: "  navwatch query random\n  navwatch query random --near -3,0,4.5 --radius 10 --seed 7",
	}, allowSphere, allowFilter, allowSeed)
	add(&cobra.Command{
		Use:     "tiles [--near x,y,z --radius R]",
		Short:   "List the tiles",
		Long:    "List the tiles that have a navmesh. With --near, list those whose navmesh's box touches the sphere, nearest first.",
		Example: "  navwatch query tiles\n  navwatch query tiles --near -3,0,4.5 --radius 50",
	}, allowSphere)
	add(&cobra.Command{
		Use:     "tile --at x,y,z",
		Short:   "Describe one tile",
		Long:    "Describe one tile: its key, sources, polygons, neighbours and build time. Exits with 1 if there is no tile there.",
		Example: "  navwatch query tile --at -3,0,4.5",
	}, requireAt("a point in the tile's column"))
	cmd.AddCommand(a.batchCommand(flags))
	return cmd
}

func allowPathOptions(q *question) {
	q.Flags().BoolVar(&q.FollowGround, "follow-ground", false, "add a point wherever the slope changes")
	q.Flags().Func("cost", "give an area another cost than the manifest's, written `AREA=N`; may be repeated", q.addCost)
}

func (q *question) addCost(text string) error {
	split := strings.LastIndexByte(text, '=') // a name may have one too
	cost, err := strconv.ParseFloat(strings.TrimSpace(text[split+1:]), 64)
	if split <= 0 || err != nil {
		return errors.New("write an area's name and a number, as in water=4")
	}
	if q.Costs == nil {
		q.Costs = map[string]float64{}
	}
	q.Costs[text[:split]] = cost
	return nil
}

func requireAt(usage string) func(*question) {
	return func(q *question) { requirePoint(q.Command, "at", usage, &q.At) }
}

// requireGoals gives the request a list of goals only if there are several.
func requireGoals(q *question) {
	requirePoint(q.Command, "from", "the start", &q.From)
	var goals [][3]float64
	q.requireEach("to", "the goal `x,y,z`; may be repeated", func(goal [3]float64) {
		if q.To, goals = goal, append(goals, goal); len(goals) > 1 {
			q.Goals = goals
		}
	})
}

func requirePoints(q *question) {
	q.requireEach("point", "the path's next point `x,y,z`; may be repeated", func(p [3]float64) { q.Points = append(q.Points, p) })
}

// requireEach adds a flag that gives a point each time.
func (q *question) requireEach(name, usage string, add func([3]float64)) {
	q.Flags().Var(parsed(new(*[3]float64), "x,y,z", func(text string) (*[3]float64, error) {
		p, err := parsePoint(text)
		if err == nil {
			add(*p)
		}
		return p, err
	}), name, usage)
	_ = q.MarkFlagRequired(name) // fails only if there is no such flag
}

func allowLimits(q *question) {
	q.Flags().Func("max-work", "give a partial path after crossing about `N` polygons (default: no limit)", func(text string) (err error) {
		if q.MaxWork, err = strconv.Atoi(text); err != nil || q.MaxWork <= 0 {
			return errors.New("write a whole number above 0")
		}
		return nil
	})
	q.Flags().Func("max-length", "give a partial path rather than one longer than `L` (default: no limit)", func(text string) (err error) {
		if q.MaxLength, err = strconv.ParseFloat(text, 64); err != nil || !(q.MaxLength > 0) {
			return errors.New("write a number above 0")
		}
		return nil
	})
}

func allowIsland(q *question) {
	q.Flags().Func("island", "look only on the island of this `NAME`", func(text string) error {
		if q.Island = text; !api.IsIslandName(text) {
			return errors.New("write the name that query island gives, as in 1,-2,0")
		}
		return nil
	})
}

func requireEnds(q *question) {
	requirePoint(q.Command, "from", "the start", &q.From)
	requirePoint(q.Command, "to", "the goal", &q.To)
}

func allowSeed(q *question) {
	q.Flags().Func("seed", "pick the same point for the same `N` and navmesh (default: any)", func(text string) error {
		seed, err := strconv.ParseUint(text, 10, 64)
		q.Seed = &seed
		if err != nil {
			return errors.New("write a whole number that is not negative")
		}
		return nil
	})
}

func allowFilter(q *question) {
	q.Flags().StringArrayVar(&q.Avoid, "avoid", nil, "treat the ground of an `AREA` as absent; may be repeated")
	q.Flags().StringArrayVar(&q.Closed, "closed", nil, "close the doors and links of a `NAME`; may be repeated")
	q.Flags().Func("obstacle", "cut a shape out of the navmesh, written as `JSON` with the keys of a [[volume]]; may be repeated", q.addObstacle)
}

func (q *question) addObstacle(text string) error {
	var obstacle navmesh.Obstacle
	if problem := api.DecodeObstacle([]byte(text), &obstacle); problem != "" {
		return errors.New("it " + problem)
	}
	q.Obstacles = append(q.Obstacles, obstacle)
	return nil
}

func allowExtents(q *question) {
	q.Flags().Var(parsed(&q.Extents, "x,y,z", func(text string) (*[3]float64, error) {
		p, err := parsePoint(text)
		if err == nil && slices.Min(p[:]) < 0 {
			err = errors.New("extents are half-sizes, so none may be negative")
		}
		return p, err
	}), "extents", "how far to look for navmesh along each axis (default: 2 across and 4 up and down, for an agent 1.8 tall)")
}

func allowSphere(q *question) {
	q.Flags().Var(parsed(&q.Near, "x,y,z", parsePoint), "near", "the sphere's centre")
	q.Flags().Func("radius", "the sphere's radius `R`", func(text string) error {
		radius, err := strconv.ParseFloat(text, 64)
		q.Radius = &radius
		if err != nil || !(radius >= 0 && radius <= math.MaxFloat64) {
			return errors.New("write a number that is not negative")
		}
		return nil
	})
	q.MarkFlagsRequiredTogether("near", "radius")
}

func (a *app) batchCommand(flags *navmeshFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "batch",
		Short: "Answer one JSON request a line from standard input",
		Long: `Answer one JSON request a line from standard input, with one JSON answer a line:

  {"op":"nearest","at":[x,y,z]}
  {"op":"path","from":[x,y,z],"to":[x,y,z],"follow_ground":true}
  {"op":"path","from":[x,y,z],"to":[x,y,z],"costs":{"road":0.5},"avoid":["water"]}
  {"op":"path","from":[x,y,z],"to":[x,y,z],"closed":["Gate"],"obstacles":[{"shape":"box","center":[x,y,z],"size":[1,2,1]}]}
  {"op":"tiles","near":[x,y,z],"radius":50}

"op" names any other query, and the fields are its flags. A request may also have "agent", and an "id" that its
answer repeats. A bad request gets {"error":"..."}, and the batch goes on. Exits with 0 whatever the answers.

A batch that stays open answers from the latest build.`,
		Example: "  navwatch query batch < requests.jsonl > answers.jsonl",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, _, err := a.openStore(*flags)
			if err != nil {
				return err
			}
			service, err := api.NewService(s, flags.agent)
			if err != nil {
				return err
			}
			return service.Batch(cmd.Context(), a.stdin, a.stdout, func(err error) {
				a.warn(diag.New("store_unreadable", "the last navmesh still answers, but no later one: %v", err))
			})
		},
	}
	a.registerProfile(cmd)
	return cmd
}

// ask answers one request and prints the answer.
func (a *app) ask(ctx context.Context, flags navmeshFlags, request api.Request) error {
	s, _, err := a.openStore(flags)
	if err != nil {
		return err
	}
	request.Agent = flags.agent
	answer, err := api.Once(ctx, s, request)
	if err != nil {
		return err
	}
	a.warnIfFar("start", request.From, answer.Start)
	if answer.GoalIndex != nil {
		request.To = request.Goals[*answer.GoalIndex]
	}
	a.warnIfFar("goal", request.To, answer.Goal)
	return a.printAnswer(answer.Yes(), answer, describeAnswer(request, answer))
}

// warnIfFar says that an answer is for another place than the one that was asked about.
func (a *app) warnIfFar(end string, given [3]float64, used *api.Snap) {
	if used != nil && used.Far {
		a.warn(diag.New("end_moved", "the %s %s is off the navmesh, so the answer is for %s, which is %s away; move it, or look less far with --extents",
			end, formatPoint(given), formatPoint(used.Point), formatNumber(used.Distance)))
	}
}
