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

func TestExtrasAreReadAsTheirEditorsWriteThem(t *testing.T) {
	doc, err := parse([]byte(`{"asset": {"version": "2.0"}, "nodes": [{"extras": 3}, {"extras": {"colour": {"nav_x": 1}, "nav_marker": null,
		"nav_link": {"name": "Top", "type": "Object"}, "nav_agents": ["a", "b"], "nav_area": "Br\u00fccke", "nav_cost": 1.5}}]}`), true)
	want := extras{{Key: "nav_link", Value: "Top"}, {Key: "nav_agents", Value: "a,b"}, {Key: "nav_area", Value: "Brücke"}, {Key: "nav_cost", Value: "1.5"}}
	if err != nil || !slices.Equal(doc.Nodes[1].Extras, want) {
		t.Errorf("got %+v, %v", doc, err)
	}
}
