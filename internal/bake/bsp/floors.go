package bsp

import (
	"math"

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

	nearby []nearbyTriangle
	// sharedSides has the edges of those that may be floor, three by three, and owners their places in nearby.
	owners            []int32
	sharedSides       sideSet
	probe, floorProbe probe
	section           section

	// The rest is the work on one zone, between neighboring lines. It is relative to the zone's low corner, and so the
	// same in every tile.
	corner geom.Point
	faces  []face
	solids []geom.Vec
	// near files the faces, the highest first, and nearEdges the free edges.
	near, nearEdges buckets
	// Among slivers, these trees take their places.
	faceTree, edgeTree stripTree
	freeEdges          []freeEdge
	bridges            bridges
	descending         []int32
	sorter             sorter[int32]
	// seen has, for each face, the stamp of the last floor that has looked at it.
	seen    []int32
	stamp   int32
	rings   arena
	shadows shadows
	// floor is the plane of the floor in hand.
	floor    facePlane
	walkable bool
	// underRiser is set if a face with a free edge is beside it and up to a step higher.
	underRiser bool
	// lifted has its parts that move to another level, and lifting is set while those are in hand.
	lifted  []liftedPart
	lifting bool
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
	// triangle is nil for a bridge.
	triangle *nearbyTriangle
	facePlane
	// A face that may be floor has a plane. Only such a face is walkable.
	walkable, mayBeFloor, hasFreeEdge bool
}

func (f *floors) find(a *paddedTile, input *tile.Input) {
	f.paddedTile, f.section.paddedTile, f.fragments, f.corners = a, a, f.fragments[:0], f.corners[:0]
	// The edges that a bridge or a riser has are this near to the fragments that they concern.
	around := float64(max(surface.WidestGap(&a.Settings), surface.NarrowestFoothold(&a.Settings)) + thickening + 1)
	f.listNearby(input, a.box().grown(max(around, a.sectionReach())))
	f.probe.reset(input, a.box().grown(a.sectionReach()), 0)
	f.floorProbe.reset(input, f.probe.box, tile.Walkable)
	for j := 1; j < len(a.lines); j++ {
		for i := 1; i < len(a.lines); i++ {
			f.corner = geom.Point{X: a.lines[i-1], Z: a.lines[j-1]}
			zone := rect{high: geom.XZ{X: float64(a.lines[i] - a.lines[i-1]), Z: float64(a.lines[j] - a.lines[j-1])}}
			f.gather(input, zone.grown(around))
			for k := range f.faces {
				if face := &f.faces[k]; face.mayBeFloor && face.box.meets(zone) {
					f.addFloor(int32(k), zone)
				}
			}
		}
	}
}

// gather finds the faces in a box, with the bridges over their gaps.
func (f *floors) gather(input *tile.Input, box rect) {
	f.faces, f.solids, f.freeEdges = f.faces[:0], f.solids[:0], f.freeEdges[:0]
	low, high := box.low.Round(), box.high.Round()
	low.X, low.Z, high.X, high.Z = low.X+f.corner.X, low.Z+f.corner.Z, high.X+f.corner.X, high.Z+f.corner.Z
	for i := range f.nearby {
		if t := &f.nearby[i]; t.box.Max.X >= low.X && t.box.Min.X <= high.X && t.box.Max.Z >= low.Z && t.box.Min.Z <= high.Z {
			f.addFace(t, shownPart(input, t.Triangle, box, f.corner))
		}
	}
	f.fileFaces(box)
	f.fileFreeEdges(box)
	unbridged := len(f.faces)
	if f.closeGaps(); len(f.faces) > unbridged {
		f.fileFaces(box)
	}
}

func (f *floors) fileFaces(box rect) {
	// Where boxes overlap many times, small squares would only list each many times over.
	const crowd = 8
	// The sum is of integers, so that the order of the faces does not show.
	covered, top := 0.0, int64(math.MinInt64)
	f.descending = f.descending[:0]
	for i := range f.faces {
		covered, top = covered+math.Floor(f.faces[i].box.area()), max(top, int64(f.faces[i].high))
		f.descending = append(f.descending, int32(i))
	}
	f.seen, f.stamp = scratch.Zeroed(f.seen, len(f.faces)), 0
	if f.faceTree.reset(); covered > manySlivers*box.area() && covered > crowd*f.areaOfFaces() {
		for i := range f.faces {
			f.faceTree.add(i, f.solids[f.faces[i].first:f.faces[i].end]...)
		}
		f.faceTree.finish()
		return
	}
	f.sorter.sort(f.descending, func(i *int32) uint64 { return uint64(top - int64(f.faces[*i].high)) }, nil)
	squares := len(f.faces) / max(2, int(covered/box.area())/crowd)
	f.near.reset(box, squares)
	for _, i := range f.descending {
		f.near.addRect(int(i), f.faces[i].box)
	}
	f.near.finish()
}

// areaOfFaces tells slivers from storeys, whose boxes overlap too.
func (f *floors) areaOfFaces() (area float64) {
	for i := range f.faces {
		ring := f.solids[f.faces[i].first:f.faces[i].end]
		for k := 2; k < len(ring); k++ {
			area += math.Floor(math.Abs(ring[k-1].XZ().Sub(ring[0].XZ()).Cross(ring[k].XZ().Sub(ring[0].XZ()))) / 2)
		}
	}
	return area
}

// facesNear calls visit with lists, the highest first, of the faces that may be within some distance of a ring.
func (f *floors) facesNear(ring []geom.XZ, distance float64, visit func(listed []int32)) {
	if f.faceTree.inUse() {
		f.faceTree.search(ring, distance, visit)
		return
	}
	f.near.inRect(rectOf(ring).grown(distance), func(first, last int32) {
		for square := first; square <= last; square++ {
			visit(f.near.in(square, square))
		}
	})
}

func (f *floors) addFace(t *nearbyTriangle, box rect) {
	var scratch [2][maxCorners]geom.Vec
	ring := append(scratch[0][:0], relative(t.corners[0], f.corner), relative(t.corners[1], f.corner), relative(t.corners[2], f.corner))
	own := face{walkable: t.mayBeFloor && t.Flags&tile.Walkable != 0, mayBeFloor: t.mayBeFloor || t.tipMayBeStep, triangle: t, hasFreeEdge: t.free != [3]bool{}}
	own.low, own.high = float64(t.box.Min.Y), float64(t.box.Max.Y)
	if own.mayBeFloor {
		own.facePlane = f.planeOf(ring, float64(t.turn))
		f.addFreeEdges(t, ring, box)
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
	f.appendFace(own, ring)
}

func (f *floors) appendFace(own face, ring []geom.Vec) {
	own.first, own.end = int32(len(f.solids)), int32(len(f.solids)+len(ring))
	f.solids, f.faces = append(f.solids, ring...), append(f.faces, own)
}

// planeOf returns the plane of a triangle in the zone, given twice its area in XZ.
func (f *floors) planeOf(ring []geom.Vec, turn float64) facePlane {
	gradient := gradientOf(ring[1].Sub(ring[0]), ring[2].Sub(ring[0]), turn)
	return facePlane{
		height: linear{gradient, ring[0][1] - gradient.Dot(ring[0].XZ())}, origin: f.corner.XZ(),
		low: min(ring[0][1], ring[1][1], ring[2][1]), high: max(ring[0][1], ring[1][1], ring[2][1]),
	}
}

// gradientOf returns the slope of the plane of two vectors, given their cross product in XZ.
func gradientOf(u, v geom.Vec, turn float64) geom.XZ {
	return geom.XZ{X: (float64(v[1]*u[2]) - float64(u[1]*v[2])) / turn, Z: (float64(u[1]*v[0]) - float64(v[1]*u[0])) / turn}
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
	if len(ring) < 3 || !own.walkable && (f.fallsAway(own, ring) || f.standsOnFloor(own, ring)) {
		return
	}
	f.floor, f.walkable, f.lifted, f.lifting = own.facePlane, own.walkable, f.lifted[:0], false
	f.addUnshadowed(index, ring)
	for _, part := range f.lifted {
		f.floor, f.lifting = f.liftedPlane(own, part), true
		f.addUnshadowed(index, part.ring)
	}
}

// liftedPlane returns the plane of a part of a face at its new level. Trim follows the floor, but a steep face does not.
func (f *floors) liftedPlane(own *face, part liftedPart) facePlane {
	plane := own.facePlane
	if !own.walkable {
		y := plane.height.at(middleOf(part.ring))
		plane.height, plane.low, plane.high = linear{offset: y}, y, y
	}
	plane.height.offset, plane.low, plane.high = plane.height.offset+part.lift, plane.low+part.lift, plane.high+part.lift
	return plane
}

// addUnshadowed adds what is not in shadow of a ring of the floor in hand, which is of the face with an index.
func (f *floors) addUnshadowed(index int32, ring []geom.XZ) {
	f.shadows.reset(ring)
	f.stamp, f.underRiser = f.stamp+1, false
	f.seen[index] = f.stamp
	around := rectOf(ring).grown(thickening)
	low, high := span(ring, f.floor.height)
	low, high = max(low, f.floor.low)+surface.Flush, min(high, f.floor.high)+float64(f.Height)
	f.facesNear(ring, thickening, func(listed []int32) {
		if !f.shadows.total {
			f.castListed(listed, f.stamp, around, low, high)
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
