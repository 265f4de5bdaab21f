// Bench measures navwatch beside Recast, and prints the figures as Markdown tables. "make bench" builds and runs it;
// see README.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const usage = `usage: make bench BENCH='[TRIAL...] [FLAG...]' [SIZE=METRES]

Trials (default: build jobs edits obstacles crowds):
  build      speed and quality on the town, by each method and by Recast
  jobs       one job against --jobs, for both programs
  edits      from a save to the stored navmesh
  obstacles  adding and moving one, beside DetourTileCache
  crowds     from 72 to 10,000 agents, beside DetourCrowd
  large      a large town within a memory budget
  FILE.obj   as build, on a level of your own with Y up

Flags:
`

var defaultTrials = []string{"build", "jobs", "edits", "obstacles", "crowds"}

// options hold the command line's trials and flags.
type options struct {
	settings
	trials, methods   []string
	size, largeSize   int
	runs, jobs, saves int
	speedOnly         bool
	memory            string
	navwatch, towns   string
}

// bench is one run of the benchmark.
type bench struct {
	options
	// tools is the folder of worldgen, judge and recast-peer, and scratch the temporary folder of the projects.
	tools, scratch string
	out            io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	o, err := parseOptions(args, os.Stdout)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	b := &bench{options: o, tools: filepath.Dir(self), out: os.Stdout}
	if b.scratch, err = os.MkdirTemp("", "navwatch-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := b.printMachine(ctx); err != nil {
		return err
	}
	named := map[string]func(context.Context) error{
		"build": b.buildTrial, "jobs": b.jobsTrial, "edits": b.editsTrial, "obstacles": b.obstaclesTrial,
		"crowds": b.crowdsTrial, "large": b.largeTrial,
	}
	for _, name := range b.trials {
		if trial := named[name]; trial != nil {
			err = trial(ctx)
		} else {
			err = b.compare(ctx, filepath.Base(name), name, "")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// parseOptions takes trials and flags in any order.
func parseOptions(args []string, help io.Writer) (options, error) {
	var o options
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.IntVar(&o.size, "size", 512, "the town's side in `metres`, a multiple of 64")
	flags.IntVar(&o.largeSize, "large-size", 2048, "the large town's side in `metres`")
	flags.IntVar(&o.runs, "runs", 5, "time `N` runs; a level that builds in milliseconds needs 50 or so")
	flags.IntVar(&o.jobs, "jobs", 2, "build with `N` jobs")
	flags.IntVar(&o.saves, "saves", 10, "take the median of `N` saves")
	methods := flags.String("methods", "voxels,bsp", "compare these `methods` with Recast")
	flags.BoolVar(&o.speedOnly, "speed-only", false, "do not judge quality")
	flags.StringVar(&o.memory, "memory", "400MB", "the large town's `budget`")
	flags.StringVar(&o.navwatch, "navwatch", "bin/navwatch", "measure this `program`")
	flags.StringVar(&o.towns, "towns", "out/bench", "keep the generated towns in this `folder`")
	for _, s := range o.list() {
		flags.Float64Var(s.value, s.flag(), s.standard, "the manifest's "+s.key+", for both programs")
	}
	for len(args) > 0 {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			fmt.Fprint(help, usage)
			flags.SetOutput(help)
			flags.PrintDefaults()
			return o, err
		} else if err != nil {
			return o, fmt.Errorf("%w; see --help", err)
		}
		args = flags.Args()
		if len(args) > 0 {
			o.trials, args = append(o.trials, args[0]), args[1:]
		}
	}
	if len(o.trials) == 0 {
		o.trials = defaultTrials
	}
	// Linux counts this process's peak memory in each child's peak, and other trials hold whole levels.
	if i := slices.Index(o.trials, "large"); i > 0 {
		o.trials = slices.Concat([]string{"large"}, o.trials[:i], o.trials[i+1:])
	}
	o.methods = strings.Split(*methods, ",")
	return o, o.validate()
}

func (o *options) validate() error {
	for _, trial := range o.trials {
		if strings.EqualFold(filepath.Ext(trial), ".obj") {
			if _, err := os.Stat(trial); err != nil {
				return err
			}
		} else if trial != "large" && !slices.Contains(defaultTrials, trial) {
			return fmt.Errorf("%q is no trial: choose from build, jobs, edits, obstacles, crowds and large, or name an .obj file", trial)
		}
	}
	for _, method := range o.methods {
		if method != "voxels" && method != "bsp" {
			return fmt.Errorf("%q is no method: choose from voxels and bsp", method)
		}
	}
	switch {
	case min(o.size, o.largeSize) < chunkSize || o.size%chunkSize != 0 || o.largeSize%chunkSize != 0:
		return fmt.Errorf("a town's size must be a multiple of %d, such as 256", chunkSize)
	case min(o.runs, o.jobs, o.saves) < 1:
		return errors.New("--runs, --jobs and --saves must be 1 or more")
	}
	return nil
}
