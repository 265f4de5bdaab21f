//go:build integration

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// settings are given alike to navwatch, Recast and the judge. The slope limit is 45 degrees for all three.
type settings struct {
	Height    float64
	Radius    float64
	MaxStep   float64 `json:"max_step"`
	VoxelSize float64 `json:"voxel_size"`
}

var townSettings = settings{Height: 1.8, Radius: 0.4, MaxStep: 0.4, VoxelSize: 0.2}

func (s settings) voxelHeight() float64 { return s.VoxelSize / 2 }

func (s settings) tileSize() float64 { return 64 * s.VoxelSize }

// manifest keeps every island, as Recast is told to, so that coverage and counts of polygons compare. The text ends in
// the table of its one source, so that more keys can be appended to that table.
func (s settings) manifest(method string) string {
	return fmt.Sprintf(`build = {method = %q, voxel_size = %v, voxel_height = %v, tile_size = %v, min_island_area = 0}
agent = [{name = "agent", height = %v, radius = %v, max_step = %v, max_slope = 45}]
[[source]]
path = LEVEL
`, method, s.VoxelSize, s.voxelHeight(), s.tileSize(), s.Height, s.Radius, s.MaxStep)
}

func (s settings) agentFlags() []string {
	return strings.Fields(fmt.Sprintf("--height %v --radius %v --max-step %v --max-slope 45", s.Height, s.Radius, s.MaxStep))
}

// figures are a navmesh's measurements, by name.
type figures map[string]float64

func (f figures) get(t *testing.T, name string) float64 {
	t.Helper()
	value, found := f[name]
	if !found {
		t.Fatalf("there is no figure %q", name)
	}
	return value
}

func (f figures) atMost(t *testing.T, name string, limit float64) {
	t.Helper()
	if got := f.get(t, name); !(got <= limit) {
		t.Errorf("%s is %g, want at most %g", name, got, limit)
	}
}

func (f figures) atLeast(t *testing.T, name string, limit float64) {
	t.Helper()
	if got := f.get(t, name); !(got >= limit) {
		t.Errorf("%s is %g, want at least %g", name, got, limit)
	}
}

// judge returns the numbers of the judge's report on a navmesh. The level and the navmesh are OBJ files.
func judge(t *testing.T, level, navmesh string, s settings) figures {
	args := append(s.agentFlags(), "--scene", level, "--navmesh", navmesh, "--tolerance", fmt.Sprint(s.VoxelSize/2), "--samples", "200000")
	report := decode[map[string]any](t, strings.ReplaceAll(benchTool(t, "", "judge", args...), "\n", ""))[0]
	for quantile, value := range report["height_error"].(map[string]any) {
		report["height_error_"+quantile] = value
	}
	f := figures{}
	for name, value := range report {
		if number, isNumber := value.(float64); isNumber {
			f[name] = number
		}
	}
	return f
}

// pathEnds are the start and the goal of a path, as six numbers.
type pathEnds []string

func townPaths(town string) (paths []pathEnds) {
	for line := range strings.Lines(string(ok(os.ReadFile(filepath.Join(town, "pairs.txt"))))) {
		paths = append(paths, strings.Fields(line))
	}
	return paths
}

type pathAnswer struct {
	Status string
	Length float64
}

// completePaths returns the number and the total length of the complete paths among the answers, which are lines of JSON.
func completePaths(t *testing.T, paths []pathEnds, answers string) (count, length float64) {
	decoded := decode[pathAnswer](t, answers)
	if len(decoded) != len(paths) {
		t.Fatalf("%d answers to %d queries", len(decoded), len(paths))
	}
	for _, answer := range decoded {
		if answer.Status == "complete" {
			count++
			length += answer.Length
		}
	}
	return count, length
}

func completeInNavwatch(t *testing.T, manifest string, paths []pathEnds) (count, length float64) {
	var requests strings.Builder
	for _, ends := range paths {
		fmt.Fprintf(&requests, `{"op": "path", "from": [%s], "to": [%s]}`+"\n", strings.Join(ends[:3], ","), strings.Join(ends[3:], ","))
	}
	return completePaths(t, paths, run(t, requests.String(), navwatch, "query", "batch", "-m", manifest))
}

func completeInDetour(t *testing.T, navmesh string, paths []pathEnds) (count, length float64) {
	var requests strings.Builder
	for _, ends := range paths {
		fmt.Fprintln(&requests, "path", strings.Join(ends, " "))
	}
	return completePaths(t, paths, benchTool(t, requests.String(), "recast-peer", "query", navmesh))
}

// exportAs returns the path of a new export of a manifest's navmesh. The name's extension chooses the format.
func exportAs(t *testing.T, manifest, name string, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	run(t, "", navwatch, append([]string{"export", "-m", manifest, "-o", path}, flags...)...)
	return path
}

// measureNavwatch builds and judges an OBJ level, and fails the test if Detour finds a defect in the export.
func measureNavwatch(t *testing.T, level string, s settings, method string, paths []pathEnds) figures {
	manifest := writeManifest(t, level, s.manifest(method))
	report := decode[buildReport](t, run(t, "", navwatch, "build", "--json", "-m", manifest))[0]
	detour := exportAs(t, manifest, "level.navmesh")
	auditInDetour(t, detour, meshDefects...)
	f := judge(t, level, exportAs(t, manifest, "navmesh.obj"), s)
	f["polygons"] = float64(report.Polygons)
	f["paths_complete"], _ = completeInNavwatch(t, manifest, paths)
	f["paths_complete_in_detour"], _ = completeInDetour(t, detour, paths)
	t.Log("navwatch:", f)
	return f
}

// measureRecast builds an OBJ level with Recast's default partitioning, and judges the navmesh.
func measureRecast(t *testing.T, level string, s settings, paths []pathEnds) figures {
	detour, obj := filepath.Join(t.TempDir(), "level.navmesh"), filepath.Join(t.TempDir(), "navmesh.obj")
	grid := fmt.Sprintf("--voxel-size %v --voxel-height %v --tile-size %v", s.VoxelSize, s.voxelHeight(), s.tileSize())
	bake := []string{"bake", level, "-o", detour, "--obj", obj, "--partition", "watershed", "--min-region", "0"}
	report := decode[buildReport](t, benchTool(t, "", "recast-peer", slices.Concat(bake, s.agentFlags(), strings.Fields(grid))...))[0]
	f := judge(t, level, obj, s)
	f["polygons"] = float64(report.Polygons)
	f["paths_complete"], _ = completeInDetour(t, detour, paths)
	t.Log("Recast:", f)
	return f
}

// buildReport is part of what "navwatch build --json" prints. Recast-peer prints the two counts too.
type buildReport struct {
	Triangles, Polygons int
	Bounds              [2][3]float64
}
