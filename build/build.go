// Package build brings a store up to date with a manifest.
//
// [Run] reads the sources that have changed, builds in parallel the tiles whose keys the store does not hold,
// stitches them, and publishes the result as one generation. The result equals a clean build byte for byte, whatever
// the store held before.
//
// A build is a row of stages: load the level, plan each agent's changes, build tiles, generate links, stitch, publish
// and check. Exports and hooks follow once the store is unlocked.
//
// Finished tiles are stored as the build goes, so one that is cancelled or killed loses little and leaves the last
// generation whole. Builds of one store take turns, across processes too; readers may run at any time.
package build

import (
	"context"
	"io"
	"slices"

	"navwatch/internal/base/diag"
	"navwatch/internal/source"
	"navwatch/manifest"
)

// Options change how a build runs, never its result. The zero value suits most uses.
type Options struct {
	// Jobs limits how many cores are used. Zero or less means all.
	Jobs int
	// Memory is the budget in bytes. Geometry that does not fit waits in a temporary file beside the store. Zero or
	// less means [DefaultMemory]. A third is left for garbage, but the collector is not told: see
	// [runtime/debug.SetMemoryLimit].
	Memory int64
	// Full builds every tile, trusting nothing in the store.
	Full bool
	// Farm, if set, is the URL of a NATS server. Tiles then come from its team cache, or else from its workers.
	// Credentials are in the URL or in the NATS_* variables of the environment, and no error holds them.
	Farm string
	// Progress, if set, is called on the goroutine of [Run]: at each stage, and several times a second while tiles
	// are built.
	Progress func(Progress)
	// NoHooks leaves out the manifest's hooks. The next build that has them runs on_build if it has missed a change.
	NoHooks bool
	// HookOutput takes what the manifest's hooks print. Nil means standard error.
	HookOutput io.Writer
}

// Progress says how far a build is.
type Progress struct {
	Stage Stage
	// Done and Total count the tiles to work on, during [Building] and [Linking].
	Done, Total int
	// Holder describes the process that has the store, during [Waiting]. It may be empty.
	Holder string
	// Converting names a file that Blender or another converter is working on, during [Loading].
	Converting string
	// Warning is set, early in a long [Loading] or [Building], for a warning about the level: it may be the reason why
	// the stage is long. Both stages may give the same warning, and the report has it too, unless it is
	// of a save that the build has waited for.
	Warning *manifest.Diagnostic
}

// Stage is a part of a build.
type Stage string

// The stages, in order.
const (
	Waiting    Stage = "waiting" // only if another build holds the store
	Loading    Stage = "loading"
	Building   Stage = "building" // only if there are tiles to build
	Linking    Stage = "linking"  // only if there are drops and jumps to generate; once for each such agent
	Committing Stage = "committing"
)

// Run builds the navmesh of each of the manifest's agents, and publishes them unless nothing has changed. It then
// evaluates the markers and routes, brings the manifest's exports up to date and runs its hooks. A marker, a route or a
// hook that fails is a warning.
//
// The error is the context's, or holds the problems that [manifest.Diagnostics] lists. If the navmesh was stored and only
// an export failed, there is a report too. Otherwise readers still see the generation that they saw before.
func Run(ctx context.Context, m *manifest.Manifest, options Options) (*Report, error) {
	if err := checkManifest(m); err != nil {
		return nil, err
	}
	s := newSession(options)
	report, err := s.buildOnce(ctx, m, nil)
	if ctx.Err() != nil && err != nil {
		return nil, err
	}
	return s.postBuild(ctx, m, report, err)
}

// RunInto makes a full build of the manifest in the store at path. It neither reads nor writes the manifest's own store
// or conversions, writes no export and runs no hook. Of the options, Full, NoHooks and HookOutput do not apply.
func RunInto(ctx context.Context, m *manifest.Manifest, path string, options Options) (*Report, error) {
	if err := checkManifest(m); err != nil {
		return nil, err
	}
	listing, err := source.List(m) // under the manifest as it is, so that globs pass over its store and exports
	if err != nil {
		return nil, err
	}
	listing.ConvertBeside(path)
	elsewhere := *m
	elsewhere.Store, options.Full = path, true
	return newSession(options).buildOnce(ctx, &elsewhere, listing)
}

// checkManifest refuses what [manifest.Load] cannot return: a manifest put together by hand, or given an unknown method.
func checkManifest(m *manifest.Manifest) error {
	lacksDefaults := func(a manifest.Agent) bool { return a.Method == "" || a.TileVoxels <= 0 }
	if m == nil || len(m.Agents) == 0 || slices.ContainsFunc(m.Agents, lacksDefaults) {
		return diag.New("bad_value", "the manifest lacks its defaults; get it from manifest.Load")
	}
	for _, agent := range m.Agents {
		if err := agent.Method.Check(); err != nil {
			return err
		}
	}
	return nil
}
