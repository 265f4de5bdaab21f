// Package solid makes closed meshes: by moving an outline through space, and by intersecting and subtracting others.
package solid

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/triangulate"
)

// Sweep returns the solid that an outline passes through as each frame places it in turn. A loop leads from the last
// frame back to the first; any other sweep has a cap at each end. The outline may run either way round.
func Sweep(pool *parallel.Pool, outline []geom.Vec, frames []mesh.Transform, loop bool) (*mesh.Mesh, error) {
	w := mesh.NewWelder(2 * len(outline) * len(frames))
	if len(outline) < 3 || len(frames) < 2 {
		return w.Mesh, nil
	}
	add := func(a, b, c geom.Vec) {
		if a != b && b != c && c != a { // corners on an axis of rotation do not move
			w.Add(a, b, c)
		}
	}
	first, last := &frames[0], &frames[len(frames)-1]
	for i := range frames {
		from, to := &frames[i], &frames[(i+1)%len(frames)]
		if from == last && !loop {
			break
		}
		for k, a := range outline {
			b := outline[(k+1)%len(outline)]
			add(from.Apply(a), to.Apply(a), to.Apply(b))
			add(to.Apply(b), from.Apply(b), from.Apply(a))
		}
	}
	if !loop {
		corners := make([]uint32, len(outline))
		for i := range corners {
			corners[i] = uint32(i)
		}
		lid := triangulate.AppendFan(nil, corners)
		cutter := triangulate.Triangulator{Pool: pool, Vertex: func(i uint32) *geom.Vec { return &outline[i] }}
		if err := cutter.Redo(lid); err != nil {
			return nil, err
		}
		for _, t := range lid {
			add(first.Apply(outline[t[0]]), first.Apply(outline[t[1]]), first.Apply(outline[t[2]]))
			add(last.Apply(outline[t[2]]), last.Apply(outline[t[1]]), last.Apply(outline[t[0]]))
		}
	}
	if Volume(w.Mesh) < 0 {
		return Flipped(w.Mesh), nil
	}
	return w.Mesh, nil
}

// Shifts returns the frames that move an outline straight from one offset to another.
func Shifts(from, to geom.Vec) []mesh.Transform {
	rows := mesh.Identity().Rows
	return []mesh.Transform{{Rows: rows, Offset: from}, {Rows: rows, Offset: to}}
}

// Turns returns frames that turn about y in equal steps, in degrees.
func Turns(count int, start, step float64) []mesh.Transform {
	frames := make([]mesh.Transform, count)
	for i := range frames {
		frames[i] = mesh.Rotation(1, start+float64(step*float64(i)))
	}
	return frames
}

// Arc returns the points that divide an arc of an ellipse in XY into equal steps. Angles are in degrees from +x.
func Arc(center geom.Vec, radiusX, radiusY, from, to float64, steps int) []geom.Vec {
	points := make([]geom.Vec, steps+1)
	for i := range points {
		sin, cos := geom.SinCos(from + float64((to-from)*float64(i))/float64(steps))
		points[i] = center.Add(geom.Vec{float64(radiusX * cos), float64(radiusY * sin)})
	}
	return points
}

// Volume returns what a closed mesh encloses, which is negative if it faces in.
func Volume(m *mesh.Mesh) (volume float64) {
	for _, t := range m.Triangles {
		origin := m.Vertices[0]
		volume += m.Vertices[t[0]].Sub(origin).Cross(m.Vertices[t[1]].Sub(origin)).Dot(m.Vertices[t[2]].Sub(origin))
	}
	return volume / 6
}

// Flipped returns a mesh whose triangles face the other way.
func Flipped(m *mesh.Mesh) *mesh.Mesh {
	flipped := &mesh.Mesh{Vertices: m.Vertices, Triangles: slices.Clone(m.Triangles), Materials: m.Materials}
	for i := range flipped.Triangles {
		slices.Reverse(flipped.Triangles[i][1:])
	}
	return flipped
}

// Moved returns the image of a mesh, which faces out if the mesh does.
func Moved(m *mesh.Mesh, by mesh.Transform) *mesh.Mesh {
	if by == mesh.Identity() {
		return m
	}
	moved := &mesh.Mesh{Vertices: make([]geom.Vec, len(m.Vertices)), Triangles: m.Triangles, Materials: m.Materials}
	for i, v := range m.Vertices {
		moved.Vertices[i] = by.Apply(v)
	}
	if by.Mirrors() {
		return Flipped(moved)
	}
	return moved
}

// Joined returns one mesh with the triangles of several.
func Joined(meshes ...*mesh.Mesh) *mesh.Mesh {
	if len(meshes) == 1 {
		return meshes[0]
	}
	all := &mesh.Mesh{}
	for _, m := range meshes {
		if len(m.Materials) == 0 && len(m.Triangles) > 0 {
			all.Materials = append(all.Materials, mesh.MaterialRun{First: len(all.Triangles)})
		}
		for _, run := range m.Materials {
			run.First += len(all.Triangles)
			all.Materials = append(all.Materials, run)
		}
		first := uint32(len(all.Vertices))
		for _, t := range m.Triangles {
			all.Triangles = append(all.Triangles, [3]uint32{first + t[0], first + t[1], first + t[2]})
		}
		all.Vertices = append(all.Vertices, m.Vertices...)
	}
	return all
}

// Unit returns a vector's direction, or zero if it has none.
func Unit(v geom.Vec) geom.Vec {
	if length := v.Length(); length > 0 && !math.IsInf(length, 0) {
		return v.Scale(1 / length)
	}
	return geom.Vec{}
}
