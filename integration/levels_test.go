//go:build integration

package integration

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRealLevels(t *testing.T) {
	for _, method := range []string{"voxels", "bsp"} {
		t.Run(method, func(t *testing.T) { t.Log(yardstick(t, "", "files", "levels", "--method", method)) })
	}
}

func TestFormatFiles(t *testing.T) {
	t.Log(yardstick(t, "", "files", "formats"))
}

// buildLevel builds a manifest, in which LEVEL stands for the file, and returns the manifest's path.
func buildLevel(t *testing.T, level, text string) string {
	t.Helper()
	level, err := filepath.Abs(level)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "manifest.toml")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "LEVEL", fmt.Sprintf("%q", level))), 0o666); err != nil {
		t.Fatal(err)
	}
	run(t, "", navwatch, "build", "-m", path)
	return path
}

type levelPath struct {
	Status string
	Length float64
}

func TestPathsAcrossGLTFLevels(t *testing.T) {
	const (
		bridges = `build = {voxel_size = 0.1, voxel_height = 0.05, tile_size = 6.4}
			agent = [{name = "agent", height = 1, radius = 0.2, max_step = 0.4}]
			source = [{path = LEVEL}]`
		tower = `build = {voxel_size = 0.05, voxel_height = 0.025, tile_size = 3.2}
			agent = [{name = "agent", height = 0.8, radius = 0.15, max_step = 0.2}]
			source = [{path = LEVEL, rule = [{object = "navmesh", role = "ignore"}]}]`
		across = `{"op": "path", "from": [-12, 0.3, 3.3], "to": [12, 0.3, -3.3]}`
		up     = `{"op": "path", "from": [2.3, 1, 1.15], "to": [1.55, 11, -2.17]}`
	)
	for _, c := range []struct {
		level, manifest, request string
		straight                 float64
	}{
		{"levels/bridges/bridges.glb", bridges, across, 24.8},
		{"formats/derived/bridges-instanced.glb", bridges, across, 24.8},
		{"formats/derived/bridges-khr-meshopt.glb", bridges, across, 24.8},
		{"levels/tower/tower-big.glb", tower, up, 10.5},
		{"formats/gltf/tower-big.glb", tower, up, 10.5},
	} {
		t.Run(c.level, func(t *testing.T) {
			manifest := buildLevel(t, filepath.Join(shared, c.level), c.manifest)
			got := decode[levelPath](t, run(t, c.request+"\n", navwatch, "query", "batch", "-m", manifest))[0]
			if t.Log(got); got.Status != "complete" || got.Length < c.straight {
				t.Errorf("the path is %s and %g long", got.Status, got.Length)
			}
		})
	}
}

func TestGeneratedWorldAsGLBAndAsOBJ(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "world")
	yardstick(t, "", "worldgen", "--size", "128", "--formats", "obj,glb", "-o", dir)
	pairs, err := os.ReadFile(filepath.Join(dir, "pairs.txt"))
	if err != nil {
		t.Fatal(err)
	}
	var requests strings.Builder
	for line := range strings.Lines(string(pairs)) {
		ends := strings.Fields(line)
		fmt.Fprintf(&requests, `{"op": "path", "from": [%s], "to": [%s]}`+"\n", strings.Join(ends[:3], ","), strings.Join(ends[3:], ","))
	}
	measure := func(name string) (coverage float64, complete int, length float64) {
		manifest := buildLevel(t, filepath.Join(dir, name), "build = {min_island_area = 0}\nsource = [{path = LEVEL}]")
		for _, path := range decode[levelPath](t, run(t, requests.String(), navwatch, "query", "batch", "-m", manifest)) {
			if path.Status == "complete" {
				complete, length = complete+1, length+path.Length
			}
		}
		navmesh := filepath.Join(t.TempDir(), "navmesh.obj")
		run(t, "", navwatch, "export", "-o", navmesh, "-m", manifest)
		verdict := yardstick(t, "", "judge", "--scene", filepath.Join(dir, "world.obj"), "--navmesh", navmesh)
		coverage = decode[struct {
			Coverage float64 `json:"coverage_pct"`
		}](t, strings.ReplaceAll(verdict, "\n", ""))[0].Coverage
		t.Logf("%s: coverage %g%%, %d complete paths, %g long in all", name, coverage, complete, length)
		return coverage, complete, length
	}
	wantCoverage, wantComplete, wantLength := measure("world.obj")
	coverage, complete, length := measure("world.glb")
	if coverage < 99.5 || math.Abs(coverage-wantCoverage) > 0.05 || complete == 0 || complete != wantComplete || math.Abs(length/wantLength-1) > 0.001 {
		t.Error("the GLB's navmesh differs from the OBJ's")
	}
}
