package tscn

import (
	"slices"
	"strings"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/gltf"
	"navwatch/internal/format/tscn/resource"
)

// suffixWords are the ends of names that the importer acts on, in the order in which it tries them.
var suffixWords = []string{"noimp", "colonly", "convcolonly", "rigid", "col", "convcol", "navmesh", "occ", "occonly", "vehicle"}

// suffix returns the word in a name that the importer acts on, or "", and the name without it.
func (m *importer) suffix(name string, hasMesh bool) (word, bare string) {
	if !m.settings.flag("nodes/use_name_suffixes", true) {
		return "", name
	}
	stem := strings.TrimRight(name, "0123456789_ ")
	for _, word := range suffixWords {
		if word != "noimp" && (!m.settings.flag("nodes/use_node_type_suffixes", true) || !hasMesh && word != "vehicle") {
			continue
		}
		for at := range len(stem) - len(word) {
			end := at + 1 + len(word)
			isMark := stem[at] == '$' || end == len(stem) && (stem[at] == '-' || stem[at] == '_')
			if isMark && strings.EqualFold(stem[at+1:end], word) {
				return word, name[:at] + name[end:]
			}
		}
	}
	return "", name
}

// addPhysics gives a model's mesh the bodies that its name, its mesh's name and its import settings ask for.
func (m *importer) addPhysics(n *node, member *gltf.Member, word string, own *fields) {
	const bodyStatic, bodyRigid, bodyArea, navmeshOnly = 0, 1, 2, 2
	if word == "" {
		if word, _ = m.suffix(member.MeshName, true); word != "col" && word != "convcol" {
			word = ""
		}
	}
	class := importedClass
	if strings.HasPrefix(word, "conv") {
		class = importedHullClass
	}
	switch word {
	case "colonly", "convcolonly":
		n.class, n.children = "StaticBody3D", append(n.children, shapeNode(m.resource(class, member.Mesh)))
		return
	case "navmesh":
		n.class = "NavigationRegion3D"
		return
	case "rigid":
		n.class = "RigidBody3D"
		return
	case "col", "convcol":
		addStaticBody(n, m.resource(class, member.Mesh), nil)
	}
	if own.flag("generate/physics", false) {
		shape, placement := m.generatedShape(member, own)
		switch own.whole("physics/body_type", bodyStatic) {
		case bodyRigid:
			n.class = "RigidBody3D"
		case bodyArea:
			child := shapeNode(shape)
			child.layers = append(child.layers, placement)
			n.class, n.children = "Area3D", append(n.children, child)
		default:
			placement["collision_layer"] = own.number("physics/layer", 1)
			addStaticBody(n, shape, placement)
		}
	}
	if own.whole("generate/navmesh", 0) == navmeshOnly && n.class == "MeshInstance3D" {
		n.class = "NavigationRegion3D"
	}
}

func shapeNode(shape *resource.Resource) *node {
	return &node{name: "CollisionShape3D", class: "CollisionShape3D", layers: []resource.Properties{{"shape": shape}}}
}

func addStaticBody(parent *node, shape *resource.Resource, properties resource.Properties) {
	body := &node{name: "StaticBody3D", class: "StaticBody3D", layers: []resource.Properties{properties}, children: []*node{shapeNode(shape)}}
	if slices.ContainsFunc(parent.children, func(child *node) bool { return child.name == body.name }) {
		body.name += "2"
	}
	parent.children = append(parent.children, body)
}

// generatedShape returns the shape that the import settings ask for, and the properties that place it. Convex pieces
// only approximate the mesh, so the mesh stands for them.
func (m *importer) generatedShape(member *gltf.Member, own *fields) (*resource.Resource, resource.Properties) {
	const oneHull, automatic = 1, 7
	kind := own.whole("physics/shape_type", automatic)
	class, isPrimitive := map[int64]string{3: "BoxShape3D", 4: "SphereShape3D", 5: "CylinderShape3D", 6: "CapsuleShape3D"}[kind]
	if kind == oneHull {
		return m.resource(importedHullClass, member.Mesh), resource.Properties{}
	} else if !isPrimitive {
		return m.resource(importedClass, member.Mesh), resource.Properties{}
	}
	size, place := own.vector("primitive/size", ones.Scale(2)).Scale(m.scale), euler(own.vector("primitive/rotation", geom.Vec{}), orderYXZ)
	place.Offset = own.vector("primitive/position", geom.Vec{}).Scale(m.scale)
	return &resource.Resource{Class: class, Properties: resource.Properties{
		"size": size[:], "radius": own.number("primitive/radius", 1) * m.scale, "height": own.number("primitive/height", 1) * m.scale,
	}}, resource.Properties{"transform": numbersOf(place)}
}
