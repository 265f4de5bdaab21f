package tscn

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/gltf"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/obj"
	"navwatch/internal/format/scan"
	"navwatch/internal/format/tscn/resource"
	"navwatch/internal/format/tscn/solid"
)

// The classes of the resources that stand for a model's mesh, as it is and as its convex hull. No file can name them.
const importedClass, importedHullClass = `imported "mesh"`, `imported "hull"`

func imported(class string, m *mesh.Mesh) *resource.Resource {
	return &resource.Resource{Class: class, Properties: resource.Properties{"geometry": m}}
}

func importedGeometry(f *fields) *mesh.Mesh { return typed(f, "geometry", &mesh.Mesh{}, "a mesh") }

// model is a parsed file, with the other files that went into it.
type model struct {
	*gltf.Hierarchy
	buffers []version
}

func (r *reader) model(name string) (*model, error) {
	var data []byte
	var err error
	parser, frame := gltf.ReadHierarchy, geom.YUp
	switch extensionOf(name) {
	case ".glb", ".gltf":
		data, err = r.read(name)
	case ".obj":
		parser = objHierarchy
		data, err = r.read(name)
	default:
		data, frame, err = r.project.Convert(name)
	}
	if err != nil {
		return nil, err
	} else if data == nil {
		return nil, unsupported("navwatch cannot read %s; add a [[converter]] for it", scheme+name)
	}
	key := version{name, xxhash.Sum64(data)}
	if old, known := r.before.values[key].(*model); known && slices.ContainsFunc(old.buffers, r.hasChanged) {
		r.stale[key] = true
	}
	found, err := parse(r, name, data, func(file *scan.File) (found *model, err error) {
		found = &model{}
		file.Beside = func(buffer string) ([]byte, error) {
			buffer = path.Join(path.Dir(name), buffer)
			data, err := r.read(buffer)
			found.buffers = append(found.buffers, version{buffer, xxhash.Sum64(data)})
			return data, err
		}
		if found.Hierarchy, err = parser(file); err == nil && frame != geom.YUp {
			turnUpright(found.Hierarchy, frame)
		}
		return found, err
	})
	return found, within(name, err)
}

// turnUpright gives each node and mesh the axes of Godot, as an exporter does.
func turnUpright(h *gltf.Hierarchy, frame geom.Frame) {
	in, out, turned := mesh.Linear(frame.In), mesh.Linear(frame.Out), map[*mesh.Mesh]*mesh.Mesh{}
	for i := range h.Nodes {
		member := &h.Nodes[i]
		if member.Mesh != nil && turned[member.Mesh] == nil {
			turned[member.Mesh] = solid.Moved(member.Mesh, in)
		}
		member.Local, member.Mesh = out.Then(member.Local).Then(in), turned[member.Mesh]
	}
}

func (r *reader) hasChanged(file version) bool {
	data, err := r.read(file.name)
	return err != nil || xxhash.Sum64(data) != file.hash
}

func objHierarchy(file *scan.File) (*gltf.Hierarchy, error) {
	document, err := obj.Read(file)
	if err != nil {
		return nil, err
	}
	h := &gltf.Hierarchy{}
	for i, instance := range document.Instances {
		h.Nodes = append(h.Nodes, gltf.Member{Name: instance.Name, Local: mesh.Identity(), Mesh: instance.Mesh})
		h.Roots = append(h.Roots, i)
	}
	return h, nil
}

// importSettings returns the parameters in a model's .import file. Without one, all have their defaults.
func (r *reader) importSettings(name string) (*fields, error) {
	sections, err := r.settings(name + importSuffix)
	return fieldsOf(sections["params"]), err
}

// importedMesh returns a model that Godot imports as one mesh, as it does an OBJ file.
func (r *reader) importedMesh(name string) (*resource.Resource, error) {
	type key string
	return once(r, key(name), func() (*resource.Resource, error) {
		if extensionOf(name) != ".obj" {
			return nil, unsupported("navwatch cannot read %s as a resource; save it as .tres or .res", scheme+name)
		}
		found, err := r.model(name)
		settings, settingsErr := r.importSettings(name)
		if err := cmp.Or(err, settingsErr); err != nil {
			return nil, err
		}
		var meshes []*mesh.Mesh
		for _, member := range found.Nodes {
			meshes = append(meshes, member.Mesh)
		}
		place := mesh.Scaling(settings.vector("scale_mesh", ones))
		place.Offset = settings.vector("offset_mesh", geom.Vec{})
		return imported(importedClass, solid.Moved(solid.Joined(meshes...), place)), within(name+importSuffix, settings.err)
	})
}

// importedScene returns the nodes that Godot's importer makes of a model.
func (r *reader) importedScene(name string) (*node, error) {
	found, err := r.model(name)
	settings, settingsErr := r.importSettings(name)
	if err := cmp.Or(err, settingsErr); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(found.Extensions, func(e string) bool { return e == "OMI_collider" || strings.HasPrefix(e, "OMI_physics_") }) {
		return nil, unsupported("%s has colliders in a glTF extension, which navwatch cannot read; save it as a scene in Godot, and use that", scheme+name)
	}
	type key struct {
		*model
		settings uint64
	}
	text, _ := r.read(name + importSuffix) // it may be missing
	return memoized(r, key{found, xxhash.Sum64(text)}, func() (*node, error) {
		root := newImporter(found.Hierarchy, name, settings).root()
		return root, within(name+importSuffix, settings.err)
	})
}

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

func numbersOf(t mesh.Transform) []float64 {
	return slices.Concat(t.Rows[0][:], t.Rows[1][:], t.Rows[2][:], t.Offset[:])
}
