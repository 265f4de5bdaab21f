package scene

import (
	"iter"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/diag"
	"navwatch/internal/geom"
	"navwatch/internal/scene/mesh"
	"navwatch/internal/scene/shell"
	"navwatch/internal/scene/work"
	"navwatch/internal/wire"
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

// ID is equal for objects that have the same triangles and markup in the same place. It leaves out names.
func (o *Object) ID() uint64 {
	w := make(wire.Writer, 0, 128)
	w.Hash(o.Mesh.Hash)
	writeTransform(&w, o.Transform)
	w.Uint(uint64(o.Allowed))
	w.Bool(o.TwoSided)
	return xxhash.Sum64(w)
}

// PlacementID is equal for sources and stages that make the same objects of any one file.
func PlacementID(source *manifest.Source, stage Stage) uint64 {
	w := make(wire.Writer, 0, 192)
	w.Uint(Version)
	writeTransform(&w, placement(source, stage.Frame))
	w.Uint(uint64(allowedBy(source)))
	w.Bool(source.TwoSided)
	if stage.Bounds != nil {
		writeVectors(&w, stage.Bounds.Min, stage.Bounds.Max)
	}
	return xxhash.Sum64(w)
}

func writeTransform(w *wire.Writer, t mesh.Transform) {
	writeVectors(w, t.Rows[0], t.Rows[1], t.Rows[2], t.Offset)
}

func writeVectors(w *wire.Writer, vectors ...geom.Vec) {
	for _, v := range vectors {
		w.Float(v[0])
		w.Float(v[1])
		w.Float(v[2])
	}
}

func allowedBy(source *manifest.Source) (allowed geom.Markup) {
	if source.Role != manifest.RoleObstacle {
		allowed |= geom.Walkable
	}
	if source.Solid != manifest.SolidOff {
		allowed |= geom.Closed
	}
	return allowed
}

// Place returns the file's objects as a source places them, without those that miss the bounds.
func (c *Content) Place(pool *work.Pool, source *manifest.Source, stage Stage) ([]Object, error) {
	toWorld, allowed := placement(source, stage.Frame), allowedBy(source)
	objects := make([]Object, len(c.instances))
	if err := pool.Each(len(objects), func(i int) error {
		instance := &c.instances[i]
		objects[i] = Object{
			File: c.name, Name: instance.Name, Mesh: instance.Mesh,
			Transform: instance.Transform.Then(toWorld), Allowed: allowed, TwoSided: source.TwoSided,
		}
		return objects[i].measure()
	}); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(objects, func(o Object) bool { return stage.Bounds != nil && !stage.Bounds.Meets(o.Box) }), nil
}

// FindShells fills in the shells of the objects' meshes, where they are not known yet. That is left until a mesh is
// binned, since most of those in a file that is read again never are.
func FindShells(pool *work.Pool, objects []*Object) error {
	var meshes []*mesh.Mesh
	seen := map[*mesh.Mesh]bool{}
	for _, o := range objects {
		if o.Mesh.Shells == nil && !seen[o.Mesh] {
			meshes, seen[o.Mesh] = append(meshes, o.Mesh), true
		}
	}
	return pool.Each(len(meshes), func(i int) error {
		err := shell.Find(pool, meshes[i])
		if err != nil {
			meshes[i].Shells = nil
		}
		return err
	})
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
