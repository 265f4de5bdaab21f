package main

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"navwatch/internal/testing/testproject"
)

// TestCases judges scenes of bare geometry.
func TestCases(t *testing.T) {
	testproject.Run(t, filepath.Join("testdata", "cases", "*"), inProcess, nil)
}

// TestProjects judges projects with manifests and markup.
func TestProjects(t *testing.T) {
	testproject.Run(t, filepath.Join("testdata", "projects", "*"), inProcess, nil)
}

// TestGodotProjects judges Godot scenes, whose answers were tried on Godot's own bake.
func TestGodotProjects(t *testing.T) {
	testproject.Run(t, filepath.Join("testdata", "godot", "*"), inProcess, nil)
}

func inProcess(t *testing.T, stdin string, args ...string) (stdout, stderr string, exitCode int) {
	var out, errs bytes.Buffer
	a := &app{stdin: strings.NewReader(stdin), stdout: &out, stderr: &errs}
	exitCode = a.run(t.Context(), args)
	return out.String(), errs.String(), exitCode
}

// runInProcess runs a command that must succeed, and returns its standard output.
func runInProcess(t *testing.T, stdin string, args ...string) []byte {
	t.Helper()
	stdout, stderr, code := inProcess(t, stdin, args...)
	if code != exitDone {
		t.Fatalf("navwatch %s exited %d: %s", strings.Join(args, " "), code, stderr)
	}
	return []byte(stdout)
}
