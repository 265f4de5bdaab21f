package main

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"navwatch/build"
	"navwatch/internal/base/english"
	"navwatch/internal/tool/report"
	"navwatch/manifest"
)

func (a *app) buildCommand() *cobra.Command {
	var options build.Options
	var strict, timings bool
	var page reportFlags
	var method manifest.Method
	cmd := &cobra.Command{
		Use:   "build",
		Short: "Build the tiles that have changed",
		Long: `Build reads the manifest's sources, builds the tiles whose content has changed, and stores the navmesh of every agent.

Ctrl-C keeps the finished tiles and the last complete navmesh; the next build goes on from there.

With --farm, other machines build the tiles; see "navwatch worker --help".`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.checkReportFlags(cmd, page); err != nil {
				return err
			}
			m, err := a.loadManifest()
			if err != nil {
				return a.writePage(cmd.Context(), page, &report.Page{}, err)
			}
			options.Jobs = cmp.Or(options.Jobs, runtime.GOMAXPROCS(0))
			defer delayCollector(min(cmp.Or(options.Memory, build.DefaultMemory), build.DefaultMemory) / 8)()
			progress, clock := a.newProgress(), newStopwatch()
			options.HookOutput = a.stderr
			options.Progress = func(at build.Progress) {
				if at.Done > 0 && at.Done < at.Total { // the build is long enough to save as it goes
					addStoreThread()
				}
				clock.note(at.Stage)
				progress.show(at)
			}
			built, err := build.Run(cmd.Context(), m.WithMethod(method), options)
			progress.clear()
			if timings && built != nil {
				_, _ = fmt.Fprint(a.stderr, clock.timings(built, options.Jobs, clock.seconds())) // no reason to fail a build
			}
			if err := a.writePage(cmd.Context(), page, &report.Page{Build: built, Accept: m.Accept}, err); err != nil {
				return err
			}
			a.printWarnings(built.Warnings)
			if codes := m.Unaccepted(built.Warnings); strict && len(codes) > 0 {
				return a.printAnswer(false, built, buildSummary(built),
					fmt.Sprintf("--strict fails on %s; mend the causes, or list the codes in the manifest's accept", english.Quoted(codes)))
			}
			return a.printAnswer(true, built, buildSummary(built))
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&options.Full, "full", false, "build every tile, trusting nothing in the store")
	flags.BoolVar(&strict, "strict", false, "exit with code 1 if there is a warning that the manifest does not accept")
	page.register(cmd)
	flags.BoolVar(&options.NoHooks, "no-hooks", false, "do not run the manifest's hooks")
	flags.BoolVar(&timings, "timings", false, "also print the time of each stage, on standard error")
	registerJobs(cmd, &options.Jobs)
	cmd.Flags().Var(parsed(&options.Farm, "url", parseFarm), "farm", "get tiles from the team cache and the workers of the NATS server at this `URL`")
	registerMemory(cmd, &options.Memory)
	registerMethod(cmd, &method)
	a.registerProfile(cmd)
	return cmd
}

// addStoreThread gives the store a thread of its own, since Go is slow to hand on the core of a goroutine that waits for the
// disk.
var addStoreThread = sync.OnceFunc(func() { runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1) })

// buildSummary reads like "generation 7: 311 polygons in 48 tiles (2 built, 46 unchanged), 12ms".
func buildSummary(built *build.Report) string {
	work := fmt.Sprintf("%d built", built.Built) + ifAny(built.Cached, "cached") +
		ifAny(built.Tiles-built.Built-built.Cached, "unchanged") + ifAny(built.Removed, "removed")
	agents := ""
	if len(built.Agents) > 1 {
		agents = fmt.Sprintf(" for %d agents", len(built.Agents))
	}
	mesh := english.Count(built.Polygons, "polygon")
	if built.Links > 0 {
		mesh += " and " + english.Count(built.Links, "link")
	}
	took := max(time.Millisecond, time.Duration(built.Seconds.Total*float64(time.Second)).Round(time.Millisecond))
	return fmt.Sprintf("generation %d: %s in %s%s (%s), %v", built.Generation,
		mesh, english.Count(built.Tiles, "tile"), agents, work, took)
}

// ifAny continues a list of counts, unless this count is zero.
func ifAny(count int, what string) string {
	if count <= 0 {
		return ""
	}
	return fmt.Sprintf(", %d %s", count, what)
}
