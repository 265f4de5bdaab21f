//go:build integration

package integration

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
)

var levelsFolder = flag.String("levels", "", "the `folder` of other people's files, which holds levels/ and formats/; see README.md")

// realFile returns the absolute path of a file under the -levels folder.
func realFile(t *testing.T, names ...string) string {
	t.Helper()
	if *levelsFolder == "" {
		t.Fatal(`this test reads other people's files: name it TestRealLevels…, and run it with "make levels LEVELS=folder"`)
	}
	path := ok(filepath.Abs(filepath.Join(*levelsFolder, filepath.Join(names...))))
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
	}
	return path
}

// indexEntry is what independent readers found in one file. README.md describes the fields.
type indexEntry struct {
	File, Up  string
	Triangles int
	Bounds    [2]geom.Vec
	Area      *float64
	// settings are zero for a format sample, which is not a level.
	settings
	Brushes     int
	Samples     []float64
	Cell        float64
	HeightScale float64 `json:"height_scale"`
}

func (e indexEntry) isLevel() bool { return e.Height > 0 }

func (e indexEntry) diagonal() float64 { return e.Bounds[1].Sub(e.Bounds[0]).Length() }

// manifest has the level's own agent or, for a format sample, an agent in proportion to the model.
func (e indexEntry) manifest(method string) string {
	s := e.settings
	if !e.isLevel() {
		voxel := e.diagonal() / 100
		s = settings{Height: 9 * voxel, Radius: 2 * voxel, MaxStep: 2 * voxel, VoxelSize: voxel}
	}
	return fmt.Sprintf("up = %q\n%s%s", cmp.Or(e.Up, "y"), s.manifest(method), e.sizeKey())
}

// sizeKey returns the line that a heightmap's source needs.
func (e indexEntry) sizeKey() string {
	if e.Samples == nil {
		return ""
	}
	return fmt.Sprintf("size = [%v, %v, %v]\n", (e.Samples[0]-1)*e.Cell, e.HeightScale, (e.Samples[1]-1)*e.Cell)
}

func (e indexEntry) isDraco() bool {
	return strings.Contains(strings.ToLower(filepath.Base(e.File)), "draco")
}

func readIndex(t *testing.T, folder string) (index []indexEntry) {
	err := json.Unmarshal(ok(os.ReadFile(realFile(t, folder, "index.json"))), &index)
	if err != nil || len(index) == 0 {
		t.Fatalf("%s/index.json lists no files: %v", folder, err)
	}
	return index
}

func TestRealLevelsAreReadAsIndexed(t *testing.T) {
	for _, c := range []struct{ folder, method string }{{"levels", "voxels"}, {"levels", "bsp"}, {"formats", "voxels"}} {
		for _, entry := range readIndex(t, c.folder) {
			t.Run(c.method+"/"+c.folder+"/"+entry.File, func(t *testing.T) {
				checkIndexedFile(t, realFile(t, c.folder, entry.File), entry, c.method)
			})
		}
	}
}

// checkIndexedFile builds a file. A Draco file also passes if the build refuses it and names the extension.
func checkIndexedFile(t *testing.T, file string, want indexEntry, method string) {
	manifest := writeManifest(t, file, want.manifest(method))
	building := exec.CommandContext(t.Context(), navwatch, "build", "--json", "-m", manifest)
	var stderr bytes.Buffer
	building.Stderr = &stderr
	out, err := building.Output()
	if err != nil {
		if !want.isDraco() || !strings.Contains(stderr.String(), "KHR_draco_mesh_compression") {
			t.Fatalf("%v\n%s", err, &stderr)
		}
		return
	}
	got := decode[buildReport](t, string(out))[0]
	if want.isLevel() && got.Polygons == 0 {
		t.Fatal("the navmesh is empty")
	}
	// No independent reader has measured the geometry of a Quake map.
	if want.Brushes > 0 {
		checkPlayerStarts(t, manifest, file)
	} else {
		checkGeometry(t, manifest, got, want)
	}
}

func checkGeometry(t *testing.T, manifest string, got buildReport, want indexEntry) {
	if got.Triangles != want.Triangles {
		t.Errorf("got %d triangles, want %d", got.Triangles, want.Triangles)
	}
	for i, corner := range want.Bounds {
		if corner.Sub(got.Bounds[i]).Length() > want.diagonal()/1000 {
			t.Errorf("a corner of the bounds is %v, want %v", got.Bounds[i], corner)
		}
	}
	if want.Area == nil {
		return
	}
	area := 0.0
	for _, v := range exportedTriangles(t, manifest, "scene") {
		area += v[1].Sub(v[0]).Cross(v[2].Sub(v[0])).Length() / 2
	}
	if !(math.Abs(area-*want.Area) <= max(area, *want.Area)/100) {
		t.Errorf("the surface area is %g, want %g", area, *want.Area)
	}
}

// checkPlayerStarts wants navmesh under each player start of a Quake map. In a map that has been played, a player fits
// there, at most a short drop above the floor.
func checkPlayerStarts(t *testing.T, manifest, file string) {
	const originAboveFeet = 24
	var requests []string
	for _, entity := range regexp.MustCompile(`\{[^{}]*\}`).FindAllString(string(ok(os.ReadFile(file))), -1) {
		if !strings.Contains(entity, `"classname" "info_player_start"`) && !strings.Contains(entity, `"classname" "info_player_deathmatch"`) {
			continue
		}
		_, origin, _ := strings.Cut(entity, `"origin" `)
		var x, y, z float64
		if _, err := fmt.Sscanf(origin, `"%g %g %g`, &x, &y, &z); err != nil {
			t.Fatalf("the origin of %s: %v", entity, err)
		}
		requests = append(requests, fmt.Sprintf(`{"op": "nearest", "at": [%v, %v, %v], "extents": [24, 24, 72]}`, x, y, z-originAboveFeet))
	}
	answers := decode[struct{ Found bool }](t, run(t, strings.Join(requests, "\n"), navwatch, "query", "batch", "-m", manifest))
	if len(requests) == 0 || len(answers) != len(requests) {
		t.Fatalf("%d answers for %d player starts", len(answers), len(requests))
	}
	for i, answer := range answers {
		if !answer.Found {
			t.Errorf("no navmesh for %s", requests[i])
		}
	}
}

func TestRealLevelsHavePathsAcross(t *testing.T) {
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
			manifest := buildLevel(t, realFile(t, c.level), c.manifest)
			got := decode[pathAnswer](t, run(t, c.request+"\n", navwatch, "query", "batch", "-m", manifest))[0]
			t.Log(got)
			if got.Status != "complete" || got.Length < c.straight {
				t.Errorf("the path is %s and %g long", got.Status, got.Length)
			}
		})
	}
}
