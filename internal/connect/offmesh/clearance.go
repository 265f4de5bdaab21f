package offmesh

import (
	"math"
	"slices"

	"navwatch/internal/bake/areas"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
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
	radius := float64(max(1, s.Radius-geom.Voxel/8))
	low, high := from[1]+s.foot(), to[1]+float64(s.Height-1)
	for _, f := range o.near(boxAround(from, to, radius, low, high), anyFace) {
		// On a slope the ground at the agent's rim is higher than under its center.
		box := f.box
		box.Min[1], box.Max[1] = low+float64(f.slope*radius), high
		if comesNear(o.within(f, box), flat(from), flat(to), radius) {
			return false
		}
	}
	return true
}

// forbids reports whether the agent's middle passes through a blocked volume.
func (o *obstacles) forbids(from, to geom.Vec) bool {
	waist, steps := geom.Vec{0, float64(o.settings.Height / 2), 0}, math.Ceil(to.Sub(from).Length()/(geom.Voxel/2))+1
	for coord := range o.settings.grid.TilesUnder(boxAround(from, to, 0, 0, 0)) {
		c := o.column(coord)
		for i := 0.0; i <= steps && len(c.blocked)+len(c.blockedMeshes) > 0; i++ {
			if c.blocks(from.Lerp(to, i/steps).Add(waist), o.settings.grid.TileUnits()) {
				return true
			}
		}
	}
	return false
}

// blocks reports whether a point is in one of the blocked volumes of a column with some side.
func (c *column) blocks(p geom.Vec, side int32) bool {
	if slices.ContainsFunc(c.blocked, func(shape geom.Shape) bool { return shape.Holds(p, 0) }) {
		return true
	}
	local := p.Sub(c.corner).Round()
	return min(local.X, local.Z) >= 0 && max(local.X, local.Z) <= side &&
		slices.ContainsFunc(c.blockedMeshes, func(v tile.MeshVolume) bool { return areas.Encloses(&v, local) })
}

// within returns the convex part of a face that is in a box. It lasts until the next call.
func (o *obstacles) within(f *face, box geom.Box) []geom.Vec {
	o.part = append(o.part[:0], f.corners[:]...)
	for axis := range 3 {
		o.half = geom.ClipAxis(o.half[:0], o.part, axis, box.Min[axis], 1)
		o.part = geom.ClipAxis(o.part[:0], o.half, axis, box.Max[axis], -1)
	}
	return o.part
}

// comesNear reports whether a convex polygon comes closer in XZ to a segment than a radius.
func comesNear(polygon []geom.Vec, from, to geom.Vec, radius float64) bool {
	var left, right bool
	for i := range polygon {
		a, b := flat(polygon[i]), flat(polygon[(i+1)%len(polygon)])
		sideFrom, sideTo := leftOf(a, b, from), leftOf(a, b, to)
		crosses := float64(sideFrom*sideTo) < 0 && float64(leftOf(from, to, a)*leftOf(from, to, b)) < 0
		if crosses || min(geom.DistanceXZ(a, nearestOn(from, to, a)), geom.DistanceXZ(from, nearestOn(a, b, from)), geom.DistanceXZ(to, nearestOn(a, b, to))) < radius {
			return true
		}
		// An edge that cutting has left very short has no reliable direction.
		if geom.DistanceXZ(a, b) > 1e-3 {
			left, right = left || sideFrom >= 0, right || sideFrom <= 0
		}
	}
	return left != right // the segment is wholly inside
}
