package bsp

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
)

// shadows holds the convex parts in XZ in which one floor cannot be stood on.
type shadows struct {
	all   []shadow
	sides []linear
	// lists holds lists of shadows, one after another.
	lists []int32
	// onto is the floor's ring, and limits are its sides.
	onto   []geom.XZ
	limits []linear
	// total is set once a shadow hides the whole floor.
	total bool
}

// shadow is the common part of some half-planes, sides[first:end].
type shadow struct {
	first, end int32
	box        rect
	size       float64
}

func (s *shadows) reset(onto []geom.XZ) {
	s.all, s.sides, s.lists, s.onto, s.limits = s.all[:0], s.sides[:0], s.lists[:0], onto, s.limits[:0]
	s.total = false
}

// depth returns how far a ring in space reaches over the floor's sides, at most. It is negative if they are apart. It
// does not look further once that is known to be no more than enough.
func (s *shadows) depth(ring []geom.Vec, enough float64) float64 {
	if len(s.limits) == 0 { // most floors never ask
		for k, p := range s.onto {
			if q := s.onto[(k+1)%len(s.onto)]; q.Sub(p).Dot(q.Sub(p)) > 1 {
				s.limits = append(s.limits, leftOf(p, q, 0))
			}
		}
	}
	least := math.MaxFloat64
	for _, side := range s.limits {
		most := side.at(ring[0].XZ())
		for i := 1; i < len(ring); i++ {
			if value := side.at(ring[i].XZ()); value > most {
				most = value
			}
		}
		if most <= enough {
			return most
		} else if most < least {
			least = most
		}
	}
	return least
}

// sorted lists the largest first, which hides most of the others. Ties go by content, so the triangles' order does not show.
func (s *shadows) sorted() []int32 {
	for i := range s.all {
		s.lists = append(s.lists, int32(i))
	}
	slices.SortFunc(s.lists, func(i, j int32) int {
		a, b := &s.all[i], &s.all[j]
		if a.size != b.size {
			return cmp.Compare(b.size, a.size)
		}
		return slices.CompareFunc(s.sides[a.first:a.end], s.sides[b.first:b.end], func(f, g linear) int {
			return cmp.Or(cmp.Compare(f.offset, g.offset), cmp.Compare(f.gradient.X, g.gradient.X), cmp.Compare(f.gradient.Z, g.gradient.Z))
		})
	})
	return s.lists[:len(s.all):len(s.all)]
}

// castShadows adds a face's shadows on the floor in hand: where it is in the way of the agent's body, and where it is a floor
// that lies on top.
func (f *floors) castShadows(other *face) {
	ring, step, head := f.solids[other.first:other.end], surface.HighestStep(&f.Settings), float64(f.Height-surface.Slack)
	ground, least, most := f.floor.height, math.MaxFloat64, -math.MaxFloat64
	for i := range ring {
		above := ring[i][1] - ground.at(ring[i].XZ())
		if above < least {
			least = above
		}
		if above > most {
			most = above
		}
	}
	f.underRiser = f.underRiser || other.hasFreeEdge && most > surface.Flush && least <= step
	isFloor := other.walkable && !f.lifting // trim that has been lowered lies under other trim
	if most <= surface.Flush || least >= head || most <= step && !isFloor {
		return
	}
	harmless := grazing
	if most > step {
		harmless = -thickening
	}
	depth := f.shadows.depth(ring, harmless)
	if depth <= harmless {
		return
	}
	if isFloor && step < spacing { // a steep crease rises within the thickening, and is still no step
		step = max(step, min(float64(other.height.gradient.Sub(ground.gradient).Length()*(thickening+2)), spacing))
	}
	cast := func(low, high, thickness float64) {
		var scratch [2][maxCorners]geom.Vec
		part := ring
		if least < low {
			part = clipSolid(scratch[0][:0], part, linear{ground.gradient.Scale(-1), -ground.offset - low}, 1)
		}
		if most > high {
			part = clipSolid(scratch[1][:0], part, linear{ground.gradient, ground.offset + high}, -1)
		}
		f.shadows.add(part, thickness)
	}
	if most > step {
		cast(step, head, thickening)
	}
	if isFloor && least < step && depth > grazing {
		cast(surface.Flush, step, 0)
	}
}

// add adds the shadow of a ring in space, grown by a thickness, unless it misses the floor.
func (s *shadows) add(solid []geom.Vec, thickness float64) {
	var scratch [maxCorners]geom.XZ
	ring := scratch[:0]
	for _, v := range solid {
		if p := v.XZ(); len(ring) == 0 || p.Sub(ring[len(ring)-1]).Dot(p.Sub(ring[len(ring)-1])) > onLine*onLine {
			ring = append(ring, p)
		}
	}
	if len(ring) == 0 {
		return
	}
	own := shadow{first: int32(len(s.sides)), box: rectOf(ring).grown(thickness)}
	a, b := farthestPair(ring)
	length, area := b.Sub(a).Length(), doubleArea(ring)
	switch {
	case area > length/4:
		for k, p := range ring {
			if q := ring[(k+1)%len(ring)]; q.Sub(p).Dot(q.Sub(p)) > onLine*onLine {
				s.sides = append(s.sides, leftOf(p, q, thickness))
			}
		}
		if thickness > 0 {
			s.blunt(ring, thickness)
		}
	case thickness == 0:
		return
	default: // an upright face: a line, or a point
		along := geom.XZ{X: 1, Z: 0}
		if length > onLine {
			along = b.Sub(a).Scale(1 / length)
		}
		for _, outward := range [4]geom.XZ{along.Left(), along.Left().Scale(-1), along, along.Scale(-1)} {
			s.cutOff(ring, outward, thickness)
		}
		own.box = own.box.grown(float64(thickness / 2))
	}
	own.end, own.size = int32(len(s.sides)), area+float64(4*thickness*length)
	if slices.ContainsFunc(s.sides[own.first:], func(side linear) bool { return misses(s.onto, side) }) {
		s.sides = s.sides[:own.first]
		return
	}
	s.all = append(s.all, own)
	s.total = s.total || own.box.holds(rectOf(s.onto)) && !slices.ContainsFunc(s.sides[own.first:], func(side linear) bool {
		least, _ := span(s.onto, side)
		return least <= 2*grazing
	})
}

// grazing is how far a shadow may reach into a ring and be passed over. A weld would close so thin a cut.
const grazing = 0.5

func misses(ring []geom.XZ, side linear) bool {
	for _, v := range ring {
		if side.at(v) > grazing {
			return false
		}
	}
	return true
}

func farthestPair(ring []geom.XZ) (a, b geom.XZ) {
	a, b = ring[0], ring[0]
	for i, p := range ring {
		for _, q := range ring[:i] {
			if p.Sub(q).Dot(p.Sub(q)) > a.Sub(b).Dot(a.Sub(b)) {
				a, b = q, p
			}
		}
	}
	return a, b
}

// blunt cuts off each corner that is sharper than a right angle, which would otherwise grow a long way.
func (s *shadows) blunt(ring []geom.XZ, thickness float64) {
	for k, p := range ring {
		in, out := p.Sub(ring[(k+len(ring)-1)%len(ring)]), ring[(k+1)%len(ring)].Sub(p)
		if in.Dot(out) < -0.01*float64(in.Length()*out.Length()) {
			tip := in.Scale(1 / in.Length()).Sub(out.Scale(1 / out.Length()))
			s.cutOff(ring, tip.Scale(1/tip.Length()), thickness)
		}
	}
}

// cutOff adds the side that faces a direction, at a thickness from the ring.
func (s *shadows) cutOff(ring []geom.XZ, outward geom.XZ, thickness float64) {
	_, most := span(ring, linear{gradient: outward})
	s.sides = append(s.sides, linear{outward.Scale(-1), most + thickness})
}

// subtract adds the parts of a ring that are in none of the listed shadows.
func (f *floors) subtract(ring []geom.XZ, list []int32) {
	// With many shadows, the lines of the first would cut the rest into long slivers.
	const crowd, leastHalf = 12, 16
	s, box := &f.shadows, rectOf(ring)
	defer func(rings, lists int) { f.rings, s.lists = f.rings[:rings], s.lists[:lists] }(len(f.rings), len(s.lists))
	start := len(s.lists)
	for _, i := range list {
		if s.all[i].box.meets(box) {
			s.lists = append(s.lists, i)
		}
	}
	list = s.lists[start:len(s.lists):len(s.lists)]
	for size := box.high.Sub(box.low); len(list) > 0; list = list[1:] {
		first := &s.all[list[0]]
		if len(list) > crowd && max(size.X, size.Z) > leastHalf && 8*first.size < doubleArea(ring) {
			middle := box.low.Add(size.Scale(0.5)).Round().XZ()
			half := linear{geom.XZ{X: 1, Z: 0}, -middle.X}
			if size.Z > size.X {
				half = linear{geom.XZ{X: 0, Z: 1}, -middle.Z}
			}
			upper, lower := f.rings.split(ring, half)
			f.subtract(upper, list)
			f.subtract(lower, list)
			return
		}
		sides, inside := s.sides[first.first:first.end], ring
		for _, side := range sides {
			if misses(inside, side) {
				inside = nil
				break
			}
			inside = f.rings.clip(inside, side)
		}
		if inside == nil {
			continue
		}
		for _, side := range sides {
			if least, _ := span(inside, side); least > 2*onLine { // it does not bound the common part
				continue
			}
			var outside []geom.XZ
			if ring, outside = f.rings.split(ring, side); outside != nil {
				f.subtract(outside, list[1:])
			}
			if ring == nil {
				break
			}
		}
		return
	}
	f.addJudged(ring)
}
