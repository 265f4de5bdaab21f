package explain

import (
	"cmp"
	"math"

	"navwatch/internal/bake/csg"
	"navwatch/internal/bake/infill"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// blocker is what stops a walk along the level's own surfaces.
type blocker struct {
	cause    Cause
	triangle int
	// size is the headroom, the rise of a step or the depth beyond a ledge, which may be infinite.
	size float64
	at   geom.Vec
	// heading is that of the walk.
	heading geom.Vec
}

// limits are what a walk can take, in grid units.
type limits struct {
	height, step float64
	// pinhole is the widest hole that it steps over. The input has floor over the agent's gaps already.
	pinhole float64
	// takesSteps is set if it asks whether a steep face is part of a step, and needsFootholds if it climbs only by footholds.
	takesSteps, needsFootholds bool
}

// limits returns the agent's limits, made stricter by a tolerance.
func (s *tileContext) limits(tolerance int32) limits {
	l := limits{height: float64(s.Height + tolerance), step: float64(max(s.Step-tolerance, s.Step/2))}
	if tolerance == 0 {
		l.pinhole, l.takesSteps = float64(min(infill.Pinhole, surface.WidestGap(&s.Settings))), true
	}
	return l
}

// near returns the input's triangles that a walk from a point could meet.
func (s *tileContext) near(p geom.Vec, reach float64) (triangles []int) {
	half := geom.Vec{reach, geom.MaxCoordinate, reach}
	around := geom.GridBox{Min: p.Sub(half).Round(), Max: p.Add(half).Round()}
	for i, t := range s.input.Triangles {
		if around.Meets(geom.Nowhere.With(t.V[0]).With(t.V[1]).With(t.V[2])) {
			triangles = append(triangles, i)
		}
	}
	return triangles
}

// nearestBlocker walks outwards in every direction.
func (s *tileContext) nearestBlocker(near []int, floor hit, p geom.Vec, reach float64, l limits) (nearest blocker, found bool) {
	const directions = 720
	for k := range directions {
		sin, cos := geom.SinCos(360 * float64(k*271%directions) / directions) // far apart, so that the reach shrinks early
		w := s.newWalk(near, p, geom.Vec{cos, 0, sin}, l)
		if h, stopped := w.run(floor, reach); stopped && (!found || geom.DistanceXZ(h.at, p) < reach) {
			nearest, found, reach = h, true, geom.DistanceXZ(h.at, p)
		}
	}
	return nearest, found
}

// walk is a section through the level along one direction.
type walk struct {
	*tileContext
	limits
	start, heading geom.Vec
	traces         []trace
}

// trace is the line in which a triangle meets the section. It starts nearer to the walk's start than it ends.
type trace struct {
	triangle               int
	from, to, atFrom, atTo float64
	up, ground             bool
}

func (t *trace) heightAt(along float64) float64 {
	return t.atFrom + (t.atTo-t.atFrom)*max(0, min(1, (along-t.from)/(t.to-t.from)))
}

// heights returns the range of the trace's part between two distances.
func (t *trace) heights(from, to float64) (low, high float64) {
	a, b := t.atFrom, t.atTo
	if t.to-t.from > 1e-6 {
		a, b = t.heightAt(from), t.heightAt(to)
	}
	return min(a, b), max(a, b)
}

func (s *tileContext) newWalk(near []int, start, heading geom.Vec, l limits) *walk {
	w := &walk{tileContext: s, limits: l, start: start, heading: heading}
	aside := heading.Cross(geom.Vec{0, 1, 0})
	for _, i := range near {
		t := &s.input.Triangles[i]
		ends, crossed := csg.Section(csg.Corners(t), func(v geom.Vec) float64 { return v.Sub(start).Dot(aside) })
		if !crossed {
			continue
		}
		ends[0], ends[1] = ends[0].Sub(start), ends[1].Sub(start)
		if ends[0].Dot(heading) > ends[1].Dot(heading) {
			ends[0], ends[1] = ends[1], ends[0]
		}
		ground := t.Flags&tile.Walkable != 0
		up := ground || s.degrees(i) < upright
		if line := (trace{i, ends[0].Dot(heading), ends[1].Dot(heading), start[1] + ends[0][1], start[1] + ends[1][1], up, ground}); line.to >= 0 {
			w.traces = append(w.traces, line)
		}
	}
	return w
}

func (w *walk) point(along, height float64) geom.Vec {
	p := w.start.Add(w.heading.Scale(along))
	return geom.Vec{p[0], height, p[2]}
}

func (w *walk) shows(t *trace, along float64) bool {
	return w.input.Shows(&w.input.Triangles[t.triangle], w.point(along, 0).Round())
}

// top returns the highest surface that faces up at a distance, and is no higher than a limit, or nil. Ground wins a tie.
func (w *walk) top(along, limit float64) (top *trace, height float64) {
	rank := math.Inf(-1)
	for i := range w.traces {
		t := &w.traces[i]
		if !t.up || t.from > along+surface.Crack || t.to < along-surface.Crack || t.to == t.from || !w.shows(t, along) {
			continue
		}
		y, bonus := t.heightAt(along), 0.0
		if t.ground {
			bonus = surface.Flush
		}
		if y <= limit && y+bonus > rank {
			top, height, rank = t, y, y+bonus
		}
	}
	return top, height
}

// upright is the slope, in degrees, from which a face is called a wall.
const upright = 85

// stride is how far a walk goes at a time, in grid units.
const stride = 8

// run follows the ground from a surface for some way, and returns what stops it first.
func (w *walk) run(floor hit, reach float64) (blocker, bool) {
	y, under := floor.height, floor.triangle
	slack := w.step + stride*max(1, float64(w.Rise)/geom.Voxel)
	// pending is where sound ground ended, and counts once the walk has gone a pinhole beyond it.
	var pending *blocker
	for along := 0.0; along < reach || pending != nil; along += stride {
		if h, blocked := w.blocker(along, y, slack); blocked {
			return *cmp.Or(pending, &h), true
		}
		here := blocker{triangle: under, at: w.point(along, y), heading: w.heading}
		switch top, height := w.top(along+stride, y+slack); {
		case top != nil && height >= y-slack && (top.ground || w.takesSteps && w.isPartOfStep(top.triangle, w.point(along+stride, height))):
			if w.needsFootholds && math.Abs(height-y) > slack-w.step && !w.hasFooting(w.point(along+stride, height), w.heading.XZ()) {
				here.cause, here.triangle = Foothold, top.triangle
				return here, true
			}
			y, under, pending = height, top.triangle, nil
			continue
		case top != nil && height >= y-slack:
			here.cause, here.triangle = Slope, top.triangle
		case top != nil && top.ground && y-height <= w.highestStep():
			here.cause, here.size = Step, height-y
		case top != nil:
			here.cause, here.size = Ledge, y-height
		default:
			here.cause, here.size = Ledge, math.Inf(1)
		}
		if pending = cmp.Or(pending, &here); along-geom.DistanceXZ(pending.at, w.start) >= w.pinhole {
			return *pending, true
		}
	}
	return blocker{}, false
}

// groundAhead returns how far it is to ground that is within a step of the walk's start, up to a reach.
func (w *walk) groundAhead(reach float64) (float64, bool) {
	for along := 0.0; along <= reach; along++ {
		if top, height := w.top(along, w.start[1]+w.step); top != nil && top.ground && height >= w.start[1]-w.step {
			return along + surface.Crack, true
		}
	}
	return 0, false
}

// gapBeyond returns the width of the gap beyond a ledge, if the ground goes on within the agent's width and that is over max_gap.
func (s *tileContext) gapBeyond(h blocker) (width float64, found bool) {
	if h.cause != Ledge {
		return 0, false
	}
	reach := float64(max(surface.WidestStep(&s.Settings), 2*surface.WidestGap(&s.Settings)))
	near, beyond := s.near(h.at, 2*reach), h.at.Add(h.heading.Scale(stride))
	ahead, found := s.newWalk(near, beyond, h.heading, s.limits(0)).groundAhead(reach)
	if !found {
		return 0, false
	}
	// The walk may have met the gap askew.
	middle, width := beyond.Add(h.heading.Scale(ahead/2)), math.Inf(1)
	for degrees := 0.0; degrees < 180; degrees += 5 {
		sin, cos := geom.SinCos(degrees)
		forth, ends := s.newWalk(near, middle, geom.Vec{cos, 0, sin}, s.limits(0)).groundAhead(reach)
		if back, starts := s.newWalk(near, middle, geom.Vec{-cos, 0, -sin}, s.limits(0)).groundAhead(reach); starts && ends {
			width = min(width, back+forth)
		}
	}
	return width, width > float64(s.Gap) && width <= reach
}

// isPartOfStep reports whether a point of a face that is not ground lies on a step, for an agent that goes straight up the face.
func (s *tileContext) isPartOfStep(triangle int, p geom.Vec) bool {
	downhill := normalOf(&s.input.Triangles[triangle]).XZ()
	return downhill.Length() > 0 && s.hasFooting(p, downhill.Scale(1/downhill.Length()))
}

// footingKey is a point, to a stride, and a direction.
type footingKey struct {
	at        geom.Point
	direction geom.XZ
}

// hasFooting reports whether a point is on a foothold, or on a step between two.
func (s *tileContext) hasFooting(p geom.Vec, direction geom.XZ) bool {
	key := footingKey{p.Scale(1.0 / stride).Round(), direction}
	known, asked := s.footing[key]
	if !asked {
		known = s.filler.HasFooting(p.Round(), direction)
		s.footing[key] = known
	}
	return known
}

// highestStep is the greatest rise that a designer would call a step, and not a wall or a ledge.
func (w *walk) highestStep() float64 { return max(2*float64(w.Step), float64(w.Height)/2) }

// blocker returns the lowest thing in the way of the agent's body over the next stride.
func (w *walk) blocker(along, y, slack float64) (h blocker, blocked bool) {
	lowest := math.Inf(1)
	for i := range w.traces {
		t := &w.traces[i]
		if t.to < along || t.from > along+stride || !w.shows(t, along) {
			continue
		}
		if low, high := t.heights(along, along+stride); high > y+slack && low < y+w.height && low < lowest {
			lowest, h = low, blocker{cause: Wall, triangle: t.triangle, at: w.point(max(along, t.from), y)}
		}
	}
	if math.IsInf(lowest, 1) {
		return h, false
	}
	top, height := w.top(along+2*stride, y+w.height)
	switch {
	case top != nil && top.ground && height > y+slack && height-y <= w.highestStep():
		h.cause, h.triangle, h.size = Step, top.triangle, height-y
	case lowest > y+slack:
		h.cause, h.size = Headroom, lowest-y
	}
	return h, true
}
