package offmesh

import (
	"math"

	"navwatch/internal/base/geom"
)

// allows reports whether the agent can go level from one point to above another, at the height of the higher, and
// straight down at the lower.
func (o *obstacles) allows(from, to geom.Vec) bool {
	if from[1] < to[1] {
		from, to = to, from
	}
	over := geom.Vec{to[0], from[1], to[2]}
	return o.fits(from, over) && o.fits(to, over) && !o.forbids(from, over) && !o.forbids(to, over)
}

// fits reports whether the agent's cylinder touches nothing on a move that is level or straight up.
func (o *obstacles) fits(from, to geom.Vec) bool {
	s := o.settings
	// The mesh itself may come this much nearer to a wall than the radius.
	radius := float64(max(1, s.radius-geom.Voxel/8))
	low, high := from[1]+s.foot(), to[1]+float64(s.height-1)
	for _, f := range o.near(boxAround(from, to, radius, low, high)) {
		// On a slope the ground at the agent's rim is higher than under its centre.
		box := f.box
		box.Min[1], box.Max[1] = low+float64(f.slope*radius), high
		if part := f.within(box); part.near(plan(from), plan(to), radius) {
			return false
		}
	}
	return true
}

// forbids reports whether the agent's middle passes through a blocked volume.
func (o *obstacles) forbids(from, to geom.Vec) bool {
	waist, steps := geom.Vec{0, float64(o.settings.height / 2), 0}, math.Ceil(to.Sub(from).Length()/(geom.Voxel/2))+1
	for coord := range tilesUnder(boxAround(from, to, 0, 0, 0), o.settings.grid) {
		for _, shape := range o.column(coord).blocked {
			for i := 0.0; i <= steps; i++ {
				if shape.Holds(between(from, to, i/steps).Add(waist), 0) {
					return true
				}
			}
		}
	}
	return false
}

// shard is a convex part of a face. Each of a box's six sides adds a corner at most, and rounding has room to spare.
type shard struct {
	corners [16]geom.Vec
	count   int
}

func (f *face) within(box geom.Box) (s shard) {
	s.count = copy(s.corners[:], f.corners[:])
	for axis := range 3 {
		s.keep(axis, box.Min[axis], 1)
		s.keep(axis, box.Max[axis], -1)
	}
	return s
}

// keep cuts away what is below a limit on an axis, or above it if the sign is negative.
func (s *shard) keep(axis int, limit, sign float64) {
	whole := *s
	s.count = 0
	add := func(v geom.Vec) {
		if s.count < len(s.corners) {
			s.corners[s.count], s.count = v, s.count+1
		}
	}
	for i, a := range whole.corners[:whole.count] {
		b := whole.corners[(i+1)%whole.count]
		inA, inB := float64(sign*(a[axis]-limit)), float64(sign*(b[axis]-limit))
		if inA >= 0 {
			add(a)
		}
		if inA > 0 && inB < 0 || inA < 0 && inB > 0 {
			cut := between(a, b, inA/(inA-inB))
			cut[axis] = limit
			add(cut)
		}
	}
}

// near reports whether the shard comes closer in plan to a segment than a radius.
func (s *shard) near(from, to geom.Vec, radius float64) bool {
	var left, right bool
	for i := range s.count {
		a, b := plan(s.corners[i]), plan(s.corners[(i+1)%s.count])
		sideFrom, sideTo := leftOf(b.Sub(a), from.Sub(a)), leftOf(b.Sub(a), to.Sub(a))
		crosses := float64(sideFrom*sideTo) < 0 && float64(leftOf(to.Sub(from), a.Sub(from))*leftOf(to.Sub(from), b.Sub(from))) < 0
		if crosses || min(distance(a, nearestOn(from, to, a)), distance(from, nearestOn(a, b, from)), distance(to, nearestOn(a, b, to))) < radius {
			return true
		}
		// An edge that cutting has left a hair long has no direction to speak of.
		if distance(a, b) > 1e-3 {
			left, right = left || sideFrom >= 0, right || sideFrom <= 0
		}
	}
	return left != right // the segment is wholly inside
}
