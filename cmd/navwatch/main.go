// Navwatch builds navigation meshes from level geometry, rebuilds only what an edit touches, and queries and exports
// the result. Run "navwatch help" for its commands.
//
// This package holds flags and printing and nothing else; each command has a file of its own.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// The exit codes.
const (
	exitDone    = 0
	exitNo      = 1
	exitFailure = 2
)

// errNo is returned by a command that has printed its answer, and the answer is no.
var errNo = errors.New("the answer is no")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills the process
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(a.run(ctx, os.Args[1:]))
}

// run carries out one command line and returns its exit code.
func (a *app) run(ctx context.Context, args []string) int {
	root := a.rootFor(args)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errNo):
		return exitNo
	case !a.started:
		a.json = a.json || asksForJSON(args)
		err = usageError(cmd, "%v", err)
	}
	a.printError(err)
	return exitFailure
}
