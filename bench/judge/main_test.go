package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// shiftedFiles returns arguments for a floor and a navmesh that is half off it.
func shiftedFiles(t *testing.T) []string {
	write := func(text string) string {
		path := filepath.Join(t.TempDir(), "mesh.obj")
		if err := os.WriteFile(path, []byte(text+"f 1 2 3 4\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	return []string{
		"--scene", write("v 0 0 0\nv 0 0 4\nv 8 0 4\nv 8 0 0\n"),
		"--navmesh", write("v 4 0 0.4\nv 4 0 3.6\nv 12 0 3.6\nv 12 0 0.4\n"),
		"--samples", "1000",
	}
}

func TestCommandWritesReport(t *testing.T) {
	var out bytes.Buffer
	if err := run(shiftedFiles(t), &out); err != nil {
		t.Fatal(err)
	}
	var r report
	if err := json.Unmarshal(out.Bytes(), &r); err != nil {
		t.Fatal(err)
	}
	near(t, "no ground", r.NoGround, 50, 5)
	near(t, "coverage", r.Coverage, 50, 5)
}

func TestOutputDoesNotDependOnThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var outputs [2]bytes.Buffer
	for i := range outputs {
		runtime.GOMAXPROCS(1 + 2*i)
		if err := run(shiftedFiles(t), &outputs[i]); err != nil {
			t.Fatal(err)
		}
	}
	if outputs[0].String() != outputs[1].String() {
		t.Error("outputs differ")
	}
}

func TestBadArguments(t *testing.T) {
	for _, extra := range [][]string{
		{"--scene", ""}, {"--navmesh", "missing.obj"}, {"--samples", "0"}, {"--radius", "-1"},
		{"--radius", "NaN"}, {"--max-step", "2"}, {"--max-slope", "90"}, {"stray"},
	} {
		if run(append(shiftedFiles(t), extra...), io.Discard) == nil {
			t.Errorf("%v was accepted", extra)
		}
	}
}
