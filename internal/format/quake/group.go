package quake

import (
	"cmp"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/mesh"
)

// container is a layer or a group. TrenchBroom saves each as an entity, to whose "_tb_id" its members refer.
type container struct {
	group *mesh.Node
	// name is the group's, except in the default layer, where it would tell nothing apart.
	name string
	// omitted is set within a layer that is omitted from export.
	omitted bool
	depth   int
}

// containerID is the property by which members refer to a container, and its value.
type containerID struct{ kind, id string }

const (
	layerKind = "_tb_layer"
	groupKind = "_tb_group"
	omitKey   = "_tb_layer_omit_from_export"
)

type containerFinder struct {
	defaultLayer *container
	entities     map[containerID]*entity
	containers   map[*entity]*container
}

// findContainers returns the innermost container of each entity's shapes.
func findContainers(entities []entity) ([]*container, error) {
	f := containerFinder{&container{group: &mesh.Node{Name: "Default Layer"}}, map[containerID]*entity{}, map[*entity]*container{}}
	for i, e := range entities {
		if e.isHome() {
			f.entities[containerID{e.properties["_tb_type"], e.properties["_tb_id"]}] = &entities[i]
		} else if e.properties["classname"] == "worldspawn" && e.properties[omitKey] == "1" {
			f.defaultLayer.omitted = true
		}
	}
	containers := make([]*container, len(entities))
	for i := range entities {
		if containers[i] = f.containerOf(&entities[i], 0); containers[i] == nil {
			return nil, diag.New("map_groups", "the groups around this entity contain one another, or are more than %d deep; "+
				"remove the %q property from one of them", mesh.MaxDepth, groupKind).In("", entities[i].line)
		}
	}
	return containers, nil
}

func (e *entity) isHome() bool {
	kind := e.properties["_tb_type"]
	return kind == layerKind || kind == groupKind
}

// containerOf returns nil if the groups are too deep, as they are in a cycle.
func (f *containerFinder) containerOf(e *entity, descendants int) *container {
	if known := f.containers[e]; known != nil || descendants > mesh.MaxDepth {
		return known
	}
	outer := f.defaultLayer // also for those whose container is missing, as in the editor
	if e.properties["_tb_type"] == layerKind {
		outer = &container{omitted: e.properties[omitKey] == "1"}
	} else if parent := cmp.Or(f.parent(e, groupKind), f.parent(e, layerKind)); parent != nil {
		outer = f.containerOf(parent, descendants+1)
	}
	if outer == nil || !e.isHome() {
		return outer
	}
	if outer.depth+1 >= mesh.MaxDepth {
		return nil
	}
	name := e.properties["_tb_name"]
	group := &mesh.Node{Name: name, Parent: outer.group, ID: e.id, Line: e.line, Properties: e.markup}
	f.containers[e] = &container{group, name, outer.omitted, outer.depth + 1}
	return f.containers[e]
}

func (f *containerFinder) parent(e *entity, kind string) *entity {
	if id := e.properties[kind]; id != "" {
		return f.entities[containerID{kind, id}]
	}
	return nil
}
