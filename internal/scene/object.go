package scene

import (
	"iter"
	"math"

	"navwatch/internal/diag"
	"navwatch/internal/geom"
	"navwatch/internal/scene/mesh"
	"navwatch/manifest"
)

// Object is a mesh placed in the world.
type Object struct {
	// File is the [File.Name] of its file, and Name its name there, which may be empty.
	File, Name string
	Mesh       *mesh.Mesh
	// Transform leads from the mesh to the internal frame. If it mirrors, the mesh's triangles end up clockwise.
	Transform mesh.Transform
	// Box is the least box around the placed mesh.
	Box geom.Box
	// Allowed is the markup that the source's role and solid mode let the triangles have.
	Allowed geom.Markup
	// TwoSided makes ground of faces that point down, too.
	TwoSided bool
}

// Triangles yields the placed triangles, counter-clockwise seen from outside.
func (o *Object) Triangles() iter.Seq[[3]geom.Vec] {
	return func(yield func([3]geom.Vec) bool) {
		second, third := 1, 2
		if o.Transform.Mirrors() {
			second, third = 2, 1
		}
		place := func(vertex uint32) geom.Vec { return o.Transform.Apply(o.Mesh.Vertices[vertex]) }
		for _, t := range o.Mesh.Triangles {
			if !yield([3]geom.Vec{place(t[0]), place(t[second]), place(t[third])}) {
				return
			}
		}
	}
}

// Fault returns a diagnostic that names the object and its file.
func (o *Object) Fault(code, format string, args ...any) *diag.Diagnostic {
	d := diag.New(code, format, args...).In(o.File, 0)
	d.Object = o.Name
	return d
}

func (o *Object) measure() error {
	o.Box = o.Transform.Box(o.Mesh.Vertices)
	for _, size := range o.Box.Max.Sub(o.Box.Min) {
		if math.IsNaN(size) || math.IsInf(size, 0) {
			return o.Fault("too_far", "its coordinates overflow when it is placed; "+
				"remove the stray vertex, or correct the source's scale")
		}
	}
	return nil
}

func appendPlaced(objects []Object, file *content, source *manifest.Source, frame geom.Frame) []Object {
	var allowed geom.Markup
	if source.Role != manifest.RoleObstacle {
		allowed |= geom.Walkable
	}
	if source.Solid != manifest.SolidOff {
		allowed |= geom.Closed
	}
	toWorld := placement(source, frame)
	for _, instance := range file.instances {
		objects = append(objects, Object{
			File: file.Name, Name: instance.Name, Mesh: instance.Mesh,
			Transform: instance.Transform.Then(toWorld), Allowed: allowed, TwoSided: source.TwoSided,
		})
	}
	return objects
}

// placement leads from a file's frame, by way of the manifest's, to the internal one.
func placement(source *manifest.Source, frame geom.Frame) mesh.Transform {
	t := mesh.Linear(frameOf(source.Up).In).Then(mesh.Linear(frame.Out)).Then(mesh.Scaling(source.Scale))
	for axis, degrees := range source.Rotation {
		t = t.Then(mesh.Rotation(axis, degrees))
	}
	t.Offset = source.Position
	return t.Then(mesh.Linear(frame.In))
}

func frameOf(up manifest.Axis) geom.Frame {
	if up == manifest.UpZ {
		return geom.ZUp
	}
	return geom.YUp
}
