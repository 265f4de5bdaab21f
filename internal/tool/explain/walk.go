package explain

import (
	"math"

	"navwatch/internal/bake/csg"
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
	// crack marks a ledge beyond which the ground goes on at once.
	crack bool
}

// limits are what a walk can take, in grid units.
type limits struct {
	height, step float64
	// gap is the widest hole that it steps over.
	gap float64
	// takesBevels is set if it asks whether a steep face is a bevel.
	takesBevels bool
	// overhang is how far beyond its edge a face still bears it, which closes cracks.
	overhang float64
}

// limits returns the agent's limits, made stricter by a tolerance.
func (s *tileContext) limits(tolerance int32) limits {
	l := limits{height: float64(s.Height + tolerance), step: float64(max(s.Step-tolerance, s.Step/2)), gap: surface.VoxelGap, overhang: surface.Crack}
	if s.Method == tile.BSP {
		l.gap, l.takesBevels, l.overhang = 0, true, surface.Crack/2
	}
	if tolerance > 0 {
		l.gap, l.takesBevels = 0, false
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
	// end is the last point of sound ground.
	end geom.Vec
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
	w := &walk{tileContext: s, limits: l, start: start, heading: heading, end: start}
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
		if !t.up || t.from > along+w.overhang || t.to < along-w.overhang || t.to == t.from || !w.shows(t, along) {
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
	// pending is where sound ground ended, and counts once the walk has gone a gap beyond it.
	var pending *blocker
	for along := 0.0; along <= reach+w.gap; along += stride {
		slack := w.step + stride*max(1, float64(w.Rise)/geom.Voxel)
		if h, blocked := w.blocker(along, y, slack); blocked {
			if pending != nil {
				return *pending, true
			}
			return h, true
		}
		switch top, height := w.top(along+stride, y+slack); {
		case top != nil && height >= y-slack && (top.ground || w.takesBevels && w.isBevel(top.triangle)):
			y, under, pending, w.end = height, top.triangle, nil, w.point(min(along+stride, reach), height)
		case pending != nil:
		case top != nil && height >= y-slack:
			pending = &blocker{cause: Slope, triangle: top.triangle, at: w.point(along, y)}
		case top != nil && top.ground && y-height <= w.highestStep():
			pending = &blocker{cause: Step, triangle: under, size: height - y, at: w.point(along, y)}
		case top != nil:
			pending = &blocker{cause: Ledge, triangle: under, size: y - height, at: w.point(along, y)}
		default:
			pending = &blocker{cause: Ledge, triangle: under, size: math.Inf(1), at: w.point(along, y)}
		}
		if pending != nil && along-geom.DistanceXZ(pending.at, w.start) >= w.gap {
			pending.crack = w.Method == tile.BSP && pending.cause == Ledge && w.resumes(along, y, slack)
			return *pending, true
		}
	}
	return blocker{}, false
}

// resumes reports whether there is ground again within the gap that voxels would step over.
func (w *walk) resumes(along, y, slack float64) bool {
	for gone := 2.0 * stride; gone <= surface.VoxelGap+stride; gone += stride {
		if top, height := w.top(along+gone, y+slack); top != nil && top.ground && height >= y-slack {
			return true
		}
	}
	return false
}

// isBevel reports whether the bsp method counts a steep triangle as ground.
func (s *tileContext) isBevel(triangle int) bool {
	if known, asked := s.bevels[triangle]; asked {
		return known
	}
	t := &s.input.Triangles[triangle]
	normal, box, middle := normalOf(t), geom.BoxOf(csg.Corners(t)), geom.Mean(csg.Corners(t))
	face := surface.Face{
		Middle: middle.XZ(), Gradient: normal.XZ().Scale(-1 / normal[1]),
		Height: middle[1], Low: box.Min[1], High: box.Max[1], Up: normal[1] > 0,
	}
	width := math.Abs(normal[1]) / geom.DistanceXZ(box.Min, box.Max)
	s.bevels[triangle] = surface.MayBeBevel(&s.Settings, face.Gradient.Length(), width) && face.IsBevel(&s.Settings, s.floorAt)
	return s.bevels[triangle]
}

// floorAt is a [surface.FloorFinder].
func (s *tileContext) floorAt(at geom.XZ, low, high float64) (height float64, found bool) {
	for _, h := range s.column(geom.Vec{at.X, 0, at.Z}) {
		if s.input.Triangles[h.triangle].Flags&tile.Walkable != 0 && low <= h.height && h.height <= high {
			height, found = h.height, true
		}
	}
	return height, found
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
