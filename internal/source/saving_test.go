package source

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"navwatch/internal/base/filestamp"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/scan"
)

func TestAnEditorCanSaveByRenameWhileAFileIsParsed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "level.obj")
	for _, name := range []string{path, path + ".tmp"} {
		if err := os.WriteFile(name, []byte(name), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	stamp, _ := filestamp.Of(path)
	var saved error
	var text []byte
	// The error, if any, tells of the save.
	_ = withContents(parallel.NewPool(t.Context(), 1), File{Path: path, Stamp: stamp}, func(file *scan.File) (err error) {
		saved = os.Rename(path+".tmp", path)
		text, err = io.ReadAll(file.From(0))
		return err
	})
	if saved != nil || string(text) != path {
		t.Errorf("saving gave %v, and reading %q", saved, text)
	}
}
