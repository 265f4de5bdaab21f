package build

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/bake/bsp"
	"navwatch/internal/base/parallel"
	"navwatch/internal/connect/offmesh"
	"navwatch/internal/connect/stitch"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene"
	"navwatch/internal/tile"
	"navwatch/manifest"
	"navwatch/store"
	"navwatch/voxelize"
)

const versionRecord = "testdata/versions/hashes.txt"

// A store keeps each stage's output for as long as the versions of that stage and of the stages before it stay the same.
// Output that changes while they do not would be served stale.
func TestVersionsChangeWithTheOutput(t *testing.T) {
	sceneVersion := fmt.Sprint("scene ", scene.Version)
	checkRecorded(t, sceneVersion, hashScene(t, versionProject(t, manifest.MethodVoxels)))
	for method, version := range map[manifest.Method]int{manifest.MethodVoxels: voxelize.Version, manifest.MethodBSP: bsp.Version} {
		tiles, stitches := hashNavmeshes(t, versionProject(t, method))
		tileVersion := fmt.Sprintf("%s, %s %d", sceneVersion, method, version)
		checkRecorded(t, tileVersion, tiles)
		checkRecorded(t, fmt.Sprintf("%s, links %d, stitch %d", tileVersion, offmesh.Version, stitch.Version), stitches)
	}
}

func checkRecorded(t *testing.T, versions string, hash uint64) {
	t.Helper()
	record, err := os.ReadFile(versionRecord)
	must(t, err)
	line := fmt.Sprintf("%s: %016x\n", versions, hash)
	switch {
	case strings.Contains(string(record), line):
	case strings.Contains(string(record), versions+":"):
		t.Errorf("the output of %q has changed; raise the Version of the stage that changed it", versions)
	default:
		t.Errorf("a version is new; in %s, replace the line that it outdates with\n%s", versionRecord, line)
	}
}

func versionProject(t *testing.T, method manifest.Method) *manifest.Manifest {
	folder := t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS(filepath.Dir(versionRecord))))
	path := filepath.Join(folder, "manifest.toml")
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, []byte(strings.Replace(string(text), "[build]", fmt.Sprintf("[build]\nmethod = %q", method), 1)), 0o666))
	m, err := manifest.Load(path)
	must(t, err)
	return m
}

func hashScene(t *testing.T, m *manifest.Manifest) uint64 {
	level, err := scene.Load(t.Context(), m, 0)
	must(t, err)
	hash := xxhash.New()
	for i := range level.Objects {
		must(t, scene.FindShells(parallel.NewPool(t.Context(), 1), []*scene.Object{&level.Objects[i]}))
		object := level.Objects[i].Capped(new(mesh.Mesh))
		fmt.Fprintf(hash, "%v %v %v %v %v\n", object.Name, object.Solid, object.Terrain, object.Surfaces, object.Mesh.Shells)
		for triangle := range object.Triangles() {
			fmt.Fprintln(hash, triangle)
		}
	}
	return hash.Sum64()
}

// hashNavmeshes also checks that the project still shows every feature that it is there to guard.
func hashNavmeshes(t *testing.T, m *manifest.Manifest) (tiles, stitches uint64) {
	_, err := Run(t.Context(), m, Options{})
	must(t, err)
	tileHash, stitchHash, seen := xxhash.New(), xxhash.New(), map[string]bool{}
	for _, agent := range m.Agents {
		world, err := store.ReadWorld(m.Store, agent.Name)
		must(t, err)
		for _, placed := range world.Tiles {
			fmt.Fprintf(tileHash, "%v %v\n", placed.Coord, placed.Tile.Encode())
			fmt.Fprintf(stitchHash, "%v %v\n", placed.Coord, placed.Stitch.Encode())
			noteFeatures(seen, world, placed)
		}
	}
	for _, feature := range []string{"road", "water", "link", "drop", "jump", "dropped", "one-way"} {
		if !seen[feature] {
			t.Errorf("the navmesh has no %q", feature)
		}
	}
	return tileHash.Sum64(), stitchHash.Sum64()
}

func noteFeatures(seen map[string]bool, world *tile.World, placed tile.Placed) {
	for _, polygon := range placed.Tile.Polygons {
		seen[world.Areas[polygon.Area].Name] = true
	}
	for _, link := range placed.Stitch.Links {
		seen[link.Kind.String()] = true
	}
	for _, island := range placed.Stitch.Islands {
		seen["dropped"] = seen["dropped"] || island.Dropped
	}
	seen["one-way"] = seen["one-way"] || len(placed.Stitch.OneWayReach) > 0
}
