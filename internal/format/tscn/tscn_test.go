package tscn

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/testing/testformat"
)

const atOrigin = " [-0.5 -0.5 -0.5] [0.5 0.5 0.5]"

func wantBoxes(t *testing.T, project files, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, boxes(project.read(t))); diff != "" {
		t.Error(diff)
	}
}

func TestWhatCounts(t *testing.T) {
	const boxMesh = "[sub_resource type=\"BoxMesh\" id=\"mesh\"]\n"
	visible := func(name, parent, more string) string {
		return fmt.Sprintf("[node name=%q type=\"MeshInstance3D\" parent=%q]\nmesh = SubResource(\"mesh\")\n%s\n", name, parent, more)
	}
	wall := body("Wall", "StaticBody3D", ".", "")
	for name, c := range map[string]struct {
		nodes string
		want  []string
	}{
		"a collider hides meshes":    {wall + visible("Art", ".", ""), []string{"Wall"}},
		"a mesh with a role":         {wall + visible("Art", ".", `metadata/nav_role = "volume"`), []string{"Wall", "Art"}},
		"a role above a collider":    {body("Door", "AnimatableBody3D", ".", `metadata/nav_role = "door"`) + visible("Art", "Door", ""), []string{"Door"}},
		"a moving body with a role":  {wall + body("Barrel", "RigidBody3D", ".", `metadata/nav_role = "obstacle"`), []string{"Wall", "Barrel"}},
		"the mesh of a moving body":  {visible("Art", ".", "") + body("Player", "CharacterBody3D", ".", "") + visible("Skin", "Player", ""), []string{"Art"}},
		"a mesh before the camera":   {visible("Art", ".", "") + `[node name="Eye" type="Camera3D" parent="."]` + visible("Gun", "Eye", ""), []string{"Art"}},
		"a body on no layer":         {body("Ghost", "StaticBody3D", ".", "collision_layer = 0") + visible("Art", ".", ""), []string{"Art"}},
		"collision on a CSG operand": {"[node name=\"A\" type=\"CSGCombiner3D\" parent=\".\"]\n[node name=\"B\" type=\"CSGBox3D\" parent=\"A\"]\nuse_collision = true\n" + visible("Art", ".", ""), []string{"A/B", "Art"}},
		"a body under a CSG node":    {"[node name=\"A\" type=\"CSGBox3D\" parent=\".\"]\n" + body("Wall", "StaticBody3D", "A", ""), []string{"A/Wall"}},
		"a cut chain of transforms": {"position = Vector3(5, 0, 0)\n[node name=\"Plain\" type=\"Node\" parent=\".\"]\n" + body("A", "StaticBody3D", "Plain", "") +
			body("B", "StaticBody3D", ".", "top_level = true"), []string{"Plain/A", "B"}},
		"a collision polygon": {"[node name=\"Wall\" type=\"StaticBody3D\" parent=\".\"]\n[node name=\"P\" type=\"CollisionPolygon3D\" parent=\"Wall\"]\n" +
			"polygon = PackedVector2Array(-0.5, -0.5, 0.5, -0.5, 0, 0.5)\n", []string{"Wall"}},
		"a placeholder": {wall + "[node name=\"Later\" parent=\".\" instance_placeholder=\"res://gone.tscn\"]\n", []string{"Wall"}},
	} {
		t.Run(name, func(t *testing.T) {
			for i := range c.want {
				c.want[i] += atOrigin
			}
			wantBoxes(t, files{"level.tscn": unitCube + boxMesh + rootNode + c.nodes}, c.want...)
		})
	}
}

func TestAnIgnoredColliderLeavesTheMeshes(t *testing.T) {
	d := files{"level.tscn": unitCube + "[sub_resource type=\"BoxMesh\" id=\"mesh\"]\n" + rootNode +
		body("Crate", "StaticBody3D", ".", `metadata/nav_role = "ignore"`) +
		"[node name=\"Floor\" type=\"MeshInstance3D\" parent=\".\"]\nmesh = SubResource(\"mesh\")\n"}.read(t)
	if !slices.Contains(boxes(d), "Floor"+atOrigin) {
		t.Errorf("got %v, want the floor", boxes(d))
	}
}

func TestACharactersModelNeedNotBeReadable(t *testing.T) {
	wantBoxes(t, files{
		"level.tscn":  instancing("player.tscn", body("Wall", "StaticBody3D", ".", "")),
		"player.tscn": strings.Replace(instancing("hero.fbx", ""), "Node3D", "CharacterBody3D", 1),
	}, "Wall"+atOrigin)
}

func TestATriggerDoesNotWidenAnEndlessFloor(t *testing.T) {
	d := files{"level.tscn": unitCube + "[sub_resource type=\"WorldBoundaryShape3D\" id=\"plane\"]\n" + rootNode +
		body("Fall", "Area3D", ".", "scale = Vector3(10000, 1, 10000)") +
		strings.Replace(body("Floor", "StaticBody3D", ".", ""), "cube", "plane", 1)}.read(t)
	if want := "Floor [-16.0 0.0 -16.0] [16.0 0.0 16.0]"; !slices.Contains(boxes(d), want) {
		t.Errorf("got %v, want %s", boxes(d), want)
	}
}

func TestOverridesFollowARenamedNode(t *testing.T) {
	wantBoxes(t, files{
		"level.tscn": strings.Replace(instancing("prop.tscn", `[node name="Old" parent="Thing" unique_id=7]
position = Vector3(1, 0, 0)
[node name="Wall" type="StaticBody3D" parent="Thing/Old/Older" parent_id_path=PackedInt32Array(5, 8)]
[node name="Shape" type="CollisionShape3D" parent="Thing/Old/Older/Wall"]
shape = SubResource("cube")`), "instance=", "unique_id=5 instance=", 1),
		"prop.tscn": header + rootNode + `[node name="New" type="Node3D" parent="." unique_id=7]
[node name="Newer" type="Node3D" parent="New" unique_id=8]`,
	}, "Thing/New/Newer/Wall [0.5 -0.5 -0.5] [1.5 0.5 0.5]")
}

func TestMultiMesh(t *testing.T) {
	wantBoxes(t, files{"level.tscn": header + `[sub_resource type="BoxMesh" id="1"]
[sub_resource type="MultiMesh" id="2"]
transform_format = 1
use_colors = true
instance_count = 2
mesh = SubResource("1")
buffer = PackedFloat32Array(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 9, 9, 9, 9, 2, 0, 0, 1, 0, 1, 0, 2, 0, 0, 1, 3, 9, 9, 9, 9)
[node name="Many" type="MultiMeshInstance3D"]
multimesh = SubResource("2")`}, "Many"+atOrigin, "Many [0.0 1.5 2.5] [2.0 2.5 3.5]")
}

func TestMarkup(t *testing.T) {
	d := files{"prop.tscn": unitCube + rootNode + "metadata/nav_area = \"mud\"\nmetadata/nav_max_slope = 30.5\nmetadata/other = 1\n" + body("Wall", "StaticBody3D", ".", ""),
		"level.tscn": instancing("prop.tscn", `metadata/nav_area = &"ice"
metadata/nav_agents = Array[String](["a", "b"])
[node name="Jump" type="NavigationLink3D" parent="."]
end_position = Vector3(3, 4, 0)
enter_cost = 1.0
travel_cost = 2.0
[node name="Player" type="CharacterBody3D" parent="."]
[node name="Muzzle" type="Marker3D" parent="Player"]
`)}.read(t)
	want := []mesh.Property{{Key: "nav_agents", Value: "a,b"}, {Key: "nav_area", Value: "ice"}, {Key: "nav_max_slope", Value: "30.5"}}
	if diff := cmp.Diff(want, d.Instances[0].Parent.Parent.Properties); diff != "" {
		t.Error(diff)
	}
	if len(d.Links) != 1 || d.Links[0].Cost != 11 || !d.Links[0].HasCost {
		t.Errorf("got the links %+v", d.Links)
	}
	if muzzle := d.Empties[len(d.Empties)-1]; muzzle.Name != "Muzzle" || muzzle.Properties != nil {
		t.Errorf("got %+v, want no marker", muzzle)
	}
}

func TestAnExportIsNotReadBack(t *testing.T) {
	const export = header + "; Exported by navwatch\n" + rootNode + "[node name=\"Link\" type=\"NavigationLink3D\" parent=\".\"]\n"
	own := "[node name=\"Link\" parent=\"Thing\"]\nenabled = true\n" + body("Wall", "StaticBody3D", "Thing/Link", "")
	for name, project := range map[string]files{
		"not yet written": {"level.tscn": instancing("navmesh.tscn", own)},
		"saved by Godot":  {"level.tscn": instancing("navmesh.tscn", own), "navmesh.tscn": strings.Replace(export, "; Exported", ";", 1)},
		"shown as a mesh": {"shown.obj": "# Exported by navwatch\nv 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n", "level.tscn": header +
			"[ext_resource path=\"shown.obj\" id=\"shown\"]\n" + strings.TrimPrefix(instancing("navmesh.tscn", own), header) +
			"[node name=\"M\" type=\"MeshInstance3D\" parent=\".\"]\nmetadata/nav_role = \"ground\"\nmesh = ExtResource(\"shown\")"},
		"another manifest's": {"level.tscn": instancing("other.tscn", own), "other.tscn": export},
		"another manifest's, saved by Godot": {"level.tscn": instancing("other.tscn", own), "other.tscn": strings.Replace(export,
			"; Exported by navwatch\n"+rootNode, strings.Repeat("\n", 256)+rootNode+"metadata/generator = \"Exported by navwatch\"\n", 1)},
	} {
		if d := project.read(t); len(d.Links) != 0 || len(d.Instances) != 1 {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

// gltfWith returns a model whose one mesh is a tetrahedron with a missing side, 1 across.
func gltfWith(roots, nodes string) string {
	data, _ := binary.Append(nil, binary.LittleEndian, []float32{0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1})
	return fmt.Sprintf(`{"asset":{"version":"2.0"},"scenes":[{"name":"hut","nodes":[%s]}],"nodes":[%s],
"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"accessors":[{"bufferView":0,"componentType":5126,"count":9,"type":"VEC3"}],
"bufferViews":[{"buffer":0,"byteLength":108}],"buffers":[{"byteLength":108,"uri":"data:application/octet-stream;base64,%s"}]}`,
		roots, nodes, base64.StdEncoding.EncodeToString(data))
}

func TestImportedModels(t *testing.T) {
	const unit = " [0.0 0.0 0.0] [1.0 1.0 1.0]"
	model := func(roots, nodes, settings, more string) files {
		return files{"level.tscn": instancing("m.gltf", more), "m.gltf": gltfWith(roots, nodes), "m.gltf.import": "[params]\n" + settings}
	}
	suffixes := `{"name":"a-col","mesh":0},{"name":"b_ConvColOnly.001","mesh":0},{"name":"c-noimp","children":[4]},{"name":"art","mesh":0},{"name":"d-col","mesh":0}`
	project := model("0,1,2,3", suffixes, "", "")
	wantBoxes(t, project, "Thing/a/StaticBody3D"+unit, "Thing/b_001"+unit)
	if d := project.read(t); len(d.Instances[0].Mesh.Triangles) != 3 || len(d.Instances[1].Mesh.Triangles) != 4 {
		t.Error("only the convex collider should be closed")
	}
	wantBoxes(t, model("0", `{"name":"a-col","mesh":0}`, "nodes/use_name_suffixes=false", ""), "Thing/a-col"+unit)

	nested := `{"name":"hut","translation":[1,0,0],"children":[1]},{"name":"wall.001","mesh":0}`
	generated := func(settings string) string {
		return "gltf/naming_version=1\nnodes/root_scale=2.0\n_subresources={\"nodes\": {\"PATH:hut/wall_001\": {\n\"generate/physics\": true" + settings + "}}}"
	}
	wantBoxes(t, model("0", nested, generated(""), ""), "Thing/hut/wall_001/StaticBody3D [2.0 0.0 0.0] [4.0 2.0 2.0]")
	wantBoxes(t, model("0", nested, generated(`, "physics/shape_type": 3, "primitive/size": Vector3(1, 2, 3), "primitive/position": Vector3(0, 1, 0)`), ""),
		"Thing/hut/wall_001/StaticBody3D [1.0 0.0 -3.0] [3.0 4.0 3.0]")
	wantBoxes(t, model("0", nested, generated(`, "physics/body_type": 1`), ""))
	wantBoxes(t, model("0", nested, "gltf/naming_version=0", "[node name=\"hut2\" parent=\"Thing\"]\nposition = Vector3(0, 0, 0)\n"+
		body("Body", "StaticBody3D", "Thing/hut2/wall_001", "")), "Thing/hut2/wall_001/Body"+atOrigin)

	wantBoxes(t, files{
		"m.obj": "v 0 0 0\nv 0 0 1\nv 1 1 0\nf 1 2 3\n", "m.obj.import": "[params]\nscale_mesh=Vector3(2, 1, 1)\noffset_mesh=Vector3(0, 5, 0)\n",
		"level.tscn": header + "[ext_resource path=\"res://m.obj\" id=\"1\"]\n[node name=\"M\" type=\"MeshInstance3D\"]\nmesh = ExtResource(\"1\")\n",
	}, "M [0.0 5.0 0.0] [2.0 6.0 1.0]")
}

func TestOnlyWhatHasChangedIsParsedAgain(t *testing.T) {
	whole := gltfWith("0", `{"name":"a-col","mesh":0}`)
	head, buffer, _ := strings.Cut(whole, "data:application/octet-stream;base64,")
	data, _ := base64.StdEncoding.DecodeString(strings.TrimSuffix(buffer, `"}]}`))
	project := files{"level.tscn": instancing("prop.tscn", ""), "prop.tscn": instancing("m.gltf", ""), "m.gltf": head + `m.bin"}]}`, "m.bin": string(data)}
	var memo *Memo
	for _, step := range []struct {
		file, old, new string
		parsed         int
	}{{"m.bin", "", "", 3}, {"m.bin", "", "", 0}, {"prop.tscn", "Thing", "Other", 1}, {"m.bin", "\x80\x3f", "\x00\x40", 1}, {"m.bin", "", "", 0}} {
		project[step.file] = strings.ReplaceAll(project[step.file], step.old, step.new)
		d, next, err := readIn(t, project.folder(), "level.tscn", memo)
		if memo = next; err != nil || memo.Parsed != step.parsed || !slices.Equal(boxes(d), boxes(project.read(t))) {
			t.Fatalf("%+v: error %v, %d files parsed, and %v", step, err, memo.Parsed, boxes(d))
		}
	}
}

func TestNodesThatCannotBeRead(t *testing.T) {
	withShape := func(resource string) files {
		return files{"level.tscn": header + resource + "\n" + rootNode + body("Wall", "StaticBody3D", ".", "")}
	}
	for _, c := range []struct {
		project            files
		code, object, says string
	}{
		{files{"level.tscn": instancing("gone.tscn", "")}, "source_missing", "Thing", "gone.tscn"},
		{files{"level.tscn": instancing("p.tscn", ""), "p.tscn": header + rootNode + "a = Vector3(1,"}, "godot_syntax", "Thing", "res://p.tscn:3"},
		{files{"level.tscn": instancing("m.xyz", "")}, "godot_unsupported", "Thing", "[[converter]]"},
		{files{"level.tscn": instancing("p.tscn", body("B", "StaticBody3D", "Thing/Gone", "")), "p.tscn": header + rootNode}, "godot_invalid", "Thing/Gone/B/Shape", `"Thing/Gone"`},
		{withShape(`[sub_resource type="JellyShape3D" id="cube"]`), "godot_unsupported", "Wall/Shape", "JellyShape3D"},
		{withShape("[sub_resource type=\"BoxShape3D\" id=\"cube\"]\nsize = Vector3(nan, 1, 1)"), "godot_invalid", "Wall/Shape", "size"},
		{withShape("[sub_resource type=\"HeightMapShape3D\" id=\"cube\"]\nmap_width = 3"), "godot_invalid", "Wall/Shape", "map_data"},
		{files{"level.tscn": unitCube + rootNode + body("Wall", "StaticBody3D", ".", "transform = 3")}, "godot_invalid", "Wall", "transform"},
		{files{"level.tscn": unitCube + "[sub_resource type=\"MeshLibrary\" id=\"kit\"]\n" + rootNode + body("Wall", "StaticBody3D", ".", "") +
			`[node name="Grid" type="GridMap" parent="."] mesh_library = SubResource("kit") data = {"cells": PackedInt32Array(0, 0)}`}, "godot_invalid", "Grid", "cells"},
		{files{"level.tscn": header + rootNode + `[node name="Land" type="Terrain3D" parent="."]`}, "godot_unsupported", "Land", "Terrain3D"},
	} {
		d, _, err := readIn(t, c.project.folder(), "level.tscn", nil)
		if err != nil || len(d.Faults) != 1 {
			t.Errorf("%s: error %v, document %+v", c.says, err, d)
		} else if got := d.Faults[0].Problem; got.Code != c.code || got.Object != c.object || !strings.Contains(got.Message, c.says) {
			t.Errorf("got %s, %v; want %s at %s", got.Code, &got, c.code, c.object)
		}
	}
}

func TestRefusals(t *testing.T) {
	doubling := files{"level.tscn": instancing("1.tscn", ""), "60.tscn": header + rootNode}
	deep := files{"level.tscn": instancing("1.tscn", "")}
	for i := 1; i < 60; i++ {
		doubling[fmt.Sprint(i, ".tscn")] = instancing(fmt.Sprint(i+1, ".tscn"), `[node name="Twin" parent="." instance=ExtResource("1")]`)
	}
	for i := 1; i < 2*mesh.MaxDepth; i++ {
		deep[fmt.Sprint(i, ".tscn")] = instancing(fmt.Sprint(i+1, ".tscn"), "")
	}
	for _, c := range []struct {
		project    files
		code, says string
	}{
		{files{"level.tscn": instancing("a.tscn", ""), "a.tscn": instancing("level.tscn", "")}, "godot_cycle", "level.tscn instances a.tscn instances level.tscn"},
		{doubling, "too_large", "unfolds"},
		{deep, "too_large", "deep"},
		{files{"level.tscn": "[gd_scene format=2]\n" + rootNode}, "godot_version", "Godot 3"},
		{files{"level.tscn": header}, "godot_syntax", "ends"},
		{files{"level.tscn": header + rootNode + "<<<<<<< HEAD\n"}, "godot_syntax", "merge conflict"},
		{files{"level.tscn": header + rootNode + "a = " + strings.Repeat("[", 1e5)}, "godot_syntax", "deep"},
		{files{"level.tscn": header + rootNode + `a = SubResource("x")`}, "godot_syntax", `SubResource("x")`},
		{files{"level.tscn": "RSRC\x00\x00\x00\x00"}, "godot_damaged", "cut short"},
	} {
		_, _, err := readIn(t, c.project.folder(), "level.tscn", nil)
		if all := diag.All(err); len(all) != 1 || all[0].Code != c.code || !strings.Contains(all[0].Message, c.says) {
			t.Errorf("got %v, want %s about %q", err, c.code, c.says)
		}
	}
}

func TestHoweverTheTextIsSaved(t *testing.T) {
	for name, text := range testformat.Savings(unitCube + "; a comment\n" + rootNode + body("Wall", "StaticBody3D", ".", `editor_description = "a \"b\"`+"\n[c]\"")) {
		t.Run(name, func(t *testing.T) {
			if name != "no-break spaces" {
				wantBoxes(t, files{"level.tscn": text}, "Wall"+atOrigin)
			} else if _, _, err := readIn(t, files{"level.tscn": text}.folder(), "level.tscn", nil); err == nil {
				t.Error("got no error for a file that Godot cannot read")
			}
		})
	}
}

func TestAbsurdNumbers(t *testing.T) {
	text, err := os.ReadFile("testdata/shapes.tscn")
	if err != nil {
		t.Fatal(err)
	}
	number, absurd := regexp.MustCompile(`[ (]-?\d[\d.]*`), []string{"0", "-1", "1e308", "-1e30", "1e-320", "nan", "inf", "1e9"}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		changed := number.ReplaceAllStringFunc(string(text), func(old string) string {
			if random.IntN(15) > 0 {
				return old
			}
			return old[:1] + absurd[random.IntN(len(absurd))]
		})
		readSoundly(t, files{"level.tscn": changed})
	}
}

// readSoundly demands an error with a remedy, or meshes that keep their contract.
func readSoundly(t *testing.T, project files) {
	d, _, err := readIn(t, project.folder(), "level.tscn", nil)
	if err != nil {
		if problem := diag.All(err)[0]; diag.IsInternal(err) || !strings.Contains(problem.Message, "; ") {
			t.Fatalf("%v has no remedy", err)
		}
		return
	}
	for _, m := range mesh.MeshesOf(d.Instances) {
		for _, triangle := range m.Triangles {
			if last := int(slices.Max(triangle[:])); last >= len(m.Vertices) || !scan.IsFinite(m.Vertices[last][:]...) {
				t.Fatal("a triangle has a vertex that does not exist, or is not finite")
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	project := files{"m.gltf": gltfWith("0", `{"name":"a-col","mesh":0}`)}
	names, _ := filepath.Glob("testdata/*.*[sn]")
	for _, name := range names {
		data, _ := os.ReadFile(name)
		project[filepath.Base(name)] = string(data)
		f.Add(string(data))
	}
	f.Add(instancing("m.gltf", body("B", "StaticBody3D", "Thing/a", "")))
	f.Fuzz(func(t *testing.T, text string) {
		project["level.tscn"] = text
		readSoundly(t, project)
	})
}

func BenchmarkRead(b *testing.B) {
	for _, count := range []int{1000, 10_000, 100_000} {
		var level strings.Builder
		level.WriteString(instancing("prop.tscn", ""))
		for i := range count {
			fmt.Fprintf(&level, "[node name=\"P%d\" parent=\".\" instance=ExtResource(\"1\")]\ntransform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, %d, 0, %d)\n", i, i%300, i/300)
		}
		folder := files{"level.tscn": level.String(), "prop.tscn": unitCube + rootNode + body("Wall", "StaticBody3D", ".", "")}.folder()
		_, memo, _ := readIn(b, folder, "level.tscn", nil)
		for _, before := range []*Memo{nil, memo} {
			b.Run(fmt.Sprintf("props=%d/again=%t", count, before != nil), func(b *testing.B) {
				for b.Loop() {
					if _, _, err := readIn(b, folder, "level.tscn", before); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
