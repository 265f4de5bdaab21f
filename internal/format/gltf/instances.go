package gltf

import (
	"cmp"
	"strings"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
)

// use is a node that shows a model.
type use struct {
	node   integer
	model  *model
	copies *copies
}

// copies are the places at which EXT_mesh_gpu_instancing repeats a node's mesh.
type copies struct {
	count int64
	// parts holds an accessor, or nil, for each of partNames.
	parts [3]*accessor
}

// plan returns what the scene's nodes show, having checked that it is within the limits.
func (r *reader) plan(nodes []integer) ([]use, error) {
	uses := make([]use, 0, len(nodes))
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
		if err := cmp.Or(r.tree.nodes[index].err, r.file.Pool.Err()); err != nil {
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
	for i, name := range partNames {
		name = strings.ToUpper(name)
		source, present := node.Extensions.Instancing.Attributes[name]
		if !present {
			continue
		}
		a, err := r.accessor(source, partTypes[i])
		if err != nil {
			return u, err
		}
		if c.count >= 0 && c.count != int64(a.Count) {
			return u, invalid("it has %d instances, but accessor %d has a %s for %d", c.count, source, name, a.Count)
		}
		c.parts[i], c.count, u.copies = a, int64(a.Count), c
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
				instances = append(instances, mesh.Instance{Node: r.tree.node(u.node), Mesh: u.model.finished(), Transform: t})
			}
		}
		if u.copies == nil {
			add(world)
		} else if err := u.copies.each(func(t mesh.Transform) { add(t.Then(world)) }); err != nil {
			return nil, r.tree.at(u.node, err)
		}
	}
	return instances, r.file.Pool.Err()
}

func (c *copies) each(visit func(mesh.Transform)) error {
	if err := loadAll(c.parts[:]...); err != nil {
		return err
	}
	for i := range int(c.count) {
		parts := restParts
		for k, into := range parts.fields() {
			if c.parts[k] == nil {
				continue
			}
			c.parts[k].numbers(i, into)
			if !scan.IsFinite(into...) {
				return notFinite("instance %d in accessor %d", i, c.parts[k].index)
			}
		}
		visit(parts.transform())
	}
	return nil
}
