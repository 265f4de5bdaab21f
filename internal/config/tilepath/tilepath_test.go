package tilepath

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestNames(t *testing.T) {
	for path, want := range map[string][3]string{
		"{i}_{j}.obj":            {".", "3_-4.obj", "index.obj.json"},
		"out/t({j}-{i}).navmesh": {"out", "t(-4-3).navmesh", "t(index).navmesh.json"},
		"out/x{i}/{j}/a.glb":     {"out", "x3/-4/a.glb", "xindex_a.glb.json"},
		"{i}/out/{i}_{j}.obj":    {filepath.Join("{i}", "out"), "3_-4.obj", "index.obj.json"},
	} {
		p, err := Parse(path)
		if got := [3]string{p.Folder, p.Name([2]int{3, -4}), p.Index()}; err != nil || got != want {
			t.Errorf("%s gives %q, %v; want %q", path, got, err, want)
		}
		if !p.Covers(p.Path(want[1])) || p.Covers(p.Path(p.Index())) {
			t.Errorf("%s covers its index, or not its tile", path)
		}
	}
}

func TestExistingFindsOnlyTiles(t *testing.T) {
	p, err := Parse(filepath.Join(t.TempDir(), "x{i}", "{j}.obj"))
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"x-1/0.obj", "x12/-3.obj"}
	for _, name := range append([]string{"x01/0.obj", "x-0/1.obj", "x12/3.obj.bak", "x12/3_obj", "y1/1.obj", "x5"}, want...) {
		if err := os.MkdirAll(filepath.Dir(p.Path(name)), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(p.Path(name), nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got := p.Existing(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
