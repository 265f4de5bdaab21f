// Package build brings a store up to date with a manifest.
//
// [Run] reads the sources, cuts them into tiles, builds in parallel those whose keys the store does not hold,
// stitches them, and publishes the result as one generation. The result equals a clean build byte for byte, whatever
// the store held before.
//
// Finished tiles are stored as the build goes, so one that is cancelled or killed loses little and leaves the last
// generation whole. Builds of one store take turns, across processes too; readers may run at any time.
package build

import (
	"context"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"navwatch/internal/diag"
	"navwatch/internal/scene"
	"navwatch/internal/tiledb"
	"navwatch/manifest"
	"navwatch/tiling"
)

// Options change how a build runs, never its result. The zero value suits most uses.
type Options struct {
	// Jobs limits how many cores are used. Zero or less means all.
	Jobs int
	// Full builds every tile, trusting nothing in the store.
	Full bool
	// Progress, if set, is called on the goroutine of [Run]: at each stage, and some times a second while tiles
	// are built.
	Progress func(Progress)
}

// Progress says how far a build is.
type Progress struct {
	Stage Stage
	// Done and Total count the tiles to build, during [Building].
	Done, Total int
}

// Stage is a part of a build.
type Stage string

// The stages, in order.
const (
	Waiting    Stage = "waiting" // only if another build holds the store
	Loading    Stage = "loading"
	Building   Stage = "building" // only if there are tiles to build
	Committing Stage = "committing"
)

// run is one build under way.
type run struct {
	Options
	manifest  *manifest.Manifest
	newMethod func() method
	db        *tiledb.Writer
	// plans has an entry for each agent, as has report.Agents.
	plans []*tiling.Plan
	next  tiledb.Generation
	// fresh holds the tiles that this run has built.
	fresh  map[tiledb.Key]outcome
	report Report
}

// Run builds the navmesh of each of the manifest's agents, and publishes them unless nothing has changed.
//
// The error is the context's, or holds a [manifest.Diagnostic] for each fault. After any error, readers still see
// the generation that they saw before.
func Run(ctx context.Context, m *manifest.Manifest, options Options) (*Report, error) {
	return runWith(ctx, m, options, newVoxelMethod)
}

func runWith(ctx context.Context, m *manifest.Manifest, options Options, newMethod func() method) (*Report, error) {
	r := &run{Options: options, manifest: m, newMethod: newMethod, fresh: map[tiledb.Key]outcome{}}
	if r.Jobs <= 0 {
		r.Jobs = runtime.GOMAXPROCS(0)
	}
	if r.Progress == nil {
		r.Progress = func(Progress) {}
	}
	start := time.Now()
	// The lock comes before the sources are read, or a build that had waited would publish a stale level.
	db, err := tiledb.Lock(ctx, m.Store, func() { r.Progress(Progress{Stage: Waiting}) })
	if err != nil {
		return nil, err
	}
	defer db.Close()
	r.db = db
	seconds := &r.report.Seconds
	for _, stage := range []struct {
		run     func(context.Context) error
		seconds *float64
	}{{r.load, &seconds.Load}, {r.buildTiles, &seconds.Tiles}, {r.commit, &seconds.Commit}} {
		began := time.Now()
		if err := stage.run(ctx); err != nil {
			return nil, err
		}
		*stage.seconds = secondsSince(began)
	}
	seconds.Total = secondsSince(start)
	report := r.report // a pointer into r would keep the plans alive
	return &report, nil
}

func secondsSince(start time.Time) float64 { return float64(time.Since(start).Microseconds()) / 1e6 }

// load reads the store while it reads and plans the level.
func (r *run) load(ctx context.Context) error {
	r.Progress(Progress{Stage: Loading})
	r.report.Warnings = []diag.Diagnostic{}
	var repairs []diag.Diagnostic
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		repairs, err = r.db.Load(ctx)
		return err
	})
	group.Go(func() error { return r.plan(ctx) })
	err := group.Wait()
	r.warn(repairs...)
	return err
}

func (r *run) plan(ctx context.Context) error {
	level, err := scene.Load(ctx, r.manifest, r.Jobs)
	if err != nil {
		return err
	}
	r.next.Frame = level.Frame
	r.report.Triangles = level.Triangles
	if !level.Box.Empty() {
		box := level.Frame.BoxOut(level.Box)
		r.report.Bounds = &[2][3]float64{box.Min, box.Max}
	}
	r.warn(r.manifest.Warnings...)
	r.warn(level.Warnings...)
	for _, agent := range r.manifest.Agents {
		plan, err := tiling.New(ctx, level, agent, r.Jobs)
		if err != nil {
			return err
		}
		r.plans = append(r.plans, plan)
		r.report.Agents = append(r.report.Agents, AgentReport{Name: agent.Name})
		r.warn(plan.Warnings...)
	}
	return nil
}

// warn adds warnings to the report, each once, however many agents or placements raise it.
func (r *run) warn(warnings ...diag.Diagnostic) {
	for _, warning := range warnings {
		if !slices.Contains(r.report.Warnings, warning) {
			r.report.Warnings = append(r.report.Warnings, warning)
		}
	}
}
