package gltf

import (
	"cmp"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
)

// use is a node that shows a model.
type use struct {
	node   integer
	model  *model
	copies *copies
}

// copies are the places at which EXT_mesh_gpu_instancing repeats a node's mesh. Any of the accessors may be nil.
type copies struct {
	count                        int64
	translation, rotation, scale *accessor
}

// plan returns what the scene's nodes show, having checked that it is within the limits.
func (r *reader) plan(nodes []integer) ([]use, error) {
	var uses []use
	var triangles, instances int64
	for _, index := range nodes {
		if r.doc.Nodes[index].Mesh == nil {
			continue
		}
		u, err := r.planUse(index)
		if err != nil {
			return nil, r.tree.at(index, err)
		}
		if u.model.shape.triangles == 0 {
			continue
		}
		if err := cmp.Or(r.tree.nodes[index].fault, r.pool.Err()); err != nil {
			return nil, err
		}
		count := int64(1)
		if u.copies != nil {
			count = u.copies.count
		}
		triangles, instances = triangles+count*u.model.shape.triangles, instances+count
		if err := cmp.Or(mesh.CheckCounts(triangles, instances), r.spend(count*instanceBytes)); err != nil {
			return nil, r.tree.at(index, err)
		}
		uses = append(uses, u)
	}
	return uses, nil
}

func (r *reader) planUse(index integer) (u use, err error) {
	node := &r.doc.Nodes[index]
	u.node = index
	if u.model, err = r.model(node); err != nil || node.Extensions.Instancing == nil {
		return u, err
	}
	c := &copies{count: -1}
	for _, attribute := range []struct {
		name, kind string
		into       **accessor
	}{{"TRANSLATION", "VEC3", &c.translation}, {"ROTATION", "VEC4", &c.rotation}, {"SCALE", "VEC3", &c.scale}} {
		source, present := node.Extensions.Instancing.Attributes[attribute.name]
		if !present {
			continue
		}
		a, err := r.accessor(source, attribute.kind)
		if err != nil {
			return u, err
		}
		if c.count >= 0 && c.count != int64(a.Count) {
			return u, invalid("it has %d instances, but accessor %d has a %s for %d", c.count, source, attribute.name, a.Count)
		}
		*attribute.into, c.count, u.copies = a, int64(a.Count), c
	}
	return u, nil
}

// instances places the decoded shapes.
func (r *reader) instances(uses []use) ([]mesh.Instance, error) {
	instances := make([]mesh.Instance, 0, len(uses))
	for _, u := range uses {
		node := &r.tree.nodes[u.node]
		world := node.world
		if u.model.shape.skin != nil { // its joints have placed it
			world = mesh.Identity()
		}
		add := func(t mesh.Transform) {
			if t.Rows != [3]geom.Vec{} { // a scale of zero is how glTF hides things
				instances = append(instances, mesh.Instance{Name: r.tree.name(u.node), Parent: node.above, Mesh: u.model.finished(), Transform: t})
			}
		}
		if u.copies == nil {
			add(world)
		} else if err := u.copies.each(func(t mesh.Transform) { add(t.Then(world)) }); err != nil {
			return nil, r.tree.at(u.node, err)
		}
	}
	return instances, r.pool.Err()
}

func (c *copies) each(visit func(mesh.Transform)) error {
	if err := loadAll(c.translation, c.rotation, c.scale); err != nil {
		return err
	}
	for i := range int(c.count) {
		parts := restParts
		for _, part := range [...]struct {
			from *accessor
			into []float64
		}{{c.translation, parts.translation[:]}, {c.rotation, parts.rotation[:]}, {c.scale, parts.scale[:]}} {
			if part.from == nil {
				continue
			}
			part.from.numbers(i, part.into)
			if !finite(part.into...) {
				return notFinite("instance %d in accessor %d", i, part.from.index)
			}
		}
		visit(parts.transform())
	}
	return nil
}
