package process

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"navwatch/internal/base/diag"
	"navwatch/internal/testing/testhook"
)

// flood is more than a pipe holds.
var flood = bytes.Repeat([]byte("0123456789abcdef"), 1<<16)

func newHook(t *testing.T, steps ...string) Hook {
	return Hook{Title: "on_build hook", Command: testhook.Command(steps...), Dir: t.TempDir(), Timeout: time.Minute, Output: io.Discard}
}

func wantError(t *testing.T, err error, code, text string) {
	t.Helper()
	if problem, ok := errors.AsType[*diag.Diagnostic](err); !ok || problem.Code != code || !strings.Contains(problem.Message, text) {
		t.Errorf("got %v, want %s with %q", err, code, text)
	}
}

func TestArgumentsFolderInputAndOutput(t *testing.T) {
	var output bytes.Buffer
	h := newHook(t, `say=$HOME * "a b"; c`, "warn=oh", "cat=here.txt", "echo")
	h.Output = &output
	if err := os.WriteFile(filepath.Join(h.Dir, "here.txt"), []byte("here\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := h.Run(t.Context(), flood); err != nil || output.String() != "$HOME * \"a b\"; c\noh\nhere\n"+string(flood) {
		t.Errorf("%v, %.60q", err, output.String())
	}
}

func TestRelativeProgramStartsFromTheFolder(t *testing.T) {
	h := newHook(t)
	dir, name := filepath.Split(h.Command[0])
	h.Dir = dir
	t.Chdir(t.TempDir())
	for _, prefix := range []string{"./", `.\`} {
		h.Command[0] = prefix + name
		if err := h.Run(t.Context(), nil); err != nil {
			t.Error(err)
		}
	}
	for program, remedy := range map[string]string{name: `write "./` + name, "./absent": "cannot start", "navwatch-absent": "install it"} {
		h.Command[0] = program
		wantError(t, h.Run(t.Context(), nil), "hook_failed", remedy)
	}
}

func TestExitStatusOfAHookThatReadsNothing(t *testing.T) {
	if err := newHook(t).Run(t.Context(), flood); err != nil {
		t.Error(err)
	}
	wantError(t, newHook(t, "exit=3").Run(t.Context(), flood), "hook_failed", "exit status 3")
}

func TestBrokenOutputDoesNotBlockTheHook(t *testing.T) {
	h := newHook(t, "echo")
	reader, writer := io.Pipe()
	reader.Close()
	h.Output = writer
	if err := h.Run(t.Context(), flood); err != nil {
		t.Error(err)
	}
}

func TestHangingHookIsStoppedWithItsChildren(t *testing.T) {
	for _, steps := range []string{"", "child child", "deaf child deaf", "child deaf", "orphan", "orphan deaf child"} {
		t.Run(steps, func(t *testing.T) {
			t.Parallel()
			line := testhook.Listen(t)
			h, want := newHook(t, append(strings.Fields(steps), line.Call())...), "was stopped after 1m0s; make"
			p, err := h.start(flood)
			if err != nil {
				t.Fatal(err)
			}
			call := line.Answer()
			if strings.HasPrefix(steps, "orphan") {
				<-p.exited
				want = "left a child holding its output"
			}
			wantError(t, h.supervise(t.Context(), p, time.After(0)), "hook_timeout", want)
			if !testhook.Dies(call, 10*time.Second) {
				t.Error("it lives on")
			}
		})
	}
}

func TestCancellingStopsTheHook(t *testing.T) {
	line := testhook.Listen(t)
	ctx, cancel := context.WithCancel(t.Context())
	h, result := newHook(t, "child", line.Call()), make(chan error, 1)
	go func() { result <- h.Run(ctx, nil) }()
	call := line.Answer()
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) || !testhook.Dies(call, 10*time.Second) {
		t.Errorf("got %v, or the child lives on", err)
	}
}

func TestChildThatLetsGoOfTheOutputMayStay(t *testing.T) {
	line := testhook.Listen(t)
	h := newHook(t, "daemon", line.Call())
	h.Dir = os.TempDir() // on Windows the child would keep the test's folder from being removed
	if err := h.Run(t.Context(), nil); err != nil || testhook.Dies(line.Answer(), 50*time.Millisecond) {
		t.Errorf("got %v, or the child was stopped", err)
	}
}
