package gltf

import (
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// Hierarchy is a file's nodes as an engine imports them, for scenes that place them anew or hang things under them.
type Hierarchy struct {
	// Scene is the name of the default scene, and Roots its nodes.
	Scene string
	Roots []int
	// Nodes are in the file's order, which decides how an engine numbers those with one name.
	Nodes      []Member
	Extensions []string
}

// Member is a node of a [Hierarchy].
type Member struct {
	Name, MeshName string
	Children       []int
	// Local leads to the frame of its parent.
	Local mesh.Transform
	// Mesh is nil if it has none.
	Mesh       *mesh.Mesh
	Properties []mesh.Property
	Hidden     bool
}

// ReadHierarchy returns the nodes of a file. A node that only groups others, as a converter writes for a collection,
// is left out, and one whose mesh is skinned or repeated gets a child for each copy.
func ReadHierarchy(file *scan.File) (*Hierarchy, error) {
	file.AllHidden = true
	t, shown, instances, err := readScene(file)
	if err != nil {
		return nil, err
	}
	h := &Hierarchy{Nodes: make([]Member, len(t.nodes)), Extensions: t.doc.ExtensionsUsed}
	if scenes := t.doc.Scenes; len(scenes) > 0 && t.doc.Scene != nil {
		h.Scene = scenes[*t.doc.Scene].Name
	} else if len(scenes) > 0 {
		h.Scene = scenes[0].Name
	}
	for i := range h.Nodes {
		if t.doc.Nodes[i].Extensions.Group == nil {
			h.Nodes[i].Name = t.doc.Nodes[i].Name
		}
	}
	for _, index := range shown {
		if t.doc.Nodes[index].Extensions.Group == nil {
			h.attach(t, index)
		}
	}
	for _, instance := range instances {
		index := instance.ID - 1
		world, name := t.nodes[index].world, t.doc.Meshes[*t.doc.Nodes[index].Mesh].Name
		if instance.Transform != world || h.Nodes[index].Mesh != nil {
			h.Nodes[index].Children = append(h.Nodes[index].Children, len(h.Nodes))
			index, h.Nodes = len(h.Nodes), append(h.Nodes, Member{Name: h.Nodes[index].Name, Local: instance.Transform.Then(world.Inverse())})
		}
		h.Nodes[index].Mesh, h.Nodes[index].MeshName = instance.Mesh, name
	}
	return h, nil
}

func (h *Hierarchy) attach(t *tree, index integer) {
	member, source, placed := &h.Nodes[index], &t.doc.Nodes[index], &t.nodes[index]
	member.Properties, member.Hidden = t.properties(index), placed.hidden
	parent := placed.parent
	for parent != noParent && t.doc.Nodes[parent].Extensions.Group != nil {
		parent = t.nodes[parent].parent
	}
	if parent == noParent {
		member.Local, h.Roots = placed.world, append(h.Roots, int(index))
		return
	}
	h.Nodes[parent].Children = append(h.Nodes[parent].Children, int(index))
	member.Local, _ = source.transform() // reading has reported any error that matters
	if source.Extensions.Object != nil || parent != placed.parent {
		member.Local = placed.world.Then(t.nodes[parent].world.Inverse())
	}
}
