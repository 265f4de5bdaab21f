package convert

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/process"
	"navwatch/internal/format/mesh"
)

const (
	// mostGrowth bounds the memory that a waiting Blender keeps from the system, whether by leaks or after one large file.
	mostGrowth = 512 << 20
	// startWithin allows for a slow disk, or a virus scanner.
	startWithin = time.Minute
	// finishWithin is how long a cancelled conversion may go on. It is less than starting another Blender would take.
	finishWithin = 500 * time.Millisecond

	errTimeout diag.Kind = "converter_timeout"
)

// answerWithin is how long a Blender that has started has to take a file, before it counts as hung. Tests lower it.
var answerWithin = 5 * time.Second

// blenderProcess is a Blender that runs blender.py. That ends it when its standard input closes, so it ends with
// navwatch even if navwatch is killed. One goroutine at a time may use it.
type blenderProcess struct {
	cmd     *exec.Cmd
	stamp   filestamp.Stamp
	started time.Time
	folder  string
	input   io.WriteCloser
	output  blenderOutput
	// end cancels lifetime, and so ends the process. exited is closed once it has ended for any reason.
	lifetime context.Context
	end      context.CancelFunc
	exited   chan struct{}
	// answered tells that it finished its last file, and reusable that it is fit for another.
	answered, reusable bool
}

func startBlender(ctx context.Context, command []string) (*blenderProcess, error) {
	folder, err := temporaryFolder()
	if err != nil {
		return nil, err
	}
	script := filepath.Join(folder, "convert.py")
	if err := os.WriteFile(script, []byte(blenderScript), 0o600); err != nil {
		_ = os.RemoveAll(folder) // the first error is the one to report
		return nil, noTemporaryFiles(err)
	}
	p := &blenderProcess{started: time.Now(), folder: folder, exited: make(chan struct{}), reusable: true}
	p.stamp, _ = filestamp.Of(command[0]) // without one, it will not start
	p.output.taken, p.output.done = make(chan struct{}, 1), make(chan struct{}, 1)
	// It runs outside the project, since Windows lets nobody rename the folder that a program runs in.
	p.cmd = process.Command(filepath.Dir(folder), command[0], slices.Concat(command[1:], []string{"--python", script, "--", folder})...)
	// Blender never quits in good order, and so never removes its own temporary files.
	p.cmd.Env = append(p.cmd.Env, "TMPDIR="+folder, "TMP="+folder, "TEMP="+folder)
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = &p.output, &p.output, finishWithin
	if p.input, err = p.cmd.StdinPipe(); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		_ = os.RemoveAll(folder) // the first error is the one to report
		return nil, diag.New("converter_failed", "Blender (%q) cannot start (%v); check that it is installed whole, or set "+
			"NAVWATCH_BLENDER to another", command[0], diag.Cause(err))
	}
	p.lifetime, p.end = context.WithCancel(ctx)
	return p, nil
}

// supervise returns once the process has been ended, and its folder is gone.
func (p *blenderProcess) supervise() {
	context.AfterFunc(p.lifetime, func() {
		_ = p.input.Close() // which also reaches a Blender behind a launcher
		_ = p.cmd.Process.Kill()
	})
	_ = p.cmd.Wait() // its state says how it ended
	close(p.exited)
	<-p.lifetime.Done()
	_ = os.RemoveAll(p.folder) // nothing more can be done
}

// runs reports whether the process is alive, and is a program as that is now installed.
func (p *blenderProcess) runs(program string) bool {
	select {
	case <-p.exited:
		return false
	default:
		stamp, _ := filestamp.Of(program) // zero if there is none
		return p.cmd.Args[0] == program && p.stamp == stamp
	}
}

// patience returns how long a waiting Blender has to take a file. One that has had none may still be starting.
func (p *blenderProcess) patience() time.Duration {
	if p.answered {
		return answerWithin
	}
	return max(answerWithin, startWithin-time.Since(p.started))
}

// convert hands Blender a file, which it must take within one time and finish within another.
func (p *blenderProcess) convert(ctx context.Context, job Job, toTake, toFinish time.Duration) (glb []byte, read []string, err error) {
	p.answered, p.reusable = false, false
	request := struct {
		Path       []byte // since a JSON string cannot hold every path
		AllHidden  bool
		ProxyNames string
	}{[]byte(job.Path), job.File.AllHidden, mesh.ProxyNames}
	p.output.reset()
	// The line may not fit in the pipe of a Blender that hangs. If Blender has died, await says so.
	go func() { _ = json.NewEncoder(p.input).Encode(request) }()
	if err := p.await(ctx, time.After(toTake), toFinish); err != nil {
		return nil, nil, err
	}
	var report blenderReport
	data, err := os.ReadFile(filepath.Join(p.folder, "report.json"))
	if err != nil || json.Unmarshal(data, &report) != nil {
		return nil, nil, p.failure("converter_failed", "left no report; check that nothing empties the temporary folder")
	}
	p.answered, p.reusable = true, report.Growth <= mostGrowth
	out := filepath.Join(p.folder, "out.glb")
	defer os.Remove(out)
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	if err := report.problem(); err != nil {
		return nil, report.Read, err
	}
	glb, err = readResult(out, p.cmd.Args[0], p.output.tail())
	return glb, report.Read, err
}

// await waits until Blender has finished a file.
func (p *blenderProcess) await(ctx context.Context, untaken <-chan time.Time, timeout time.Duration) error {
	late, cancelled := time.After(timeout), ctx.Done()
	var abandoned <-chan time.Time
	for {
		select {
		case <-p.output.taken:
			untaken = nil
		case <-p.output.done:
			return nil
		case <-cancelled:
			cancelled, abandoned = nil, time.After(finishWithin)
		case <-abandoned:
			return ctx.Err()
		case <-untaken:
			return cmp.Or(ctx.Err(), p.failure("converter_failed", "does not answer"))
		case <-late:
			return cmp.Or(ctx.Err(), p.failure(string(errTimeout),
				fmt.Sprintf("was stopped after %v; make the file simpler, or raise timeout in a [[converter]] that matches it", timeout)))
		case <-p.exited:
			return cmp.Or(ctx.Err(), p.failure("converter_failed", fmt.Sprintf("failed (%v); see its output", p.cmd.ProcessState)))
		}
	}
}

func (p *blenderProcess) failure(code, what string) error {
	return diag.New(code, "the converter %q %s%s", p.cmd.Args[0], what, p.output.tail().quote())
}

// blenderOutput picks the script's two signals out of what Blender prints, and keeps the end of the rest.
type blenderOutput struct {
	taken, done chan struct{}

	mutex      sync.Mutex
	line, rest tail
}

func (o *blenderOutput) Write(text []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for part := range bytes.Lines(text) {
		_, _ = o.line.Write(part) // a tail takes anything
		if !bytes.HasSuffix(part, []byte("\n")) {
			break
		}
		switch string(bytes.TrimSpace(o.line.text)) {
		case "navwatch: taken":
			signal(o.taken)
		case "navwatch: done":
			signal(o.done)
		default:
			_, _ = o.rest.Write(o.line.text)
		}
		o.line.text = o.line.text[:0]
	}
	return len(text), nil
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// reset forgets the last file, whose "taken" may not have been heard before its "done".
func (o *blenderOutput) reset() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.rest = tail{}
	select {
	case <-o.taken:
	default:
	}
}

func (o *blenderOutput) tail() *tail {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return &tail{slices.Concat(o.rest.text, o.line.text)}
}
