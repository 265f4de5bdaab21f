package csg

import "navwatch/internal/base/geom"

// ring is a flat convex polygon in grid units, counter-clockwise seen from outside.
type ring []geom.Vec

// plane is where normal·p equals offset. The normal has unit length.
type plane struct {
	normal geom.Vec
	offset float64
}

func (p *plane) distance(v geom.Vec) float64 { return p.normal.Dot(v) - p.offset }

// normal returns the unit normal, or zero if the ring has no area.
func (r ring) normal() (n geom.Vec) {
	for k := 2; k < len(r); k++ {
		n = n.Add(r[k-1].Sub(r[0]).Cross(r[k].Sub(r[0])))
	}
	if length := n.Length(); length > 0 {
		return geom.Vec{n[0] / length, n[1] / length, n[2] / length}
	}
	return n
}

func (r ring) moved(by geom.Vec) ring {
	out := make(ring, len(r))
	for i, v := range r {
		out[i] = v.Add(by)
	}
	return out
}

// onPlane, in grid units, is how near to a plane a corner counts as on it. It keeps rounding from making slivers.
const onPlane = 1.0 / 64

// split returns the parts behind and before a plane. One is nil if the other is the ring itself.
func (r ring) split(p plane) (behind, before ring) { return geom.Split(r, p.distance, onPlane) }

// within returns the part of the ring in a column.
func (r ring) within(column geom.Box) ring {
	for _, side := range [4]plane{
		{geom.Vec{1, 0, 0}, column.Max[0]}, {geom.Vec{-1, 0, 0}, -column.Min[0]},
		{geom.Vec{0, 0, 1}, column.Max[2]}, {geom.Vec{0, 0, -1}, -column.Min[2]},
	} {
		r, _ = r.split(side)
	}
	return r
}

// holds reports whether a point in the plane of a ring with this normal is in the ring, or on its outline.
func (r ring) holds(p, normal geom.Vec) bool {
	for i, a := range r {
		if side := planeAlong(a, r[(i+1)%len(r)], normal); side.distance(p) > onPlane {
			return false
		}
	}
	return true
}

// flush, in grid units, is how far from a brush's face a surface still lies on it: more than rounding both can make.
// Such a surface goes if it faces as the brush does, like the top of a slab in which a pit is dug. It stays if it faces
// the brush, like the floor under a doorway.
const flush = 2

// isDeepIn reports whether a ring is sure to lie inside a brush by some depth.
func (r ring) isDeepIn(b *brush, depth float64) bool {
	for _, v := range r {
		if v.Sub(b.Center).Length() >= b.inner-depth {
			return false
		}
	}
	return true
}

// without returns the parts of a ring with this normal and box that lie outside a brush, and whether any was inside.
func (r ring) without(b *brush, normal geom.Vec, box geom.Box) (outside []ring, cut bool) {
	if !box.Meets(b.placedBox()) {
		return nil, false
	}
	if r.isDeepIn(b, flush) {
		return nil, true
	}
	middle, reach := geom.Mean(r), 0.0
	for _, v := range r {
		reach = max(reach, v.Sub(middle).Length())
	}
	if middle.Sub(b.Center).Length() > b.outer+reach+flush {
		return nil, false
	}
	// Of a round brush's many planes, most are too far from the ring to divide it.
	var near []plane
	offset, span := middle.Sub(b.Center), reach+flush+1
	for i := range b.faces {
		f := &b.faces[i]
		if distance := f.distance(offset); distance > span {
			return nil, false
		} else if distance > -span {
			near = append(near, plane{f.normal, f.offset + f.normal.Dot(b.Center) + float64(flush*f.normal.Dot(normal))})
		}
	}
	inside := r
	var cutters []plane
	for _, p := range near {
		behind, before := inside.split(p)
		if inside = behind; inside == nil {
			return nil, false
		}
		if before != nil {
			cutters = append(cutters, p)
		}
	}
	// Only planes that bound the inside divide the rest. The others would shred it for nothing.
	for _, p := range cutters {
		touching := 0
		for _, v := range inside {
			if p.distance(v) >= -onPlane {
				touching++
			}
		}
		if touching < 2 {
			continue
		}
		var before ring
		if r, before = r.split(p); before != nil {
			outside = append(outside, before)
		}
	}
	return outside, true
}
