//go:build integration

package integration

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// godotYard returns a scene of hills, size metres across, with a crate for each 64 m². Only the first crate depends on shift.
func godotYard(size int, shift float64) string {
	height := func(x, z float64) float64 { return 2*math.Sin(x/11)*math.Cos(z/13) + math.Sin((x+z)/5)/3 }
	var heights []string
	for n := range (size + 1) * (size + 1) {
		heights = append(heights, fmt.Sprintf("%.3f", height(float64(n%(size+1)-size/2), float64(n/(size+1)-size/2))))
	}
	var text strings.Builder
	fmt.Fprintf(&text, "[gd_scene format=3]\n[sub_resource type=\"BoxShape3D\" id=\"crate\"]\nsize = Vector3(2, 3, 2)\n"+
		"[sub_resource type=\"HeightMapShape3D\" id=\"hills\"]\nmap_width = %d\nmap_depth = %[1]d\nmap_data = PackedFloat32Array(%s)\n"+
		"[node name=\"Yard\" type=\"StaticBody3D\"]\n[node name=\"Hills\" type=\"CollisionShape3D\" parent=\".\"]\nshape = SubResource(\"hills\")\n",
		size+1, strings.Join(heights, ", "))
	random := rand.New(rand.NewPCG(1, 1))
	for n := range size * size / 64 {
		x, z := (random.Float64()-0.5)*float64(size-8), (random.Float64()-0.5)*float64(size-8)
		if n == 0 {
			x += shift
		}
		fmt.Fprintf(&text, "[node name=\"Crate%d\" type=\"CollisionShape3D\" parent=\".\"]\nposition = Vector3(%.3f, %.3f, %.3f)\n"+
			"rotation = Vector3(0, %.3f, 0)\nshape = SubResource(\"crate\")\n", n, x, height(x, z)+1, z, random.Float64()*math.Pi)
	}
	return text.String()
}

// bakeInGodot prints the seconds that each of three bakes takes, with navwatch's default agent and voxels.
const bakeInGodot = `extends Node3D

func _ready():
	add_child(load("res://yard.tscn").instantiate())
	for i in 3:
		await get_tree().physics_frame
		var mesh := NavigationMesh.new()
		mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
		mesh.cell_size = 0.2
		mesh.cell_height = 0.1
		mesh.agent_height = 1.8
		mesh.agent_radius = 0.4
		mesh.agent_max_climb = 0.4
		var start := Time.get_ticks_usec()
		var geometry := NavigationMeshSourceGeometryData3D.new()
		NavigationServer3D.parse_source_geometry_data(mesh, geometry, self)
		NavigationServer3D.bake_from_source_geometry_data(mesh, geometry)
		print("> ", JSON.stringify({"seconds": (Time.get_ticks_usec() - start) / 1e6, "polygons": mesh.get_polygon_count()}))
	get_tree().quit()
`

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkGodotSave moves a crate in a scene that navwatch watches, and waits for the new .tscn export. It reports the
// median of that time, and of Godot's own bake of the scene.
func BenchmarkGodotSave(b *testing.B) {
	for _, size := range []int{64, 256} {
		b.Run(fmt.Sprint(size, "m"), func(b *testing.B) {
			bakes := decode[struct{ Seconds, Polygons float64 }](b, runGodot(b, bakeInGodot, map[string]string{"yard.tscn": godotYard(size, 0)}))
			dir := b.TempDir()
			save := func(name, text string) {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
					b.Fatal(err)
				}
			}
			save("manifest.toml", "source = [{path = 'yard.tscn'}]\nexport = [{path = 'navmesh.tscn'}]")
			save("yard.tscn", godotYard(size, 0))
			watch := exec.CommandContext(b.Context(), navwatch, "watch", "-m", filepath.Join(dir, "manifest.toml"))
			if err := watch.Start(); err != nil {
				b.Fatal(err)
			}
			defer func() { _, _ = watch.Process.Kill(), watch.Wait() }() // it ends by this signal alone
			path := filepath.Join(dir, "navmesh.tscn")
			export, saves := awaitReplaced(b, path, nil), []float64{}
			for b.Loop() {
				text := godotYard(size, 0.1*float64(len(saves)%20+1))
				time.Sleep(500 * time.Millisecond) // a person's saves do not run into one another
				start := time.Now()
				save("yard.tscn", text)
				export = awaitReplaced(b, path, export)
				saves = append(saves, time.Since(start).Seconds())
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1000*median(saves), "save-to-export-ms")
			b.ReportMetric(1000*median([]float64{bakes[0].Seconds, bakes[1].Seconds, bakes[2].Seconds}), "godot-bake-ms")
			b.ReportMetric(float64(strings.Count(string(ok(os.ReadFile(path))), "PackedInt32Array")), "polygons")
			b.ReportMetric(bakes[0].Polygons, "godot-polygons")
		})
	}
}

// awaitReplaced waits until a path names another file than the old one, which may be nil.
func awaitReplaced(b *testing.B, path string, old os.FileInfo) os.FileInfo {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if info, err := os.Stat(path); err == nil && !os.SameFile(info, old) {
			return info
		}
	}
	b.Fatalf("%s was not written", path)
	return nil
}
