package gltf

import (
	"cmp"
	"fmt"

	"navwatch/internal/format/mesh"
)

// The primitive modes that have faces. Those below are points and lines.
const (
	triangleList  = 4
	triangleStrip = 5
	triangleFan   = 6
)

// pose is all that a node says about the form of its mesh.
type pose struct {
	mesh, skin integer
	skinned    bool
	weights    string
}

// model is a mesh of the file in one pose. Those that differ only in their materials share a shape.
type model struct {
	shape     *shape
	materials []mesh.MaterialRun
	mesh      *mesh.Mesh
}

// finished returns the mesh, once the shape has been decoded.
func (m *model) finished() *mesh.Mesh {
	if m.mesh == nil {
		m.mesh = &mesh.Mesh{Vertices: m.shape.vertices, Triangles: m.shape.faces, Materials: m.materials}
	}
	return m.mesh
}

func (r *reader) model(node *nodeJSON) (*model, error) {
	key := pose{mesh: *node.Mesh}
	if node.Skin != nil {
		key.skin, key.skinned = *node.Skin, true
	}
	if node.Weights != nil {
		key.weights = fmt.Sprint(node.Weights)
	}
	if m := r.models[key]; m != nil {
		return m, nil
	}
	source, err := element(r.doc.Meshes, "mesh", key.mesh)
	if err != nil {
		return nil, err
	}
	s := &shape{mesh: key.mesh, name: source.Name}
	m := &model{shape: s}
	if err := cmp.Or(r.planModel(m, source, node), r.file.Pool.Err()); err != nil {
		return nil, s.within(err)
	}
	r.models[key] = m
	identity := s.identity()
	if twin := r.shapes[identity]; twin != nil {
		m.shape = twin
		return m, nil
	}
	r.shapes[identity], r.planned = s, append(r.planned, s)
	return m, s.within(r.spend(s.cost()))
}

func (r *reader) planModel(m *model, source *meshJSON, node *nodeJSON) error {
	weights := source.Weights
	if node.Weights != nil {
		weights = node.Weights
	}
	s := m.shape
	for i := range source.Primitives {
		const planBytes = 256 // for the primitive and for each thing that it lists, which every pose pays anew
		from := &source.Primitives[i]
		p, err := r.primitive(from, weights, node.Skin != nil)
		if err := cmp.Or(err, r.spend(planBytes*int64(1+len(from.Targets)+len(from.Attributes)))); err != nil {
			return err
		}
		if p.triangles == 0 {
			continue
		}
		if err := r.addMaterial(m, from.Material); err != nil {
			return err
		}
		s.primitives, s.triangles = append(s.primitives, p), s.triangles+p.triangles
		if err := mesh.CheckCounts(s.triangles, 0); err != nil {
			return err
		}
		if len(p.influences) > 0 {
			if s.skin, err = r.skin(*node.Skin); err != nil {
				return err
			}
		}
	}
	return nil
}

// addMaterial gives a material to the triangles that are planned next.
func (r *reader) addMaterial(m *model, index *integer) error {
	run := mesh.MaterialRun{First: int(m.shape.triangles)}
	if index != nil {
		material, err := element(r.doc.Materials, "material", *index)
		if err != nil {
			return err
		}
		run.Name, run.TwoSided = material.Name, material.DoubleSided
	}
	if n := len(m.materials); n == 0 || m.materials[n-1].Name != run.Name || m.materials[n-1].TwoSided != run.TwoSided {
		m.materials = append(m.materials, run)
	}
	return nil
}

// primitive plans to decode a primitive. It has no triangles if it is points or lines, or has no positions.
func (r *reader) primitive(source *primitiveJSON, weights []float64, skinned bool) (p primitive, err error) {
	p.mode = triangleList
	if source.Mode != nil {
		p.mode = *source.Mode
	}
	if p.mode < 0 || p.mode > triangleFan {
		return p, invalid("a primitive has mode %d", p.mode)
	}
	positions, present := source.Attributes["POSITION"]
	if !present || p.mode < triangleList {
		return p, nil
	}
	if p.positions, err = r.accessor(positions, "VEC3"); err != nil {
		return p, err
	}
	corners := p.positions
	if source.Indices != nil {
		if p.indices, err = r.accessor(*source.Indices, "SCALAR"); err != nil {
			return p, err
		}
		if corners = p.indices; !isIndexType(corners.ComponentType) {
			return p, invalid("accessor %d holds indices of componentType %d", corners.index, corners.ComponentType)
		}
	}
	if p.morphs, err = r.morphs(source, weights, p.positions); err != nil {
		return p, err
	}
	if skinned {
		if p.influences, err = r.influences(source, p.positions); err != nil {
			return p, err
		}
	}
	blank := p.positions.blank() && len(p.morphs) == 0 || p.indices != nil && p.indices.blank()
	switch {
	case blank && source.Extensions.Draco != nil:
		return p, needsDraco()
	case blank && corners.Count > 0:
		return p, invalid("the file holds no data for the positions or indices of the primitive with accessor %d", corners.index)
	case p.mode != triangleList:
		p.triangles = max(0, int64(corners.Count)-2)
	default: // like a graphics card, drop the corners that are left over
		p.triangles = int64(corners.Count) / 3
	}
	return p, nil
}

// attribute plans to read an accessor that has an element for each position.
func (r *reader) attribute(index integer, kind string, positions *accessor) (*accessor, error) {
	a, err := r.accessor(index, kind)
	if err == nil && a.Count < positions.Count {
		return nil, invalid("accessor %d has %d elements for %d positions", index, a.Count, positions.Count)
	}
	return a, err
}
