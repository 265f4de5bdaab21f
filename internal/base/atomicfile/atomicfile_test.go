package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestFailedWriteKeepsTheOldFileAndLeavesNoLitter(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "folder", "out.txt")
	write := func(text string, result error) error {
		return Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, result)
		})
	}
	for _, text := range []string{"first", "second"} {
		if err := write(text, nil); err != nil {
			t.Fatal(err)
		}
	}
	if err := write("third", io.ErrShortWrite); !errors.Is(err, io.ErrShortWrite) {
		t.Fatalf("got %v, want the writer's error", err)
	}
	if got, _ := os.ReadFile(path); string(got) != "second" {
		t.Errorf("the file holds %q", got)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestFolderIsNotReplaced(t *testing.T) {
	if err := Write(t.TempDir(), func(io.Writer) error { return nil }); err == nil {
		t.Error("no error")
	}
}

func TestAFailedRenameNamesItsTarget(t *testing.T) {
	target := filepath.Join(t.TempDir(), "old")
	err := Rename(filepath.Join(t.TempDir(), "missing"), target)
	if cause, ok := errors.AsType[*os.PathError](err); !ok || cause.Path != target || !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
