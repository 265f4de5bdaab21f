package convert

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"navwatch/manifest"
)

func TestScriptInAnOptionIsAnInput(t *testing.T) {
	dir := t.TempDir()
	c := New(manifest.Converter{Command: []string{"navwatch-absent", "--script=tools/a.py", "b=c.py", "--log=d.txt"}}, ".usd", dir)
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
	got, ok := fbxMatrix([]byte(`P: "OriginalUpAxis", "int", "Integer", "",1
		P: "UpAxis", "int", "Integer", "",2
		P: "FrontAxis", "int", "Integer", "",1
		P: "FrontAxisSign", "int", "Integer", "",-1
		P: "UnitScaleFactor", "double", "Number", "",2.54`))
	if want := [16]float64{0: 0.0254, 6: -0.0254, 9: 0.0254, 15: 1}; !ok || got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzFBX(f *testing.F) {
	f.Add([]byte("Kaydara FBX Binary S\x06\x00\x00\x00UpAxisS\x03\x00\x00\x00intI\x01\x00\x00\x00...."))
	f.Add([]byte("glTF........\x27\x00\x00\x00JSON" + `{"scenes":[{"nodes":[0]}],"nodes":[{}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		matrix, ok := fbxMatrix(data)
		if glb, done := withRootMatrix(data, matrix); ok && done {
			if _, again := withRootMatrix(glb, matrix); !again {
				t.Error("the rewritten GLB cannot be read")
			}
		}
	})
}
