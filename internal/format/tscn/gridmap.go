package tscn

import (
	"fmt"
	"iter"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/tscn/resource"
)

// item is an entry of a MeshLibrary.
type item struct {
	name string
	// visible is its mesh, and shapes its collision shapes.
	visible part
	shapes  []part
}

// part is a resource, or a reference to one, at its place in an item.
type part struct {
	value any
	local mesh.Transform
}

type cell struct {
	at         geom.Vec
	item, turn int
}

// cellsOf yields a GridMap's cells, which it stores as six 16-bit numbers each.
func cellsOf(grid *fields) iter.Seq[cell] {
	return func(yield func(cell) bool) {
		data := fieldsOf(grid.dictionary("data"))
		words := data.packed("cells", 3)
		for grid.fail(data.err); len(words) > 0; words = words[3:] {
			xy, z, content := int64(words[0]), int64(words[1]), int64(words[2])
			at := geom.Vec{float64(int16(xy)), float64(int16(xy >> 16)), float64(int16(z))}
			if !yield(cell{at, int(uint16(content)), int(content >> 16 & 31)}) {
				return
			}
		}
	}
}

// cellTurns holds the 24 orientations by Godot's numbers: six sides, each in four turns about z.
var cellTurns = func() (turns []mesh.Transform) {
	for _, side := range []geom.Vec{{0, 0, 0}, {90, 0, 0}, {180, 0, 0}, {270, 0, 0}, {0, 90, 0}, {180, 270, 0}} {
		for quarter := range 4 {
			turns = append(turns, euler(side, orderYXZ).Then(mesh.Rotation(2, float64(90*quarter))))
		}
	}
	return turns
}()

// item returns an empty item if the library lacks it, as Godot shows none then.
func (r *reader) item(library *resource.Resource, number int) (*item, error) {
	type key struct {
		library *resource.Resource
		number  int
	}
	return once(r, key{library, number}, func() (*item, error) {
		f, prefix := fieldsOf(library.Properties), fmt.Sprintf("item/%d/", number)
		found := &item{name: f.text(prefix + "name"), visible: part{f.value(prefix + "mesh"), f.transform(prefix + "mesh_transform")}}
		for list := f.list(prefix + "shapes"); len(list) >= 2; list = list[2:] {
			pair := fieldsOf(resource.Properties{"shape's transform": list[1]})
			found.shapes = append(found.shapes, part{list[0], pair.transform("shape's transform")})
			f.fail(pair.err)
		}
		return found, f.err
	})
}

func (r *reader) gridHasShapes(grid *fields) bool {
	library, _ := r.load(grid.value("mesh_library")) // the walk reports any error
	if library == nil {
		return false
	}
	for c := range cellsOf(grid) {
		if found, _ := r.item(library, c.item); len(found.shapes) > 0 {
			return true
		}
	}
	return false
}

// addGrid adds each cell as a child that is named after its item.
func (w *walker) addGrid(p *placed, f *fields) {
	layers := f.collisionLayers()
	collides := layers != 0 && w.gridHasShapes(f)
	if layers == 0 && !w.shows(p) {
		return
	}
	library, err := w.load(f.value("mesh_library"))
	if library == nil {
		w.add(p, asCollider(p.described, layers), variant{}, p.world, err)
		return
	}
	size, scaling := f.vector("cell_size", ones.Scale(2)), mesh.Scaling(ones.Scale(f.number("cell_scale", 1)))
	var center geom.Vec
	for axis, name := range []string{"cell_center_x", "cell_center_y", "cell_center_z"} {
		if f.flag(name, true) {
			center[axis] = 0.5
		}
	}
	toOffset, shows := mesh.Scaling(size), w.shows(p)
	for c := range cellsOf(f) {
		found, err := w.item(library, c.item)
		if c.turn >= len(cellTurns) {
			err = invalid("a cell has an orientation that does not exist")
		}
		if f.fail(err); err != nil || w.fatal != nil {
			return
		}
		world := scaling.Then(cellTurns[c.turn]).Then(shift(toOffset.Apply(c.at.Add(center)))).Then(p.world)
		n := p.described
		n.Name, n.Path, n.Parent, n.ID, n.Properties = found.name, resource.ChildPath(n.Path, found.name), &p.described, 0, nil
		if collides {
			for _, shape := range found.shapes {
				w.addShapeResource(p, asCollider(n, layers), mesh.Ground, shape.value, shape.local.Then(world))
			}
		} else if shows {
			m, err := w.meshOf(found.visible.value)
			w.add(p, n, variant{Mesh: m}, found.visible.local.Then(world), err)
		}
	}
}
