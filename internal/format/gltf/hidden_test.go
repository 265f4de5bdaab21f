package gltf

import (
	"fmt"
	"slices"
	"testing"

	"navwatch/internal/base/parallel"
	"navwatch/internal/format/scan"
)

func visibility(visible bool) object {
	return object{"KHR_node_visibility": object{"visible": visible}}
}

func TestHiddenMeshesAreReadOnlyIfTheyMayCount(t *testing.T) {
	f := newFile()
	f.doc["extensionsRequired"] = list{"KHR_node_visibility"}
	f.set("nodes", 0, object{"extras": object{"nav_link": "Top"}, "extensions": object{"KHR_node_visibility": object{}}})
	var children list
	for _, name := range []string{"Art", "UCX_Floor_01", "Fence-colonly.001", "Top.001"} {
		children = append(children, f.add("nodes", object{"name": name, "mesh": 0, "extensions": visibility(true)}))
	}
	children = append(children, f.add("nodes", object{"name": "Pond", "mesh": 0, "extras": object{"nav_role": "volume"}}))
	f.at("scenes", 0)["nodes"] = list{0, f.add("nodes", object{"children": children, "extensions": visibility(false)})}
	counting := []string{"UCX_Floor_01 true", "Fence-colonly.001 true", "Top.001 true", "Pond true"}
	for all, want := range map[bool][]string{false: {"Floor false"}, true: {"Floor false", "Art true"}} {
		file := scan.InMemory(parallel.NewPool(t.Context(), 1), f.glb())
		file.AllHidden = all
		document, err := Read(file)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, instance := range document.Instances {
			got = append(got, fmt.Sprint(instance.Name, " ", instance.Hidden))
		}
		if want = append(want, counting...); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
