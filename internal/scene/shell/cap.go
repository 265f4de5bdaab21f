package shell

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/base/scratch"
	"navwatch/internal/format/mesh"
	"navwatch/internal/format/triangulate"
)

// flatness is how far a flat loop may stray from its plane, as a share of its size. It covers rounding in a text file.
const flatness = 1e-3

// cup is a patch whose only boundary is one flat loop, and which lies to one side of that.
type cup struct {
	shell
	// loop holds the half-edges of the boundary, from its least vertex on.
	loop []uint32
}

// findCaps gives the meshes a cap for each cup that faces out and has no room inside it.
func (f *finder) findCaps(pool *parallel.Pool, meshes []*mesh.Mesh) error {
	for _, m := range meshes {
		m.Caps = nil
	}
	crates, rooms := f.cups()
	if len(crates) == 0 {
		return nil
	}
	for _, h := range f.shells() {
		if h.root.kind == mesh.Inward {
			f.bound(h)
			rooms = append(rooms, h)
		}
	}
	for _, c := range crates {
		if pool.Err() != nil {
			return pool.Err()
		}
		// The outside of a room's thick walls looks like a crate, and its floor would be lost.
		if slices.ContainsFunc(rooms, c.surrounds) {
			continue
		}
		if err := f.addCap(pool, c, meshes); err != nil {
			return err
		}
	}
	return nil
}

// cups returns the cups that face out, and the cups that face in.
func (f *finder) cups() (crates []*cup, rooms []*shell) {
	var loop []uint32
	for i := range f.patches {
		p := &f.patches[i]
		if len(p.triangles) < 3 || !f.patches[f.root(uint32(i))].open {
			continue
		}
		if loop = f.loopOf(p, loop[:0]); len(loop) < 3 {
			continue
		}
		side := f.sideOf(p, loop)
		if side == 0 {
			continue
		}
		c := &cup{shell{root: p, patches: []*patch{p}}, slices.Clone(loop)}
		f.snap()
		f.bound(&c.shell)
		if side < 0 {
			rooms = append(rooms, &c.shell)
		} else if volume := f.cappedVolume(c); volume.high >= 0 && volume != (wide{}) {
			crates = append(crates, c)
		}
	}
	return crates, rooms
}

// loopOf appends a patch's boundary to an empty list, unless that is not one simple loop.
func (f *finder) loopOf(p *patch, loop []uint32) []uint32 {
	rim := f.withoutSeams(f.rims[p.rimFrom:p.rimTo])
	if len(rim) == 0 {
		return loop
	}
	f.onward = scratch.Resize(f.onward, len(f.positions))
	for _, h := range rim { // without its seams, a rim may end at a vertex where none of it starts
		f.onward[f.end(h)] = none
	}
	first := rim[0]
	for _, h := range rim {
		f.onward[f.corners[h]] = h
		if slices.Compare(f.start(h)[:], f.start(first)[:]) < 0 {
			first = h
		}
	}
	// If several half-edges start at a vertex, one is missed and the count is short.
	for h := first; h != none && len(loop) < len(rim); {
		loop, h = append(loop, h), f.onward[f.end(h)]
		if h == first {
			if len(loop) == len(rim) && f.onward[f.corners[first]] == first {
				return loop
			}
			break
		}
	}
	return loop[:0]
}

// withoutSeams leaves out the pairs of half-edges at which a patch goes on beyond a junction.
func (f *finder) withoutSeams(rim []uint32) []uint32 {
	var junctions map[[2]uint32]bool
	for _, h := range rim {
		if f.ring[h] != h {
			if junctions == nil {
				junctions = map[[2]uint32]bool{}
			}
			junctions[[2]uint32{f.corners[h], f.end(h)}] = true
		}
	}
	if junctions == nil {
		return rim
	}
	return slices.DeleteFunc(slices.Clone(rim), func(h uint32) bool { return junctions[[2]uint32{f.end(h), f.corners[h]}] })
}

// end returns the vertex at which a half-edge ends.
func (f *finder) end(h uint32) uint32 { return f.corners[h-h%3+(h+1)%3] }

func (f *finder) start(h uint32) *geom.Vec { return f.positions[f.corners[h]] }

// sideOf returns 1 if a patch bulges from its flat loop as a solid would, -1 if it does so as a room would, and else 0.
func (f *finder) sideOf(p *patch, loop []uint32) int {
	origin, normal, last, size := *f.start(loop[0]), geom.Vec{}, geom.Vec{}, 0.0
	for _, h := range loop[1:] {
		next := f.start(h).Sub(origin)
		normal, last, size = normal.Add(last.Cross(next)), next, max(size, next.Dot(next))
	}
	slack := flatness * math.Sqrt(size) * normal.Length()
	height := func(h uint32) float64 { // arrays would go through memory
		v := f.start(h)
		return float64((v[0]-origin[0])*normal[0]) + float64((v[1]-origin[1])*normal[1]) + float64((v[2]-origin[2])*normal[2])
	}
	if slices.ContainsFunc(loop, func(h uint32) bool { return !(math.Abs(height(h)) < slack) }) {
		return 0
	}
	var above, below int
	for _, t := range p.triangles {
		for h := 3 * t; h < 3*t+3; h++ {
			if y := height(h); y > slack {
				above = 1
			} else if y < -slack {
				below = 1
			}
		}
		if above == 1 && below == 1 {
			break
		}
	}
	return above - below
}

func (f *finder) cappedVolume(c *cup) wide {
	sum, at := f.volume(&c.shell), func(i int) *point { return &f.points[f.corners[c.loop[i]]] }
	for i := 2; i < len(c.loop); i++ {
		sum = sum.plusProduct(turn(at(0), at(i), at(i-1)), at(0).y+at(i).y+at(i-1).y)
	}
	return sum
}

// surrounds reports whether a room's box lies within the cup's, but for one axis along which it may stick out.
func (c *cup) surrounds(room *shell) bool {
	within := 0
	for _, axis := range [3][4]int64{
		{c.low.x, c.high.x, room.low.x, room.high.x}, {c.low.y, c.high.y, room.low.y, room.high.y}, {c.low.z, c.high.z, room.low.z, room.high.z},
	} {
		if axis[2] >= axis[1] || axis[3] <= axis[0] {
			return false
		}
		if axis[0] <= axis[2] && axis[3] <= axis[1] {
			within++
		}
	}
	return within >= 2
}

// addCap shares a cup out among the meshes.
func (f *finder) addCap(pool *parallel.Pool, c *cup, meshes []*mesh.Mesh) error {
	rim, corners := make([][3]geom.Vec, len(c.loop)), make([]uint32, len(c.loop))
	for i, h := range c.loop {
		rim[i] = [3]geom.Vec{*f.start(h), *f.start(h - h%3 + (h+1)%3), *f.start(h - h%3 + (h+2)%3)}
		corners[len(corners)-1-i] = f.corners[h]
	}
	fan := triangulate.AppendFan(nil, corners)
	triangulator := triangulate.Triangulator{Pool: pool, Vertex: func(index uint32) *geom.Vec { return f.positions[index] }}
	if err := triangulator.Redo(fan); err != nil {
		return err
	}
	faces := make([][3]geom.Vec, len(fan))
	for i, t := range fan {
		faces[i] = [3]geom.Vec{*f.positions[t[0]], *f.positions[t[1]], *f.positions[t[2]]}
	}
	for m, triangles := range f.byMesh(meshes, slices.Clone(c.root.triangles)) {
		m.Caps, faces = append(m.Caps, mesh.Cap{Shell: triangles, Rim: rim, Faces: faces}), nil
	}
	return nil
}
