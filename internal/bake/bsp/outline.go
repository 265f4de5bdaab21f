package bsp

import (
	"math"

	"navwatch/internal/bake/csg"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// nearbyTriangle is a triangle that is near the padded tile.
type nearbyTriangle struct {
	*tile.Triangle
	// corners start with the least, and are counter-clockwise from above.
	corners [3]geom.Point
	box     geom.GridBox
	// turn is twice the area in XZ.
	turn int64
	// mayBeFloor is set if the triangle is walkable or may be part of a step.
	mayBeFloor bool
	// tipMayBeStep is set instead if it is too large for a step, but for where it narrows between other faces.
	tipMayBeStep bool
	// free marks the edges, by their first corners, beyond which no other such triangle goes on.
	free [3]bool
}

// freeEdge is the part of a free edge that is near the zone. Its face is on its left.
type freeEdge struct {
	from, to geom.Vec
	// along and outward are unit vectors.
	along, outward geom.XZ
	length         float64
	// mayBeRiser is set if the face is floor without judging, or so thin that a weld would close its place.
	mayBeRiser bool
}

// listNearby finds the triangles that meet a box, and their free edges.
func (f *floors) listNearby(input *tile.Input, box rect) {
	f.nearby, f.owners = f.nearby[:0], f.owners[:0]
	f.sharedSides.reset(3 * len(input.Triangles))
	low, high := box.low.Round(), box.high.Round()
	for i := range input.Triangles {
		t := &input.Triangles[i]
		own := nearbyTriangle{Triangle: t, box: geom.Nowhere.With(t.V[0]).With(t.V[1]).With(t.V[2])}
		if own.box.Max.X < low.X || own.box.Min.X > high.X || own.box.Max.Z < low.Z || own.box.Min.Z > high.Z {
			continue
		}
		p, q, r := csg.LeastFirst(t.V[0], t.V[1], t.V[2])
		turn := geom.Turn(p, q, r)
		if turn < 0 {
			q, r = r, q
		}
		own.corners, own.turn = [3]geom.Point{p, q, r}, geom.Abs(turn)
		// The underside of a solid is never stood on, but a face of a two-sided source may point down.
		mayFaceUp := turn > 0 || turn < 0 && t.Flags&tile.Closed == 0
		own.mayBeFloor = turn != 0 && t.Flags&tile.Walkable != 0
		if !own.mayBeFloor && mayFaceUp && t.Flags&tile.Obstacle == 0 {
			own.mayBeFloor, own.tipMayBeStep = f.mayBeStep(&own)
		}
		for k := 0; k < 3 && own.mayBeFloor; k++ {
			f.sharedSides.add(side{own.corners[k], own.corners[(k+1)%3]})
		}
		if own.mayBeFloor {
			f.owners = append(f.owners, int32(len(f.nearby)))
		}
		f.nearby = append(f.nearby, own)
	}
	for i := range f.nearby {
		for k, own := 0, &f.nearby[i]; k < 3 && own.mayBeFloor; k++ {
			own.free[k] = !f.sharedSides.has(side{own.corners[(k+1)%3], own.corners[k]})
		}
	}
}

// neighbor returns the triangle beyond an edge that is not free, or nil if there are several.
func (f *floors) neighbor(t *nearbyTriangle, edge int) *nearbyTriangle {
	number := *f.sharedSides.slot(side{t.corners[(edge+1)%3], t.corners[edge]})
	if number < 0 {
		return nil
	}
	return &f.nearby[f.owners[(number-1)/3]]
}

// mayBeStep rules out the faces that are not walkable and are level or upright. Of one that is too wide or high for a step,
// only a tip may be part of one.
func (f *floors) mayBeStep(t *nearbyTriangle) (whole, onlyTip bool) {
	// Rounding may have brought a narrow face within the slope limit. One that is further within it is an obstacle.
	const rounding = 2
	// A face this steep that fits in a gap is bridged. As a floor, its plane would pass through its neighbors.
	const upright = 32
	origin := t.corners[0]
	u, v := t.corners[1].Vec().Sub(origin.Vec()), t.corners[2].Vec().Sub(origin.Vec())
	gradient := gradientOf(u, v, float64(t.turn))
	steepness := gradient.Length()
	if steepness == 0 {
		return false, false
	}
	level := gradient.Left()
	length := max(0, level.Dot(u.XZ()), level.Dot(v.XZ())) - min(0, level.Dot(u.XZ()), level.Dot(v.XZ()))
	width, gap, limit := float64(t.turn)/length, float64(surface.WidestGap(&f.Settings)), f.steepestSlope()
	if (limit-steepness)*width >= rounding*(1+limit) {
		return false, false
	}
	rise := width * steepness
	if width <= gap {
		return rise <= surface.HighestStep(&f.Settings) && steepness < upright, false
	}
	whole = f.fitsStep(width, rise)
	return whole, !whole && steepness < upright
}

// fitsStep takes the size of a steep face up its slope. One face may lead from the bottom of a gutter to the top of a kerb.
func (f *floors) fitsStep(width, rise float64) bool {
	return rise <= 2*surface.HighestStep(&f.Settings) && width <= f.widestStep()
}

// addFreeEdges adds the parts of a triangle's free edges that are in a box. The ring is the whole triangle's.
func (f *floors) addFreeEdges(t *nearbyTriangle, ring []geom.Vec, box rect) {
	for k, free := range t.free {
		if !free {
			continue
		}
		from, to, part := ring[k], ring[(k+1)%3], geom.Stretch{Last: 1}
		for _, side := range box.sides() {
			part.Keep(side.at(from.XZ()), side.at(to.XZ()))
		}
		way := to.XZ().Sub(from.XZ())
		whole := way.Length()
		if length := (part.Last - part.First) * whole; length > onLine {
			along := way.Scale(1 / whole)
			f.freeEdges = append(f.freeEdges, freeEdge{
				from: from.Lerp(to, part.First), to: from.Lerp(to, part.Last), length: length,
				along: along, outward: geom.XZ{X: -along.Z, Z: along.X},
				mayBeRiser: t.Flags&tile.Walkable != 0 || float64(t.turn) <= 2*surface.Crack*whole,
			})
		}
	}
}

func (f *floors) fileFreeEdges(box rect) {
	length := 0.0
	for i := range f.freeEdges {
		length += math.Floor(f.freeEdges[i].length)
	}
	// The tree is for long edges, several to a voxel.
	if f.edgeTree.reset(); length*geom.Voxel > 4*box.area() && length > 2*geom.Voxel*float64(len(f.freeEdges)) {
		for i := range f.freeEdges {
			f.edgeTree.add(i, f.freeEdges[i].from, f.freeEdges[i].to)
		}
		f.edgeTree.finish()
		return
	}
	f.nearEdges.reset(box, len(f.freeEdges))
	for i := range f.freeEdges {
		e := &f.freeEdges[i]
		f.nearEdges.alongLine(e.from.XZ(), e.to.XZ(), 0, func(first, last int32) { f.nearEdges.file(i, first, last) })
	}
	f.nearEdges.finish()
}

// edgesNear calls visit with lists of the free edges that may be within some distance of a segment.
func (f *floors) edgesNear(from, to geom.XZ, distance float64, visit func(listed []int32)) {
	if f.edgeTree.inUse() {
		f.edgeTree.search([]geom.XZ{from, to}, distance, visit)
		return
	}
	f.nearEdges.alongLine(from, to, distance, func(first, last int32) { visit(f.nearEdges.in(first, last)) })
}

// at returns the edge's point at a distance from its start.
func (e *freeEdge) at(distance float64) geom.Vec {
	return e.from.Lerp(e.to, min(max(distance/e.length, 0), 1))
}
