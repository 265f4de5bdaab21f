package tscn

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"navwatch/internal/base/diag"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/format/tscn/resource"
)

// placed is a node at one of its places in the level.
type placed struct {
	*node
	parent *placed
	// described is what the document says of it.
	described mesh.Node
	world     mesh.Transform
	depth     int
	// usesMeshes is set where visible meshes count, and moving under a node that does not stay where it is.
	usesMeshes, moving bool
	// missingParent is the path of an ancestor that does not exist, or empty.
	missingParent string
}

// walker fills a document from a tree.
type walker struct {
	*reader
	mesh.Document
	allHidden bool
	// own holds the document's meshes. Those of the reader may serve another document, so no caller must get them.
	own        map[variant]*mesh.Mesh
	boundaries []boundary
	nodes      int
	// triangles counts those of all instances, and pathBytes the text of all paths.
	triangles, pathBytes int64
}

// variant is a mesh with the settings that a node gives all its triangles.
type variant struct {
	*mesh.Mesh
	role     mesh.Role
	material string
}

func (w *walker) visit(n *node, parent *placed) {
	if w.failure() != nil {
		return
	}
	f := n.fields()
	p := w.place(n, parent, f)
	w.addMarkup(p, f)
	w.addGeometry(p, f)
	if f.err != nil && (p.usesMeshes || w.hasCollider(n) || isShape(n.class) || isMarkup(n.class) || n.class == "GridMap") {
		w.addFault(p, asCollider(p.described, 0), f.err)
	}
	if !isCSG(n.class) {
		for _, child := range n.children {
			w.visit(child, p)
		}
	}
}

// place returns a node as its parent places it.
func (w *walker) place(n *node, parent *placed, f *fields) *placed {
	const mostPathBytes = 1 << 30
	w.nodes++
	p := &placed{
		node: n, parent: parent, world: mesh.Identity(), depth: parent.depth + 1,
		usesMeshes: parent.usesMeshes, moving: parent.moving || movesInGame(n.class), missingParent: parent.missingParent,
	}
	above := &parent.described
	p.described = mesh.Node{
		Name: n.name, Path: n.name, Class: n.class, ID: w.nodes, Line: cmp.Or(n.line, above.Line), Properties: propertiesOf(n), Groups: above.Groups,
	}
	if parent.node != nil {
		p.described.Parent = above
	}
	if above.Parent != nil {
		p.described.Path = resource.ChildPath(above.Path, n.name)
	}
	if len(n.groups) > 0 {
		p.described.Groups = slices.Concat(above.Groups, n.groups)
	}
	if w.pathBytes += int64(len(p.described.Path) + len(p.described.Groups)); p.depth > mesh.MaxDepth || w.pathBytes > mostPathBytes {
		w.fail(tooDeep())
	}
	if n.lost && p.missingParent == "" {
		p.missingParent = p.described.Path
	}
	if n.isSpatial() {
		p.world, p.described.Hidden = worldOf(f, parent), above.Hidden || !f.flag("visible", true)
	}
	// A role asks for something to play it, so the rule for a scene starts again here.
	if role := p.property("nav_role"); role != "" && role != "ignore" {
		p.moving, p.usesMeshes = false, !ownsShapes(n.class) && !w.hasCollider(n)
	} else if p.paintsArea() {
		p.usesMeshes = false
	}
	return p
}

func worldOf(f *fields, parent *placed) mesh.Transform {
	if f.flag("top_level", false) {
		return f.placement()
	}
	return f.placement().Then(parent.world)
}

func (w *walker) addGeometry(p *placed, f *fields) {
	switch {
	case p.unread != nil && p.moving: // such as a character's model, which would not block
	case p.unread != nil:
		w.addFault(p, asCollider(p.described, 0), p.unread)
	case isShape(p.class):
		w.addShape(p, f)
	case isCSG(p.class):
		w.addCSG(p, f)
	case p.class == "GridMap":
		w.addGrid(p, f)
	case p.class == "MeshInstance3D" && w.shows(p):
		m, err := w.meshOf(f.value("mesh"))
		w.add(p, p.described, variant{Mesh: m, material: overridingMaterial(f, m)}, p.world, err)
	case p.class == "MultiMeshInstance3D" && w.shows(p):
		w.addMultiMesh(p, f)
	case p.isForeignCollider():
		w.addFault(p, asCollider(p.described, f.collisionLayers()), unsupported("only an extension knows the shape of a %.60s; "+
			"bake it to a mesh, and add that as a source", p.class))
	}
}

// shows reports whether a node's visible mesh may count.
func (w *walker) shows(p *placed) bool {
	return p.usesMeshes && !p.moving && (!p.described.Hidden || w.allHidden || p.property("nav_role") != "")
}

// asCollider returns a node that blocks whether it is seen or not.
func asCollider(n mesh.Node, layers uint32) mesh.Node {
	n.Hidden, n.Layers = false, layers
	return n
}

// addShape adds a collision shape, which goes by its body's path and class unless it has properties of its own.
func (w *walker) addShape(p *placed, f *fields) {
	body := p.parent
	if body.node == nil || !ownsShapes(body.class) && !body.lost || f.flag("disabled", false) {
		return
	}
	n := asCollider(p.described, 0)
	if n.Class = body.class; len(n.Properties) == 0 {
		n.Path = body.described.Path
	}
	role := mesh.Ground
	switch {
	case cmp.Or(p.property("nav_role"), body.property("nav_role")) != "" && !isStaticBody(body.class), body.lost:
	case body.class == "Area3D":
		if n.Intangible = true; body.paintsArea() || p.property("nav_area") != "" {
			role = mesh.Volume
		}
	case isStaticBody(body.class):
		if n.Layers = body.fields().collisionLayers(); n.Layers == 0 {
			return
		}
	default:
		return
	}
	if p.class == "CollisionPolygon3D" {
		depth := f.number("depth", 1)
		m, err := w.extruded(f.points("polygon", 2), depth/2, -depth/2)
		w.add(p, n, variant{Mesh: m, role: role}, p.world, err)
		return
	}
	w.addShapeResource(p, n, role, f.value("shape"), p.world)
}

func (w *walker) addShapeResource(p *placed, n mesh.Node, role mesh.Role, value any, world mesh.Transform) {
	shape, err := w.load(value)
	if shape != nil && shape.Class == "WorldBoundaryShape3D" {
		w.boundaries = append(w.boundaries, boundary{p, n, role, shape, world})
		return
	}
	var m *mesh.Mesh
	if shape != nil {
		m, err = w.shapeMesh(shape)
	}
	w.add(p, n, variant{Mesh: m, role: role}, world, err)
}

// add adds an instance of a mesh, which may be nil, or else the error of making it.
func (w *walker) add(p *placed, n mesh.Node, v variant, world mesh.Transform, err error) {
	if err == nil && (v.Mesh == nil || len(v.Triangles) == 0 || world.Rows == mesh.Transform{}.Rows) {
		return
	}
	if err == nil && w.own[v] == nil {
		w.own[v], err = v.ownMesh()
	}
	if err = cmp.Or(err, p.whyUnplaced()); err != nil {
		w.addFault(p, n, err)
		return
	}
	w.Instances, w.triangles = append(w.Instances, mesh.Instance{Node: n, Mesh: w.own[v], Transform: world}), w.triangles+int64(len(v.Triangles))
	w.fail(mesh.CheckCounts(w.triangles, int64(len(w.Instances))))
}

func (p *placed) whyUnplaced() error {
	if p.missingParent == "" {
		return nil
	}
	return invalid("it lies under %q, which the instanced scene or model does not have", p.missingParent)
}

func (v variant) ownMesh() (*mesh.Mesh, error) {
	for i := range v.Vertices {
		if !scan.IsFinite(v.Vertices[i][:]...) {
			return nil, invalid("its shape has a vertex that is not finite")
		}
	}
	m := &mesh.Mesh{Vertices: v.Vertices, Triangles: v.Triangles, Materials: slices.Clone(v.Materials)}
	if len(m.Materials) == 0 {
		m.Materials = []mesh.MaterialRun{{}}
	}
	for i := range m.Materials {
		m.Materials[i].Role, m.Materials[i].Name = v.role, cmp.Or(v.material, m.Materials[i].Name)
	}
	return m, nil
}

func (w *walker) addFault(p *placed, n mesh.Node, err error) {
	problem, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok {
		w.fail(err)
		return
	}
	separator := ", "
	if strings.Contains(problem.Message, "\n") { // it ends with a converter's output
		separator = "\n  "
	}
	fault := diag.Diagnostic{Code: problem.Code, Message: problem.Message + separator + `or leave the node out with nav_role = "ignore"`}
	fault.Object = p.described.Path
	w.Faults = append(w.Faults, mesh.Fault{Node: n, Problem: fault})
	w.fail(mesh.CheckCounts(0, int64(len(w.Faults))))
}
