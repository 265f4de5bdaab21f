package atomicfile

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func nothing(io.Writer) error { return nil }

func TestKillsLeaveNoPile(t *testing.T) {
	const variable = "NAVWATCH_TEST_DIE_WRITING"
	if path := os.Getenv(variable); path != "" {
		t.Fatal(Write(path, func(io.Writer) error { os.Exit(9); return nil }))
	}
	dir := t.TempDir()
	for range 3 {
		writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), variable+"="+filepath.Join(dir, "a"))
		_ = writer.Run() // it is meant to fail
		if entries, _ := os.ReadDir(dir); len(entries) != 1 || !temporaryPattern().MatchString(entries[0].Name()) {
			t.Fatalf("the folder holds %v, want the last temporary alone", entries)
		}
	}
	err := Write(filepath.Join(dir, "b"), nothing)
	if entries, _ := os.ReadDir(dir); err != nil || len(entries) != 1 || entries[0].Name() != "b" {
		t.Errorf("%v; the folder holds %v", err, entries)
	}
}

func TestSweepSparesWhatMayBeInUse(t *testing.T) {
	dir := t.TempDir()
	const noProcess, longAgo = 1<<31 - 4, 2 * abandonedAfter
	for _, c := range []struct {
		name string
		age  time.Duration
		kept bool
	}{
		{temporaryName(thisMachine(), os.Getpid()), 0, true},
		{temporaryName("0000abcd", noProcess), 0, true},
		{temporaryName("0000abcd", noProcess), longAgo, false},
		{".navwatch-notes.tmp", longAgo, true},
	} {
		path := filepath.Join(dir, c.name)
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(path, time.Time{}, time.Now().Add(-c.age)); err != nil {
			t.Fatal(err)
		}
		sweep(dir)
		if _, err := os.Stat(path); (err == nil) != c.kept {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
