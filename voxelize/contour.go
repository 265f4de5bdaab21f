package voxelize

import (
	"slices"

	"navwatch/internal/bake/polygonize"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/voxelize/internal/kernel"
)

// contourTracer turns regions into contours and heights for polygonize.
type contourTracer struct {
	*regions
	region polygonize.Region
	ground regionGround
	seam   seam
	// flanks has, for each segment, its point on the PlusX and on the MinusX border, if it reaches them.
	flanks [][2]seamPoint
	// traced has, for each segment, whether a contour has left from its PlusX and its MinusX end.
	traced [][2]bool
}

// start prepares for the regions of a tile.
func (t *contourTracer) start(s *regions, e *eroder) {
	l := s.floorGraph
	t.regions, t.ground.regions, t.ground.eroder = s, s, e
	t.flanks, t.traced = scratch.Extend(t.flanks, len(s.segments)), scratch.Zeroed(t.traced, len(s.segments))
	for i := range s.segments {
		for end, n := range [2]int32{s.segments[i].last, s.segments[i].first} {
			if l.atBorder(n, geom.Side(2*end)) && l.free(n) && !t.free(l.link(n, geom.MinusZ)) {
				t.profileFlank(n, end)
			}
		}
	}
}

// profileFlank simplifies a stretch of the PlusX or MinusX border as a whole, since cuts that the tile beyond knows
// nothing of may share it out among several regions.
func (t *contourTracer) profileFlank(first int32, end int) {
	s := &t.seam
	s.collect(t.passages, first, geom.PlusZ)
	s.simplify(t.floorGraph, true)
	stretch := 0
	for i := range int32(len(s.points)) {
		if i > s.keptAt[stretch+1] {
			stretch++
		}
		if n, at := s.nodes[i], s.points[i]; at.Z == t.center(t.places[n].z) {
			at.Y = polygonize.HeightBetween(s.kept[stretch], s.kept[stretch+1], at)
			t.flanks[t.floors.Segment[n]][end] = seamPoint{at, s.roles[i]}
		}
	}
}

// trace returns a region's contour and its ground, which are valid until the next call.
func (t *contourTracer) trace(region int32) (*polygonize.Region, polygonize.Ground) {
	t.region.Contour, t.region.LoopEnds = t.region.Contour[:0], t.region.LoopEnds[:0]
	for _, i := range t.segmentsOf(region) {
		for end, n := range [2]int32{t.segments[i].last, t.segments[i].first} {
			if side := geom.Side(2 * end); !t.traced[i][end] && !t.segments[i].betweenRows() && t.regionBeside(i, onward(side)) == region {
				t.traceLoop(n, side, region)
			}
		}
	}
	if len(t.region.Contour) == 0 { // it is a passage that crosses no row
		t.traceLoop(t.segments[t.segmentsOf(region)[0]].first, geom.PlusZ, region)
	}
	t.region.Level = t.isLevel(region)
	t.ground.set(region, t.region.Level)
	return &t.region, &t.ground
}

// onward returns the direction in which a contour runs where the ground ends on the given side.
func onward(side geom.Side) geom.Side { return (side + 3) & 3 }

// traceLoop walks once round a contour with the ground on its left. A position is a node and a side towards which
// its ground, or the opening on that link, ends. Each step crosses one lattice square.
func (t *contourTracer) traceLoop(start int32, startSide geom.Side, region int32) {
	loopStart := len(t.region.Contour)
	for n, side := start, startSide; ; {
		if side&1 == 0 {
			segment := t.passages.segmentOn(n, side)
			if t.regionBeside(segment, onward(side)) != region {
				n, side = t.followSeam(segment, side), side.Opposite()
				if n == start && side == startSide {
					break
				}
				t.addEnd(n, side, true)
			} else {
				t.addEnd(n, side, t.regionBeside(segment, onward(side).Opposite()) != region)
			}
			t.traced[segment][side/2] = true
		} else {
			t.addCrossing(n, side)
		}
		n, side = t.step(n, side)
		if n == start && side == startSide {
			break
		}
	}
	t.finishLoop(loopStart)
}

func (t *contourTracer) step(n int32, side geom.Side) (int32, geom.Side) {
	if t.passages.corners.has(n) && t.passages.joins(n, side, onward(side)) {
		return t.stepInPassage(n, side)
	}
	ahead := t.link(n, onward(side))
	if !t.free(ahead) {
		return n, onward(side)
	}
	if diagonal := t.link(ahead, side); t.free(diagonal) {
		return diagonal, onward(side).Opposite()
	}
	return ahead, side
}

// stepInPassage goes round a joining square to the next ground on its sides. If there is only the opening that it came
// by, it adds a point in the square, so that the strip has some area.
func (t *contourTracer) stepInPassage(n int32, side geom.Side) (int32, geom.Side) {
	beyond, ahead := t.link(n, side), t.link(n, onward(side))
	hasGround := func(n int32, side geom.Side) bool { return t.passages.segmentOn(n, side) != kernel.NoSegment }
	switch diagonal := t.link(ahead, side); {
	case hasGround(diagonal, onward(side).Opposite()):
		return diagonal, onward(side).Opposite()
	case hasGround(ahead, side):
		return ahead, side
	case hasGround(n, onward(side)):
		return n, onward(side)
	case !t.atBorder(n, onward(side)):
		from, _ := t.passages.crossing(n, side)
		to, _ := t.passages.crossing(beyond, side.Opposite())
		dx, dz := onward(side).Step()
		tip := geom.Point{X: (from.X+to.X)/2 + dx*nearestCrossing, Z: (from.Z+to.Z)/2 + dz*nearestCrossing}
		tip.Y, _ = t.HeightAt(n, tip.X, tip.Z)
		t.add(tip, n, polygonize.Wall, isCorner)
	}
	return beyond, side.Opposite()
}

func (t *contourTracer) addCrossing(n int32, side geom.Side) {
	at, narrow := t.passages.crossing(n, side)
	t.region.Contour = append(t.region.Contour, polygonize.ContourPoint{})
	p := &t.region.Contour[len(t.region.Contour)-1] // a literal would stall when it is copied from the stack
	p.At, p.Anchor, p.Edge, p.Narrow = at, n, polygonize.Wall, narrow
}

// addEnd adds the PlusX or MinusX end of a segment. If a seam ends there, it is a corner whatever the flank needs.
func (t *contourTracer) addEnd(n int32, side geom.Side, endsSeam bool) {
	if !t.atBorder(n, side) {
		t.addCrossing(n, side)
		return
	}
	point := t.flanks[t.floors.Segment[n]][side/2]
	if endsSeam {
		point.role = isCorner
	}
	t.add(point.at, n, polygonize.Border, point.role)
}

// followSeam adds a segment that is a cut or a border, from its end on the given side up to but not including the
// other end, whose node it returns.
func (t *contourTracer) followSeam(segment int32, from geom.Side) int32 {
	s, own := &t.seam, &t.segments[segment]
	s.collect(t.passages, own.first, geom.PlusX)
	last := len(s.points) - 1
	if t.atBorder(own.first, geom.MinusX) {
		s.points[0] = t.flanks[segment][1].at
	}
	if t.atBorder(own.last, geom.PlusX) {
		s.points[last] = t.flanks[segment][0].at
	}
	kind := polygonize.Cut
	if t.regionBeside(segment, onward(from)) == noRegion {
		kind = polygonize.Border
	}
	s.simplify(t.floorGraph, kind == polygonize.Border)
	if from == geom.PlusX {
		slices.Reverse(s.nodes)
		slices.Reverse(s.points)
		slices.Reverse(s.roles)
	}
	for i := range last {
		t.add(s.points[i], s.nodes[i], kind, s.roles[i])
	}
	return s.nodes[last]
}

func (t *contourTracer) add(at geom.Point, n int32, kind polygonize.EdgeKind, role seamRole) {
	if role != unneeded {
		t.region.Contour = append(t.region.Contour, polygonize.ContourPoint{At: at, Anchor: n, Edge: kind, HeightOnly: role == givesHeight})
	}
}

// finishLoop marks the edges by which the contour joins the PlusX or MinusX border, and starts the loop at a corner.
func (t *contourTracer) finishLoop(start int) {
	loop := t.region.Contour[start:]
	for i := range loop {
		if p := &loop[i]; (p.At.X == 0 || p.At.X == t.TileVoxels*geom.Voxel) && p.At.X == loop[(i+1)%len(loop)].At.X {
			p.Edge = polygonize.Border
		}
	}
	if first := slices.IndexFunc(loop, func(p polygonize.ContourPoint) bool { return !p.HeightOnly }); first > 0 {
		t.region.Contour = slices.Delete(append(t.region.Contour, loop[:first]...), start, start+first)
	}
	t.region.LoopEnds = append(t.region.LoopEnds, int32(len(t.region.Contour)))
}

// isLevel reports whether all of a region is within the height tolerance.
func (t *contourTracer) isLevel(region int32) bool {
	heights, tolerance := nowhere, heightTolerance(t.Settings)
	for _, i := range t.segmentsOf(region) {
		if heights = heights.with(t.segments[i].heights.low).with(t.segments[i].heights.high); heights.high-heights.low > tolerance {
			return false
		}
	}
	for i := range t.region.Contour {
		heights = heights.with(t.region.Contour[i].At.Y)
	}
	return heights.high-heights.low <= tolerance
}
