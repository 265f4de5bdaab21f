package gltf

import (
	"cmp"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// tree is the hierarchy of all the file's nodes, in a scene or not: a skin's joints may lie anywhere.
type tree struct {
	doc   *document
	nodes []treeNode
}

type treeNode struct {
	parent integer
	world  mesh.Transform
	// above is the nearest ancestor with a name or with properties.
	above *mesh.Node
	// err says what is wrong with the transform of this node or an ancestor. It matters only if it places something.
	err             error
	reached, hidden bool
}

const noParent = -1

func newTree(doc *document) (*tree, error) {
	t := &tree{doc, make([]treeNode, len(doc.Nodes))}
	for i := range t.nodes {
		t.nodes[i].parent = noParent
	}
	for i := range doc.Nodes {
		for _, index := range doc.Nodes[i].Children {
			child, err := element(t.nodes, "node", index)
			if err != nil {
				return nil, t.at(integer(i), err)
			}
			if child.parent != noParent {
				return nil, t.at(index, tangled("it is a child of both node %d and node %d", child.parent, i))
			}
			child.parent = integer(i)
		}
	}
	for _, root := range t.roots() {
		if err := t.place(root, &treeNode{world: mesh.Identity()}, nil, 0); err != nil {
			return nil, err
		}
	}
	for i := range t.nodes {
		if !t.nodes[i].reached { // it lies on a cycle or hangs from one
			index := integer(i)
			for range t.nodes {
				index = t.nodes[index].parent
			}
			return nil, t.at(index, tangled("it is its own ancestor, in a cycle"))
		}
	}
	return t, nil
}

func tangled(format string, args ...any) *diag.Diagnostic {
	return diag.New("gltf_hierarchy", format+", but nodes must form a tree; export the file again", args...)
}

func (t *tree) roots() []integer {
	roots := make([]integer, 0, len(t.nodes))
	for i := range t.nodes {
		if t.nodes[i].parent == noParent {
			roots = append(roots, integer(i))
		}
	}
	return roots
}

func (t *tree) place(index integer, parent *treeNode, above *mesh.Node, depth int) error {
	if depth > mesh.MaxDepth {
		return t.at(index, diag.New("too_large", "it lies over %d nodes deep, which is the limit; flatten the hierarchy", mesh.MaxDepth))
	}
	node, source := &t.nodes[index], &t.doc.Nodes[index]
	node.hidden = source.isHidden(parent.hidden)
	if source.Extensions.Object != nil {
		parent = &treeNode{world: mesh.Identity()}
	}
	local, err := source.transform()
	node.world, node.above, node.err, node.reached = local.Then(parent.world), above, parent.err, true
	if err != nil {
		node.err = t.at(index, err)
	}
	if len(source.Children) > 0 && (t.name(index) != "" || len(source.Extras) > 0) {
		above = new(t.node(index))
	}
	for _, child := range source.Children {
		if err := t.place(child, node, above, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// node returns what the file says of a node that has been placed.
func (t *tree) node(index integer) mesh.Node {
	placed := &t.nodes[index]
	return mesh.Node{Name: t.name(index), Parent: placed.above, ID: int(index) + 1, Properties: t.properties(index), Hidden: placed.hidden}
}

// name returns a node's name, or else its mesh's.
func (t *tree) name(index integer) string {
	node := &t.doc.Nodes[index]
	if node.Name == "" && node.Mesh != nil {
		if m, err := element(t.doc.Meshes, "mesh", *node.Mesh); err == nil {
			return m.Name
		}
	}
	return node.Name
}

// at places an error in a node.
func (t *tree) at(index integer, err error) error {
	return within(label("node", index, t.doc.Nodes[index].Name), err)
}

// scene returns the nodes of the default scene, parents first. A file without scenes shows all of its nodes.
func (t *tree) scene() ([]integer, error) {
	roots := t.roots()
	if len(t.doc.Scenes) > 0 {
		var index integer
		if t.doc.Scene != nil {
			index = *t.doc.Scene
		}
		scene, err := element(t.doc.Scenes, "scene", index)
		if err != nil {
			return nil, err
		}
		roots = scene.Nodes
	}
	// Some exporters list children among the roots too. They are shown once, where their parents put them.
	nodes := make([]integer, 0, len(t.nodes))
	shown := make([]bool, len(t.nodes))
	var show func(integer)
	show = func(index integer) {
		if !shown[index] {
			nodes, shown[index] = append(nodes, index), true
			for _, child := range t.doc.Nodes[index].Children {
				show(child)
			}
		}
	}
	for _, root := range roots {
		if _, err := element(t.nodes, "node", root); err != nil {
			return nil, within("the scene", err)
		}
		show(root)
	}
	return nodes, nil
}

// empties returns the empties among some nodes, without those that only a converter has put there.
func (t *tree) empties(nodes []integer, meshUses int) (empties []mesh.Empty) {
	const pivotMark = "_$AssimpFbx$_" // assimp splits an FBX node's transform among several, named after it
	empties = make([]mesh.Empty, 0, max(0, len(nodes)-meshUses))
	for _, index := range nodes {
		node := &t.doc.Nodes[index]
		if node.Mesh == nil && (node.Name != "" || len(node.Extras) > 0) && node.Extensions.Group == nil && !strings.Contains(node.Name, pivotMark) {
			empties = append(empties, mesh.Empty{Node: t.node(index), At: t.nodes[index].world.Offset, Err: t.nodes[index].err})
		}
	}
	return empties
}

func (n *nodeJSON) transform() (mesh.Transform, error) {
	var matrix [16]float64
	parts := restParts
	err := copyNumbers("matrix", matrix[:], n.Matrix)
	for i, given := range [3]numbers{n.Translation, n.Rotation, n.Scale} {
		err = cmp.Or(err, copyNumbers(partNames[i], parts.fields()[i], given))
	}
	// Some exporters write an identity matrix beside the parts, which then are what counts.
	if t := fromColumns(&matrix); n.Matrix != nil && t != mesh.Identity() {
		return t, err
	}
	return parts.transform(), err
}

// copyNumbers checks and copies one of a node's lists, which may be absent.
func copyNumbers(name string, into, given []float64) error {
	switch {
	case given != nil && len(given) != len(into):
		return invalid("its %s has %d numbers, not %d", name, len(given), len(into))
	case !scan.IsFinite(given...):
		return notFinite("its %s", name)
	}
	copy(into, given)
	return nil
}

func fromColumns(m *[16]float64) mesh.Transform {
	return mesh.Transform{
		Rows:   [3]geom.Vec{{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}},
		Offset: geom.Vec{m[12], m[13], m[14]},
	}
}

// transformParts scale, then rotate by a quaternion, then translate.
type transformParts struct {
	translation, scale geom.Vec
	rotation           [4]float64
}

var restParts = transformParts{scale: geom.Vec{1, 1, 1}, rotation: [4]float64{0, 0, 0, 1}}

// The names and accessor types of the parts, in the order of [transformParts.fields].
var partNames, partTypes = [3]string{"translation", "rotation", "scale"}, [3]string{"VEC3", "VEC4", "VEC3"}

func (p *transformParts) fields() [3][]float64 {
	return [3][]float64{p.translation[:], p.rotation[:], p.scale[:]}
}

func (p *transformParts) transform() mesh.Transform {
	x, y, z, w := p.rotation[0], p.rotation[1], p.rotation[2], p.rotation[3]
	xx, yy, zz, ww := float64(x*x), float64(y*y), float64(z*z), float64(w*w)
	xy, xz, yz, wx, wy, wz := float64(x*y), float64(x*z), float64(y*z), float64(w*x), float64(w*y), float64(w*z)
	t := mesh.Identity()
	// Dividing by the norm makes up for rounded quaternions, and leaves quarter turns exact.
	if n := (xx + yy) + (zz + ww); n > 0 {
		t.Rows = [3]geom.Vec{
			{((ww + xx) - (yy + zz)) / n, 2 * (xy - wz) / n, 2 * (xz + wy) / n},
			{2 * (xy + wz) / n, ((ww + yy) - (xx + zz)) / n, 2 * (yz - wx) / n},
			{2 * (xz - wy) / n, 2 * (yz + wx) / n, ((ww + zz) - (xx + yy)) / n},
		}
	}
	t.Offset = p.translation
	return mesh.Scaling(p.scale).Then(t)
}
