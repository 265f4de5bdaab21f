package quake

import (
	"cmp"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/mesh"
)

// home is a layer or a group. TrenchBroom saves each as an entity, to whose "_tb_id" its members refer.
type home struct {
	group *mesh.Group
	// name is the group's, except in the default layer, where it would tell nothing apart.
	name string
	// omitted is set within a layer that is omitted from export.
	omitted bool
	depth   int
}

// homeID is the property by which members refer to a home, and its value.
type homeID struct{ kind, id string }

const (
	layerKind = "_tb_layer"
	groupKind = "_tb_group"
	omitKey   = "_tb_layer_omit_from_export"
)

type homeFinder struct {
	defaultLayer *home
	entities     map[homeID]*entity
	homes        map[*entity]*home
}

// findHomes returns the innermost home of each entity's shapes.
func findHomes(entities []entity) ([]*home, error) {
	f := homeFinder{&home{group: &mesh.Group{Name: "Default Layer"}}, map[homeID]*entity{}, map[*entity]*home{}}
	for i, e := range entities {
		if e.isHome() {
			f.entities[homeID{e.properties["_tb_type"], e.properties["_tb_id"]}] = &entities[i]
		} else if e.properties["classname"] == "worldspawn" && e.properties[omitKey] == "1" {
			f.defaultLayer.omitted = true
		}
	}
	homes := make([]*home, len(entities))
	for i := range entities {
		if homes[i] = f.homeOf(&entities[i], 0); homes[i] == nil {
			return nil, diag.New("map_groups", "the groups around this entity contain one another, or are more than %d deep; "+
				"remove the %q property from one of them", mesh.MaxDepth, groupKind).In("", entities[i].line)
		}
	}
	return homes, nil
}

func (e *entity) isHome() bool {
	kind := e.properties["_tb_type"]
	return kind == layerKind || kind == groupKind
}

// homeOf returns nil if the groups are too deep, as they are in a cycle.
func (f *homeFinder) homeOf(e *entity, descendants int) *home {
	if known := f.homes[e]; known != nil || descendants > mesh.MaxDepth {
		return known
	}
	outer := f.defaultLayer // also for those whose home is missing, as in the editor
	if e.properties["_tb_type"] == layerKind {
		outer = &home{omitted: e.properties[omitKey] == "1"}
	} else if parent := cmp.Or(f.parent(e, groupKind), f.parent(e, layerKind)); parent != nil {
		outer = f.homeOf(parent, descendants+1)
	}
	if outer == nil || !e.isHome() {
		return outer
	}
	if outer.depth+1 >= mesh.MaxDepth {
		return nil
	}
	name := e.properties["_tb_name"]
	f.homes[e] = &home{&mesh.Group{Name: name, Parent: outer.group}, name, outer.omitted, outer.depth + 1}
	return f.homes[e]
}

func (f *homeFinder) parent(e *entity, kind string) *entity {
	if id := e.properties[kind]; id != "" {
		return f.entities[homeID{kind, id}]
	}
	return nil
}
