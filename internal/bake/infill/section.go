package infill

import (
	"math"
	"slices"

	"navwatch/internal/bake/boxindex"
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
	"navwatch/internal/tile"
)

// section samples the top of the level along a line, to find the footholds and the steps on it.
type section struct {
	input *tile.Input
	faces faceFinder

	// Sample i lies first+i strides from the origin.
	samples []sample
	first   int
	stride  float64
	// steepest is the greatest gradient that counts as ground here.
	steepest float64
}

type sample struct {
	// height is that of the highest face below the agent's head, or void.
	height float64
	// walkable is set if that face is, and barred if it is level enough but no ground.
	walkable, barred bool
	foothold         bool
}

const void = -math.MaxFloat32

func (c *section) reset(input *tile.Input, known geom.GridBox) {
	s := &input.Settings
	c.input = input
	c.faces.reset(input.Triangles, known)
	c.stride = float64(max(s.Radius/32, surface.Crack))
}

// take samples the line through a point of the ground between two distances, and on to the footholds on both sides if a step can
// reach them. Nearly always they are next to it.
func (c *section) take(origin geom.Point, direction geom.XZ, from, to float64) {
	c.sample(origin, direction, from, to, c.near())
	c.complete(origin, direction, from, to)
}

// isOneStep takes the line from a point of the ground to a distance, and reports whether all of it is within one step.
func (c *section) isOneStep(origin geom.Point, direction geom.XZ, to float64) bool {
	c.sample(origin, direction, 0, to, c.near())
	if c.hasHole(0, to) {
		return false
	}
	c.complete(origin, direction, 0, to)
	return c.isWalked(0, to) && !c.hasFootholdBetween(0, to)
}

// near returns how far beyond its ends a section is sampled at first.
func (c *section) near() float64 {
	return float64(surface.NarrowestFoothold(&c.input.Settings)) + 2*c.stride
}

// widestGap returns how many samples a gap may have.
func (c *section) widestGap() int {
	return int(math.Ceil(float64(surface.WidestGap(&c.input.Settings)) / c.stride))
}

// hasHole reports whether there is ground between two distances, and a void that is wider than a gap.
func (c *section) hasHole(from, to float64) bool {
	run, longest, samples := 0, 0, c.samples[c.indexOf(from):c.indexOf(to)+1]
	for i := range samples {
		if run++; samples[i].height != void {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest > c.widestGap() && longest < len(samples)
}

// complete finds the footholds of the first samples, and samples farther if it must.
func (c *section) complete(origin geom.Point, direction geom.XZ, from, to float64) {
	s := &c.input.Settings
	near, far := c.near(), float64(surface.WidestStep(s))-(to-from)+float64(surface.NarrowestFoothold(s))
	c.findFootholds()
	isFoothold := func(s sample) bool { return s.foothold }
	if far > near && c.mayBeWalked(from, to) &&
		(!slices.ContainsFunc(c.samples[:c.indexOf(from)+1], isFoothold) || !slices.ContainsFunc(c.samples[c.indexOf(to):], isFoothold)) {
		c.sample(origin, direction, from, to, far)
		c.findFootholds()
	}
}

// mayBeWalked is false if no footholds farther away could make a step of what lies between two distances.
func (c *section) mayBeWalked(from, to float64) bool {
	low, high := math.MaxFloat32, void
	for _, s := range c.samples[c.indexOf(from) : c.indexOf(to)+1] {
		low, high = min(low, s.height), max(high, s.height)
	}
	return high-low <= float64(2*(c.input.Settings.Step+surface.Flush))
}

func (c *section) sample(origin geom.Point, direction geom.XZ, from, to, beyond float64) {
	s := &c.input.Settings
	c.first = int(math.Floor((from - beyond) / c.stride))
	c.samples = scratch.Resize(c.samples, int(math.Ceil((to+beyond)/c.stride))-c.first+1)
	for i := range c.samples {
		c.samples[i] = sample{height: void}
	}
	c.steepest = float64(s.Rise) / geom.Voxel
	end := func(distance float64) geom.Point { return origin.XZ().Add(direction.Scale(distance)).Round() }
	around := grown(boxindex.OfLine(end(from-beyond-c.stride), end(to+beyond+c.stride)), 1)
	// Whatever is more than two steps below the slope limit's line is as good as void.
	depth := 2*(s.Step+surface.Flush) + int32(min(float64(c.steepest*(to-from+beyond)), float64(s.Height)))
	around.Min.Y, around.Max.Y = origin.Y-depth, origin.Y+s.Height
	for _, face := range c.faces.meeting(around) {
		c.addFace(&c.input.Triangles[face], origin, direction)
	}
}

// addFace raises the samples that a triangle lies over.
func (c *section) addFace(t *tile.Triangle, origin geom.Point, direction geom.XZ) {
	s := &c.input.Settings
	head := float64(origin.Y + s.Height)
	start, end, crosses := cut(t, origin, direction)
	if !crosses {
		return
	}
	// A crack's width to spare leaves no sample between two faces.
	first := max(int(math.Ceil((start.along-surface.Crack/2)/c.stride))-c.first, 0)
	last := min(int(math.Floor((end.along+surface.Crack/2)/c.stride))-c.first, len(c.samples)-1)
	if first > last {
		return
	}
	gradient := (end.rise - start.rise) / max(end.along-start.along, 1)
	added := sample{walkable: t.Flags&tile.Walkable != 0}
	added.barred = !added.walkable && (t.Flags&tile.Obstacle != 0 || isBarred(s, t))
	low, high := min(start.rise, end.rise), max(start.rise, end.rise)
	clipped := t.Flags.ClipColumn() != 0
	for i := first; i <= last; i++ {
		distance := float64(float64(i+c.first) * c.stride)
		added.height = start.rise + float64(gradient*(distance-start.along))
		if i == first || i == last {
			added.height = min(max(added.height, low), high)
		}
		old := &c.samples[i]
		if added.height > head || !added.covers(old) || clipped && !c.input.Shows(t, origin.XZ().Add(direction.Scale(distance)).Round()) {
			continue
		}
		*old = added
	}
	if t.Flags&tile.Steep != 0 {
		c.steepest = max(c.steepest, math.Abs(gradient))
	}
}

// covers orders samples by height, and those of one height so that the order of the faces cannot matter.
func (s *sample) covers(other *sample) bool {
	return s.height > other.height || s.height == other.height && !other.barred && (s.barred || s.walkable)
}

// isBarred reports whether a face that is not walkable is well within the slope limit, so that its slope is not the reason.
func isBarred(s *tile.Settings, t *tile.Triangle) bool {
	x, y, z := geom.Normal(&t.V[0], &t.V[1], &t.V[2])
	return surface.IsGround(s, geom.Vec{float64(x), float64(y) / 2, float64(z)})
}

// cut returns the ends of a triangle's part over a line, with their heights for a rise.
func cut(t *tile.Triangle, origin geom.Point, direction geom.XZ) (start, end offset, crosses bool) {
	place := func(p *geom.Point) offset {
		way := geom.XZ{X: float64(p.X - origin.X), Z: float64(p.Z - origin.Z)}
		return offset{way.Dot(direction), way.Cross(direction), float64(p.Y)}
	}
	// The first corner is made the one that is alone on its side.
	a, b, c := place(&t.V[0]), place(&t.V[1]), place(&t.V[2])
	switch sideA, sideB, sideC := a.out > 0, b.out > 0, c.out > 0; {
	case sideA == sideB && sideB == sideC:
		return start, end, false
	case sideA == sideB:
		a, c = c, a
	case sideA == sideC:
		a, b = b, a
	}
	start, end = a.lerp(b, a.out/(a.out-b.out)), a.lerp(c, a.out/(a.out-c.out))
	if start.along > end.along || start.along == end.along && start.rise > end.rise {
		start, end = end, start
	}
	return start, end, true
}

// closeGaps raises each dip that is no wider than a gap to its lower side.
func (c *section) closeGaps() {
	s, widest := &c.input.Settings, c.widestGap()
	for i := 0; i+2 < len(c.samples); i++ {
		if c.samples[i+1].height >= c.samples[i].height-surface.Flush || c.isSmooth(i+1) {
			continue
		}
		near, bottom := c.samples[i], c.samples[i+1].height
		for j := i + 2; j < len(c.samples) && j <= i+1+widest && bottom < near.height-surface.Flush; j++ {
			far := c.samples[j]
			if level := min(near.height, far.height); level > bottom+surface.Flush && math.Abs(near.height-far.height) <= float64(s.Step+surface.Flush) {
				for k := i + 1; k < j; k++ {
					c.samples[k] = sample{height: level, walkable: near.walkable && far.walkable}
				}
			}
			bottom = max(bottom, far.height)
		}
	}
}

// findFootholds closes the gaps, and marks the smooth stretches of ground that are wide enough, and the rough ones.
func (c *section) findFootholds() {
	c.closeGaps()
	width := max(int(float64(surface.NarrowestFoothold(&c.input.Settings))/c.stride), 1)
	rough := false
	for first, end := 0, 1; first < len(c.samples); first, end = end, end+1 {
		for end < len(c.samples) && c.isSmooth(end) {
			end++
		}
		if end-first >= width {
			markFoothold(c.samples[first:end])
		} else if c.samples[first].walkable {
			rough = true
		}
	}
	// Twice the width is needed to tell rough ground from a steep run of small steps.
	for i := 0; rough && i+2*width <= len(c.samples); i++ {
		if stretch := c.samples[i : i+2*width]; (!stretch[0].foothold || !stretch[width].foothold || !stretch[2*width-1].foothold) && c.isGentle(stretch) {
			markFoothold(stretch)
		}
	}
}

func markFoothold(stretch []sample) {
	for i := range stretch {
		stretch[i].foothold = stretch[i].walkable
	}
}

// mostRise returns how far ground can climb over some strides.
func (c *section) mostRise(strides int) float64 {
	return float64(c.steepest*float64(float64(strides)*c.stride)) + surface.Flush
}

// isSmooth reports whether a sample and the one before it are ground with no step between them.
func (c *section) isSmooth(i int) bool {
	a, b := &c.samples[i-1], &c.samples[i]
	return a.walkable && b.walkable && math.Abs(a.height-b.height) <= c.mostRise(1)
}

// isGentle reports whether a stretch is mostly ground, and within the slope limit as a whole.
func (c *section) isGentle(stretch []sample) bool {
	first, last, mostRise := &stretch[0], &stretch[len(stretch)-1], c.mostRise(len(stretch)-1)
	if !first.walkable || !last.walkable || math.Abs(first.height-last.height) > mostRise {
		return false
	}
	low, high, walkable := first.height, first.height, 0
	for i := range stretch {
		if height := stretch[i].height; height < low {
			low = height
		} else if height > high {
			high = height
		}
		if stretch[i].walkable {
			walkable++
		}
	}
	return high-low <= mostRise && 2*walkable > len(stretch)
}

func (c *section) indexOf(distance float64) int {
	return min(max(int(math.Round(distance/c.stride))-c.first, 0), len(c.samples)-1)
}

func (c *section) heightAt(distance float64) float64 { return c.samples[c.indexOf(distance)].height }

// isWalked reports whether all between two distances is footholds and the steps between them.
func (c *section) isWalked(from, to float64) bool {
	s := &c.input.Settings
	last := c.indexOf(from)
	for last >= 0 && !c.samples[last].foothold {
		last--
	}
	if last < 0 {
		return false
	}
	lowest, highest := c.samples[last].height, c.samples[last].height
	for i, end := last+1, c.indexOf(to); last < end; i++ {
		if i == len(c.samples) || c.samples[i].barred || float64(i-last-2)*c.stride > float64(surface.WidestStep(s)) {
			return false
		}
		height := c.samples[i].height
		lowest, highest = min(lowest, height), max(highest, height)
		if !c.samples[i].foothold {
			continue
		}
		onSlope := i == last+1 && c.isSmooth(i)
		if !onSlope && !surface.IsStep(s, c.samples[last].height, height, lowest, highest) {
			return false
		}
		last, lowest, highest = i, height, height
	}
	return true
}

// hasFootholdBetween leaves out the samples next to the two distances, which may lie on either side of them.
func (c *section) hasFootholdBetween(from, to float64) bool {
	for i := c.indexOf(from) + 2; i <= c.indexOf(to)-2; i++ {
		if c.samples[i].foothold {
			return true
		}
	}
	return false
}
