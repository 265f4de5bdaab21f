package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"
	"time"
)

// The integration tests unpack and run a .tar.gz file, which they cannot do for Windows.
func TestAZipFileHoldsItsFilesInOneFolder(t *testing.T) {
	files := []file{{"navwatch.exe", []byte("program"), 0o755}, {"docs/tutorial.md", []byte("page"), 0o644}}
	content, err := zipOf("release", files, time.Unix(1e9, 0).UTC())
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		if got, err := fs.ReadFile(archive, "release/"+f.name); err != nil || !bytes.Equal(got, f.content) {
			t.Errorf("%s: got %q, %v", f.name, got, err)
		}
	}
}

func TestBadNamesAreRefusedBeforeAnyWork(t *testing.T) {
	for version, target := range map[string]string{"../v1": "linux/amd64", "v1 -X": "linux/amd64", "v1": "linux"} {
		if err := (&release{version: version}).build([]string{target}); err == nil || !strings.Contains(err.Error(), "; ") {
			t.Errorf("%q for %q: got %v", version, target, err)
		}
	}
}
