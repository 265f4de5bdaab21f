package cubes

import (
	"cmp"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/export/weld"
)

// JoinSurfaces returns one closed mesh from the meshes of some tiles, relative to the origin.
func JoinSurfaces(grid geom.Grid, tiles []geom.Coord, parts []weld.Mesh) (m weld.Mesh) {
	triangles, vertices := 0, 0
	for _, part := range parts {
		triangles += len(part.Triangles)
		vertices += len(part.Vertices)
	}
	m.Triangles, m.Vertices = make([][3]uint32, 0, triangles), make([]geom.Point, 0, vertices)
	for i, part := range parts {
		numbers := make([]uint32, len(part.Vertices))
		for k, local := range part.Vertices {
			nearBorder := min(local.X, local.Z) <= half || max(local.X, local.Z) >= grid.TileUnits()-half
			numbers[k] = m.AddVertex(grid.Global(tiles[i], local), nearBorder)
		}
		for _, t := range part.Triangles {
			m.Triangles = append(m.Triangles, [3]uint32{numbers[t[0]], numbers[t[1]], numbers[t[2]]})
		}
	}
	return m
}

// JoinFaces returns one closed mesh from the faces of some tiles, relative to the origin. A rectangle's edges are
// divided at the corners of its neighbours, since T-junctions would show as cracks.
func JoinFaces(grid geom.Grid, tiles []geom.Coord, parts []Faces) (m weld.Mesh) {
	rectangles := func(yield func([4]cell) bool) {
		for i, faces := range parts {
			for direction := range faces {
				for _, r := range faces[direction] {
					if !yield(r.corners(direction, cell{tiles[i].I * grid.TileVoxels, 0, tiles[i].J * grid.TileVoxels})) {
						return
					}
				}
			}
		}
	}
	var corners []cell
	for r := range rectangles {
		corners = append(corners, r[:]...)
	}
	all := newLines(corners)
	for _, c := range all.corners {
		m.Vertices = append(m.Vertices, geom.Point{X: c[0] * geom.Voxel, Y: c[1] * geom.Voxel, Z: c[2] * geom.Voxel})
	}
	var loop []uint32
	for r := range rectangles {
		loop = loop[:0]
		for k := range r {
			loop = all.appendEdge(loop, r[k], r[(k+1)%4])
		}
		if len(loop) == 4 {
			m.Triangles = append(m.Triangles, [3]uint32(loop), [3]uint32{loop[0], loop[2], loop[3]})
			continue
		}
		for k, from := range loop {
			m.Triangles = append(m.Triangles, [3]uint32{uint32(len(m.Vertices)), from, loop[(k+1)%len(loop)]})
		}
		m.Vertices = append(m.Vertices, geom.Point{X: (r[0][0] + r[2][0]) * half, Y: (r[0][1] + r[2][1]) * half, Z: (r[0][2] + r[2][2]) * half})
	}
	return m
}

// corners returns the rectangle's corners, moved, and counter-clockwise seen from the direction that the rectangle faces.
func (r Rectangle) corners(direction int, by cell) [4]cell {
	for axis := range by {
		r.Min[axis], r.Max[axis] = r.Min[axis]+by[axis], r.Max[axis]+by[axis]
	}
	first := (direction/2 + 2 - direction%2) % 3
	second, fourth := r.Min, r.Max
	second[first], fourth[first] = r.Max[first], r.Min[first]
	return [4]cell{r.Min, second, r.Max, fourth}
}

// lines finds the corners that lie on an edge.
type lines struct {
	corners []cell
	// orders holds the corners' indices for each axis, with the corners of one line along it together and ascending.
	orders [3][]uint32
}

func compareAlong(axis int, a, b *cell) int {
	u, v := (axis+1)%3, (axis+2)%3
	return int(cmp.Or(a[u]-b[u], a[v]-b[v], a[axis]-b[axis]))
}

func newLines(corners []cell) *lines {
	slices.SortFunc(corners, func(a, b cell) int { return compareAlong(0, &a, &b) })
	l := &lines{corners: slices.Clone(slices.Compact(corners))}
	for axis := range l.orders {
		l.orders[axis] = make([]uint32, len(l.corners))
		for i := range l.corners {
			l.orders[axis][i] = uint32(i)
		}
		slices.SortFunc(l.orders[axis], func(a, b uint32) int { return compareAlong(axis, &l.corners[a], &l.corners[b]) })
	}
	return l
}

// appendEdge appends the corners from one corner up to another, which is left out.
func (l *lines) appendEdge(loop []uint32, from, to cell) []uint32 {
	axis := 0
	for from[axis] == to[axis] {
		axis++
	}
	order, step := l.orders[axis], cmp.Compare(to[axis], from[axis])
	at, _ := slices.BinarySearchFunc(order, &from, func(n uint32, c *cell) int { return compareAlong(axis, &l.corners[n], c) })
	for ; l.corners[order[at]] != to; at += step {
		loop = append(loop, order[at])
	}
	return loop
}
