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
	"navwatch/manifest"
)

func (a *app) buildCommand() *cobra.Command {
	var options build.Options
	var strict, timings bool
	var page string
	var method manifest.Method
	cmd := &cobra.Command{
		Use:   "build",
		Short: "Build the tiles that have changed",
		Long: `Build reads the manifest's sources, builds the tiles whose content has changed, and stores the navmesh of every agent.

Ctrl-C keeps the finished tiles and the last complete navmesh; the next build goes on from there.

With --farm, other machines build the tiles; see "navwatch worker --help".`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.checkReportPath(cmd, page); err != nil {
				return err
			}
			m, err := a.loadManifest()
			if err != nil {
				return a.writePage(cmd.Context(), page, nil, err)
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
			report, err := build.Run(cmd.Context(), m.WithMethod(method), options)
			progress.clear()
			if timings && report != nil {
				_, _ = fmt.Fprint(a.stderr, clock.timings(report, options.Jobs, clock.seconds())) // no reason to fail a build
			}
			if err := a.writePage(cmd.Context(), page, report, err); err != nil {
				return err
			}
			a.printWarnings(report.Warnings)
			return a.printAnswer(!strict || len(report.Warnings) == 0, report, buildSummary(report))
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&options.Full, "full", false, "build every tile, trusting nothing in the store")
	flags.BoolVar(&strict, "strict", false, "exit with code 1 if there is a warning")
	flags.StringVar(&page, "report", "", "also write a page about the build to this HTML `FILE`")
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
func buildSummary(report *build.Report) string {
	work := fmt.Sprintf("%d built", report.Built) + ifAny(report.Cached, "cached") +
		ifAny(report.Tiles-report.Built-report.Cached, "unchanged") + ifAny(report.Removed, "removed")
	agents := ""
	if len(report.Agents) > 1 {
		agents = fmt.Sprintf(" for %d agents", len(report.Agents))
	}
	mesh := english.Count(report.Polygons, "polygon")
	if report.Links > 0 {
		mesh += " and " + english.Count(report.Links, "link")
	}
	took := max(time.Millisecond, time.Duration(report.Seconds.Total*float64(time.Second)).Round(time.Millisecond))
	return fmt.Sprintf("generation %d: %s in %s%s (%s), %v", report.Generation,
		mesh, english.Count(report.Tiles, "tile"), agents, work, took)
}

// ifAny continues a list of counts, unless this count is zero.
func ifAny(count int, what string) string {
	if count <= 0 {
		return ""
	}
	return fmt.Sprintf(", %d %s", count, what)
}
