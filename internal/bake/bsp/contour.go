package bsp

import (
	"slices"

	"navwatch/internal/bake/polygonize"
	"navwatch/internal/base/geom"
)

// contourTracer turns regions into contours for polygonize.
type contourTracer struct {
	*regions
	ground *ground
	// profiles holds the profile of each rim on the tile's border.
	profiles map[rim]*profile
	region   polygonize.Region
}

// profile is the ground along one stretch of the border, from wall to wall. The tile beyond knows nothing of the cuts
// that may share it out among regions, so it is simplified as a whole, and from the same samples.
type profile struct {
	// points are ascending along the border. The points that corners lists must be polygons' corners.
	points  []geom.Point
	corners []int32
	along   func(geom.Point) int32
}

func newTracer(s *regions, g *ground) *contourTracer {
	t := &contourTracer{regions: s, ground: g, profiles: map[rim]*profile{}}
	var rims []rim
	follows := map[rim]bool{}
	for n := range int32(len(s.nodes)) {
		for _, e := range s.sides(n) {
			if s.nodes[n].region != removed && s.onBorder(e) {
				next, _ := t.alongBorder(rim{e, n})
				rims, follows[next] = append(rims, rim{e, n}), true
			}
		}
	}
	for _, r := range rims {
		if !follows[r] {
			t.addProfile(r)
		}
	}
	return t
}

// alongBorder returns the rim that goes straight on from a rim on the border, in any region, or else none.
func (t *contourTracer) alongBorder(r rim) (rim, bool) {
	m, first := &t.mesh, r.edge
	r = t.nextRim(r, t.freeAcross)
	if geom.Turn(m.Start(first), m.Start(r.edge), m.End(r.edge)) != 0 {
		return rim{floor: none}, false
	}
	return r, true
}

func (t *contourTracer) addProfile(first rim) {
	m, p := &t.mesh, &profile{along: geom.PlusZ.Along}
	if m.Start(first.edge).X == m.End(first.edge).X {
		p.along = geom.PlusX.Along
	}
	var samples []geom.Point
	add := func(at geom.Point, n int32) {
		at.Y = t.ground.height(at.X, at.Z, t.nodes[n].band)
		samples = append(samples, at)
	}
	last := first
	add(m.Start(first.edge), first.floor)
	for r, more := first, true; more; r, more = t.alongBorder(r) {
		at, to := m.Start(r.edge), m.End(r.edge)
		dx, dz := min(max(to.X-at.X, -1), 1), min(max(to.Z-at.Z, -1), 1)
		for length := geom.Abs(p.along(to) - p.along(at)); ; {
			stride := spacing - ((dx+dz)*p.along(at)%spacing+spacing)%spacing
			length -= stride
			if length < 0 {
				break
			}
			at.X, at.Z = at.X+dx*stride, at.Z+dz*stride
			add(at, r.floor)
		}
		t.profiles[r], last = p, r
	}
	add(m.End(last.edge), last.floor)
	samples = slices.CompactFunc(samples, func(a, b geom.Point) bool { return p.along(a) == p.along(b) })
	if p.along(samples[0]) > p.along(samples[1]) {
		slices.Reverse(samples)
	}
	p.points = simplified(samples)
	// Detour sees only the polygons' edges, and links two that come within twice the step.
	p.corners = polygonize.AppendProfile(nil, p.points, 0, int32(len(p.points)-1), max(t.Step, geom.Voxel/2))
}

// simplified returns the points of a profile. Rounding may put an end a unit or two from where the tile beyond has it,
// so the ends have no say in which samples are kept.
func simplified(samples []geom.Point) []geom.Point {
	const rounding = 1
	kept := func(points []geom.Point, tolerance int32) []geom.Point {
		fewer := []geom.Point{points[0]}
		for _, i := range polygonize.AppendProfile(nil, points, 0, int32(len(points)-1), tolerance) {
			fewer = append(fewer, points[i])
		}
		return append(fewer, points[len(points)-1])
	}
	if last := len(samples) - 1; last > 2 {
		samples = slices.Concat(samples[:1], kept(samples[1:last], heightTolerance-rounding), samples[last:])
	}
	return kept(samples, rounding)
}

func (p *profile) heightAt(at geom.Point) int32 {
	i := 1
	for p.along(p.points[i]) < p.along(at) {
		i++
	}
	return polygonize.HeightBetween(p.points[i-1], p.points[i], at)
}

// traceAll is a [polygonize.Regions].
func (t *contourTracer) traceAll(yield func(*polygonize.Region, polygonize.Ground) bool) {
	for region := range t.count() {
		if !yield(t.trace(region), t.ground) {
			return
		}
	}
}

// trace returns a region's contour, which is valid until the next call, and turns the ground to that region.
func (t *contourTracer) trace(region int32) *polygonize.Region {
	t.region.Contour, t.region.LoopEnds = t.region.Contour[:0], t.region.LoopEnds[:0]
	seen := map[rim]bool{}
	var loop []rim
	for _, n := range t.members[region] {
		for _, e := range t.sides(n) {
			if t.inRegion(e, n) != none || seen[rim{e, n}] {
				continue
			}
			loop = loop[:0]
			for r := (rim{e, n}); !seen[r]; r = t.nextRim(r, t.inRegion) {
				seen[r], loop = true, append(loop, r)
			}
			t.addLoop(loop)
		}
	}
	t.region.Level = t.ground.set(region, t.region.Contour)
	return &t.region
}

func (t *contourTracer) addLoop(loop []rim) {
	goesOn := func(i int) bool { // along the same stretch of the border
		p := t.profiles[loop[i]]
		return p != nil && p == t.profiles[loop[(i+len(loop)-1)%len(loop)]]
	}
	start := 0
	for goesOn(start) {
		start++
	}
	loop = slices.Concat(loop[start:], loop[:start])
	for i, r := range loop {
		if goesOn(i) {
			continue
		}
		point := polygonize.ContourPoint{At: t.mesh.Start(r.edge), Anchor: r.floor}
		point.At.Y = t.cornerHeight(r)
		p := t.profiles[r]
		if p != nil {
			point.Edge = polygonize.Border
		} else if t.freeAcross(r.edge, r.floor) != none {
			point.Edge = polygonize.Cut
		}
		t.region.Contour = append(t.region.Contour, point)
		if p != nil {
			t.addBorder(p, loop[i:], goesOn, i)
		}
	}
	t.region.LoopEnds = append(t.region.LoopEnds, int32(len(t.region.Contour)))
}

// addBorder adds the profile's points that are inside the run of rims with which a part of a loop starts.
func (t *contourTracer) addBorder(p *profile, rims []rim, goesOn func(int) bool, offset int) {
	count := 1
	for count < len(rims) && goesOn(offset+count) {
		count++
	}
	from, to := p.along(t.mesh.Start(rims[0].edge)), p.along(t.mesh.End(rims[count-1].edge))
	for k := range int32(len(p.points)) {
		if from > to {
			k = int32(len(p.points)) - 1 - k
		}
		at := p.along(p.points[k])
		if at <= min(from, to) || at >= max(from, to) {
			continue
		}
		for geom.Abs(p.along(t.mesh.End(rims[0].edge))-from) < geom.Abs(at-from) {
			rims = rims[1:]
		}
		t.region.Contour = append(t.region.Contour, polygonize.ContourPoint{
			At: p.points[k], Anchor: rims[0].floor, Edge: polygonize.Border, HeightOnly: !slices.Contains(p.corners, k),
		})
	}
}

// cornerHeight returns the height at a rim's start, which must be the same for every region there. On the border it is the
// profile's.
func (t *contourTracer) cornerHeight(r rim) int32 {
	m, at, highest := &t.mesh, t.mesh.Start(r.edge), t.nodes[r.floor].band
	for _, clockwise := range [2]bool{true, false} {
		for s := r; ; {
			side := s.edge
			highest = max(highest, t.nodes[s.floor].band)
			if !clockwise {
				side = m.Prev(side)
			}
			if p := t.profiles[rim{side, s.floor}]; p != nil {
				return p.heightAt(at)
			}
			s = (rim{side.Twin(), t.freeAcross(side, s.floor)})
			if clockwise {
				s.edge = m.Next(s.edge)
			}
			if s.floor == none || s == r {
				break
			}
		}
	}
	return t.ground.innerHeight(at.X, at.Z, highest)
}
