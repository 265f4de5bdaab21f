// Package golden compares a test's output with a text file in testdata. "go test -update" rewrites the files.
package golden

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Check compares text with testdata/NAME.golden.
func Check(t *testing.T, name, text string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || string(want) != text {
		t.Errorf("%s differs (%v); if this is right, run the test with -update:\n%s", path, err, text)
	}
}

// Map draws a square of cells with a symbol for each different description, and then the legend. An empty one is a dot.
func Map(side int32, describe func(column, row int32) string) string {
	const symbols = ".abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	var cells, legend strings.Builder
	seen := []string{""}
	for row := range side {
		for column := range side {
			text := strings.TrimSpace(describe(column, row))
			if !slices.Contains(seen, text) {
				fmt.Fprintf(&legend, "%c: %s\n", symbols[len(seen)], text)
				seen = append(seen, text)
			}
			cells.WriteByte(symbols[slices.Index(seen, text)])
		}
		cells.WriteByte('\n')
	}
	return cells.String() + legend.String()
}
