package resource

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"navwatch/internal/base/parallel"
	"navwatch/internal/format/scan"
)

const settings = `[section]
"quoted key" = &"a\"b\u00e9\'"
path/0 = NodePath("../A")
typed = Dictionary[String, int]({"a": 1e-05,
&"b": Array[Vector2i]([Vector2i(1, -2)])})
event = Object(InputEventKey,"a":[1],"script":null)
bytes = [PackedByteArray("AQI="), PackedByteArray(1, 2), PackedStringArray("x"), true] ; a comment
`

func TestValues(t *testing.T) {
	got, err := ParseSettings(scan.InMemory(parallel.NewPool(t.Context(), 1), []byte(settings)))
	want := Properties{
		"quoted key": `a"bé'`, "path/0": "../A", "typed": Properties{"a": 1e-05, "b": []any{[]float64{1, -2}}}, "event": nil,
		"bytes": []any{[]byte{1, 2}, []byte{1, 2}, []any{"x"}, true},
	}
	if diff := cmp.Diff(want, got["section"]); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestUIDIsTheNumberThatGodotGives(t *testing.T) {
	if got := ParseUID("uid://cem3c06ibf88h"); got != 5080074283710065765 {
		t.Errorf("got %d", got)
	}
}

func TestEveryCutOfABinaryFileIsRefused(t *testing.T) {
	const endMarkBytes = 4
	for _, name := range []string{"inherited.scn", "terrace.res"} {
		data, err := os.ReadFile(filepath.Join("..", "testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		for length := range len(data) - endMarkBytes {
			if _, err := Parse(scan.InMemory(parallel.NewPool(t.Context(), 1), data[:length])); err == nil {
				t.Fatalf("%s passes with %d of %d bytes", name, length, len(data))
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(settings))
	for _, name := range []string{"inherited.scn", "inherited.tscn", "terrace.res", "terrace.tres"} {
		data, _ := os.ReadFile(filepath.Join("..", "testdata", name))
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file := scan.InMemory(parallel.NewPool(t.Context(), 1), data)
		UIDOf(file)
		_, err := Parse(file)
		_, settingsErr := ParseSettings(file)
		for _, err := range []error{err, settingsErr} {
			if err != nil && !strings.Contains(err.Error(), "; ") {
				t.Fatalf("%v has no remedy", err)
			}
		}
	})
}
