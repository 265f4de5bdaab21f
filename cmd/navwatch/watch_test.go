package main

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
)

// watchProject makes the current folder one with a manifest and a floor, and returns how to save in it.
func watchProject(t *testing.T) (save func(name, text string)) {
	t.Chdir(t.TempDir())
	save = func(name, text string) {
		if err := errors.Join(os.WriteFile("saving", []byte(text), 0o666), robustio.Rename("saving", name)); err != nil {
			t.Fatal(err)
		}
	}
	save("manifest.toml", "source = [{path = 'level.obj'}]")
	save("level.obj", "v 2 0 2\nv 2 0 9\nv 9 0 9\nf 1 2 3\n")
	return save
}

// interrupt sends Ctrl-C. Windows can send that only to a whole console, the test included, so there it kills.
func interrupt(cmd *exec.Cmd) error {
	if runtime.GOOS == "windows" {
		return cmd.Process.Kill()
	}
	return cmd.Process.Signal(os.Interrupt)
}

// awaitEnd takes the error of interrupt, and demands a clean exit unless that has killed.
func awaitEnd(cmd *exec.Cmd, interrupted error) error {
	if err := cmd.Wait(); runtime.GOOS != "windows" {
		return errors.Join(interrupted, err)
	}
	return interrupted
}

func TestWatchPrintsALineABuildUntilCtrlC(t *testing.T) {
	const clock = `^\d\d:\d\d:\d\d `
	for flag, lines := range map[string][3]string{
		"--json":      {`^{"event":"built","generation":1,.*}$`, `^{"event":"error",.*"line":2,.*}$`, `^{"event":"built","generation":2,.*}$`},
		"--poll=20ms": {clock + `generation 1: .*\(1 built\)`, clock + `1 error; still watching$`, clock + `generation 2: `},
	} {
		t.Run(flag, func(t *testing.T) {
			save := watchProject(t)
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			var stderr strings.Builder
			cmd := exec.CommandContext(ctx, "navwatch", "watch", flag) // TestMain has put it on the PATH
			cmd.Stderr = &stderr
			stdout, err := cmd.StdoutPipe()
			if err = errors.Join(err, cmd.Start()); err != nil {
				t.Fatal(err)
			}
			output := bufio.NewScanner(stdout)
			expect := func(pattern string) {
				t.Helper()
				output.Scan()
				if !regexp.MustCompile(pattern).MatchString(output.Text()) {
					t.Errorf("got %q, want %s", output.Text(), pattern)
				}
			}
			expect(lines[0])
			save("level.obj", "v 0 0 0\nf 1 2 3\n")
			expect(lines[1])
			save("level.obj", "v 2 0 2\nv 2 0 8\nv 8 0 8\nf 1 2 3\n")
			expect(lines[2])
			err = interrupt(cmd)
			expect(`^$`)
			if err = awaitEnd(cmd, err); err != nil || !regexp.MustCompile(`^error: level.obj:2: .*\n$`).MatchString(stderr.String()) {
				t.Errorf("ended with %v, errors %q", err, &stderr)
			}
		})
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("the disk is full") }

func TestWatchEndsWhenItCannotPrint(t *testing.T) {
	watchProject(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stderr strings.Builder
	code := (&app{stdout: fullDisk{}, stderr: &stderr}).run(ctx, []string{"watch"})
	if code != exitFailure || !strings.Contains(stderr.String(), "the disk is full") {
		t.Errorf("exit code %d, errors %q", code, &stderr)
	}
}
