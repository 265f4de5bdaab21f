package shell

import (
	"math"
	"math/bits"

	"navwatch/internal/base/parallel"
	"navwatch/internal/base/scratch"
	"navwatch/internal/format/mesh"
)

// point is a vertex on a lattice over the mesh's box. Sums of integers, unlike those of floats, ignore order.
type point struct{ x, y, z int64 }

// latticeSteps leaves room to treble a coordinate and still multiply two differences.
const latticeSteps = 1 << 28

// wide is a signed 128-bit integer.
type wide struct {
	high int64
	low  uint64
}

// plusProduct returns w + a*b, where b is not negative.
func (w wide) plusProduct(a, b int64) wide {
	high, low := bits.Mul64(uint64(a), uint64(b))
	low, carry := bits.Add64(w.low, low, 0)
	return wide{w.high + int64(high+carry) - a>>63&b, low}
}

func (w wide) cancels(other wide) bool {
	low, carry := bits.Add64(w.low, other.low, 0)
	return low == 0 && w.high+other.high+int64(carry) == 0
}

// shell is a watertight shell.
type shell struct {
	root      *patch
	patches   []*patch
	volume    wide
	low, high point
}

// classify sets the kind of each shell's root. It gives up early if the pool is cancelled.
func (f *finder) classify(pool *parallel.Pool) {
	shells := f.shells()
	if len(shells) == 0 {
		return
	}
	f.snap()
	var solids, inward []*shell
	for _, h := range shells {
		h.volume = f.volume(h)
		if h.volume.high < 0 {
			h.root.kind, inward = mesh.Inward, append(inward, h)
		} else if h.volume != (wide{}) {
			h.root.kind, solids = mesh.Closed, append(solids, h)
		}
	}
	if len(inward) == 0 || len(solids) == 0 {
		return
	}
	for _, h := range shells {
		f.bound(h)
	}
	for _, room := range inward {
		if pool.Err() != nil {
			return
		}
		for _, solid := range solids {
			if f.holds(solid, room) {
				room.root.kind = mesh.Closed
				break
			}
		}
	}
}

// shells returns the watertight shells, which are valid until the next call.
func (f *finder) shells() []*shell {
	f.found, f.listed = scratch.Resize(f.found, len(f.patches)), f.listed[:0]
	for p := range f.found {
		f.found[p] = shell{root: &f.patches[p], patches: f.found[p].patches[:0]}
	}
	for p := range f.patches {
		h := &f.found[f.root(uint32(p))]
		if h.root.open {
			continue
		}
		h.patches = append(h.patches, &f.patches[p])
		if len(h.patches) == 1 {
			f.listed = append(f.listed, h)
		}
	}
	return f.listed
}

// snap puts the vertices on the lattice. Stretching an axis changes neither the sign of a volume nor what is inside it.
func (f *finder) snap() {
	if len(f.points) > 0 {
		return
	}
	low, high := *f.positions[0], *f.positions[0]
	for _, v := range f.positions {
		for axis, x := range v {
			if x < low[axis] {
				low[axis] = x
			} else if x > high[axis] {
				high[axis] = x
			}
		}
	}
	scale := high.Sub(low)
	for axis, size := range scale {
		scale[axis] = latticeSteps / size
		if math.IsInf(size, 0) || math.IsInf(scale[axis], 0) {
			scale[axis], low[axis] = 0, 0
		}
	}
	f.points = scratch.Resize(f.points, len(f.positions))
	for i, v := range f.positions {
		f.points[i] = point{int64((v[0] - low[0]) * scale[0]), int64((v[1] - low[1]) * scale[1]), int64((v[2] - low[2]) * scale[2])}
	}
}

func (f *finder) triangle(t uint32) (a, b, c *point) {
	corners := f.corners[3*t:][:3]
	return &f.points[corners[0]], &f.points[corners[1]], &f.points[corners[2]]
}

// turn is twice the area seen from above, positive for a triangle that faces up.
func turn(a, b, c *point) int64 { return (b.z-a.z)*(c.x-a.x) - (b.x-a.x)*(c.z-a.z) }

// volume returns six times the volume, as the sum of the prisms under the triangles.
func (f *finder) volume(h *shell) (sum wide) {
	for _, p := range h.patches {
		for _, t := range p.triangles {
			a, b, c := f.triangle(t)
			sum = sum.plusProduct(turn(a, b, c), a.y+b.y+c.y)
		}
	}
	return sum
}

func (h *shell) triangles(yield func(uint32) bool) {
	for _, p := range h.patches {
		for _, t := range p.triangles {
			if !yield(t) {
				return
			}
		}
	}
}

func (f *finder) bound(h *shell) {
	h.low = point{latticeSteps, latticeSteps, latticeSteps}
	for t := range h.triangles {
		a, b, c := f.triangle(t)
		h.low = point{min(h.low.x, a.x, b.x, c.x), min(h.low.y, a.y, b.y, c.y), min(h.low.z, a.z, b.z, c.z)}
		h.high = point{max(h.high.x, a.x, b.x, c.x), max(h.high.y, a.y, b.y, c.y), max(h.high.z, a.z, b.z, c.z)}
	}
}

// holds reports whether a room lies within a solid, by their boxes and a ray up from the room's floor.
func (f *finder) holds(solid, room *shell) bool {
	below := func(a, b point) bool { return a.x <= b.x && a.y <= b.y && a.z <= b.z }
	if !below(solid.low, room.low) || !below(room.high, solid.high) {
		return false
	}
	if solid.low == room.low && solid.high == room.high && solid.volume.cancels(room.volume) {
		return true // the two sides of one surface
	}
	start, winding := f.floorPoint(room), 0
	for t := range solid.triangles {
		a, b, c := f.triangle(t)
		winding += crossing(a.trebled(), b.trebled(), c.trebled(), &start)
	}
	return winding > 0
}

func (p *point) trebled() *point { return &point{3 * p.x, 3 * p.y, 3 * p.z} }

// floorPoint returns, trebled, the center of one of a room's upward faces, chosen by content and not by order.
func (f *finder) floorPoint(room *shell) (center point) {
	var best uint64
	for t := range room.triangles {
		if a, b, c := f.triangle(t); turn(a, b, c) > 0 && f.hashTriangle(t) >= best {
			best, center = f.hashTriangle(t), point{a.x + b.x + c.x, a.y + b.y + c.y, a.z + b.z + c.z}
		}
	}
	return center
}

// crossing returns 1 if a ray up from p leaves through the triangle, -1 if it enters, and otherwise 0.
func crossing(a, b, c, p *point) int {
	sign := 1
	if turn(a, b, c) < 0 {
		sign, b, c = -1, c, b
	}
	var height wide // of the triangle above p, times its area
	for range 3 {
		// Of two triangles that share an edge, exactly one owns it.
		weight := turn(a, b, p)
		if owns := a.z < b.z || a.z == b.z && a.x < b.x; weight < 0 || weight == 0 && !owns {
			return 0
		}
		height = height.plusProduct(c.y-p.y, weight)
		a, b, c = b, c, a
	}
	if height.high < 0 || height == (wide{}) {
		return 0
	}
	return sign
}
