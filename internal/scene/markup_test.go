package scene

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
	"navwatch/manifest"
)

func TestMarkupIsInTheInternalFrameAndKnowsItsOrigin(t *testing.T) {
	path := filepath.Join(t.TempDir(), "level.toml")
	m, err := manifest.Parse([]byte(`up = "z"
source = [{path = "a.obj"}]
brush = [{shape = "box", op = "subtract", center = [1, 2, 3], size = [2, 4, 6], yaw = 30}]
volume = [{area = "water", shape = "sphere", center = [0, 1, 0], radius = 2}]
link = [{from = [0, 1, 0], to = [0, 1, 4], two_way = false}]
marker = [{name = "exit", position = [1, 2, 3]}]`), path)
	if err != nil {
		t.Fatal(err)
	}
	box := geom.Shape{Form: geom.Cuboid, Center: geom.Vec{1, 3, -2}, Half: geom.Vec{1, 3, 2}, Yaw: 30}
	ball := geom.Shape{Form: geom.Sphere, Center: geom.Vec{0, 0, -1}, Half: geom.Vec{2, 2, 2}}
	want := Markup{
		Brushes: []Brush{{tile.Brush{Shape: box, Subtract: true}, Origin{path, true, 3, "brush 1"}}},
		Volumes: []Volume{{tile.AreaVolume{Shape: ball, Area: 1}, "water", Origin{path, true, 4, "volume 1"}}},
		Links:   []Link{{From: geom.Vec{0, 0, -1}, To: geom.Vec{0, 4, -1}, Origin: Origin{path, true, 5, ""}}},
		Markers: []Marker{{"exit", geom.Vec{1, 3, -2}, Origin{path, true, 6, ""}}},
	}
	if diff := cmp.Diff(want, MarkupOf(m)); diff != "" {
		t.Error(diff)
	}
	if name := want.Brushes[0].FileName(); name != "level.toml" {
		t.Errorf("the manifest is named %q", name)
	}
}
