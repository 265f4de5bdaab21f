package bsp

import (
	"math"

	"navwatch/internal/bake/csg"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/tile"
)

// floors finds where the agent could stand if it had no width.
type floors struct {
	*paddedTile
	fragments []fragment
	// corners holds the fragments' rings.
	corners []geom.Point

	// The rest is the work on one zone, between neighboring lines. It is relative to the zone's low corner, and so the
	// same in every tile.
	corner geom.Point
	faces  []face
	solids []geom.Vec
	// near files all faces, and nearFloors the walkable ones. Both list the highest first.
	near, nearFloors buckets
	descending       []int32
	sorter           sorter[int32]
	// seen has, for each face, the last floor that has looked at it, counting from 1.
	seen    []int32
	rings   arena
	shadows shadows
	// floor is the plane of the floor in hand.
	floor facePlane
}

// fragment is a convex part of a floor, within one band.
type fragment struct {
	facePlane
	band heightBand
	// Its ring is corners[first:end].
	first, end int32
}

// facePlane is a triangle's plane.
type facePlane struct {
	// height takes a position relative to origin.
	height    linear
	origin    geom.XZ
	low, high float64
}

func (s *facePlane) heightAt(at geom.XZ) float64 {
	y := s.height.at(at.Sub(s.origin))
	if y < s.low {
		return s.low
	} else if y > s.high {
		return s.high
	}
	return y
}

// raised returns the plane's point over another.
func (s *facePlane) raised(at geom.Point) geom.Point {
	at.Y = int32(math.Floor(s.heightAt(at.XZ()) + 0.5))
	return at
}

// face is the part of a triangle that is near the zone.
type face struct {
	// Its ring is solids[first:end].
	first, end int32
	box        rect
	facePlane
	// hasPlane is set if the triangle has area in XZ. up is set if it also faces up.
	walkable, hasPlane, up bool
}

func (f *floors) find(a *paddedTile, input *tile.Input) {
	f.paddedTile, f.fragments, f.corners = a, f.fragments[:0], f.corners[:0]
	for j := 1; j < len(a.lines); j++ {
		for i := 1; i < len(a.lines); i++ {
			f.corner = geom.Point{X: a.lines[i-1], Z: a.lines[j-1]}
			zone := rect{high: geom.XZ{X: float64(a.lines[i] - a.lines[i-1]), Z: float64(a.lines[j] - a.lines[j-1])}}
			f.gather(input, zone.grown(surface.WidestBevel+thickening+1))
			for k := range f.faces {
				if face := &f.faces[k]; face.hasPlane && face.box.meets(zone) {
					f.addFloor(int32(k), zone)
				}
			}
		}
	}
}

// gather finds the faces in a box.
func (f *floors) gather(input *tile.Input, box rect) {
	f.faces, f.solids = f.faces[:0], f.solids[:0]
	low, high := box.low.Round(), box.high.Round()
	low.X, low.Z, high.X, high.Z = low.X+f.corner.X, low.Z+f.corner.Z, high.X+f.corner.X, high.Z+f.corner.Z
	for i := range input.Triangles {
		t := &input.Triangles[i]
		p, q, r := &t.V[0], &t.V[1], &t.V[2]
		if max(p.X, q.X, r.X) < low.X || min(p.X, q.X, r.X) > high.X || max(p.Z, q.Z, r.Z) < low.Z || min(p.Z, q.Z, r.Z) > high.Z {
			continue
		}
		own := box
		if t.Flags.ClipColumn() != 0 {
			w := &input.ClipColumns[t.Flags.ClipColumn()-1]
			own = box.within(rect{w.Min.XZ().Sub(f.corner.XZ()), w.Max.XZ().Sub(f.corner.XZ())})
		}
		f.addFace(t, own)
	}
	f.fileFaces(box)
}

func (f *floors) fileFaces(box rect) {
	// Long slivers have boxes that overlap by the thousand, and small squares would only list each many times over.
	const crowd = 8
	covered, top := 0.0, int64(math.MinInt64)
	f.descending = f.descending[:0]
	for i := range f.faces {
		covered, top = covered+f.faces[i].box.area(), max(top, int64(f.faces[i].high))
		f.descending = append(f.descending, int32(i))
	}
	f.sorter.sort(f.descending, func(i *int32) uint64 { return uint64(top - int64(f.faces[*i].high)) }, nil)
	squares := len(f.faces) / max(2, int(covered/box.area())/crowd)
	f.near.reset(box, squares)
	f.nearFloors.reset(box, squares)
	for _, i := range f.descending {
		own := &f.faces[i]
		f.near.addRect(int(i), own.box)
		if own.walkable && own.hasPlane {
			f.nearFloors.addRect(int(i), own.box)
		}
	}
	f.near.finish()
	f.nearFloors.finish()
	f.seen = scratch.Zeroed(f.seen, len(f.faces))
}

func (f *floors) addFace(t *tile.Triangle, box rect) {
	p, q, r := csg.LeastFirst(t.V[0], t.V[1], t.V[2])
	turn := geom.Turn(p, q, r)
	if turn < 0 {
		q, r = r, q
	}
	local := func(v geom.Point) geom.Vec {
		return geom.Vec{float64(v.X - f.corner.X), float64(v.Y), float64(v.Z - f.corner.Z)}
	}
	var scratch [2][maxCorners]geom.Vec
	ring := append(scratch[0][:0], local(p), local(q), local(r))
	own := face{first: int32(len(f.solids)), walkable: t.Flags&tile.Walkable != 0, hasPlane: turn != 0, up: turn > 0}
	own.origin, own.low, own.high = f.corner.XZ(), float64(min(p.Y, q.Y, r.Y)), float64(max(p.Y, q.Y, r.Y))
	if own.hasPlane {
		u, v, area := ring[1].Sub(ring[0]), ring[2].Sub(ring[0]), float64(geom.Abs(turn))
		own.height.gradient = geom.XZ{X: (float64(v[1]*u[2]) - float64(u[1]*v[2])) / area, Z: (float64(u[1]*v[0]) - float64(v[1]*u[0])) / area}
		own.height.offset = ring[0][1] - own.height.gradient.Dot(ring[0].XZ())
	}
	if own.box = boxOf(ring); !box.holds(own.box) {
		for k, side := range box.sides() {
			ring = clipSolid(scratch[1-k%2][:0], ring, side, 0)
		}
		if len(ring) == 0 {
			return
		}
		own.box = boxOf(ring)
	}
	f.solids = append(f.solids, ring...)
	own.end = int32(len(f.solids))
	f.faces = append(f.faces, own)
}

// maxCorners is the most that a triangle has once a box and a slab have cut it, with room for some that rounding doubles.
const maxCorners = 12

func boxOf(ring []geom.Vec) rect {
	r := rect{ring[0].XZ(), ring[0].XZ()}
	for i := 1; i < len(ring); i++ {
		r = r.with(ring[i].XZ())
	}
	return r
}

// clipSolid appends the part of a ring in space on which a function of X and Z, plus a multiple of the height, is not
// negative.
func clipSolid(kept, ring []geom.Vec, f linear, upward float64) []geom.Vec {
	if len(ring) == 0 {
		return kept
	}
	p := &ring[len(ring)-1]
	atP := f.at(p.XZ()) + float64(upward*p[1])
	for i := range ring {
		q := &ring[i]
		atQ := f.at(q.XZ()) + float64(upward*q[1])
		if atP < 0 && atQ > 0 || atP > 0 && atQ < 0 {
			kept = append(kept, p.Lerp(*q, atP/(atP-atQ)))
		}
		if atQ >= 0 {
			kept = append(kept, *q)
		}
		p, atP = q, atQ
	}
	return kept
}

// addFloor adds what is not in shadow of a face's part in the zone.
func (f *floors) addFloor(index int32, zone rect) {
	own := &f.faces[index]
	if !own.walkable && !surface.MayBeBevel(&f.Settings, own.height.gradient.Length(), 0) {
		return
	}
	f.rings = f.rings[:0]
	for _, v := range f.solids[own.first:own.end] {
		f.rings = append(f.rings, v.XZ())
	}
	ring := f.rings[:len(f.rings):len(f.rings)]
	if !zone.holds(own.box) {
		for _, side := range zone.sides() {
			ring = f.rings.clip(ring, side)
		}
	}
	if len(ring) < 3 || !own.walkable && !f.isBevel(own, ring) {
		return
	}
	f.floor = own.facePlane
	f.shadows.reset(ring)
	f.seen[index] = index + 1
	around := rectOf(ring).grown(thickening)
	low, high := span(ring, own.height)
	low, high = max(low, own.low)+surface.Flush, min(high, own.high)+float64(f.Height)
	f.near.inRect(around, func(first, last int32) {
		for square := first; square <= last && !f.shadows.total; square++ {
			f.castListed(f.near.in(square, square), index+1, around, low, high)
		}
	})
	if !f.shadows.total {
		f.subtract(ring, f.shadows.sorted())
	}
}

// castListed casts the shadows of the faces, highest first, that meet a box between two heights and lack the stamp.
func (f *floors) castListed(listed []int32, stamp int32, around rect, low, high float64) {
	faces := f.faces
	for _, i := range listed {
		other := &faces[i]
		if other.high <= low {
			return
		}
		if other.low < high && other.box.meets(around) && f.seen[i] != stamp {
			f.seen[i] = stamp
			f.castShadows(other)
			if f.shadows.total {
				return
			}
		}
	}
}

// addFragments adds a ring of the floor in hand, divided by band.
func (f *floors) addFragments(ring []geom.XZ) {
	// Bands start at a height that no floor is likely to lie at.
	base := math.Floor(f.bandHeight/3) + 0.37
	low, _ := span(ring, f.floor.height)
	for low = min(max(low, f.floor.low), f.floor.high); ring != nil; {
		number := math.Floor((low - base) / f.bandHeight)
		l, top := heightBand(number)<<1, float64((number+1)*f.bandHeight)+base
		if floor := float64(f.bounds.Min.Y) - 0.5; low < floor {
			l, top = l|1, min(top, floor)
		} else if ceiling := float64(f.bounds.Max.Y) + 0.5; low < ceiling {
			top = min(top, ceiling)
		} else {
			l |= 1
		}
		lower := ring
		ring = nil
		if top < f.floor.high {
			ring, lower = f.rings.split(lower, linear{f.floor.height.gradient, f.floor.height.offset - top})
		}
		low = top + 1e-3
		if lower == nil {
			continue
		}
		first := int32(len(f.corners))
		for _, v := range lower {
			p := v.Round()
			f.corners = append(f.corners, geom.Point{X: p.X + f.corner.X, Z: p.Z + f.corner.Z})
		}
		f.fragments = append(f.fragments, fragment{f.floor, l, first, int32(len(f.corners))})
	}
}

func (f *floors) ringOf(p *fragment) []geom.Point { return f.corners[p.first:p.end] }
