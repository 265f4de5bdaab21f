//go:build integration

package integration

import (
	"bufio"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// studio is a folder in which headless Blender works.
type studio struct {
	t   testing.TB
	dir string
}

type studioBuild struct {
	Event, Digest, Code, Message string
	Triangles, Polygons          int
	Bounds                       [2][3]float64
	Warnings                     []struct{ Message string }
}

func newStudio(t *testing.T) studio {
	t.Parallel()
	return studio{t, t.TempDir()}
}

func (s studio) blender(script string) {
	s.t.Helper()
	const prelude = `
import bpy, os, sys, time
os.chdir(sys.argv[-1])
def new(): bpy.ops.wm.read_factory_settings(use_empty=True)
def save(name): bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath(name))
def box(name, at, half):
    bpy.ops.mesh.primitive_cube_add(location=at)
    o = bpy.context.object
    o.name, o.scale = name, half
    return o
def collect(name, *objects):
    c = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(c)
    for o in objects:
        o.users_collection[0].objects.unlink(o)
        c.objects.link(o)
    return c
def empty(name, x):
    o = bpy.data.objects.new(name, None)
    o.location.x = x
    bpy.context.scene.collection.objects.link(o)
    return o
def instance(collection, name, x):
    o = empty(name, x)
    o.instance_type, o.instance_collection = "COLLECTION", collection
    return o
def link(file, name, at):
    with bpy.data.libraries.load(os.path.abspath(file), link=True) as (_, wanted): wanted.collections = [name]
    o = instance(wanted.collections[0], name + "Copy", 0)
    o.location = at
    bpy.ops.file.make_paths_relative()
    return o
new()
`
	run(s.t, "", "blender", "-b", "--factory-startup", "--python-exit-code", "1", "--python-expr", prelude+script, "--", s.dir)
}

func (s studio) manifest(text string) string {
	s.t.Helper()
	path := filepath.Join(s.dir, "manifest.toml")
	if err := os.WriteFile(path, []byte("up = 'z'\n"+text), 0o666); err != nil {
		s.t.Fatal(err)
	}
	return path
}

func (s studio) build(manifest string) studioBuild {
	s.t.Helper()
	return decode[studioBuild](s.t, run(s.t, "", navwatch, "build", "--json", "-m", s.manifest(manifest)))[0]
}

func (s studio) rename(from, to string) {
	s.t.Helper()
	if err := os.Rename(filepath.Join(s.dir, from), filepath.Join(s.dir, to)); err != nil {
		s.t.Fatal(err)
	}
}

func TestBlendThatCannotBeReadNamesTheCause(t *testing.T) {
	s := newStudio(t)
	s.blender(`
collect("Props", box("Crate", (0, 0, 0), (5, 5, 1)))
save("props.blend")
new()
save("level.blend")
link("props.blend", "Props", (0, 0, 0))
save("level.blend")
with open("props.blend", "w") as file: file.write("version https://git-lfs.github.com/spec/v1")
with open("cut.blend", "wb") as file: file.write(open("level.blend", "rb").read(20000))
`)
	for name, want := range map[string]string{"level.blend": `"props.blend": this is a Git LFS pointer`, "cut.blend": "cut short"} {
		out, err := exec.CommandContext(t.Context(), navwatch, "build", "-m", s.manifest("[[source]]\npath = '"+name+"'")).CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: got %s (%v), want %s", name, out, err, want)
		}
	}
}

// watch returns a function that waits for an event. Each navmesh on the way must have ground.
func (s studio) watch(manifest string) func(wanted func(studioBuild) bool) studioBuild {
	_, await := s.startWatch(manifest)
	return await
}

func (s studio) startWatch(manifest string) (*os.Process, func(wanted func(studioBuild) bool) studioBuild) {
	cmd := exec.CommandContext(s.t.Context(), navwatch, "watch", "--json", "-m", s.manifest(manifest))
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = cmd.Wait() }) // it was interrupted
	lines := make(chan string, 1000)
	go func() {
		for scanner := bufio.NewScanner(out); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	return cmd.Process, func(wanted func(studioBuild) bool) (event studioBuild) {
		s.t.Helper()
		for {
			select {
			case line := <-lines:
				event = studioBuild{}
				if err := json.Unmarshal([]byte(line), &event); err != nil || event.Event == "built" && event.Polygons == 0 {
					s.t.Fatalf("the watch printed %s", line)
				}
				if wanted(event) {
					return event
				}
				if event.Code == "converter_failed" {
					s.t.Fatal(event.Message)
				}
			case <-time.After(2 * time.Minute):
				s.t.Fatalf("the awaited event did not come; the last was %+v", event)
			}
		}
	}
}

func (b studioBuild) spans(want [2][3]float64) bool {
	for i := range 6 {
		if math.Abs(b.Bounds[i/3][i%3]-want[i/3][i%3]) > 1e-3 {
			return false
		}
	}
	return true
}

func TestWatchWhileBlenderSaves(t *testing.T) {
	const saves = `
def write(crates):
    new()
    box("Floor", (0, 0, -1), (10, 10, 1))
    for i in range(crates): box("Crate", (3 * i - 6, crates, 1), (1, 1, 1))
    save("level.blend")
    bpy.ops.wm.obj_export(filepath="level.obj", forward_axis="Y", up_axis="Z")
    bpy.ops.export_scene.gltf(filepath="level.glb")
    bpy.ops.export_scene.gltf(filepath=os.path.abspath("level.gltf"), export_format="GLTF_SEPARATE")
`
	s := newStudio(t)
	s.blender(saves + "write(0)")
	// A watch for each format, so that no other source hides an empty one.
	awaits := map[string]func(func(studioBuild) bool) studioBuild{}
	source := func(format string) string {
		return "[[source]]\npath = '" + filepath.Join(s.dir, "level."+format) + "'"
	}
	for _, format := range []string{"blend", "obj", "glb", "gltf"} {
		awaits[format] = studio{t, t.TempDir()}.watch(source(format))
		awaits[format](func(b studioBuild) bool { return b.Triangles == 12 })
	}
	s.blender(saves + "for crates, pause in enumerate([0, 0.3, 1.5, 0], 1): write(crates); time.sleep(pause)")
	for format, await := range awaits {
		got := await(func(b studioBuild) bool { return b.Triangles == 5*12 })
		if clean := (studio{t, t.TempDir()}).build(source(format)); got.Digest != clean.Digest {
			t.Errorf("%s: the watch ended with %+v, and a clean build gives %+v", format, got, clean)
		}
	}
}

func TestWatchFollowsLinkedLibraries(t *testing.T) {
	s := newStudio(t)
	s.blender(`
os.makedirs("kits/deep")
for name, half in ("wide", 8), ("slab", 4):
    new(); collect("Slab", box("Slab", (0, 0, -1), (half, 4, 1))); save("kits/deep/" + name + ".blend")
new(); save("kits/room.blend"); collect("Room", link("kits/deep/slab.blend", "Slab", (10, 0, 0))); save("kits/room.blend")
new(); save("level.blend"); link("kits/room.blend", "Room", (0, 20, 0)); save("level.blend")`)
	await := s.watch("[[source]]\npath = 'level.blend'")
	await(func(b studioBuild) bool { return b.spans([2][3]float64{{6, 16, -2}, {14, 24, 0}}) })
	s.rename("kits/deep/slab.blend", "kits/deep/old.blend")
	await(func(b studioBuild) bool { return strings.Contains(b.Message, `"kits/deep/slab.blend"`) })
	s.rename("kits/deep/wide.blend", "kits/deep/slab.blend")
	await(func(b studioBuild) bool { return b.spans([2][3]float64{{2, 16, -2}, {18, 24, 0}}) })
}

func TestBlendIsWhatTheViewportShowsAndRunsNoScript(t *testing.T) {
	s := newStudio(t)
	s.blender(`
floor = box("Floor", (0, 0, -1), (5, 5, 1))
floor.modifiers.new("", "ARRAY").relative_offset_displace[0] = 1.5
floor.hide_render = True
cutter = box("Cutter", (0, 0, 50), (1, 1, 1))
cutter.display_type = "WIRE"
floor.modifiers.new("", "BOOLEAN").object = cutter
box("Hidden", (0, 0, 60), (1, 1, 1)).hide_set(True)
box("Disabled", (0, 0, 70), (1, 1, 1)).hide_viewport = True
collect("Foliage", box("Bush", (0, 0, 80), (1, 1, 1)))
box("Pond", (0, 0, 90), (1, 1, 1)).data.materials.append(bpy.data.materials.new("Water"))
bpy.ops.curve.primitive_bezier_circle_add(location=(0, 0, 3))
bpy.context.object.data.dimensions, bpy.context.object.data.fill_mode = "2D", "BOTH"
bpy.ops.object.camera_add(); bpy.ops.object.empty_add()
bpy.data.scenes.new("Other").collection.objects.link(bpy.data.objects.new("Elsewhere", floor.data))
text = bpy.data.texts.new("startup.py")
text.write("open(%r, 'w')" % os.path.abspath("ran"))
text.use_module = True
save("-it's \"a\" level.blend")`)
	got := s.build("[[source]]\npath = '*.blend'\nrule = [{object = 'Foliage', role = 'ignore'}, {material = 'Water', role = 'ignore'}]")
	const floors, disc = 2 * 12, 46
	if !got.spans([2][3]float64{{-5, -5, -2}, {20, 5, 3}}) || got.Triangles != floors+disc || len(got.Warnings) > 0 {
		t.Errorf("got %+v", got)
	}
	if _, err := os.Stat(filepath.Join(s.dir, "ran")); err == nil {
		t.Error("the file's script ran")
	}
	run(t, "", "blender", "-b", "--factory-startup", "--enable-autoexec", filepath.Join(s.dir, `-it's "a" level.blend`))
	if _, err := os.Stat(filepath.Join(s.dir, "ran")); err != nil {
		t.Error("the script does not run even when allowed, so this test proves nothing")
	}
}

func TestRealLevelsAsBlendEqualBlendersOwnExport(t *testing.T) {
	s := newStudio(t)
	level := realFile(t, "levels/dive-arena/source/level_base.blend")
	s.blender("bpy.ops.wm.open_mainfile(filepath='" + level + "')\nbpy.ops.export_scene.gltf(filepath='level.glb', export_apply=True, use_visible=True)")
	got, want := s.build("[[source]]\npath = '"+level+"'"), s.build("[[source]]\npath = 'level.glb'")
	if got.Polygons == 0 || got.Triangles != want.Triangles || !got.spans(want.Bounds) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
