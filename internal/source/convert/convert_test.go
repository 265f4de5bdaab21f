package convert

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/config/sourceformat"
	"navwatch/internal/format/scan"
	"navwatch/manifest"
)

func TestScriptInAnOptionIsAnInput(t *testing.T) {
	dir := t.TempDir()
	c := New(manifest.Converter{Command: []string{"navwatch-absent", "--script=tools/a.py", "b=c.py", "--log=d.txt"}}, sourceformat.Unknown, dir)
	if want := []string{filepath.Join(dir, "tools", "a.py"), filepath.Join(dir, "b=c.py")}; !slices.Equal(c.Scripts, want) {
		t.Errorf("got %q, want %q", c.Scripts, want)
	}
}

func TestTrimDropsWhatWasUsedLongestAgo(t *testing.T) {
	keys := []Key{{1, 1}, {1, 2}, {1, 3}, {2, 1}, {3, 1}} // the last used first
	const entryBytes = 10
	for _, test := range []struct {
		versions, entries int
		size              int64
		want              []Key
	}{
		{2, 9, 99, []Key{{1, 1}, {1, 2}, {2, 1}, {3, 1}}},
		{9, 1, 99, []Key{{1, 1}, {1, 2}, {2, 1}, {3, 1}}},
		{9, 9, 2 * entryBytes, keys},
		{9, 9, entryBytes, []Key{{1, 1}, {1, 2}, {2, 1}, {3, 1}}},
		{9, 0, 0, []Key{{1, 1}, {2, 1}, {3, 1}}},
	} {
		c := CacheOf(filepath.Join(t.TempDir(), "tiles.db"))
		for i, key := range keys {
			c.Put(key, []byte("ab"))
			if err := os.Chtimes(c.path(key), time.Time{}, time.Now().Add(-time.Duration(i)*time.Hour)); err != nil {
				t.Fatal(err)
			}
		}
		c.trim(test.versions, test.entries, test.size)
		got := slices.DeleteFunc(slices.Clone(keys), func(key Key) bool { _, ok := c.Get(key); return !ok })
		if !slices.Equal(got, test.want) {
			t.Errorf("%+v: kept %v", test, got)
		}
	}
}

func TestTextFBXInInchesWithZUp(t *testing.T) {
	got, ok := fbxTransform([]byte(`P: "OriginalUpAxis", "int", "Integer", "",1
		P: "UpAxis", "int", "Integer", "",2
		P: "FrontAxis", "int", "Integer", "",1
		P: "FrontAxisSign", "int", "Integer", "",-1
		P: "UnitScaleFactor", "double", "Number", "",2.54`))
	if want := [3]geom.Vec{{0.0254, 0, 0}, {0, 0, 0.0254}, {0, -0.0254, 0}}; !ok || got.Rows != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzFBX(f *testing.F) {
	f.Add([]byte("Kaydara FBX Binary S\x06\x00\x00\x00UpAxisS\x03\x00\x00\x00intI\x01\x00\x00\x00...."))
	f.Fuzz(func(t *testing.T, data []byte) {
		if root, ok := fbxTransform(data); ok && !scan.IsFinite(root.Rows[0][0], root.Rows[0][1], root.Rows[0][2]) {
			t.Errorf("got %v", root)
		}
	})
}

func TestColladaNodesGetTheirNames(t *testing.T) {
	const text = `<?xml version="1.0" encoding="ISO-8859-1"?><nodes><node id="ID1" name="Door &amp; frame>"><node sid='bone'/>` +
		"<node\nname='T\xfcr'/><node id='plain'/></node>"
	input, err := prepareCollada(scan.InMemory(parallel.NewPool(t.Context(), 1), []byte(text)))
	want := map[string]string{"ID1": "Door & frame>", "navwatch-1": "bone", "navwatch-2": "Tür", "plain": "plain"}
	if err != nil || !maps.Equal(input.names, want) {
		t.Errorf("got %q, %v", input.names, err)
	}
	if want := strings.NewReplacer("<node s", `<node id="navwatch-1" s`, "<node\n", "<node id=\"navwatch-2\"\n").Replace(text); string(input.data) != want {
		t.Errorf("got %s", input.data)
	}
}
