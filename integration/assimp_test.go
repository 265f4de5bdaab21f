//go:build integration

package integration

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
)

// collada returns a file with a triangle called #g, and some nodes.
func collada(nodes string) string {
	return `<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset><library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="9">-300 -400 200 500 -400 200 500 800 400</float_array><technique_common>
<accessor source="#a" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source><vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s" name="Scene">` + nodes + `</visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>`
}

func TestAssimpKeepsUnitsAndAxes(t *testing.T) {
	s := newStudio(t)
	s.blender(`
box("Floor", (1, 2, 3), (4, 6, 1))
bpy.ops.export_scene.fbx(filepath="usual.fbx")
bpy.ops.export_scene.fbx(filepath="z-up-metres.fbx", axis_up="Z", axis_forward="Y", apply_scale_options="FBX_SCALE_ALL")`)
	s.write("centimetres.dae", collada(`<node id="Floor" name="Floor"><instance_geometry url="#g"/></node>`))
	for _, name := range []string{"usual.fbx", "z-up-metres.fbx", "centimetres.dae"} {
		got := s.build("[[source]]\npath = '" + name + "'\nrule = [{object = 'Floor', role = 'ground'}]")
		if !got.spans([2][3]float64{{-3, -4, 2}, {5, 8, 4}}) || got.Polygons == 0 || len(got.Warnings) > 0 {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestColladaHasItsNamesAndNoOtherGeometry(t *testing.T) {
	s := newStudio(t)
	const spawn = `<node name="Spawn point"><translate>200 0 0</translate></node>`
	s.write("level.dae", collada(`<node id="ID1" name="Door"><instance_geometry url="#g"/>`+spawn+`</node><node id="bare"/>`))
	s.wantObjects(s.read("level.dae"), "s/Door at 0", "s/Door/Spawn point at 2", "s/bare at 0")
	s.write("empties.dae", collada(spawn+`<node id="ID2" name="Exit"/>`))
	s.wantObjects(s.read("empties.dae"), "s/Spawn point at 2", "s/Exit at 0")
}

func areaOf(instance mesh.Instance) (area float64) {
	for _, triangle := range instance.Mesh.Triangles {
		corner := func(i int) geom.Vec { return instance.Transform.Apply(instance.Mesh.Vertices[triangle[i]]) }
		area += corner(1).Sub(corner(0)).Cross(corner(2).Sub(corner(0))).Length() / 2
	}
	return area
}

func TestFBXKeepsConcaveFacesMaterialsAndProperties(t *testing.T) {
	s := newStudio(t)
	s.blender(`
outline = [(0, 0), (4, 0), (8, 0), (12, 0), (12, 4), (12, 8), (8, 8), (8, 4), (4, 4), (4, 8), (0, 8), (0, 4)]
floor = bpy.data.objects.new("Floor", bpy.data.meshes.new("Floor"))
floor.data.from_pydata([(x, y, 0) for x, y in outline], [], [range(len(outline))])
floor.data.uv_layers.new(); floor.data.uv_layers.new(); floor.data.vertex_colors.new()
floor.data.materials.append(bpy.data.materials.new("Grass"))
floor["nav_area"], floor["nav_max_slope"], floor["nav_two_sided"], floor["other"] = "mud", 22.5, 1, 3
bpy.context.scene.collection.objects.link(floor)
bpy.ops.export_scene.fbx(filepath="level.fbx", use_custom_props=True)
new(); empty("Spawn", 3)
bpy.ops.export_scene.fbx(filepath="empties.fbx")`)
	content := s.read("level.fbx")
	s.wantObjects(content, "RootNode/Floor[nav_area=mud][nav_max_slope=22.5][nav_two_sided=1] at 0")
	if floor := content.Instances[0]; math.Abs(areaOf(floor)-(12*8-4*4)) > 1e-3 || floor.Mesh.Materials[0].Name != "Grass" {
		t.Errorf("the floor has an area of %g, and the materials %v", areaOf(floor), floor.Mesh.Materials)
	}
	s.wantObjects(s.read("empties.fbx"), "RootNode/Spawn at 3")
}

func TestFBXSkinIsPosedAndALargeMeshIsWhole(t *testing.T) {
	s := newStudio(t)
	s.blender(`
bpy.ops.object.armature_add(location=(1, 0, 0))
rig = bpy.context.object
bpy.ops.mesh.primitive_grid_add(x_subdivisions=130, y_subdivisions=130, size=8, location=(2, 0, 0))
bridge = bpy.context.object
bridge.vertex_groups.new(name="Bone").add(range(len(bridge.data.vertices)), 1, "REPLACE")
bridge.modifiers.new("", "ARMATURE").object = rig
rig.pose.bones[0].location = (10, 3, 0)
bpy.ops.export_scene.fbx(filepath="level.fbx", bake_anim=False)`)
	if got := s.build("[[source]]\npath = 'level.fbx'"); got.Triangles != 2*130*130 || !got.spans([2][3]float64{{8, -4, 3}, {16, 4, 3}}) {
		t.Errorf("got %+v", got)
	}
}

// On Windows, assimp can open no other path.
func TestAssimpGetsOnlyASCIIArguments(t *testing.T) {
	s := studio{t, filepath.Join(t.TempDir(), "Straße")}
	if err := os.Mkdir(s.dir, 0o777); err != nil {
		t.Fatal(err)
	}
	s.write("Höhle.dae", collada(`<node id="Floor"><instance_geometry url="#g"/></node>`))
	s.write("assimp", "#!/bin/sh\necho \"$@\" | LC_ALL=C grep '[^ -~]' || PATH=${PATH#*:} exec assimp \"$@\"\n")
	if err := os.Chmod(filepath.Join(s.dir, "assimp"), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", s.dir+":"+os.Getenv("PATH"))
	t.Setenv("TMPDIR", s.dir)
	s.wantObjects(s.read("Höhle.dae"), "s/Floor at 0")
}
