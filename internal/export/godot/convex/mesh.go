package convex

import (
	"slices"

	"navwatch/internal/base/geom"
)

// mesh is a set of faces that meet along whole edges. They are triangles until they are merged.
type mesh struct {
	points []geom.Point
	// around lists the faces at each vertex.
	around [][]int32
	// locked marks the vertices that another part of the world has too.
	locked []bool
	faces  []face
	// unused lists the faces that have been removed.
	unused  []int32
	regions []Region
	// ground holds the detail triangles, against which every face is measured, so that errors do not add up.
	ground                 [][3]geom.Point
	tolerance, longestEdge float64
	// listed is scratch memory of coversOf, and all false between its calls.
	listed []bool
}

type face struct {
	// corners are counter-clockwise seen from above, and nil once the face is removed.
	corners []int32
	region  int32
	// covers lists at least the triangles of the ground that the face overlaps.
	covers []int32
}

// from returns the vertex that is some corners after another, or before it if steps is -1.
func (f *face) from(vertex int32, steps int) int32 {
	return f.corners[(slices.Index(f.corners, vertex)+steps+len(f.corners))%len(f.corners)]
}

func (m *mesh) triangle(corners []int32) [3]geom.Point {
	return [3]geom.Point{m.points[corners[0]], m.points[corners[1]], m.points[corners[2]]}
}

func (m *mesh) turn(a, b, c int32) int64 { return geom.Turn(m.points[a], m.points[b], m.points[c]) }

func (m *mesh) between(a, b int32) geom.XZ { return m.points[b].XZ().Sub(m.points[a].XZ()) }

// add uses the number of the face that was removed last, if there is one.
func (m *mesh) add(f face) (number int32) {
	if last := len(m.unused) - 1; last >= 0 {
		number, m.unused = m.unused[last], m.unused[:last]
		m.faces[number] = f
	} else {
		number, m.faces = int32(len(m.faces)), append(m.faces, f)
	}
	for _, vertex := range f.corners {
		m.around[vertex] = append(m.around[vertex], number)
	}
	return number
}

func (m *mesh) remove(number int32) {
	for _, vertex := range m.faces[number].corners {
		at := slices.Index(m.around[vertex], number)
		m.around[vertex] = slices.Delete(m.around[vertex], at, at+1)
	}
	m.faces[number], m.unused = face{}, append(m.unused, number)
}

// leftOf returns the face that has the edge from a to b, if there is one.
func (m *mesh) leftOf(a, b int32) (int32, bool) {
	for _, number := range m.around[a] {
		if m.faces[number].from(a, 1) == b {
			return number, true
		}
	}
	return 0, false
}

// coversOf lists the ground that some faces cover, each triangle once.
func (m *mesh) coversOf(list []int32, faces ...int32) []int32 {
	for _, number := range faces {
		for _, triangle := range m.faces[number].covers {
			if !m.listed[triangle] {
				m.listed[triangle], list = true, append(list, triangle)
			}
		}
	}
	for _, triangle := range list {
		m.listed[triangle] = false
	}
	return list
}
