package quake

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/format/mesh"
)

const (
	// onPlane is how near a vertex is to a plane that it counts as on. It absorbs the rounding of points that were
	// saved off the grid, and is far below the thinnest brush that an editor draws, an eighth of a unit.
	onPlane = 0x1p-13
	// noise bounds the error for a distance, relative to the cube that is cut: 256 times a float64's own.
	noise = 0x1p-45
	// lattice is what vertices are rounded to, so that whole numbers come out whole and neighbours agree.
	lattice = 0x1p-20
	// flatness is the sine of the angle below which three points are in line, and give no plane.
	flatness = 1e-12
	// noFace marks a side of the cube from which a brush is cut.
	noFace = -1
)

// hull is a convex solid. Its polygons share vertices by number, and each vertex is judged once against each plane, so
// it stays watertight however the arithmetic rounds. Clipping each face on its own would need welding afterwards.
type hull struct {
	vertices []geom.Vec
	polygons []polygon
	// heights is scratch: how far each vertex in use lies outside the cutting plane, and exactly 0 if on it.
	heights []float64
}

type polygon struct {
	face int
	// corners run counter-clockwise seen from outside.
	corners []int
}

type edge struct{ from, to int }

// brushMesh returns the solid behind all the faces, or nil if that is empty, flat or unbounded.
func brushMesh(faces []face) *mesh.Mesh {
	if len(faces) < 4 {
		return nil
	}
	origin, spread := faces[0].points[0], 16.0
	for _, f := range faces {
		for _, point := range f.points {
			spread = max(spread, point.Sub(origin).Length())
		}
	}
	// A small cube is the most exact, but the points need not be anywhere near the brush's corners.
	for _, growth := range []float64{4, 0x1p10, 0x1p20} {
		reach := float64(spread * growth)
		h := cube(reach)
		for i, f := range faces {
			a, b := f.points[0].Sub(f.points[1]), f.points[2].Sub(f.points[1])
			if normal := a.Cross(b); normal.Length() > float64(float64(a.Length()*b.Length())*flatness) {
				normal = normal.Scale(1 / normal.Length())
				h.cut(i, normal, normal.Dot(f.points[1].Sub(origin)), max(onPlane, float64(reach*noise)))
			}
		}
		if len(h.polygons) >= 4 && !slices.ContainsFunc(h.polygons, func(p polygon) bool { return p.face == noFace }) {
			h.place(origin)
			m := h.mesh(faces)
			if m != nil && repeatsEdge(m) {
				h.addCenters()
				m = h.mesh(faces)
			}
			return m
		}
	}
	return nil
}

func cube(r float64) *hull {
	h := &hull{vertices: make([]geom.Vec, 0, 40)}
	for i := range 8 {
		h.vertices = append(h.vertices, geom.Vec{float64(i&1*2 - 1), float64(i&2 - 1), float64(i&4/2 - 1)}.Scale(r))
	}
	for _, corners := range [][]int{{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}} {
		h.polygons = append(h.polygons, polygon{noFace, corners})
	}
	return h
}

// boxMesh returns a box with no texture.
func boxMesh(box geom.Box) *mesh.Mesh {
	h, size := cube(0.5), box.Max.Sub(box.Min)
	for i, v := range h.vertices {
		h.vertices[i] = geom.Vec{float64(v[0] * size[0]), float64(v[1] * size[1]), float64(v[2] * size[2])}
	}
	for i := range h.polygons {
		h.polygons[i].face = 0
	}
	h.place(middleOf(box))
	return h.mesh([]face{{}})
}

// cut removes what lies outside a plane, and closes the hole with a polygon of the given face.
func (h *hull) cut(face int, normal geom.Vec, distance, tolerance float64) {
	h.heights = scratch.Resize(h.heights, len(h.vertices))
	anyOutside := false
	for _, p := range h.polygons {
		for _, v := range p.corners {
			h.heights[v] = normal.Dot(h.vertices[v]) - distance
			if math.Abs(h.heights[v]) <= tolerance {
				h.heights[v] = 0
			}
			anyOutside = anyOutside || h.heights[v] > 0
		}
	}
	if !anyOutside {
		return
	}
	crossings := map[edge]int{}
	var rim []edge // the edges that the new polygon must have
	kept := h.polygons[:0]
	for _, p := range h.polygons {
		if !slices.ContainsFunc(p.corners, func(v int) bool { return h.heights[v] < 0 }) {
			continue
		}
		if slices.ContainsFunc(p.corners, func(v int) bool { return h.heights[v] > 0 }) {
			p.corners = h.clip(p.corners, crossings)
		}
		kept = append(kept, p)
		for i, from := range p.corners {
			to := p.corners[(i+1)%len(p.corners)]
			if h.heights[from] != 0 || h.heights[to] != 0 {
				continue
			}
			if twin := slices.Index(rim, edge{from, to}); twin >= 0 {
				rim = slices.Delete(rim, twin, twin+1)
			} else {
				rim = append(rim, edge{to, from})
			}
		}
	}
	h.polygons = kept
	h.close(face, rim)
}

// clip returns the part of a polygon that is not outside. Crossings holds the vertices made so far, by their edge.
func (h *hull) clip(corners []int, crossings map[edge]int) []int {
	clipped := make([]int, 0, len(corners)+1)
	for i, from := range corners {
		if h.heights[from] <= 0 {
			clipped = append(clipped, from)
		}
		in, out := from, corners[(i+1)%len(corners)]
		if h.heights[in] > 0 {
			in, out = out, in
		}
		if h.heights[in] >= 0 || h.heights[out] <= 0 {
			continue
		}
		v, known := crossings[edge{in, out}]
		if !known {
			v = len(h.vertices)
			crossings[edge{in, out}] = v
			h.vertices = append(h.vertices, h.vertices[in].Lerp(h.vertices[out], h.heights[in]/(h.heights[in]-h.heights[out])))
			h.heights = append(h.heights, 0)
		}
		clipped = append(clipped, v)
	}
	return clipped
}

// close chains edges into polygons. There is only one, unless the plane all but coincides with earlier ones.
func (h *hull) close(face int, rim []edge) {
	for len(rim) > 0 {
		corners := make([]int, 0, len(rim))
		for next := 0; next >= 0; {
			e := rim[next]
			corners, rim = append(corners, e.from), slices.Delete(rim, next, next+1)
			if e.to == corners[0] {
				break
			}
			next = slices.IndexFunc(rim, func(other edge) bool { return other.from == e.to })
		}
		if len(corners) >= 3 {
			h.polygons = append(h.polygons, polygon{face, corners})
		}
	}
}

// place moves the vertices to the map's frame, and onto the lattice.
func (h *hull) place(origin geom.Vec) {
	for v := range h.vertices {
		for axis, value := range h.vertices[v].Add(origin) {
			h.vertices[v][axis] = float64(math.Round(value/lattice)*lattice) + 0 // the sum turns -0 into 0
		}
	}
}

// repeatsEdge reports whether more than two triangles meet at an edge. Faces that all but coincide can share several
// corners, and so a diagonal, which would pinch a sliver off the shell.
func repeatsEdge(m *mesh.Mesh) bool {
	edges := make([]uint64, 0, 3*len(m.Triangles))
	for _, t := range m.Triangles {
		for i, from := range t {
			edges = append(edges, uint64(from)<<32|uint64(t[(i+1)%3]))
		}
	}
	slices.Sort(edges)
	return len(slices.Compact(edges)) < 3*len(m.Triangles)
}

// addCenters makes each polygon a fan around its middle, which needs no diagonals.
func (h *hull) addCenters() {
	for i, p := range h.polygons {
		center := h.vertices[p.corners[0]]
		for k, v := range p.corners {
			center = center.Lerp(h.vertices[v], 1/float64(k+1))
		}
		h.polygons[i].corners = slices.Concat([]int{len(h.vertices)}, p.corners, p.corners[:1])
		h.vertices = append(h.vertices, center)
	}
}

// mesh makes a fan of each polygon, without the triangles that rounding has collapsed.
func (h *hull) mesh(faces []face) *mesh.Mesh {
	m := mesh.NewWelder(0)
	for _, p := range h.polygons {
		for i := 2; i < len(p.corners); i++ {
			a, b, c := h.vertices[p.corners[0]], h.vertices[p.corners[i-1]], h.vertices[p.corners[i]]
			if a == b || b == c || c == a {
				continue
			}
			if n, texture := len(m.Materials), faces[p.face].texture; n == 0 || m.Materials[n-1].Name != texture {
				m.Materials = append(m.Materials, mesh.MaterialRun{First: len(m.Triangles), Name: texture})
			}
			m.Add(a, b, c)
		}
	}
	if len(m.Triangles) == 0 {
		return nil
	}
	return m.Mesh
}
