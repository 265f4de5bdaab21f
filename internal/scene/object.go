package scene

import (
	"iter"
	"sort"

	"github.com/cespare/xxhash/v2"

	"navwatch/internal/base/diag"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/wire"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/scene/shell"
	"navwatch/internal/tile"
)

// Object is a mesh placed in the world.
type Object struct {
	// File is the [source.File.Name] of its file, and Name its name there, which may be empty.
	File, Name string
	// Line is where it stands in its file, or 0.
	Line int
	Mesh *mesh.Mesh
	// SourceTriangles is how many triangles the file gave it, which a hull does not change.
	SourceTriangles int
	// Transform leads from the mesh to the internal frame. If it mirrors, the mesh's triangles end up clockwise.
	Transform mesh.Transform
	// Box is the least box around the placed mesh.
	Box geom.Box
	// Solid makes the inside of its closed shells solid.
	Solid bool
	// Terrain has brushes find solid ground under its other faces.
	Terrain bool
	// Surfaces cover the mesh's triangles in order.
	Surfaces []SurfaceRun
}

// SurfaceRun says how the triangles from First up to the next run take part in a build.
type SurfaceRun struct {
	First int
	// Ground lets the triangles be walked on where they are flat enough.
	Ground bool
	// TwoSided makes ground of faces that point down, too.
	TwoSided bool
	Area     tile.AreaID
	// MaxSlope, in degrees, replaces the agent's limit if OwnSlope is set.
	OwnSlope bool
	MaxSlope float64
}

// SurfaceAt returns a triangle's run, and the first triangle of the next run.
func (o *Object) SurfaceAt(triangle int) (surface SurfaceRun, end int) {
	next := sort.Search(len(o.Surfaces), func(i int) bool { return o.Surfaces[i].First > triangle })
	end = len(o.Mesh.Triangles)
	if next < len(o.Surfaces) {
		end = o.Surfaces[next].First
	}
	return o.Surfaces[next-1], end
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

// Origin returns where the object was written.
func (o *Object) Origin() Origin { return Origin{File: o.File, Line: o.Line, Object: o.Name} }

// Errorf returns a diagnostic that names the object and its file.
func (o *Object) Errorf(code, format string, args ...any) *diag.Diagnostic {
	d := diag.New(code, format, args...).In(o.File, o.Line)
	d.Object = o.Name
	return d
}

func (o *Object) measure() error {
	o.Box = o.Transform.Box(o.Mesh.Vertices)
	if size := o.Box.Max.Sub(o.Box.Min); !scan.IsFinite(size[:]...) {
		return o.Errorf("too_far", "its coordinates overflow when it is placed; "+
			"remove the stray vertex, or correct the source's scale")
	}
	return nil
}

// ID is equal for objects that have the same triangles and surface runs in the same place. It leaves out names.
func (o *Object) ID() uint64 {
	w := make(wire.Writer, 0, 128)
	w.Hash(o.Mesh.Hash)
	wire.WriteEach(w.Vec, o.Transform.Rows[:]...)
	wire.WriteEach(w.Vec, o.Transform.Offset)
	w.Bool(o.Solid)
	w.Bool(o.Terrain)
	for _, f := range o.Surfaces {
		w = f.encode(w)
	}
	return xxhash.Sum64(w)
}

func (f SurfaceRun) encode(w wire.Writer) wire.Writer {
	w.Count(f.First)
	w.Bool(f.Ground)
	w.Bool(f.TwoSided)
	w.Uint(uint64(f.Area))
	w.Bool(f.OwnSlope)
	w.Float(f.MaxSlope)
	return w
}

// FindShells fills in the shells of the objects' meshes, where they are not known yet. That is left until a mesh is
// binned, since most of those in a file that is read again never are.
func FindShells(pool *parallel.Pool, objects []*Object) error {
	var unknown []*Object // one for each mesh
	seen := map[*mesh.Mesh]bool{}
	for _, o := range objects {
		if o.Mesh.Shells == nil && !seen[o.Mesh] {
			unknown, seen[o.Mesh] = append(unknown, o), true
		}
	}
	return pool.Each(len(unknown), func(i int) error {
		o := unknown[i]
		err := o.Guard(func() error { return shell.Find(pool, o.Mesh) })
		if err != nil {
			o.Mesh.Shells = nil
		}
		return err
	})
}

// Guard calls do, and returns a panic in it as an error that names the object.
func (o *Object) Guard(do func() error) error { return diag.Guard(o.File, o.Name, do) }
