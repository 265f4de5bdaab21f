//go:build integration

// Package integration tests navwatch against other programs: the tools in bench/, real Detour, Blender, Chromium and
// more. A missing program fails the run.
//
// Tests named TestRealLevels… read other people's files, and only "make levels" runs them. "make integration" runs the
// rest, which need no file from outside the repository.
package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
)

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
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", program, strings.Join(args, " "), err, out, &stderr)
	}
	return string(out)
}

var makeBenchTools = sync.OnceValues(exec.Command("make", "-C", "../bench").CombinedOutput)

// benchTool is [run] for judge, worldgen or recast-peer, which the first call builds.
func benchTool(t testing.TB, input, tool string, args ...string) string {
	t.Helper()
	if out, err := makeBenchTools(); err != nil {
		t.Fatalf("building the tools in bench/: %v\n%s", err, out)
	}
	return run(t, input, filepath.Join("..", "bin", "bench", tool), args...)
}

// generateTown returns a new folder with worldgen's town, whose side is size metres, in the given formats.
func generateTown(t testing.TB, size int, formats string) string {
	t.Helper()
	dir := t.TempDir()
	benchTool(t, "", "worldgen", "--size", strconv.Itoa(size), "--formats", formats, "-o", dir)
	return dir
}

// writeManifest returns the path of a manifest in a new folder. LEVEL in its text stands for the level's path.
func writeManifest(t *testing.T, level, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "manifest.toml")
	text = strings.ReplaceAll(text, "LEVEL", strconv.Quote(ok(filepath.Abs(level))))
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// buildLevel is [writeManifest] followed by a build.
func buildLevel(t *testing.T, level, text string) string {
	t.Helper()
	path := writeManifest(t, level, text)
	run(t, "", navwatch, "build", "-m", path)
	return path
}

func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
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
