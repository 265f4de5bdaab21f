package tracker

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"navwatch/internal/bake"
	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/scene"
	"navwatch/internal/source"
	"navwatch/manifest"
)

func markedSources(t *testing.T, text string) Sources {
	dir := t.TempDir()
	for name, text := range map[string]string{
		manifest.FileName: text,
		"floor.obj":       "v 0 0 0\nv 0 0 5\nv 5 0 0\nf 1 2 3\n",
		"spots.gltf": `{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 3, 4]}], "nodes": [
			{"name": "Spawns", "children": [1, 2], "translation": [10, 0, 0], "scale": [2, 2, 2], "extensions": {"NAVWATCH_group": {}}},
			{"name": "spawn", "translation": [1, 2, 3]}, {"name": "spawn_$AssimpFbx$_Translation"},
			{"name": "Spawn.001"}, {"name": "broken", "translation": [1]}, {"name": "spawn of another scene"}]}`,
		"spots.map": `{ "classname" "worldspawn" }
			{ "classname" "info_player_start" "origin" "1 2 3" }
			{ "classname" "func_group" "_tb_type" "_tb_layer" "_tb_id" "7" "_tb_layer_omit_from_export" "1" }
			{ "classname" "info_player_coop" "origin" "4 5 6" "_tb_layer" "7" }
			{ "classname" "light" "origin" "1,5 2 3" }`,
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	m, err := manifest.Load(filepath.Join(dir, manifest.FileName))
	must(t, err)
	listing, err := source.List(m)
	must(t, err)
	return Sources{Manifest: m, Listing: listing}
}

func TestMarkersArePlacedAndRemembered(t *testing.T) {
	sources := markedSources(t, `source = [
		{path = "spots.map", markers = ["info_*", "exit"], scale = 2},
		{path = "spots.gltf", markers = ["spawn*", "spawn"], position = [0, 1, 0], role = "ignore"},
		{path = "floor.obj", markers = ["*"]}]`)
	fresh := updated(t, New(bake.Traits), sources)
	restored := updated(t, Restore(bake.Traits, fresh.Unsaved()), sources)
	for _, l := range []*Tracker{fresh, restored} {
		if got := l.Markup().Markers; !slices.Equal(got, []scene.Marker{
			{Name: "info_player_start", At: geom.Vec{2, 6, -4}, Origin: scene.Origin{File: "spots.map", Line: 2}},
			{Name: "spawn", At: geom.Vec{12, 5, 6}, Origin: scene.Origin{File: "spots.gltf"}}, {Name: "Spawn.001", At: geom.Vec{0, 1, 0}, Origin: scene.Origin{File: "spots.gltf"}},
		}) {
			t.Errorf("got %v", got)
		}
		var got []string
		for _, w := range l.Warnings(sources.Manifest) {
			got = append(got, fmt.Sprintf("%d %s %.6s", w.Line, w.Code, w.Message))
		}
		if !slices.Equal(got, []string{`2 markers_unmatched "exit"`, "4 markers_unsupported the fo"}) {
			t.Errorf("the warnings are %q", got)
		}
	}
	if restored.files["spots.map"].content != nil {
		t.Error("the file was parsed again")
	}
}

func TestAMarkerWithNoPositionIsRefused(t *testing.T) {
	problems := map[string]string{"spots.map": "map_origin 5", "spots.gltf": "gltf_invalid 0"}
	for file, want := range problems {
		got := diag.All(New(bake.Traits).Update(t.Context(), markedSources(t, `source = [{path = "`+file+`", markers = ["*"]}]`), 1))
		if len(got) != 1 || got[0].File != file || fmt.Sprint(got[0].Code, " ", got[0].Line) != want {
			t.Errorf("%s: got %v", file, got)
		}
	}
}
