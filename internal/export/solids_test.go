package export

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
	"navwatch/internal/testing/testscene"
	"navwatch/manifest"
)

// solidsOf exports a layer of a level, and returns the triangles that the file holds.
func solidsOf(t *testing.T, level testscene.Scene, text string, layer manifest.Layer, bounds *manifest.Bounds) (triangles [][3]geom.Vec) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "level.obj"), level.OBJ(), 0o666))
	must(t, os.WriteFile(filepath.Join(dir, manifest.FileName), []byte(text), 0o666))
	m, err := manifest.Load(filepath.Join(dir, manifest.FileName))
	must(t, err)
	x, e := Exporter{Manifest: m, Jobs: 2}, manifest.Export{Path: filepath.Join(dir, "out.obj"), Layer: layer, Bounds: bounds}
	made, err := x.loadModel(t.Context(), e)
	must(t, err)
	_, err = x.Write(t.Context(), e, nil)
	must(t, err)
	m.Sources, m.Bounds = []manifest.Source{{Path: "out.obj", Scale: [3]float64{1, 1, 1}}}, nil
	back, err := scene.Load(t.Context(), m, 1)
	must(t, err)
	triangles = slices.Collect(back.Objects[0].Triangles())
	if welded := len(made.Objects[0].Vertices); layer == manifest.LayerSurface && (2*welded-len(triangles)) > welded/10 {
		t.Errorf("%d vertices are too many for %d triangles that share them", welded, len(triangles))
	}
	return triangles
}

func TestSolidsHaveTheirVolume(t *testing.T) {
	const (
		// It has a radius of 20 voxels, and lies in four tiles.
		sphere = "\nbrush = [{shape = 'sphere', center = [0.33, 0.07, -0.51], radius = 4, op = '%s'}]"
		ball   = 4 * math.Pi * 64 / 3
	)
	block := testscene.Scene{testscene.Box("block", geom.Vec{-5, -5, -5}, geom.Vec{5, 5, 5})}
	a, b, c, d := geom.Vec{-5, 0.07, -5}, geom.Vec{-5, 0.07, 5}, geom.Vec{5, 0.07, 5}, geom.Vec{5, 0.07, -5}
	field := testscene.Scene{{Name: "field", Triangles: [][3]geom.Vec{{a, b, c}, {a, c, d}}}}
	for name, c := range map[string]struct {
		level      testscene.Scene
		source, op string
		bounds     *manifest.Bounds
		volume     float64
	}{
		"a sphere":         {block, "role = 'ignore'", "add", nil, ball},
		"a hollow block":   {block, "role = 'ground'", "subtract", nil, 1000 - ball},
		"half of it":       {block, "role = 'ground'", "subtract", &manifest.Bounds{Min: [3]float64{-9, -9, -9}, Max: [3]float64{9, 0, 9}}, 500 - ball/2 + 0.07*16*math.Pi},
		"cut at a border":  {block, "role = 'ignore'", "add", &manifest.Bounds{Min: [3]float64{0, -9, -9}, Max: [3]float64{9, 9, 9}}, ball/2 + 0.33*16*math.Pi},
		"a pit in terrain": {field, "solid = 'terrain'", "subtract", nil, 100*4.47 - ball/2},
	} {
		for _, layer := range []manifest.Layer{manifest.LayerSurface, manifest.LayerVoxels} {
			text := "source = [{path = 'level.obj', " + c.source + "}]" + fmt.Sprintf(sphere, c.op)
			got := testscene.Inspect(solidsOf(t, c.level, text, layer, c.bounds))
			t.Logf("%s, %s: %+.2f%%", name, layer, 100*(got.Volume/c.volume-1))
			if !got.Closed || layer == manifest.LayerSurface && !got.Manifold || math.Abs(got.Volume/c.volume-1) > 0.03 {
				t.Errorf("%s, %s: got %+v, want a volume of %g", name, layer, got, c.volume)
			}
		}
	}
}

func TestTilesDoNotShowInTheSolids(t *testing.T) {
	for seed := range uint64(3) {
		level := testscene.Random(seed, 12)
		text := fmt.Sprintf(`source = [{path = 'level.obj', rotation = [%d, 0, 0], solid = %q}]
			agent = [{name = 'a', radius = 0}]
			[build]
			voxel_size = 0.25
			`, 7*seed, []string{"auto", "off", "terrain"}[seed])
		const brushes = `
			bounds = {min = [-4, -9, -9], max = [9, 9, 3.1]}
			[[brush]]
			shape = 'sphere'
			center = [0.1, 0, 0]
			radius = 2.5
			op = 'subtract'
			[[brush]]
			shape = 'box'
			center = [2, 1, 0]
			size = [7, 3, 0.1]
			yaw = 30
			op = 'add'`
		var volumes []float64
		for _, tiles := range []string{"tile_size = 4", "tile_size = 32"} {
			plain := testscene.Inspect(solidsOf(t, level, text+tiles, manifest.LayerSurface, nil))
			surface := testscene.Inspect(solidsOf(t, level, text+tiles+brushes, manifest.LayerSurface, nil))
			faces := testscene.Inspect(solidsOf(t, level, text+tiles+brushes, manifest.LayerVoxels, nil))
			volumes = append(volumes, plain.Volume)
			if !plain.Manifold || !surface.Manifold || !faces.Closed {
				t.Errorf("seed %d, %s: %+v, %+v and %+v", seed, tiles, plain, surface, faces)
			}
		}
		if math.Abs(volumes[0]-volumes[1]) > 1e-6 {
			t.Errorf("seed %d: the volumes are %v", seed, volumes)
		}
	}
}
