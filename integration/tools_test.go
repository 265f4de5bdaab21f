//go:build integration

// Package integration tests navwatch against independent tools: real Detour, and the yardstick's judge of navmeshes.
// They are in ../shared/yardstick, beside the repository, and a missing one fails the run.
package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const shared = "../../shared"

// navwatch is the path of the binary under test.
var navwatch string

func TestMain(m *testing.M) {
	if err := withBinary(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withBinary(m *testing.M) error {
	dir, err := os.MkdirTemp("", "navwatch-integration")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	navwatch = filepath.Join(dir, "navwatch")
	if out, err := exec.Command("go", "build", "-o", navwatch, "../cmd/navwatch").CombinedOutput(); err != nil {
		return fmt.Errorf("building navwatch: %w\n%s", err, out)
	}
	m.Run()
	return nil
}

// run returns a program's standard output, and fails the test unless it exits with 0.
func run(t testing.TB, input, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), "NAVWATCH="+navwatch), strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", program, strings.Join(args, " "), err, out, &stderr)
	}
	return string(out)
}

func yardstick(t testing.TB, input, tool string, args ...string) string {
	t.Helper()
	return run(t, input, filepath.Join(shared, "yardstick", "bin", tool), args...)
}

// decode reads one JSON value from each line.
func decode[T any](t testing.TB, lines string) []T {
	t.Helper()
	var values []T
	for line := range strings.Lines(lines) {
		var value T
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			t.Fatalf("%v in %q", err, line)
		}
		values = append(values, value)
	}
	return values
}
