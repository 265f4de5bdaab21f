// Package hull finds convex hulls by Quickhull (Barber, Dobkin and Huhdanpaa, 1996).
//
// Points are snapped to a lattice, on which every test is exact, and then sorted. So a hull is always watertight, and
// depends on its points as a set.
package hull

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
)

const (
	// latticeSteps keeps the product of three differences within an int64.
	latticeSteps = 1 << 20
	// leastThickness, in steps, is what rounding in a text file may give a tilted plane.
	leastThickness = 64
)

type point [3]int64

func (p point) sub(q point) point { return point{p[0] - q[0], p[1] - q[1], p[2] - q[2]} }

func (p point) dot(q point) int64 { return p[0]*q[0] + p[1]*q[1] + p[2]*q[2] }

func (p point) cross(q point) point {
	return point{p[1]*q[2] - p[2]*q[1], p[2]*q[0] - p[0]*q[2], p[0]*q[1] - p[1]*q[0]}
}

func (p point) length() float64 {
	return geom.Vec{float64(p[0]), float64(p[1]), float64(p[2])}.Length()
}

// snap returns the vertices on a lattice of cubes over their box, or all at one point if that is empty or infinite.
func snap(vertices []geom.Vec) []point {
	points, box := make([]point, len(vertices)), geom.BoxOf(vertices)
	size := box.Max.Sub(box.Min)
	scale := latticeSteps / slices.Max(size[:])
	if scale == 0 || math.IsInf(scale, 0) {
		return points
	}
	for i, v := range vertices {
		for axis, x := range v.Sub(box.Min).Scale(scale) {
			points[i][axis] = int64(x + 0.5)
		}
	}
	return points
}

// AreasBefore returns the area of the triangles before each triangle, and then the area of all. The measure is in
// integers, which add up alike in any order.
func AreasBefore(m *mesh.Mesh) []int64 {
	const coarser = 1 << 8 // so that the most triangles that a file may have cannot overflow a sum
	points, areas := snap(m.Vertices), make([]int64, len(m.Triangles)+1)
	for i, t := range m.Triangles {
		areas[i+1] = areas[i] + int64(points[t[1]].sub(points[t[0]]).cross(points[t[2]].sub(points[t[0]])).length())/coarser
	}
	return areas
}

type vertex struct {
	point
	exact *geom.Vec
}

type face struct {
	corners [3]*vertex
	// across has the face beyond the edge that starts at each corner.
	across [3]*face
	normal point
	// outside holds the points that are above this face, and in no other's list.
	outside []*vertex
	gone    bool
}

func newFace(a, b, c *vertex) *face {
	return &face{corners: [3]*vertex{a, b, c}, normal: b.sub(a.point).cross(c.sub(a.point))}
}

func (f *face) height(s *vertex) int64 { return f.normal.dot(s.sub(f.corners[0].point)) }

// Of returns the closed mesh around some of the vertices that holds them all, to a millionth of their size. It returns
// nil if they are flat, or the pool is cancelled.
func Of(pool *parallel.Pool, vertices []geom.Vec) *mesh.Mesh {
	faces := start(distinct(vertices))
	for i := 0; i < len(faces); i++ {
		if f := faces[i]; !f.gone && len(f.outside) > 0 {
			faces = append(faces, grow(f, farthest(f.outside, f.height))...)
			if pool.Err() != nil {
				return nil
			}
		}
	}
	if faces == nil {
		return nil
	}
	m := mesh.NewWelder(0)
	for _, f := range slices.DeleteFunc(faces, func(f *face) bool { return f.gone }) {
		m.Add(*f.corners[0].exact, *f.corners[1].exact, *f.corners[2].exact)
	}
	m.Shells = slices.Repeat([]mesh.Shell{mesh.Closed}, len(m.Triangles))
	return m.Mesh
}

func distinct(vertices []geom.Vec) []*vertex {
	memory, points := make([]vertex, len(vertices)), make([]*vertex, len(vertices))
	for i, p := range snap(vertices) {
		memory[i], points[i] = vertex{p, &vertices[i]}, &memory[i]
	}
	slices.SortFunc(points, func(a, b *vertex) int {
		return cmp.Or(slices.Compare(a.point[:], b.point[:]), slices.Compare(a.exact[:], b.exact[:]))
	})
	return slices.CompactFunc(points, func(a, b *vertex) bool { return a.point == b.point })
}

// farthest returns the least of the points with the greatest distance, which is a corner of the hull if that is convex.
func farthest[T cmp.Ordered](points []*vertex, distance func(*vertex) T) *vertex {
	best, most := points[0], distance(points[0])
	for _, s := range points[1:] {
		if d := distance(s); d > most || d == most && slices.Compare(s.point[:], best.point[:]) < 0 {
			best, most = s, d
		}
	}
	return best
}

// start returns a large tetrahedron, or nil if the points are flat.
func start(points []*vertex) []*face {
	a := points[0]
	b := farthest(points, func(s *vertex) int64 { return s.sub(a.point).dot(s.sub(a.point)) })
	c := farthest(points, func(s *vertex) float64 { return b.sub(a.point).cross(s.sub(a.point)).length() })
	top, bottom := newFace(a, b, c), newFace(a, c, b)
	d := farthest(points, func(s *vertex) int64 { return max(top.height(s), bottom.height(s)) })
	if top.height(d) < 0 {
		top, bottom = bottom, top
	}
	if float64(top.height(d)) <= leastThickness*top.normal.length() {
		return nil
	}
	top.across, bottom.across = [3]*face{bottom, bottom, bottom}, [3]*face{top, top, top}
	top.outside = points
	return append(grow(top, d, bottom), bottom)
}

// grow replaces the faces that an apex sees, of which first is one, by a cone from their horizon, and returns that.
// The points outside the old faces go to the new ones, or to any others that are given.
func grow(first *face, apex *vertex, others ...*face) (cone []*face) {
	seen, from := []*face{first}, map[*vertex]*face{}
	first.gone = true
	for i := 0; i < len(seen); i++ {
		for k, beyond := range seen[i].across {
			switch a, b := seen[i].corners[k], seen[i].corners[(k+1)%3]; {
			case beyond.gone:
			case beyond.height(apex) > 0:
				beyond.gone, seen = true, append(seen, beyond)
			default:
				f := newFace(a, b, apex)
				f.across[0], beyond.across[slices.Index(beyond.corners[:], b)] = beyond, f
				from[a], cone = f, append(cone, f)
			}
		}
	}
	for _, f := range cone {
		next := from[f.corners[1]]
		f.across[1], next.across[2] = next, f
	}
	heirs := slices.Concat(cone, others)
	for _, old := range seen {
		for _, s := range old.outside {
			if at := slices.IndexFunc(heirs, func(f *face) bool { return f.height(s) > 0 }); at >= 0 {
				heirs[at].outside = append(heirs[at].outside, s)
			}
		}
		old.outside = nil
	}
	return cone
}
