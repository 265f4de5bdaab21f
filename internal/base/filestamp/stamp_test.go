package filestamp

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write gives the file a fixed time, as an archiver might.
func write(t *testing.T, path, text string) Stamp {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o666))
	must(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
	s, err := Of(path)
	must(t, err)
	return s
}

func TestAnEditOfTheSameSizeAndTimeIsNotTrusted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "level.obj")
	start := time.Now()
	first := write(t, path, "one")
	if first.SettledBy(start) || !first.SettledBy(time.Now().Add(2*coarsestTick)) {
		t.Errorf("%+v settles at the wrong time", first)
	}
	for write(t, path, "two") == first {
		if time.Since(start) > 10*coarsestTick {
			t.Fatal("the stamp never changes")
		}
	}
	if (Stamp{}).SettledBy(time.Now()) {
		t.Error("a stamp with no times is settled")
	}
}

func TestAnOpenFileCanBeSavedOverAndDeleted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "level.obj")
	before := write(t, path, "one")
	file, err := Open(path)
	must(t, err)
	defer file.Close()
	must(t, os.Rename(path, path+"1"))
	if after := write(t, path, "two"); after.Identity == before.Identity {
		t.Error("the new file has the old one's identity")
	}
	must(t, os.Remove(path+"1"))
	if text, err := io.ReadAll(file); string(text) != "one" {
		t.Errorf("read %q, %v", text, err)
	}
}

func TestABorrowedFileIsReadToItsEnd(t *testing.T) {
	path := filepath.Join(t.TempDir(), "level.obj")
	write(t, path, "one two")
	file, err := Borrow(path)
	must(t, err)
	for offset, want := range map[int64]string{0: "one ", 4: "two", 7: "", 1 << 32: ""} {
		text := make([]byte, 4)
		n, err := file.ReadAt(text, offset)
		if string(text[:n]) != want || errors.Is(err, io.EOF) != (n < len(text)) {
			t.Errorf("at %d: %q, %v", offset, text[:n], err)
		}
	}
	must(t, file.Close())
}
