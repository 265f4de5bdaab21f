package build

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"time"

	"navwatch/internal/bake"
	"navwatch/internal/base/diag"
	"navwatch/internal/check"
	"navwatch/internal/farm"
	"navwatch/internal/source"
	"navwatch/internal/source/convert"
	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/store"
	"navwatch/tiling/tracker"
)

// session builds any number of times, and keeps in memory what lets a build cost only what has changed. All of that
// is a cache: the sources' stamps and the store's decide each time how much of it holds.
type session struct {
	Options
	newTiler  func() tiler
	newLinker func() linker
	store     string
	db        *store.Writer
	level     *tracker.Tracker
	// meshes describes, by agent, the store's current generation. An agent without an entry is compared tile by tile.
	meshes map[string]*meshState
	// repairs and shared are warnings about the store, which wait for a build that succeeds to be reported.
	repairs, shared []diag.Diagnostic
}

func newSession(options Options) *session {
	if options.Jobs <= 0 {
		options.Jobs = runtime.GOMAXPROCS(0)
	}
	if options.Memory <= 0 {
		options.Memory = DefaultMemory
	}
	if options.Progress == nil {
		options.Progress = func(Progress) {}
	}
	return &session{Options: options, newTiler: newTiler, newLinker: newGenerator}
}

// run is one build under way.
type run struct {
	*session
	tracker.Sources
	start time.Time
	// plans has an entry for each agent, as has report.Agents.
	plans []*plan
	tasks []task
	// farm is nil in a local build.
	farm *farm.Farm
	// fresh holds the tiles and links that this run has built, and decoded the stored tiles that it has needed.
	fresh   map[tile.Key]outcome
	decoded map[tile.Key]*tile.Tile
	checks  *check.List
	report  Report
	// overBudget holds warnings about memory, which are no part of the result.
	overBudget []diag.Diagnostic
}

// build brings the store up to date with the listed files; a nil listing is made once the store is ours. After an
// error readers see the generation that they saw before, and the next call takes up the finished work. Full applies
// until a call succeeds. For settled, see [level.Sources].
func (s *session) build(ctx context.Context, m *manifest.Manifest, listing *source.Listing, settled func(source.File) bool) (*Report, error) {
	start := time.Now()
	if s.store != m.Store {
		s.store, s.db = m.Store, store.NewWriter(m.Store)
	}
	if err := s.db.Lock(ctx, s.waiting); err != nil {
		return nil, err
	}
	defer s.db.Unlock()
	r := &run{session: s, start: start, Sources: tracker.Sources{Manifest: m, Listing: listing, Settled: settled}}
	r.fresh, r.decoded = map[tile.Key]outcome{}, map[tile.Key]*tile.Tile{}
	leave, err := r.joinFarm(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	seconds := &r.report.Seconds
	for _, stage := range []struct {
		run     func(context.Context) error
		seconds *float64
	}{
		{r.load, &seconds.Load}, {r.buildTiles, &seconds.Tiles}, {r.generateLinks, &seconds.Tiles},
		{r.releaseLevel, &seconds.Commit}, {r.commit, &seconds.Commit},
	} {
		began := time.Now()
		if err := stage.run(ctx); err != nil {
			if r.level != nil {
				r.level.Release()
			}
			return nil, err
		}
		*stage.seconds = math.Round((*stage.seconds+secondsSince(began))*1e6) / 1e6
	}
	r.runChecks(ctx)
	s.Full, s.repairs, s.shared = false, nil, nil
	seconds.Total = secondsSince(start)
	report := r.report // a pointer into r would keep the session alive
	return &report, nil
}

func (s *session) waiting(holder string) { s.Progress(Progress{Stage: Waiting, Holder: holder}) }

func secondsSince(start time.Time) float64 { return float64(time.Since(start).Microseconds()) / 1e6 }

// load finds out which tiles are dirty, and reads the geometry of those that must be built.
func (r *run) load(ctx context.Context) error {
	r.Progress(Progress{Stage: Loading})
	if err := r.openAndRead(ctx); err != nil {
		return err
	}
	r.checks = check.NewList(r.Manifest, r.level.Markup().Markers)
	for i, agent := range r.Manifest.Agents {
		p := newPlan(agent, r.level.AgentGrid(i), r.db.Current(), r.meshes[agent.Name], r.Full)
		if err := p.takeRules(r.Manifest, agent, r.level.Markup().Links, r.checks); err != nil {
			return err
		}
		r.plans = append(r.plans, p)
	}
	return r.chooseTasks(ctx)
}

// openAndRead reads the store, unless it is as this session left it, and then what it does not know of the sources.
func (r *run) openAndRead(ctx context.Context) error {
	if !r.db.Stale() {
		return r.readSources(ctx)
	}
	r.meshes = nil
	repairs, err := r.db.Load(ctx)
	r.repairs = append(r.repairs, repairs...)
	if err != nil {
		return err
	}
	r.shared = checkOwner(r.Manifest, r.db.Summaries()[ownerSummary])
	if r.level == nil && !r.Full {
		r.level = tracker.Restore(bake.Traits, r.db.Summaries())
	} else {
		r.level = cmp.Or(r.level, tracker.New(bake.Traits))
		r.level.Rebase(r.db.Summaries())
	}
	return r.readSources(ctx)
}

func (r *run) readSources(ctx context.Context) error {
	if r.Full {
		convert.CacheOf(r.store).Clear()
	}
	r.limitLevel()
	return updateLevel(ctx, r.level, r.Sources, r.Jobs)
}

// updateLevel lists the sources if need be. It reports the faults of all of them at once.
func updateLevel(ctx context.Context, l *tracker.Tracker, sources tracker.Sources, jobs int) error {
	if sources.Listing != nil {
		return l.Update(ctx, sources, jobs)
	}
	var listErr error
	if sources.Listing, listErr = source.List(sources.Manifest); listErr != nil {
		return errors.Join(listErr, l.Blank().Update(ctx, sources, jobs))
	}
	return l.Update(ctx, sources, jobs)
}
