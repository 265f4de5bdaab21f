package bsp

import (
	"math"
	"slices"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Two kinds of fragment are in doubt: those of steep faces, which are floor only as part of a step, and narrow ones
// under a riser, which may be trim. Each is judged by sections through it, at most a stride apart.

// verdict says what becomes of a part of a fragment.
type verdict struct {
	isFloor bool
	// lift moves it to the level of the foothold beside it.
	lift float64
}

// liftedPart is a ring of the floor in hand that waits for the shadows at its new level.
type liftedPart struct {
	ring []geom.XZ
	lift float64
}

// standsOnFloor reports whether a floor goes on under a ring of a steep face, within a step, as under a stone. The agent
// then walks on that floor, and the face needs no judging.
func (f *floors) standsOnFloor(own *face, ring []geom.XZ) bool {
	lacksFloor := func(at geom.XZ) bool {
		y := own.height.at(at)
		return !f.hasFloorUnder([]geom.Vec{{at.X, 0, at.Z}}, y-surface.HighestStep(&f.Settings), y+surface.HighestStep(&f.Settings))
	}
	return !lacksFloor(middleOf(ring)) && !slices.ContainsFunc(ring, lacksFloor)
}

// fallsAway reports whether there is nothing to step down to from a short ring of a steep face, as on a rock or in a
// treetop. It follows the mesh downhill from face to face, which spares most steep faces their shadows and sections.
func (f *floors) fallsAway(own *face, ring []geom.XZ) bool {
	if box := rectOf(ring); box.high.Sub(box.low).Length() > f.stride() || own.triangle.tipMayBeStep {
		return false
	}
	middle, downhill := middleOf(ring), own.height.gradient.Scale(-1/own.height.gradient.Length())
	y, step := own.height.at(middle), surface.HighestStep(&f.Settings)
	for t, last := own.triangle, (station{}); ; {
		edge, exit, found := f.exitOf(t, middle, downhill)
		if !found || exit.distance <= last.distance || exit.distance > f.widestStep() {
			return false
		}
		if last = exit; t.free[edge] || exit.height < y-2*step {
			end := min(exit.distance+float64(surface.WidestGap(&f.Settings)), f.sectionReach())
			return !f.floorProbe.crosses(f.corner, middle, downhill, station{0, y - step}, station{end, y + 2*step})
		}
		if t = f.neighbor(t, edge); t == nil || t.Flags&tile.Walkable != 0 {
			return false
		}
	}
}

// exitOf returns the edge by which a line through a point of the zone leaves a triangle, and where.
func (f *floors) exitOf(t *nearbyTriangle, at, way geom.XZ) (edge int, exit station, found bool) {
	for k, corner := range t.corners {
		next := t.corners[(k+1)%3]
		from, to := relative(corner, f.corner).XZ().Sub(at), relative(next, f.corner).XZ().Sub(at)
		if right, left := way.Cross(from), way.Cross(to); right < 0 && left >= 0 {
			start, end := station{way.Dot(from), float64(corner.Y)}, station{way.Dot(to), float64(next.Y)}
			return k, start.towards(end, right/(right-left)), true
		}
	}
	return 0, station{}, false
}

// stride returns how far apart the sections through a fragment are, at most.
func (f *floors) stride() float64 { return max(f.widestStep(), geom.Voxel) }

// addJudged adds the parts of an unshadowed ring of the floor in hand that are a foothold or a step.
func (f *floors) addJudged(ring []geom.XZ) {
	if f.lifting || f.walkable && !f.underRiser {
		f.addFragments(ring)
		return
	}
	a, b := farthestPair(ring)
	length := b.Sub(a).Length()
	if length < onLine || f.walkable && doubleArea(ring) >= length*float64(surface.NarrowestFoothold(&f.Settings))*fullness(ring) {
		f.addFragments(ring)
		return
	}
	interval := f.stride()
	if !f.walkable { // a wedge between two floors is a step only near its tip
		interval /= 4
	}
	way, count := b.Sub(a).Scale(1/length), math.Ceil(length/interval)
	beyond := func(n float64) linear { return linear{way, -way.Dot(a) - float64(n*length)/count} }
	width := doubleArea(ring) / length
	var previous verdict
	for n, rest := 0.0, ring; n < count && rest != nil; n++ {
		var part []geom.XZ
		if rest, part = f.rings.split(rest, beyond(n+1)); part == nil {
			continue
		}
		own := f.judge(part, width)
		if own.isFloor != previous.isFloor || math.Abs(own.lift-previous.lift) > surface.Flush {
			var before []geom.XZ
			if ring, before = f.rings.split(ring, beyond(n)); before != nil {
				f.apply(previous, before)
			}
			previous = own
		}
		if ring == nil {
			return
		}
	}
	f.apply(previous, ring)
}

// fullness bounds twice a convex ring's area, as a multiple of its length times its width.
func fullness(ring []geom.XZ) float64 { return float64(min(len(ring)-2, 2)) }

func middleOf(ring []geom.XZ) (middle geom.XZ) {
	for _, v := range ring {
		middle = middle.Add(v)
	}
	return middle.Scale(1 / float64(len(ring)))
}

func (f *floors) apply(v verdict, ring []geom.XZ) {
	if v.isFloor && v.lift == 0 {
		f.addFragments(ring)
	} else if v.isFloor {
		f.lifted = append(f.lifted, liftedPart{append([]geom.XZ(nil), ring...), v.lift})
	}
}

// judge takes a part of a fragment, and a bound on its width.
func (f *floors) judge(part []geom.XZ, width float64) verdict {
	middle := middleOf(part)
	at := geom.Vec{middle.X, min(max(f.floor.height.at(middle), f.floor.low), f.floor.high), middle.Z}
	if !f.walkable {
		if low, high := span(part, f.floor.height); !f.fitsStep((high-low)/f.floor.height.gradient.Length(), high-low) {
			return verdict{}
		}
		return f.judgeSteep(at)
	}
	if riser := f.riserNear(at, min(width+2*thickening, float64(surface.NarrowestFoothold(&f.Settings)))); riser != nil {
		return f.judgeNarrow(at, riser.outward)
	}
	return verdict{isFloor: true}
}

// riserNear returns the nearest free edge that is nearer to a point than some distance and up to a step above it, or nil.
func (f *floors) riserNear(at geom.Vec, least float64) (riser *freeEdge) {
	f.edgesNear(at.XZ(), at.XZ(), least, func(listed []int32) {
		for _, i := range listed {
			e := &f.freeEdges[i]
			if !e.mayBeRiser || max(e.from[1], e.to[1]) <= f.floor.low+surface.Flush {
				continue
			}
			nearest := e.at(at.XZ().Sub(e.from.XZ()).Dot(e.along))
			if rise := nearest[1] - f.floor.height.at(nearest.XZ()); rise <= surface.Flush || rise > surface.HighestStep(&f.Settings) {
				continue
			}
			distance := nearest.XZ().Sub(at.XZ()).Length()
			if distance < least || distance == least && riser != nil && compareXZ(e.along, riser.along) < 0 {
				riser, least = e, distance
			}
		}
	})
	return riser
}

// judgeNarrow keeps walkable ground unless it would let the agent gain more than a step between footholds. The lowest
// trim on a wall is then lowered to the floor, so that it takes nothing from a passage.
func (f *floors) judgeNarrow(at geom.Vec, way geom.XZ) verdict {
	onFoothold := f.survey(at, way, f.footholdReach()).onFoothold
	// A hairline must share the shadows of the ground below it. Otherwise it narrows the gap that a thickened shadow makes,
	// and rounding decides whether a weld closes that.
	if f.section.treadWidth() <= thickening {
		if lowest, _ := f.section.relief(-thickening, thickening, at[1]); lowest < at[1]-surface.Flush {
			return verdict{true, lowest - at[1]}
		}
	}
	if onFoothold {
		return verdict{isFloor: true}
	}
	s, step := f.survey(at, way, f.sectionReach()), surface.HighestStep(&f.Settings)
	if s.onFoothold || s.highest-s.lowest <= step || f.isStep(&s) {
		return verdict{isFloor: true}
	}
	for _, foothold := range s.footholds {
		if foothold.found && foothold.height <= s.lowest+step && foothold.height <= at[1]+surface.Flush && at[1] <= foothold.height+step {
			return verdict{true, foothold.height - at[1]}
		}
	}
	return verdict{}
}

// judgeSteep looks up and down the face first. Wedges and the ends of a ridge or a gutter are crossed in other directions.
func (f *floors) judgeSteep(at geom.Vec) verdict {
	uphill, step := f.floor.height.gradient.Scale(1/f.floor.height.gradient.Length()), surface.HighestStep(&f.Settings)
	level := uphill.Left()
	onCliff := false
	for i, way := range [4]geom.XZ{uphill, level, uphill.Add(level).Scale(math.Sqrt2 / 2), uphill.Sub(level).Scale(math.Sqrt2 / 2)} {
		s := f.survey(at, way, f.sectionReach())
		// Along a cliff, a line through a few small facets is level, and would pass for a foothold.
		if s.onFoothold && !onCliff || f.isStep(&s) {
			return verdict{isFloor: true}
		}
		lower, upper := min(s.footholds[0].height, s.footholds[1].height), max(s.footholds[0].height, s.footholds[1].height)
		if s.width() <= float64(surface.WidestGap(&f.Settings)) && upper <= lower+step && at[1] < lower {
			return verdict{true, lower - at[1]} // a deep joint
		}
		onCliff = onCliff || i == 0 && s.highest-s.lowest > step
	}
	return verdict{}
}

func (f *floors) isStep(s *survey) bool {
	return s.width() <= f.widestStep() && surface.IsStep(&f.Settings, s.footholds[0].height, s.footholds[1].height, s.lowest, s.highest)
}

// survey is what a section shows of the ground around its point.
type survey struct {
	onFoothold bool
	// footholds has the near edge of the first foothold on either side.
	footholds [2]foothold
	// lowest and highest bound the surface between them, or as far as a step could reach.
	lowest, highest float64
}

type foothold struct {
	station
	found bool
}

// width returns the distance between the footholds.
func (s *survey) width() float64 {
	if !s.footholds[0].found || !s.footholds[1].found {
		return math.Inf(1)
	}
	return s.footholds[0].distance + s.footholds[1].distance
}

func (f *floors) survey(at geom.Vec, way geom.XZ, reach float64) (s survey) {
	f.section.cut(&f.probe, f.corner, at, way, reach)
	s.lowest, s.highest = at[1], at[1]
	for k := range s.footholds {
		first, end := f.section.firstFoothold(), f.widestStep()
		if first.found && first.distance <= 0 {
			return survey{onFoothold: true}
		} else if first.found {
			end = first.distance + hair
		}
		lowest, highest := f.section.relief(0, end, at[1])
		s.footholds[k], s.lowest, s.highest = first, min(s.lowest, lowest), max(s.highest, highest)
		mirror(f.section.surface)
	}
	return s
}

// firstFoothold returns the start of the first foothold that does not end before the section's point. That is walkable
// ground from which other walkable ground, a foothold's width on, is within the slope limit.
func (s *section) firstFoothold() foothold {
	width, gap := float64(surface.NarrowestFoothold(&s.Settings)), float64(surface.WidestGap(&s.Settings))
	for i := range s.surface {
		first := &s.surface[i]
		if !first.walkable || first.from.distance < -width-gap {
			continue
		}
		for k := i; k < len(s.surface) && s.surface[k].from.distance <= first.from.distance+width+gap; k++ {
			last := &s.surface[k]
			if !last.walkable || last.to.distance < first.from.distance+width {
				continue
			}
			if end := last.at(max(first.from.distance+width, last.from.distance)); end.distance > 0 && s.isGentle(first, end, last.ownSlopeRule) {
				return foothold{first.from, true}
			}
			break
		}
	}
	return foothold{}
}

// isGentle reports whether the surface from a trace's start to a station is within the slope limit as a whole, and
// nowhere more than a step rough.
func (s *section) isGentle(first *trace, end station, ownSlopeRule bool) bool {
	if ownSlopeRule && first.ownSlopeRule {
		return true
	}
	climb := math.Abs(end.height - first.from.height)
	lowest, highest := s.relief(first.from.distance, end.distance, end.height)
	return climb <= float64((end.distance-first.from.distance)*s.steepestSlope())+surface.Flush &&
		highest-lowest <= climb+surface.HighestStep(&s.Settings)
}
