package build

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

const godotLevel = `[gd_scene format=3]
[ext_resource type="PackedScene" uid="uid://c" path="res://crate.tscn" id="crate"]
[ext_resource type="PackedScene" path="res://navmesh.tres" id="export"]
[sub_resource type="BoxShape3D" id="1"]
size = Vector3(60, 1, 60)
[node name="Level" type="StaticBody3D"]
[node name="Floor" type="CollisionShape3D" parent="."]
shape = SubResource("1")
[node name="Navigation" parent="." instance=ExtResource("export")]
[node name="First" parent="." instance=ExtResource("crate")]
position = Vector3(6.4, 1, 6.4)
[node name="Second" parent="." instance=ExtResource("crate")]
position = Vector3(-19.2, 1, 6.4)
`

const godotCrate = `[gd_scene format=3 uid="uid://c"]
[ext_resource type="Shape3D" path="res://shape.tres" id="1"]
[node name="Crate" type="StaticBody3D"]
[node name="Shape" type="CollisionShape3D" parent="."]
shape = ExtResource("1")
`

func TestWatchFollowsAllThatAGodotSceneNeeds(t *testing.T) {
	onFakeClock(t, func(t *testing.T, w *watched, _ *Report) {
		saveShape := func(width int) {
			w.write("shape.tres", fmt.Sprintf("[gd_resource type=\"BoxShape3D\" format=3]\n[resource]\nsize = Vector3(%d, 1, 1)\n", width))
		}
		saveShape(1)
		w.write("crate.tscn", godotCrate)
		w.write("level.tscn", godotLevel)
		w.write("manifest.toml", "[[source]]\npath = 'level.tscn'\n[[export]]\npath = 'navmesh.tres'\n")
		first := w.built()
		w.silentFor(time.Minute) // though the export that the level names has appeared

		saveShape(2)
		if got := w.built(); got.Built != 2 || got.Digest == first.Digest {
			t.Errorf("a prop with two copies built %d of %d tiles", got.Built, first.Built)
		}
		w.silentFor(time.Minute)

		must(t, os.Remove(filepath.Join(w.manifest.Dir, "shape.tres")))
		if problem := w.failed(); problem.Code != "source_missing" || problem.Object != "First/Shape" {
			t.Errorf("got %v", problem)
		}
		saveShape(1)
		if got := w.built(); got.Digest != first.Digest {
			t.Errorf("got %+v, want the first navmesh", got)
		}

		// A prop that has moved is found by its uid, and watched where it is now.
		must(t, os.Rename(filepath.Join(w.manifest.Dir, "crate.tscn"), filepath.Join(w.manifest.Dir, "moved.tscn")))
		time.Sleep(time.Minute)
		for len(w.events) > 0 {
			w.built()
		}
		w.write("moved.tscn", godotCrate+"disabled = true\n")
		if got := w.built(); got.Triangles != 12 {
			t.Errorf("got %d triangles, want the floor's", got.Triangles)
		}
	})
}
