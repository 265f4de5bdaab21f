package manifest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestConverterMistakes(t *testing.T) {
	for entry, want := range map[string]string{
		`{match = "*.BLEND", timeout = 900}`:                   "",
		`{match = "*.usd"}`:                                    "has no command",
		`{command = ["a", "{out}"]}`:                           "has no match",
		`{match = "[", command = ["a", "{out}"]}`:              "not a valid glob",
		`{match = "*", command = ["a", "{in}"]}`:               "where to write",
		`{match = "*", command = ["a", "{out}"], inputs = ""}`: "a list of paths",
		`{match = "*.fbx", inputs = [1]}`:                      "the number 1",
	} {
		path := filepath.Join(t.TempDir(), FileName)
		if err := os.WriteFile(path, []byte("source = [{path = 'a'}]\nconverter = ["+entry+"]"), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entry, err, want)
		}
	}
}
