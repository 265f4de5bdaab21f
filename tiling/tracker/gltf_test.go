package tracker

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"navwatch/internal/bake"
	"navwatch/internal/source"
	"navwatch/manifest"
)

func TestMovingAGLTFNodeBinsOnlyThatNode(t *testing.T) {
	path := filepath.Join(t.TempDir(), manifest.FileName)
	must(t, os.WriteFile(path, []byte(`source = [{path = "level.gltf"}]`), 0o666))
	m, err := manifest.Load(path)
	must(t, err)
	save := func(x int) Sources {
		must(t, os.WriteFile(filepath.Join(m.Dir, "level.gltf"), fmt.Appendf(nil, `{
			"asset": {"version": "2.0"},
			"nodes": [{"name": "Still", "mesh": 0}, {"name": "Moved", "mesh": 0, "translation": [%d, 0, 0]}],
			"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
			"accessors": [{"bufferView": 0, "type": "VEC3", "componentType": 5121, "count": 3}],
			"bufferViews": [{"buffer": 0, "byteLength": 9}],
			"buffers": [{"uri": "data:;base64,AAAAAAAFBQAA", "byteLength": 9}]}`, x), 0o666))
		listing, err := source.List(m)
		must(t, err)
		return Sources{Manifest: m, Listing: listing}
	}
	objects := updated(t, Restore(bake.Traits, updated(t, New(bake.Traits), save(1)).Unsaved()), save(20)).ordered[0].objects
	if len(objects) != 2 {
		t.Fatalf("there are %d objects", len(objects))
	}
	for _, o := range objects {
		if binned := o.binnings[0].whole != nil; binned != (o.name == "Moved") {
			t.Errorf("%s: binned is %v", o.name, binned)
		}
	}
}
