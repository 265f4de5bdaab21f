package tscn

import (
	"cmp"
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/format/hull"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/scan"
	"navwatch/internal/format/tscn/resource"
	"navwatch/internal/format/tscn/solid"
)

// shapeMesh returns the surface of a Shape3D, or nil if it has none.
func (r *reader) shapeMesh(shape *resource.Resource) (*mesh.Mesh, error) {
	type key *resource.Resource
	return memoized(r, key(shape), func() (*mesh.Mesh, error) {
		f := fieldsOf(shape.Properties)
		m, err := r.makeShape(shape.Class, f)
		return m, cmp.Or(f.err, err)
	})
}

func (r *reader) makeShape(class string, f *fields) (*mesh.Mesh, error) {
	switch class {
	case "BoxShape3D":
		return r.box(f.vector("size", f.vector("extents", ones.Scale(0.5)).Scale(2)))
	case "SphereShape3D":
		radius := f.number("radius", 0.5)
		return r.capsule(radius, 2*radius, roundSides(radius), roundSides(radius)/4)
	case "CapsuleShape3D":
		radius := f.number("radius", 0.5)
		return r.capsule(radius, f.number("height", 2), roundSides(radius), roundSides(radius)/4)
	case "CylinderShape3D":
		radius := f.number("radius", 0.5)
		return r.cylinder(radius, radius, f.number("height", 2), roundSides(radius), 0)
	case "ConvexPolygonShape3D":
		return r.convex(f.points("points", 3)), nil
	case "ConcavePolygonShape3D":
		return concave(f), nil
	case "HeightMapShape3D":
		return heightMap(f), nil
	case "SeparationRayShape3D":
		return nil, nil
	case importedClass:
		return importedGeometry(f), nil
	case importedHullClass:
		return r.convex(importedGeometry(f).Vertices), nil
	}
	return nil, unsupported("navwatch cannot read a %.60s as a collision shape; use another kind of shape", class)
}

// roundSides returns how many sides keep a polygon within half a centimetre of a true circle, if it is not huge.
func roundSides(radius float64) int {
	const tolerance, most = 0.005, 128
	return min(len(geom.Circle(math.Abs(radius), tolerance)), most)
}

// convex returns the hull of some points. Points in one plane give a sheet with two sides, which blocks as well.
func (r *reader) convex(points []geom.Vec) *mesh.Mesh {
	if len(points) < 3 {
		return nil
	}
	if m := hull.Of(r.pool, points); m != nil {
		return m
	}
	var normal geom.Vec
	box := geom.BoxOf(points)
	for i := range points[1:] {
		if across := points[i].Sub(points[0]).Cross(points[i+1].Sub(points[0])); across.Length() > normal.Length() {
			normal = across
		}
	}
	const thickness = 1e-3 // of its size
	thick := make([]geom.Vec, 0, 2*len(points))
	for _, v := range points {
		thick = append(thick, v, v.Add(solid.Unit(normal).Scale(thickness*box.Max.Sub(box.Min).Length())))
	}
	return hull.Of(r.pool, thick)
}

func concave(f *fields) *mesh.Mesh {
	corners := f.points("data", 3)
	if len(corners)%3 != 0 {
		f.reject("data", "whole triangles")
	}
	w := mesh.NewWelder(len(corners) / 3)
	for ; len(corners) >= 3; corners = corners[3:] {
		w.Add(corners[0], corners[2], corners[1]) // Godot's front faces wind clockwise
	}
	w.Materials = []mesh.MaterialRun{{TwoSided: f.flag("backface_collision", false)}}
	return w.Mesh
}

// heightMap returns a centred grid of samples one unit apart. A sample that is not finite makes a hole.
func heightMap(f *fields) *mesh.Mesh {
	width, depth, heights := f.whole("map_width", 2), f.whole("map_depth", 2), f.packed("map_data", 1)
	if f.value("map_data") == nil {
		heights = make([]float64, 4)
	}
	if width < 1 || int64(len(heights))%width != 0 || int64(len(heights))/width != depth {
		f.reject("map_data", "as long as map_width times map_depth")
		return nil
	}
	m, row := &mesh.Mesh{}, uint32(width)
	for i := uint32(0); int(i+row) < len(heights); i++ {
		if (i+1)%row == 0 {
			continue
		}
		for _, t := range [2][3]uint32{{i, i + row, i + 1}, {i + 1, i + row, i + row + 1}} {
			if scan.IsFinite(heights[t[0]], heights[t[1]], heights[t[2]]) {
				m.Triangles = append(m.Triangles, t)
			}
		}
	}
	for _, i := range mesh.Renumber(m.Triangles, make([]uint32, len(heights)), 0, 0) {
		m.Vertices = append(m.Vertices, geom.Vec{float64(2*int64(i%row)-width+1) / 2, heights[i], float64(2*int64(i/row)-depth+1) / 2})
	}
	return m
}
