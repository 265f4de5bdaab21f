package tracker

import (
	"os"
	"path/filepath"
	"testing"
)

func TestRecordsComeBackOrFailAndNothingStays(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "spill")
	if err := os.WriteFile(path, []byte("left by a crash"), 0o666); err != nil {
		t.Fatal(err)
	}
	f, err := createSpillFile(path)
	if err != nil {
		t.Fatal(err)
	}
	records, _ := f.Write(nil, []byte("onetwo"), []int{3, 6})
	records, _ = f.Write(records, []byte("three"), []int{5})
	for i, want := range []string{"one", "two", "three"} {
		if got, err := f.Read(nil, records[i]); string(got) != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
	_, _ = f.file.WriteAt([]byte("x"), 4)
	if got, err := f.Read(nil, records[1]); err == nil {
		t.Errorf("damage was read as %q", got)
	}
	f.Close()
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
