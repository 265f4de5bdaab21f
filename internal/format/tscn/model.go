package tscn

import (
	"cmp"
	"path"
	"slices"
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
