package tscn

import (
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/tscn/resource"
	"navwatch/internal/format/tscn/solid"
)

// boundary is an endless plane, which must wait until the level's extent is known.
type boundary struct {
	*placed
	described mesh.Node
	role      mesh.Role
	shape     *resource.Resource
	world     mesh.Transform
}

// addBoundaries gives each endless plane a rectangle that reaches well past the rest of the level. Its sides lie on a
// coarse grid, so that few edits move them.
func (w *walker) addBoundaries() {
	const margin = 16
	if len(w.boundaries) == 0 {
		return
	}
	level := geom.EmptyBox()
	for i := range w.Instances {
		if instance := &w.Instances[i]; !instance.Intangible { // a trigger for falls may be vast
			level = level.Union(instance.Transform.Box(instance.Mesh.Vertices))
		}
	}
	for i := range w.Empties {
		level = level.With(w.Empties[i].At)
	}
	for _, b := range w.boundaries {
		f := fieldsOf(b.shape.Properties)
		plane := f.tuple("plane", 0, 1, 0, 0)
		local := facing(geom.Vec(plane), up, solid.Unit(geom.Vec(plane)).Scale(plane[3])).Then(b.world)
		x, y := local.Apply(geom.Vec{1, 0, 0}).Sub(local.Offset), local.Apply(up).Sub(local.Offset)
		frame := facing(y.Cross(x), up, local.Offset)
		if b.world.Mirrors() {
			frame = facing(x.Cross(y), up, local.Offset)
		}
		inverse := frame.Inverse()
		box := inverse.Box(cornersOf(level))
		for axis := range 2 {
			box.Min[axis], box.Max[axis] = margin*(math.Floor(box.Min[axis]/margin)-1), margin*(math.Ceil(box.Max[axis]/margin)+1)
		}
		m := rectangle(geom.Vec{box.Min[0], box.Min[1]}, geom.Vec{0, box.Max[1] - box.Min[1]}, geom.Vec{box.Max[0] - box.Min[0]})
		w.add(b.placed, b.described, variant{Mesh: m, role: b.role}, frame, f.err)
	}
}

func cornersOf(box geom.Box) (corners []geom.Vec) {
	ends := [2]geom.Vec{box.Min, box.Max}
	for i := range 8 {
		corners = append(corners, geom.Vec{ends[i&1][0], ends[i>>1&1][1], ends[i>>2][2]})
	}
	return corners
}
