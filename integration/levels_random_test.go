//go:build integration

package integration

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"navwatch/build"
	"navwatch/internal/base/geom"
	"navwatch/internal/config/tilepath"
	"navwatch/internal/export"
	"navwatch/internal/export/picture"
	"navwatch/internal/format/mesh"
	"navwatch/internal/tool/verify"
	"navwatch/manifest"
	"navwatch/navmesh"
	"navwatch/store"
)

var (
	randomBuilds = flag.Uint64("builds", 26, "how many seeds TestRealLevelsAtRandomSettings builds")
	firstSeed    = flag.Uint64("first-seed", 0, "the first of those seeds")
)

// randomColumns is about the most voxel columns that a random build covers, by the method. A larger level is cropped.
var randomColumns = map[string]float64{"voxels": 200 * 200, "bsp": 110 * 110}

func TestRealLevelsAtRandomSettings(t *testing.T) {
	levels := slices.DeleteFunc(readIndex(t, "levels"), indexEntry.isDraco)
	for seed := *firstSeed; seed < *firstSeed+*randomBuilds; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			level, random := levels[seed/2%uint64(len(levels))], rand.New(rand.NewPCG(seed, 15))
			method := []string{"voxels", "bsp"}[seed%2]
			path := writeManifest(t, realFile(t, "levels", level.File), randomManifest(level, method, random))
			defer func() {
				if cause := recover(); cause != nil {
					t.Errorf("panic: %v\n%s", cause, debug.Stack())
				}
				if t.Failed() {
					t.Logf("repeat with -first-seed %d -builds 1; the manifest is:\n%s", seed, ok(os.ReadFile(path)))
				}
			}()
			m := buildInProcess(t, path)
			if markup := randomMarkup(m, random); markup != "" {
				if err := os.WriteFile(path, append([]byte(markup), ok(os.ReadFile(path))...), 0o666); err != nil {
					t.Fatal(err)
				}
				m = buildInProcess(t, path)
			}
			result, err := verify.Run(t.Context(), verify.Options{Store: m.Store, Manifest: m, Build: build.Options{Jobs: 1}})
			if err != nil || !result.Passed {
				t.Errorf("verify: %+v, error %v", result, err)
			}
			exportEverything(t, m, random)
		})
	}
}

func buildInProcess(t *testing.T, path string) *manifest.Manifest {
	m, err := manifest.Load(path)
	if err == nil {
		_, err = build.Run(t.Context(), m, build.Options{Jobs: 1})
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// randomManifest turns and moves a level, and draws an agent and a grid near its own. The keys of [build] are dotted, so
// that more can be put before them.
func randomManifest(level indexEntry, method string, random *rand.Rand) string {
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	sometimes := func(value float64) float64 { return value * float64(random.IntN(3)/2) }
	list := func(v geom.Vec) string { return fmt.Sprintf("[%v, %v, %v]", v[0], v[1], v[2]) }
	up := map[string]int{"y": 1, "z": 2}[cmp.Or(level.Up, "y")]

	height, voxel := level.Height*between(0.6, 1.4), level.VoxelSize*between(0.7, 1.8)
	text := fmt.Sprintf("up = %q\nbuild.method = %q\nbuild.voxel_size = %v\nbuild.tile_size = %v\n",
		cmp.Or(level.Up, "y"), method, voxel, voxel*float64(24+random.IntN(73)))

	var rotation, position, center geom.Vec
	rotation[up] = []float64{0, 45, between(0, 360), between(0, 360)}[random.IntN(4)]
	side := voxel * math.Sqrt(randomColumns[method])
	reach := geom.Vec{side / 2, side / 2, side / 2}
	for axis := range 3 {
		position[axis] = between(-50, 50) * voxel
		// Most levels have their art near the middle.
		share := (random.Float64() + random.Float64() + random.Float64()) / 3
		center[axis] = level.Bounds[0].Lerp(level.Bounds[1], share)[axis]
	}
	yaw := mesh.Rotation(up, rotation[up])
	center, reach[up] = yaw.Apply(center).Add(position), level.diagonal()
	text += fmt.Sprintf("build.bounds = {min = %s, max = %s}\n", list(center.Sub(reach)), list(center.Add(reach)))

	text += fmt.Sprintf("[[agent]]\nheight = %v\nradius = %v\nmax_step = %v\nmax_slope = %v\nmax_drop = %v\nmax_jump = %v\n",
		height, level.Radius*between(0, 1.5), height*between(0, 0.55), between(25, 60), sometimes(1.5*height), sometimes(height))
	return text + fmt.Sprintf("[[source]]\npath = LEVEL\nrotation = %s\nposition = %s\n%s", list(rotation), list(position), level.sizeKey())
}

// randomMarkup returns the keys that may link random points of a built navmesh, and keep only what a marker reaches.
func randomMarkup(m *manifest.Manifest, random *rand.Rand) (text string) {
	built := ok(navmesh.Load(ok(store.Open(m.Store)), ""))
	if _, hasGround := built.Random(0); !hasGround {
		return ""
	}
	point := func() string {
		at, _ := built.Random(random.Uint64())
		return fmt.Sprintf("[%v, %v, %v]", at.Point[0], at.Point[1], at.Point[2])
	}
	if random.IntN(2) == 0 {
		text += fmt.Sprintf("link = [{from = %s, to = %s}, {from = %s, to = %s, two_way = false}]\n", point(), point(), point(), point())
	}
	if random.IntN(2) == 0 {
		text += fmt.Sprintf("marker = [{name = 'spawn', position = %s}]\nbuild.keep = 'reachable'\n", point())
	}
	return text
}

// exportEverything writes the navmesh in every format, whole and by tile, and one of the other layers.
func exportEverything(t *testing.T, m *manifest.Manifest, random *rand.Rand) {
	var exports []manifest.Export
	for _, name := range []string{
		"a.navmesh", "a.tres", "a.tscn", "a.obj", "a.glb", "a.png", "a.db", "{i}_{j}.navmesh", "{i}_{j}.tres", "{i}_{j}.obj", "{i}_{j}.glb",
	} {
		exports = append(exports, manifest.Export{Path: name, PerTile: tilepath.Has(name), Layer: manifest.LayerNavmesh})
	}
	layers := []manifest.Layer{manifest.LayerScene, manifest.LayerVoxels, manifest.LayerSurface}
	exports = append(exports, manifest.Export{Path: "layer" + []string{".obj", ".glb"}[random.IntN(2)], Layer: layers[random.IntN(len(layers))]})
	exporter := &export.Exporter{Store: m.Store, Manifest: m, Jobs: 1, Picture: picture.Options{Width: picture.MinWidth}}
	for _, e := range exports {
		e.Path = filepath.Join(m.Dir, "out", e.Path)
		if _, err := exporter.Write(t.Context(), e, nil); err != nil {
			t.Errorf("the export of the %s to %s: %v", e.Layer, filepath.Base(e.Path), err)
		}
	}
}
