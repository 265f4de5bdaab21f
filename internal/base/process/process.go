// Package process runs a user's program so that it cannot hang its caller, or read the farm's credentials from
// its environment.
//
// A hook has finished when its process has exited and nothing holds its output any more. Until then the time limit
// applies, and when that runs out, or the context ends, the hook is stopped with all that it started. A child that has
// let go of the output may outlive a hook that finishes.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"navwatch/internal/base/diag"
)

// grace is how long a hook gets to tidy up when asked to stop, and again to die when killed.
const grace = 500 * time.Millisecond

// errBatchArgument is for a character that cmd.exe acts on even within quotes.
var errBatchArgument = errors.New("a batch file cannot be given")

// Hook is a program to run, without a shell.
type Hook struct {
	// Title names the program in messages, and Heading the part of the manifest that has its timeout.
	Title, Heading string
	// Command holds the program and its arguments. A program with a slash in it starts from Dir; any other is
	// looked for on the PATH.
	Command []string
	Dir     string
	Timeout time.Duration
	// Output gets the hook's standard output and error.
	Output io.Writer
}

// Run runs the hook with input on its standard input. The error is the context's, or a [*diag.Diagnostic].
func (h Hook) Run(ctx context.Context, input []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p, err := h.start(input)
	if err != nil {
		return h.cannotStart(err)
	}
	return h.supervise(ctx, p, time.After(h.Timeout))
}

func (h Hook) supervise(ctx context.Context, p *process, limit <-chan time.Time) error {
	defer p.release()
	select {
	case <-p.finished:
		if p.err != nil {
			return h.errorf("hook_failed", "failed (%v); see its output", p.err)
		}
		return nil
	case <-ctx.Done():
		p.stop()
		return ctx.Err()
	case <-limit:
	}
	defer p.stop()
	select {
	case <-p.exited:
		return h.errorf("hook_timeout", "ended (%v) but left a child holding its output, which was stopped after %v; "+
			"redirect the output of whatever should keep running", p.cmd.ProcessState, h.Timeout)
	default:
		return h.errorf("hook_timeout", "was stopped after %v; make it finish sooner, or raise timeout in %s",
			h.Timeout, h.Heading)
	}
}

func (h Hook) errorf(code, format string, args ...any) error {
	return diag.New(code, "the %s %q %s", h.Title, h.Command[0], fmt.Sprintf(format, args...))
}

func (h Hook) cannotStart(err error) error {
	remedy := "check that it is an executable program, or put its interpreter first in the list"
	_, missing := os.Stat(filepath.Join(h.Dir, h.Command[0]))
	switch {
	case errors.Is(err, errBatchArgument):
		return h.errorf("hook_failed", "cannot start (%v); do without that character, or call the program that the batch file calls", err)
	case errors.Is(err, exec.ErrNotFound) && missing == nil, errors.Is(err, exec.ErrDot):
		remedy = fmt.Sprintf("write %q for a program beside the manifest", "./"+h.Command[0])
	case errors.Is(err, exec.ErrNotFound):
		remedy = "install it, or give its path"
	case errors.Is(err, fs.ErrNotExist) && missing == nil:
		remedy = "check the interpreter on its first line, and that the line ends with LF alone"
	case errors.Is(err, fs.ErrNotExist):
		remedy = "check its path, which starts from the manifest's folder"
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return h.errorf("hook_failed", "cannot start (%v); %s", err, remedy)
}

func (h Hook) program() string {
	program := strings.ReplaceAll(h.Command[0], `\`, "/")
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		return filepath.Join(h.Dir, program)
	}
	return filepath.FromSlash(program)
}

// process is a hook that has started.
type process struct {
	cmd    *exec.Cmd
	group  group
	output *os.File
	// exited is closed once err is set, and finished once the output has ended too.
	exited, finished chan struct{}
	err              error
}

// start uses a pipe of its own, since exec's pipes could not tell an exit from the end of the output.
func (h Hook) start(input []byte) (*process, error) {
	output, hookEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer hookEnd.Close()
	cmd := Command(h.Dir, h.program(), h.Command[1:]...)
	cmd.Stdout, cmd.Stderr = hookEnd, hookEnd
	p := &process{cmd: cmd, output: output, exited: make(chan struct{}), finished: make(chan struct{})}
	stdin, err := cmd.StdinPipe()
	if err == nil {
		p.group, err = startGroup(cmd)
	}
	if err != nil {
		output.Close()
		return nil, err
	}
	go func() {
		_, _ = stdin.Write(input) // a hook need not read it; Wait ends the write
		stdin.Close()
	}()
	go func() {
		p.err = cmd.Wait()
		close(p.exited)
	}()
	go func() {
		if _, err := io.Copy(h.Output, output); err != nil {
			_, _ = io.Copy(io.Discard, output) // the hook must not block because nobody listens
		}
		<-p.exited
		close(p.finished)
	}()
	return p, nil
}

// stop returns in bounded time even if a child has left the group and still holds the output.
func (p *process) stop() {
	p.group.terminate()
	p.await()
	p.group.kill()
	_ = p.cmd.Process.Kill() // it may have left its group, or be gone
	p.await()
	p.output.Close()
	p.await()
}

func (p *process) await() {
	select {
	case <-p.finished:
	case <-time.After(grace):
	}
}

func (p *process) release() {
	p.output.Close()
	p.group.release()
}
