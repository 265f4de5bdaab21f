//go:build integration

package integration

import (
	"testing"

	"navwatch/internal/bake"
	"navwatch/internal/base/geom"
	"navwatch/internal/source"
	"navwatch/internal/source/convert"
	"navwatch/manifest"
	"navwatch/tiling/tracker"
)

func TestEmptiesSurviveConversion(t *testing.T) {
	s := newStudio(t)
	s.blender(`
bpy.ops.object.empty_add(location=(1, 2, 3))
spawn = bpy.context.object
spawn.name = "spawn"
floor = box("Floor", (0, 0, -4), (5, 5, 1))
floor.parent = spawn
collect("Spawns", spawn, floor)
save("level.blend")
bpy.ops.export_scene.fbx(filepath="level.fbx")
bpy.ops.export_scene.gltf(filepath="level.glb")`)
	for _, name := range []string{"level.blend", "level.fbx", "level.glb"} {
		m, err := manifest.Load(s.manifest("[[source]]\nmarkers = ['spawn*']\npath = '" + name + "'"))
		if err != nil {
			t.Fatal(err)
		}
		l := tracker.New(bake.Traits)
		listing, err := source.List(m)
		if err == nil {
			err = l.Update(convert.Permit(t.Context()), tracker.Sources{Manifest: m, Listing: listing}, 1)
		}
		got := l.Markup().Markers
		if err != nil || len(got) != 1 || got[0].Name != "spawn" || geom.ZUp.Out(got[0].At).Sub(geom.Vec{1, 2, 3}).Length() > 1e-4 {
			t.Errorf("%s: got %v (%v)", name, got, err)
		}
	}
}
