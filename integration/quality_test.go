//go:build integration

package integration

import (
	"math"
	"path/filepath"
	"testing"
)

func TestGeneratedWorldBesideRecast(t *testing.T) {
	town := generateTown(t, 512, "obj")
	level, paths := filepath.Join(town, "world.obj"), townPaths(town)
	ours, recast := measureNavwatch(t, level, townSettings, "voxels", paths), measureRecast(t, level, townSettings, paths)
	ours.atLeast(t, "coverage_pct", 99.5)
	ours.atMost(t, "unsafe_pct", recast.get(t, "unsafe_pct"))
	ours.atMost(t, "too_steep_pct", recast.get(t, "too_steep_pct"))
	ours.atMost(t, "inside_solid_pct", 0.005)
	ours.atMost(t, "overlap_pct", 0.005)
	ours.atMost(t, "height_error_p99", 0.12)
	ours.atMost(t, "polygons", 1.15*recast.get(t, "polygons"))
	ours.atMost(t, "degenerate", 0)
	ours.atLeast(t, "paths_complete", recast.get(t, "paths_complete"))
	ours.atLeast(t, "paths_complete_in_detour", recast.get(t, "paths_complete"))
}

func TestGeneratedWorldByBSP(t *testing.T) {
	town := generateTown(t, 512, "obj")
	ours := measureNavwatch(t, filepath.Join(town, "world.obj"), townSettings, "bsp", townPaths(town))
	ours.atLeast(t, "coverage_pct", 99.8)
	ours.atMost(t, "unsafe_pct", 0.02)
	ours.atMost(t, "inside_solid_pct", 0.005)
	ours.atMost(t, "overlap_pct", 0.005)
	ours.atMost(t, "height_error_p99", 0.03)
	ours.atMost(t, "degenerate", 0)
	ours.atLeast(t, "paths_complete", 1000)
	ours.atLeast(t, "paths_complete_in_detour", 1000)
}

func TestGeneratedWorldAsGLBAndAsOBJ(t *testing.T) {
	town := generateTown(t, 128, "obj,glb")
	measure := func(name string) (coverage, complete, length float64) {
		manifest := buildLevel(t, filepath.Join(town, name), "build = {min_island_area = 0}\nsource = [{path = LEVEL}]")
		complete, length = completeInNavwatch(t, manifest, townPaths(town))
		coverage = judge(t, filepath.Join(town, "world.obj"), exportAs(t, manifest, "navmesh.obj"), townSettings).get(t, "coverage_pct")
		t.Logf("%s: coverage %g%%, %g complete paths, %g long in all", name, coverage, complete, length)
		return coverage, complete, length
	}
	wantCoverage, wantComplete, wantLength := measure("world.obj")
	coverage, complete, length := measure("world.glb")
	if coverage < 99.5 || math.Abs(coverage-wantCoverage) > 0.05 || complete == 0 || complete != wantComplete || math.Abs(length/wantLength-1) > 0.001 {
		t.Error("the GLB's navmesh differs from the OBJ's")
	}
}

func TestRealLevelsBesideRecast(t *testing.T) {
	s := settings{Height: 2, Radius: 0.6, MaxStep: 0.9, VoxelSize: 0.3}
	for _, name := range []string{"recast-dungeon/dungeon.obj", "recast-nav-test/nav_test.obj", "recast-undulating/undulating.obj"} {
		t.Run(filepath.Dir(name), func(t *testing.T) {
			level := realFile(t, "levels", name)
			ours, recast := measureNavwatch(t, level, s, "voxels", nil), measureRecast(t, level, s, nil)
			ours.atLeast(t, "coverage_pct", recast.get(t, "coverage_pct"))
			ours.atMost(t, "height_error_p50", recast.get(t, "height_error_p50"))
			ours.atMost(t, "height_error_p99", recast.get(t, "height_error_p99"))
			ours.atMost(t, "unsafe_pct", recast.get(t, "unsafe_pct")+0.05)
		})
	}
}
