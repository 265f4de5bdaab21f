package tscn

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"navwatch/internal/format/gltf"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/tscn/resource"
	"navwatch/internal/format/tscn/solid"
)

// importer turns one model into nodes.
type importer struct {
	*gltf.Hierarchy
	settings *fields
	// names has each node's name in Godot, and ofNodes the settings of single nodes by "PATH:" and their path.
	names   []string
	ofNodes *fields
	// scale is applied to every position and mesh.
	scale     float64
	resources map[importedMesh]*resource.Resource
}

type importedMesh struct {
	class string
	*mesh.Mesh
}

func newImporter(h *gltf.Hierarchy, name string, settings *fields) *importer {
	m := &importer{Hierarchy: h, settings: settings, scale: 1, resources: map[importedMesh]*resource.Resource{}}
	m.ofNodes = fieldsOf(fieldsOf(settings.dictionary("_subresources")).dictionary("nodes"))
	if settings.flag("nodes/apply_root_scale", true) {
		m.scale = settings.number("nodes/root_scale", 1)
	}
	// An .import file from before the versions of naming has the first.
	isOld := settings.layers[0] != nil && settings.whole("gltf/naming_version", 0) == 0 && strings.HasPrefix(extensionOf(name), ".gl")
	names := uniqueNames{"Skeleton3D": 1}
	if scene := h.Scene; isOld && scene != "" && !strings.HasPrefix(scene, "Scene") {
		names.take(scene)
	} else if isOld {
		names.take(strings.TrimSuffix(path.Base(name), path.Ext(name)))
	}
	for _, member := range h.Nodes {
		name := member.Name
		if name == "" {
			if name = "Node"; member.Mesh != nil {
				name = "Mesh"
			}
			if isOld {
				name = names.take(name)
			}
		}
		m.names = append(m.names, names.take(name))
	}
	return m
}

// uniqueNames holds the names that are taken, each with the last number that was put after it.
type uniqueNames map[string]int

var notInNames = strings.NewReplacer(".", "_", ":", "_", "@", "_", "/", "_", `"`, "_", "%", "_")

func (names uniqueNames) take(wanted string) string {
	wanted = notInNames.Replace(wanted)
	name := wanted
	for names[name] > 0 {
		names[wanted]++
		name = wanted + strconv.Itoa(names[wanted])
	}
	names[name] = 1
	return name
}

func (m *importer) root() *node {
	root := &node{class: "Node3D"}
	if len(m.Roots) == 1 && slices.Contains(m.Extensions, "GODOT_single_root") {
		root = cmp.Or(m.node(m.Roots[0], "."), root)
	} else {
		m.addChildren(root, m.Roots, ".")
	}
	if class := m.settings.text("nodes/root_type"); ownsShapes(class) {
		root.class = class
	}
	if !m.settings.flag("nodes/apply_root_scale", true) {
		scale := m.settings.number("nodes/root_scale", 1)
		root.layers = append(root.layers, resource.Properties{"scale": []float64{scale, scale, scale}})
	}
	return root
}

func (m *importer) addChildren(parent *node, members []int, parentPath string) {
	siblings := map[string]bool{}
	for _, index := range members {
		siblings[m.names[index]] = true
	}
	for _, index := range members {
		// A suffix goes, unless that would give a visible mesh the name of a sibling.
		word, bare := m.suffix(m.names[index], m.Nodes[index].Mesh != nil)
		name := m.names[index]
		if word != "" && word != "rigid" && bare != "" && !siblings[bare] {
			name = bare
		}
		if child := m.node(index, resource.ChildPath(parentPath, name)); child != nil {
			child.name, parent.children = name, append(parent.children, child)
		}
	}
}

// node returns nil for a node that is not imported.
func (m *importer) node(index int, nodePath string) *node {
	member := &m.Nodes[index]
	word, _ := m.suffix(m.names[index], member.Mesh != nil)
	own := fieldsOf(m.ofNodes.dictionary("PATH:" + nodePath))
	defer func() { m.settings.fail(own.err) }()
	if word == "noimp" || word == "occonly" || own.flag("import/skip_import", false) {
		return nil
	}
	local := member.Local
	local.Offset = local.Offset.Scale(m.scale)
	properties := resource.Properties{"transform": numbersOf(local), "visible": !member.Hidden}
	for _, property := range member.Properties {
		properties[metadataPrefix+property.Key] = property.Value
	}
	n := &node{class: "Node3D", layers: []resource.Properties{properties}}
	m.addChildren(n, member.Children, nodePath)
	if word == "vehicle" {
		n.class = "VehicleBody3D"
	} else if member.Mesh != nil {
		n.class, properties["mesh"] = "MeshInstance3D", m.resource(importedClass, member.Mesh)
		m.addPhysics(n, member, word, own)
	}
	return n
}

func (m *importer) resource(class string, geometry *mesh.Mesh) *resource.Resource {
	key := importedMesh{class, geometry}
	if m.resources[key] == nil {
		m.resources[key] = imported(class, solid.Moved(geometry, mesh.Scaling(ones.Scale(m.scale))))
	}
	return m.resources[key]
}
