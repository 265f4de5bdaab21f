package build

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"navwatch/internal/bake"
	"navwatch/internal/base/diag"
	"navwatch/internal/config/storepath"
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
	tracker   *tracker.Tracker
	// meshes describes, by agent, the store's current generation. An agent without an entry is compared tile by tile.
	meshes map[string]*meshState
	// repairs are warnings about the store, which wait for a build that succeeds to be reported.
	repairs []diag.Diagnostic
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

// build brings the store up to date with the listed files; a nil listing is made once the store is locked. After an
// error readers see the generation that they saw before, and the next call takes up the finished work. Full applies
// until a call succeeds. For settled, see [tracker.Sources].
func (s *session) build(ctx context.Context, m *manifest.Manifest, listing *source.Listing, settled func(source.File) bool) (report *Report, err error) {
	// The stages name the source of a panic where they know it.
	err = diag.Guard(m.Path, "", func() (err error) {
		report, err = s.buildLocked(convert.Permit(ctx), tracker.Sources{Manifest: m, Listing: listing, Settled: settled})
		return err
	})
	if diag.IsInternal(err) { // what the session remembers may be half changed
		if s.tracker != nil {
			s.tracker.Release()
		}
		s.store, s.tracker, s.meshes = "", nil, nil
	}
	return report, err
}

// buildOnce is a session's only build. Its .blend files share Blenders, which end with it.
func (s *session) buildOnce(ctx context.Context, m *manifest.Manifest, listing *source.Listing) (*Report, error) {
	keeper := convert.NewKeeper(ctx)
	defer keeper.Close()
	return s.build(keeper.In(ctx), m, listing, nil)
}

// buildLocked locks the store, and runs the stages.
func (s *session) buildLocked(ctx context.Context, sources tracker.Sources) (*Report, error) {
	start, m := time.Now(), sources.Manifest
	if s.store != m.Store {
		s.store, s.db = m.Store, store.NewWriter(m.Store)
	}
	if err := s.db.Lock(ctx, s.waiting); err != nil {
		return nil, err
	}
	defer s.db.Unlock()
	c := &cache{db: s.db, path: s.store, full: s.Full, fresh: map[tile.Key]tile.Finished{}, decoded: map[tile.Key]*tile.Tile{}}
	if s.Farm != "" {
		var err error
		if c.farm, err = farm.Dial(ctx, s.Farm, farm.DefaultTimeouts); err != nil {
			return nil, err
		}
		defer c.farm.Close()
	}
	report, err := s.runStages(ctx, sources, c, start)
	if err != nil {
		if s.tracker != nil {
			s.tracker.Release()
		}
		return nil, c.saveAfter(ctx, err)
	}
	s.Full, s.repairs = false, nil
	return report, nil
}

// runStages is the build itself. Tiles and generated links pass from stage to stage in the cache.
func (s *session) runStages(ctx context.Context, sources tracker.Sources, c *cache, start time.Time) (*Report, error) {
	began := time.Now()
	l, err := s.load(ctx, sources)
	if err != nil {
		return nil, err
	}
	plans, err := l.plan(s.db.Current(), s.meshes, s.Full)
	if err != nil {
		return nil, err
	}
	tasks, err := s.prepareTasks(ctx, plans, c)
	if err != nil {
		return nil, err
	}
	seconds := Seconds{Load: secondsSince(began)}

	began = time.Now()
	if err := s.buildTiles(ctx, l, tasks, c); err != nil {
		return nil, err
	}
	for _, p := range plans {
		if err := s.generateLinks(ctx, p, c); err != nil {
			return nil, err
		}
		if err := s.placeEnds(ctx, p, c); err != nil {
			return nil, err
		}
		if err := s.makeDirectory(ctx, p); err != nil {
			return nil, err
		}
	}
	seconds.Tiles = secondsSince(began)

	began = time.Now()
	heaviest := s.releaseGeometry(c)
	s.Progress(Progress{Stage: Committing})
	meshes, summaries, err := s.stitchAndSummarize(l, plans, c)
	if err != nil {
		return nil, err
	}
	report := newReport(l, plans, meshes, s.db.Current(), slices.Concat(s.repairs, s.checkBudget(heaviest, meshes)))
	report.Seconds = seconds
	if err := s.publish(ctx, l, plans, summaries, c, report, start); err != nil {
		return nil, err
	}
	s.meshes = meshes
	report.Seconds.Commit = secondsSince(began)

	report.warn(s.check(ctx, l.checks, report, start)...)
	report.Seconds.Total = secondsSince(start)
	return report, nil
}

func (s *session) waiting(holder string) { s.Progress(Progress{Stage: Waiting, Holder: holder}) }

func secondsSince(start time.Time) float64 { return float64(time.Since(start).Microseconds()) / 1e6 }

// load reads the store, unless it is as this session left it, and then the sources that may have changed.
func (s *session) load(ctx context.Context, sources tracker.Sources) (*level, error) {
	s.Progress(Progress{Stage: Loading})
	if s.db.Stale() {
		s.meshes = nil
		repairs, err := s.db.Load(ctx)
		s.repairs = append(s.repairs, repairs...)
		if err != nil {
			return nil, err
		}
		if s.tracker == nil && !s.Full {
			s.tracker = tracker.Restore(bake.Traits, s.db.Summaries())
		} else {
			s.tracker = cmp.Or(s.tracker, tracker.New(bake.Traits))
			s.tracker.Rebase(s.db.Summaries())
		}
	}
	if err := s.checkOwner(sources.Manifest); err != nil {
		return nil, err
	}
	if sources.Listing == nil {
		sources.Listing = s.listSaved(ctx, sources.Manifest)
	}
	if s.Full {
		source.ForgetConversions(sources.Manifest)
	}
	s.limitGeometry(s.db.UsedBytes())
	if err := s.update(ctx, sources); err != nil {
		return nil, err
	}
	return newLevel(s.tracker, sources.Manifest), nil
}

// checkOwner refuses a store that holds the navmesh of another manifest.
func (s *session) checkOwner(m *manifest.Manifest) error {
	owner := storepath.Owner(m.Store, s.db.Summaries()[storepath.OwnerSummary])
	if owner == "" || storepath.SameFile(owner, m.Place()) {
		return nil
	}
	return diag.New("store_shared", "the store %s holds the navmesh of %s; give each manifest its own, as in "+
		`store = ".navwatch/second.db", or delete the store`, m.Store, owner).In(m.Path, 0)
}
