package tscn

import (
	"cmp"
	"path"
	"strings"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/tscn/resource"
	"navwatch/internal/format/tscn/solid"
)

// meshOf returns the triangles of the Mesh that a value is or refers to, or nil if there are none.
func (r *reader) meshOf(value any) (*mesh.Mesh, error) {
	loaded, err := r.load(value)
	if loaded == nil {
		return nil, err
	}
	type key *resource.Resource
	return memoized(r, key(loaded), func() (*mesh.Mesh, error) {
		f := fieldsOf(loaded.Properties)
		switch loaded.Class {
		case importedClass:
			return importedGeometry(f), nil
		case "ArrayMesh":
			m := arrayMesh(f)
			return m, f.err
		}
		m, err := r.primitive(loaded.Class, f)
		if m != nil {
			if m.Materials = []mesh.MaterialRun{{Name: materialName(f.value("material"))}}; f.flag("flip_faces", false) {
				m = solid.Flipped(m)
			}
		}
		return m, cmp.Or(f.err, err)
	})
}

// materialName returns a built-in material's name, or the name of its file, which is not opened.
func materialName(value any) string {
	switch value := value.(type) {
	case *resource.Resource:
		return fieldsOf(value.Properties).text("resource_name")
	case *resource.External:
		return strings.TrimSuffix(path.Base(value.Path), path.Ext(value.Path))
	}
	return ""
}

// overridingMaterial names the material that a node gives to the whole of its mesh, if any.
func overridingMaterial(f *fields, m *mesh.Mesh) string {
	name := materialName(f.value("material_override"))
	if name == "" && m != nil && len(m.Materials) <= 1 {
		return materialName(f.value("surface_material_override/0"))
	}
	return name
}

func (w *walker) addMultiMesh(p *placed, node *fields) {
	loaded, err := w.load(node.value("multimesh"))
	if loaded == nil {
		node.fail(err)
		return
	}
	const format3D = 1
	f, stride := fieldsOf(loaded.Properties), 12
	if f.whole("transform_format", 0) != format3D {
		return
	}
	for _, extra := range []string{"use_colors", "use_custom_data"} {
		if f.flag(extra, false) {
			stride += 4
		}
	}
	m, err := w.meshOf(f.value("mesh"))
	buffer, visible := f.packed("buffer", stride), f.whole("visible_instance_count", -1)
	if node.fail(cmp.Or(err, f.err)); node.err != nil {
		return
	}
	for ; len(buffer) > 0 && visible != 0 && w.fatal == nil; buffer, visible = buffer[stride:], visible-1 {
		local := mesh.Transform{
			Rows: [3]geom.Vec{geom.Vec(buffer), geom.Vec(buffer[4:]), geom.Vec(buffer[8:])}, Offset: geom.Vec{buffer[3], buffer[7], buffer[11]},
		}
		w.add(p, p.described, variant{Mesh: m, material: overridingMaterial(node, m)}, local.Then(p.world), nil)
	}
}
