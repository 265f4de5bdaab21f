package export

import (
	"bytes"
	"fmt"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene"
	"navwatch/internal/source"
	"navwatch/internal/testing/testworld"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeWorld(t *testing.T, world *tile.World, path string, origin geom.Vec) (*Summary, error) {
	return (&Exporter{World: world}).Write(t.Context(), manifest.Export{Path: path, Layer: manifest.LayerNavmesh, Origin: origin}, nil)
}

func TestEveryReadableFormatIsMarked(t *testing.T) {
	world := testworld.Named("plain").World(1)
	world.Agent.Name = strings.Repeat("long ", 100)
	for _, name := range []string{"a.obj", "a.glb", "a.png"} {
		path := filepath.Join(t.TempDir(), name)
		_, err := writeWorld(t, world, path, geom.Vec{})
		must(t, err)
		data, err := os.ReadFile(path)
		must(t, err)
		if !bytes.Contains(data[:256], []byte(source.ExportMark)) {
			t.Errorf("%s has no mark", name)
		}
		if name == "a.png" {
			_, err := png.Decode(bytes.NewReader(data))
			must(t, err)
		}
	}
}

func TestTheOriginThatAWarningNamesEndsIt(t *testing.T) {
	for _, frame := range []geom.Frame{geom.YUp, geom.ZUp} {
		for _, name := range []string{"a.glb", "a.navmesh", "a.tres", "a.tscn"} {
			world, path := testworld.Named("far").World(1), filepath.Join(t.TempDir(), name)
			world.Frame = frame
			summary, err := writeWorld(t, world, path, geom.Vec{})
			must(t, err)
			var origin geom.Vec
			advice := regexp.MustCompile(`--origin \S+`).FindString(fmt.Sprint(summary.Warnings))
			_, err = fmt.Sscanf(advice, "--origin %f,%f,%f", &origin[0], &origin[1], &origin[2])
			must(t, err)
			summary, err = writeWorld(t, world, path, origin)
			must(t, err)
			if len(summary.Warnings) > 0 {
				t.Errorf("%s with %s: %v", name, advice, summary.Warnings)
			}
			if _, err := writeWorld(t, world, path, geom.Vec{1e300}); err == nil {
				t.Errorf("%s took an origin that it cannot hold", name)
			}
		}
	}
}

// crowd places one mesh in every kind of way about a point: turned, scaled, mirrored and, in a third of them, sheared.
func crowd(random *rand.Rand, frame geom.Frame, about geom.Vec) *scene.Scene {
	shared := &mesh.Mesh{Vertices: []geom.Vec{{900, 0, 0}, {900, 0.5, 3}, {902, 0, 0.1}}, Triangles: [][3]uint32{{0, 1, 2}}}
	level := &scene.Scene{WorldSettings: scene.WorldSettings{Frame: frame}}
	for i := range 30 {
		place := mesh.Scaling(geom.Vec{1 + random.Float64(), float64(i%2*2 - 1), 2})
		for axis := range 3 {
			place = place.Then(mesh.Rotation(axis, float64(random.IntN(24)*15)))
		}
		if i%3 == 0 {
			place = place.Then(mesh.Rotation(1, 7)).Then(mesh.Scaling(geom.Vec{1, 2, 3}))
		}
		place.Offset = about.Sub(place.Apply(shared.Vertices[0]))
		level.Objects = append(level.Objects, scene.Object{
			Name: fmt.Sprintf("%02d \"<Tür>\" #\nv 1 2 3\\", i), Mesh: shared, Transform: place, Surfaces: []scene.SurfaceRun{{Ground: true}},
		})
	}
	return level
}

func TestASceneReadsBackAsItWas(t *testing.T) {
	for seed := range uint64(8) {
		frame, far := geom.Frame(seed%2), geom.Vec{1e5, 30, -2e5}
		level, dir := crowd(rand.New(rand.NewPCG(seed, 0)), frame, far), t.TempDir()
		for name, slack := range map[string]float64{"a.obj": 1e-10, "a.glb": 1e-5} {
			x := Exporter{Manifest: &manifest.Manifest{Agents: []manifest.Agent{{VoxelSize: 0.2}}}, scene: level}
			_, err := x.Write(t.Context(), manifest.Export{Path: filepath.Join(dir, name), Layer: manifest.LayerScene, Origin: frame.Out(far)}, nil)
			must(t, err)
			path := filepath.Join(dir, manifest.FileName)
			must(t, os.WriteFile(path, fmt.Appendf(nil, "up = '%c'\n[[source]]\npath = %q", "yz"[frame], name), 0o666))
			m, err := manifest.Load(path)
			must(t, err)
			back, err := scene.Load(t.Context(), m, 1)
			must(t, err)
			if len(back.Objects) != len(level.Objects) {
				t.Fatalf("%s has %d objects", name, len(back.Objects))
			}
			meshes := map[*mesh.Mesh]bool{}
			for i, got := range back.Objects {
				want := level.Objects[i]
				if name == "a.obj" {
					want.Name = fmt.Sprintf("%02d \"<Tür>\" __v 1 2 3_", i)
				}
				meshes[got.Mesh] = true
				if got.Name != want.Name {
					t.Errorf("%s: %q came back as %q", name, want.Name, got.Name)
				}
				wanted := slices.Collect(want.Triangles())[0]
				for k, corner := range slices.Collect(got.Triangles())[0] {
					if off := corner.Add(far).Sub(wanted[k]).Length(); off > slack {
						t.Errorf("seed %d, %s: corner %d of object %d is off by %g", seed, name, k, i, off)
					}
				}
			}
			if name == "a.glb" && len(meshes) > 11 {
				t.Errorf("%d meshes, want one and a copy for each of 10 sheared uses", len(meshes))
			}
		}
	}
}
