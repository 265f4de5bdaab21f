//go:build integration

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/source"
	"navwatch/internal/source/convert"
	"navwatch/manifest"
)

// read returns the content of a file, given its source's other keys.
func (s studio) read(name string, keys ...string) *source.Content {
	s.t.Helper()
	listing := ok(source.List(ok(manifest.Load(s.manifest("[[source]]\npath = '" + name + "'\n" + strings.Join(keys, "\n"))))))
	content, err := source.Read(parallel.NewPool(convert.Permit(s.t.Context()), 1), listing.Files[0])
	if err != nil {
		s.t.Fatal(err)
	}
	return content
}

func (s studio) write(name, text string) {
	s.t.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o666); err != nil {
		s.t.Fatal(err)
	}
}

// pathOf returns the names and properties of a node's ancestors and of itself.
func pathOf(n *mesh.Node) (path string) {
	if n.Parent != nil {
		path = pathOf(n.Parent) + "/"
	}
	path += n.Name
	byKey := func(a, b mesh.Property) int { return strings.Compare(a.Key, b.Key) } // Blender's order has no meaning
	for _, property := range slices.SortedStableFunc(slices.Values(n.Properties), byKey) {
		path += fmt.Sprintf("[%s=%s]", property.Key, property.Value)
	}
	return path
}

// wantObjects compares each instance and empty, as its path, its x and whether it is hidden, in any order.
func (s studio) wantObjects(content *source.Content, want ...string) {
	s.t.Helper()
	var got []string
	add := func(n *mesh.Node, x float64) {
		got = append(got, fmt.Sprintf("%s at %.4g", pathOf(n), x)+map[bool]string{true: ", hidden"}[n.Hidden])
	}
	for _, instance := range content.Instances {
		add(&instance.Node, instance.Transform.Offset[0])
	}
	for _, empty := range content.Empties {
		add(&empty.Node, empty.At[0])
	}
	slices.Sort(got)
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), got); diff != "" {
		s.t.Errorf("%s: %s", content.Name, diff)
	}
}

func TestBlendIsTheSameInEveryMode(t *testing.T) {
	s := newStudio(t)
	s.blender(`
cutter = box("Doorway", (0, 0, 1), (1, 1, 1.2))
cutter.display_type = "WIRE"
walls = [box("Wall", (x, 0, 1.5), (0.2, 5, 1.5)) for x in (-0.5, 0.5)]
for wall in walls:
    wall.modifiers.new("Detail", "MULTIRES")
    bpy.context.view_layer.objects.active = wall
    for _ in range(2): bpy.ops.object.multires_subdivide(modifier="Detail", mode="SIMPLE")
    wall.modifiers["Detail"].sculpt_levels = 0
    wall.modifiers.new("Door", "BOOLEAN").object = cutter
    wall.select_set(True)
for mode in "OBJECT", "EDIT", "SCULPT", "WEIGHT_PAINT":
    bpy.ops.object.mode_set(mode=mode)
    save(mode + ".blend")`)
	want := s.build("[[source]]\npath = 'OBJECT.blend'")
	if want.Triangles <= 2*12*16 {
		t.Fatalf("the modifiers are not applied: %+v", want)
	}
	for _, mode := range []string{"EDIT", "SCULPT", "WEIGHT_PAINT"} {
		if got := s.build("[[source]]\npath = '" + mode + ".blend'"); got.Triangles != want.Triangles || got.Digest != want.Digest {
			t.Errorf("%s: got %+v, want %+v", mode, got, want)
		}
	}
}

func TestBlendKeepsItsBackgroundScenesAndThePoseOfAnEditedArmature(t *testing.T) {
	s := newStudio(t)
	s.blender(`
def scene_before(name):
    scene = bpy.data.scenes.new(name)
    scene.background_set, bpy.context.window.scene = bpy.context.scene, scene
box("Terrain", (1, 0, 0), (1, 1, 1))
box("Sketch", (2, 0, 0), (1, 1, 1)).hide_set(True)
scene_before("Town"); box("House", (3, 0, 0), (1, 1, 1))
scene_before("Level"); lift = box("Lift", (0, 0, 0), (1, 1, 1))
bpy.ops.object.armature_add()
lift.modifiers.new("", "ARMATURE").object = bpy.context.object
lift.vertex_groups.new(name="Bone").add(range(8), 1, "ADD")
bpy.context.object.pose.bones[0].location = (0, 5, 0)
bpy.ops.object.mode_set(mode="EDIT")
save("level.blend")`)
	s.wantObjects(s.read("level.blend"), "Terrain at 1", "House at 3", "Lift at 0")
	if got := s.build("[[source]]\npath = 'level.blend'"); !got.spans([2][3]float64{{-1, -1, -1}, {4, 1, 6}}) {
		t.Errorf("got %+v", got)
	}
}

func TestFilesThatShapeABlendAreItsInputs(t *testing.T) {
	s := newStudio(t)
	s.blender(`
import struct
floor = box("Floor", (0, 0, 0), (1, 1, 1))
for name, size in ("floor.pc2", 4), ("wide.pc2", 8):
    with open(name, "wb") as file:
        file.write(struct.pack("<12siiffi", b"POINTCACHE2", 1, 8, 0, 1, 1))
        for v in floor.data.vertices: file.write(struct.pack("<3f", size * v.co.x, size * v.co.y, v.co.z))
save("level.blend")
cache = floor.modifiers.new("", "MESH_CACHE")
cache.cache_format, cache.filepath = "PC2", "//floor.pc2"
nodes = floor.modifiers.new("", "NODES")
nodes.node_group = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
nodes.show_viewport = False
image = bpy.data.images.new("Heights", 1, 1)
image.source, image.filepath = "FILE", "//heights.png"
if bpy.app.version < (4, 0):
    nodes[nodes.node_group.inputs.new("NodeSocketImage", "Heights").identifier] = image
else:
    nodes.node_group.nodes.new("GeometryNodeImageTexture").inputs["Image"].default_value = image
save("level.blend")`)
	var names []string
	for _, input := range s.read("level.blend").Inputs[1:] {
		names = append(names, input.Name)
	}
	if want := []string{"floor.pc2", "heights.png"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
	await := s.watch("[[source]]\npath = 'level.blend'")
	await(func(b studioBuild) bool { return b.spans([2][3]float64{{-4, -4, -1}, {4, 4, 1}}) })
	s.rename("wide.pc2", "floor.pc2")
	await(func(b studioBuild) bool { return b.spans([2][3]float64{{-8, -8, -1}, {8, 8, 1}}) })
}

func TestGlobPassesOverLinkedLibraries(t *testing.T) {
	s := newStudio(t)
	s.blender(`
collect("Slab", box("Slab", (0, 0, -1), (4, 4, 1))); save("kit.blend")
new(); box("Floor", (40, 0, -1), (4, 4, 1)); save("unlinked.saved")
link("kit.blend", "Slab", (20, 0, 0)); save("level.blend")`)
	const glob = "[[source]]\npath = '*.blend'\n"
	linked, both := [2][3]float64{{16, -4, -2}, {44, 4, 0}}, [2][3]float64{{-4, -4, -2}, {44, 4, 0}}
	expect := func(manifest string, triangles int, bounds [2][3]float64) {
		t.Helper()
		if got := s.build(manifest); got.Triangles != triangles || !got.spans(bounds) || len(got.Warnings) > 0 {
			t.Errorf("got %+v, want %d triangles in %v", got, triangles, bounds)
		}
		run(t, "", navwatch, "status", "-m", s.manifest(manifest))
		run(t, "", navwatch, "verify", "-m", s.manifest(manifest))
	}
	expect(glob, 24, linked)
	expect(glob+"[[source]]\npath = 'kit.blend'", 36, both)
	expect(glob, 24, linked)
	s.rename("level.blend", "linked.saved")
	s.rename("unlinked.saved", "level.blend")
	expect(glob, 24, both)
	s.rename("linked.saved", "level.blend")
	expect(glob, 24, linked)
}

func TestGlobLeavesOutNoGeometryUnsaid(t *testing.T) {
	s := newStudio(t)
	s.blender(`
def take(kind):
    with bpy.data.libraries.load(os.path.abspath("west.blend"), link=True) as (held, wanted): setattr(wanted, kind, getattr(held, kind)[:1])
    return getattr(wanted, kind)[0]
box("Floor", (0, 0, -1), (4, 4, 1)).data.materials.append(bpy.data.materials.new("Stone"))
collect("Props", box("Crate", (0, 0, 1), (1, 1, 1)))
save("west.blend")
for name in "material", "hidden", "prop", "override", "mesh":
    new(); floor = box("Floor", (40, 0, -1), (4, 4, 1)); save(name + ".blend")
    if name == "material": floor.data.materials.append(take("materials"))
    if name == "hidden": link("west.blend", "Props", (40, 0, 0)).hide_set(True)
    if name == "prop": link("west.blend", "Props", (40, 0, 0))
    if name == "override": bpy.context.scene.collection.objects.link(take("objects").override_create())
    if name == "mesh": floor.data = take("meshes")
    save(name + ".blend")`)
	for name, want := range map[string]struct{ triangles, warnings int }{
		"material": {36, 0}, "hidden": {36, 0}, "prop": {24, 1}, "override": {24, 1}, "mesh": {12, 1},
	} {
		for range 2 { // the second build has only the store's summaries
			got := s.build("[[source]]\npath = '{west," + name + "}.blend'")
			if got.Triangles != want.triangles || len(got.Warnings) != want.warnings {
				t.Errorf("%s: got %+v, want %+v", name, got, want)
			}
		}
	}
}

func TestCustomPropertiesReachTheDocument(t *testing.T) {
	s := newStudio(t)
	s.blender(`
foot, top = empty("Foot", 1), empty("Top", 2)
top.parent, foot["nav_link"], foot["nav_cost"], foot["other"] = foot, top, 0.1, 1
collect("Ladder", foot, top)
save("kit.blend")
new(); save("level.blend")
left, right = link("kit.blend", "Ladder", (10, 0, 0)), link("kit.blend", "Ladder", (20, 0, 0))
left.name, right.name, right["nav_agents"] = "Left", "Right", ["a", "b"]
house = collect("House", left, right)
house["nav_area"] = "indoors"
bpy.context.view_layer.layer_collection.children["House"].exclude = True
instance(house, "Copy", 100)["nav_solid"] = "hull"
pond = box("Pond", (5, 0, 0), (1, 1, 1))
pond.data["nav_role"], pond.data["nav_area"], pond["nav_area"] = "volume", "mud", "water"
box("Reed", (1, 0, 0), (1, 1, 1)).parent = pond
save("level.blend")`)
	const (
		copied = "Copy[nav_solid=hull]"
		left   = copied + "/House[nav_area=indoors]/Left"
		right  = copied + "/House[nav_area=indoors]/Right[nav_agents=a,b]"
		foot   = "/Ladder/Foot[nav_cost=0.1][nav_link=Top]"
		pond   = "Pond[nav_area=water][nav_role=volume]"
	)
	s.wantObjects(s.read("level.blend"), copied+" at 100", pond+" at 5", pond+"/Reed at 6",
		left+" at 110", left+foot+" at 111", left+foot+"/Top at 113", right+" at 120", right+foot+" at 121", right+foot+"/Top at 123")
}

func TestHiddenObjectsReachTheDocumentOnlyIfTheyMayCount(t *testing.T) {
	s := newStudio(t)
	s.blender(`
def at(name, x): return box(name, (x, 0, 0), (1, 1, 1))
bpy.ops.curve.primitive_bezier_circle_add()
disc, linked = bpy.context.object, at("UCX_Disc", 1)
disc.name, disc.data.dimensions, disc.data.fill_mode = "Disc", "2D", "BOTH"
kit, inner = collect("Kit", disc, linked), collect("Inner", at("UBX_Disc", 2))
kit.children.link(inner)
linked.hide_viewport, inner.hide_viewport = True, True
save("kit.blend"); new(); save("level.blend"); link("kit.blend", "Kit", (40, 0, 0))
layers = bpy.context.view_layer.layer_collection.children
tree, eye, disabled = at("Tree", 1), at("UCX_Tree_01", 2), at("UBX_Tree", 3)
disabled.modifiers.new("", "ARRAY")
art, shown = at("Art", 4), at("Shown", 1)
shown.parent = art
pond = at("Pond", 6); pond["nav_role"] = "volume"
cutter = tree.modifiers.new("", "BOOLEAN").object = at("Cutter", 50)
for o in eye, art, pond, cutter: o.hide_set(True)
disabled.hide_viewport = True
collect("Off", at("Fence-colonly", 7), at("Sketch", 8)).hide_viewport = True
collect("Shut", at("Gate-convcolonly.001", 9)); layers["Shut"].hide_viewport = True
collect("Old", at("UCX_Old", 10)); layers["Old"].exclude = True
proxy = at("UCX_Crate", 0.5)
prefab = collect("Prefab", proxy, at("Crate", 0))
proxy.hide_viewport, layers["Prefab"].hide_viewport = True, True
instance(prefab, "Placed", 20)
instance(prefab, "Removed", 30).hide_set(True)
save("level.blend")`)
	counting := []string{
		"Tree at 1", "UCX_Tree_01 at 2, hidden", "UBX_Tree at 3, hidden", "Art/Shown at 5", "Pond[nav_role=volume] at 6, hidden",
		"Off/Fence-colonly at 7, hidden", "Shut/Gate-convcolonly.001 at 9, hidden",
		"KitCopy at 40", "KitCopy/Kit/Disc at 40", "KitCopy/Kit/UCX_Disc at 41, hidden", "KitCopy/Kit/Inner/UBX_Disc at 42, hidden",
		"Placed at 20", "Placed/Prefab/Crate at 20", "Placed/Prefab/UCX_Crate at 20.5, hidden",
	}
	content := s.read("level.blend")
	s.wantObjects(content, counting...)
	for _, instance := range content.Instances {
		if instance.Name == "UBX_Tree" && len(instance.Mesh.Triangles) != 24 {
			t.Errorf("with its modifier the proxy has 24 triangles, not %d", len(instance.Mesh.Triangles))
		}
	}
	s.wantObjects(s.read("level.blend", "hidden = true"), append(counting, "Art at 4, hidden", "Off/Sketch at 8, hidden",
		"Removed at 30, hidden", "Removed/Prefab/Crate at 30, hidden", "Removed/Prefab/UCX_Crate at 30.5, hidden")...)
}

func TestScatteredCopiesEachHaveAGroup(t *testing.T) {
	s := newStudio(t)
	s.blender(`
prefab = collect("Prefab", empty("Foot", 0), empty("Top", 1))
bpy.context.view_layer.layer_collection.children["Prefab"].exclude = True
points = bpy.data.objects.new("Points", bpy.data.meshes.new("Points"))
points.data.from_pydata([(10, 0, 0), (20, 0, 0)], [], [])
bpy.context.scene.collection.objects.link(points)
bpy.context.view_layer.objects.active = points
bpy.ops.node.new_geometry_nodes_modifier()
group = points.modifiers[0].node_group
scatter, info = group.nodes.new("GeometryNodeInstanceOnPoints"), group.nodes.new("GeometryNodeCollectionInfo")
info.inputs["Collection"].default_value = prefab
group.links.new(group.nodes["Group Input"].outputs[0], scatter.inputs["Points"])
group.links.new(info.outputs[0], scatter.inputs["Instance"])
group.links.new(scatter.outputs[0], group.nodes["Group Output"].inputs[0])
save("level.blend")`)
	content := s.read("level.blend")
	s.wantObjects(content, "Points/Prefab/Foot at 10", "Points/Prefab/Top at 11", "Points/Prefab/Foot at 20", "Points/Prefab/Top at 21")
	for _, a := range content.Empties {
		for _, b := range content.Empties {
			if near := a.At.Sub(b.At).Length() < 2; near != (a.Parent == b.Parent) {
				t.Errorf("%s at %v and %s at %v have the wrong parents", a.Name, a.At, b.Name, b.At)
			}
		}
	}
}
