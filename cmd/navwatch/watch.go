package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"navwatch/build"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/english"
	"navwatch/internal/serve/server"
	"navwatch/manifest"
)

func (a *app) watchCommand() *cobra.Command {
	var options build.WatchOptions
	var open bool
	listen := server.Options{Watched: true}
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Build, and build again on each save",
		Long: `Watch builds, and then builds again whenever the manifest or a source is saved, until Ctrl-C.

A broken or half-written file is reported and leaves the last good navmesh in place; the next good save recovers.
With --json it prints one object a line, whose "event" is "built", "error" or "warning".

With --listen it also does what "navwatch serve" does, which includes the viewer.
` + listenHelp,
		Example: "  navwatch watch\n  navwatch watch --open\n  navwatch watch --poll=2s\n  navwatch watch --listen " + server.DefaultAddress,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.Flags().Changed("poll") {
				return errors.New("the interval follows --poll after an equals sign, as in --poll=2s")
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Poll <= 0 && cmd.Flags().Changed("poll") {
				return usageError(cmd, "--poll is %v, but must be more than zero, as in --poll=2s", options.Poll)
			}
			if open && !cmd.Flags().Changed("listen") {
				listen.Address = server.DefaultAddress
			}
			serves := open || cmd.Flags().Changed("listen")
			if listen.Token != "" && !serves {
				return usageError(cmd, "--token guards a server; add --listen")
			}
			path, err := a.findManifest()
			switch {
			case err != nil:
				return err
			case serves:
				return a.watchAndServe(cmd.Context(), path, options, listen, open)
			}
			return a.watch(cmd.Context(), path, options, func(build.Event) {})
		},
	}
	flags := cmd.Flags()
	flags.DurationVar(&options.Poll, "poll", 0, "look at the files every `INTERVAL`, for drives that report no changes")
	flags.Lookup("poll").NoOptDefVal = build.DefaultPoll.String()
	flags.BoolVar(&options.NoHooks, "no-hooks", false, "do not run the manifest's hooks")
	registerJobs(cmd, &options.Jobs)
	flags.BoolVar(&open, "open", false, "open the viewer in a browser; without --listen, listen on "+server.DefaultAddress)
	registerMemory(cmd, &options.Memory)
	registerMethod(cmd, &options.Method)
	registerListen(cmd, &listen, "", "also answer queries over HTTP on this `ADDRESS`, such as "+server.DefaultAddress)
	a.registerProfile(cmd)
	return cmd
}

func (a *app) watchAndServe(ctx context.Context, path string, options build.WatchOptions, listen server.Options, open bool) error {
	listen.Manifest, listen.Method = path, options.Method
	web, err := a.listen(listen)
	if err != nil {
		return err
	}
	if m, err := manifest.Load(path); err == nil {
		_ = web.Open(m.Store) // the last good navmesh, if there is one, serves until the first build
	}
	a.printListening(web, open)
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error { return web.Serve(ctx) })
	both.Go(func() error { return a.watch(ctx, path, options, web.Announce) })
	return both.Wait()
}

// watch runs until the context ends, which is no failure, or until its output cannot be written.
func (a *app) watch(ctx context.Context, path string, options build.WatchOptions, announce func(build.Event)) error {
	watching, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	progress := a.newProgress()
	resetProgress := func() {
		progress.clear()
		progress = a.newProgress()
	}
	defer resetProgress()
	options.HookOutput = a.stderr
	options.Progress = func(at build.Progress) {
		if at.Stage != build.Building && at.Stage != build.Linking { // a superseded build leaves its bar behind
			resetProgress()
		}
		progress.show(at)
	}
	err := build.Watch(watching, path, options, func(event build.Event) {
		announce(event) // first, so that whoever reads of a build can query it
		resetProgress()
		if err := a.printEvent(time.Now(), event); err != nil {
			stop(err)
		}
	})
	switch {
	case ctx.Err() != nil:
		return nil
	case watching.Err() != nil:
		return context.Cause(watching)
	}
	return err
}

func (a *app) printEvent(now time.Time, event build.Event) error {
	var summary string
	switch {
	case event.Report != nil:
		a.printWarnings(event.Report.Warnings)
		summary = buildSummary(event.Report)
	case event.Warning != nil:
		a.warn(event.Warning)
	default:
		problems := diag.All(event.Err)
		for _, problem := range problems {
			a.printDiagnostic("error", red, problem)
		}
		summary = english.Count(len(problems), "error") + "; still watching"
	}
	switch {
	case a.json:
		return a.printJSON(event)
	case summary == "":
		return nil
	}
	return a.printf("%s %s\n", now.Format(time.TimeOnly), summary)
}
