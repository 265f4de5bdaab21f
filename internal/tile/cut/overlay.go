package cut

import (
	"math/bits"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// job is a face that must be made again, since the present shape overlaps it or bends one of its edges.
type job struct {
	face int32
	// arcs[firstArc:endArc] are in the face.
	firstArc, endArc int32
	// covered holds, for each edge in turn, the range of its progress that is in the shape.
	covered [tile.MaxCorners][2]int64
	pending bool
}

// arc is the part of one of the outline's edges that is in a face. Its ends are vertices.
type arc struct{ edge, from, to int32 }

// stop is a vertex through which an edge is to go. An edge's stops are listed in order along it.
type stop struct{ vertex, next int32 }

// cut divides the faces along the present outline.
func (c *cutter) cut(label int32) {
	c.jobs, c.arcs, c.stops = c.jobs[:0], c.arcs[:0], c.stops[:0]
	for i := range int32(len(c.faces)) {
		if f := &c.faces[i]; f.edge != none && c.blocked[f.source] && overlap(&f.box, &c.box) && !slices.Contains(f.labels, label) {
			c.cross(i)
		}
	}
	for len(c.pending) > 0 {
		last := len(c.pending) - 1
		next := c.pending[last]
		c.pending = c.pending[:last]
		c.snap(next)
	}
	for i := range c.jobs {
		for e := range c.ring(c.faces[c.jobs[i].face].edge) {
			c.divideEdge(e)
		}
	}
	for i := range c.jobs {
		c.remake(&c.jobs[i], label)
	}
}

// halfPlane holds the points to the left of a line. The outline counts as moved by (ε, ε²), so that no point is on a line.
type halfPlane struct{ x, z, least int64 }

// leftOf returns the half-plane of the line from a to b. Shift is 1 for points of the outline, and -1 if the line is.
func leftOf(a, b geom.Point, shift int64) halfPlane {
	h := halfPlane{x: int64(b.Z - a.Z), z: int64(a.X - b.X)}
	h.least = h.x*int64(a.X) + h.z*int64(a.Z)
	if shift*h.x < 0 || h.x == 0 && shift*h.z <= 0 {
		h.least++
	}
	return h
}

// bit is 1 if the half-plane holds a point, and 0 otherwise.
func (h *halfPlane) bit(p *geom.Point) uint {
	return uint(uint64(h.least-1-h.x*int64(p.X)-h.z*int64(p.Z)) >> 63)
}

// masks says how a vertex of the outline, and the edge that leaves it, lie to a face.
type masks struct {
	// Bit k of edges is set if the vertex is to the left of edge k.
	edges uint
	// Bit k of corners is set if corner k is to the left of the edge. The first is repeated after the last.
	corners uint
}

// crossing returns the grid point nearest to where the line from a to b crosses that from s to t.
func crossing(a, b, s, t geom.Point) geom.Point {
	part, whole := geom.Turn(s, t, a), geom.Turn(s, t, a)-geom.Turn(s, t, b)
	if whole < 0 {
		part, whole = -part, -whole
	}
	along := func(from, to int32) int32 { return from + int32(floorDivide(2*part*int64(to-from)+whole, 2*whole)) }
	return geom.Point{X: along(a.X, b.X), Z: along(a.Z, b.Z)}
}

// cross finds where the outline meets a face, and makes the face a job if they overlap.
func (c *cutter) cross(index int32) {
	var edges [tile.MaxCorners]int32
	var corners [tile.MaxCorners + 1]geom.Point
	count := 0
	for e := range c.ring(c.faces[index].edge) {
		edges[count], corners[count] = e, c.start(e)
		count++
	}
	corners[count] = corners[0]

	if !c.findMasks(corners[:count+1]) {
		return
	}
	masks, all := c.masks, uint(1)<<(count+1)-1
	cornersInside, firstArc := all, int32(len(c.arcs))
	for _, m := range masks {
		cornersInside &= m.corners
	}
	var covered [tile.MaxCorners][2]int64
	for k := range count {
		covered[k] = [2]int64{1 << 62, -1}
		if cornersInside>>k&1 != 0 {
			covered[k][0] = 0
		}
		if cornersInside>>(k+1)&1 != 0 {
			covered[k][1] = 1 << 62
		}
	}

	vertexInside := func(j int) int32 {
		if masks[j].edges != all>>1 {
			return none
		}
		return c.addVertex(c.faces[index].source, c.outline[j])
	}
	first := vertexInside(0)
	for j, from := 0, first; j < len(c.outline); j++ {
		next, to := 0, first
		if j+1 < len(c.outline) {
			next, to = j+1, vertexInside(j+1)
		}
		part, left := arc{int32(j), from, to}, masks[j].corners
		for crossed := (left ^ left>>1) & (masks[j].edges ^ masks[next].edges); crossed != 0; crossed &= crossed - 1 {
			k := bits.TrailingZeros(crossed)
			a, b := corners[k], corners[k+1]
			at := crossing(a, b, c.outline[j], c.outline[next])
			if vertex := c.addStop(edges[k], at, none); left>>k&1 == 0 { // the edge enters the shape, and the outline leaves the face
				covered[k][0], part.to = progress(a, b, at), vertex
			} else {
				covered[k][1], part.from = progress(a, b, at), vertex
			}
		}
		if part.from != none {
			c.arcs = append(c.arcs, part)
		}
		from = to
	}
	if endArc := int32(len(c.arcs)); endArc > firstArc || cornersInside != 0 {
		j := c.enqueue(index)
		j.firstArc, j.endArc, j.covered = firstArc, endArc, covered
	}
}

// findMasks returns false as soon as a line parts the outline from a face, whose first corner is repeated after its last.
func (c *cutter) findMasks(corners []geom.Point) bool {
	outline, count := c.outline, len(corners)-1
	c.masks = append(c.masks[:0], make([]masks, len(outline))...)
	masks := c.masks[:len(outline)]
	for k := count - 1; k >= 0; k-- {
		side, some := leftOf(corners[k], corners[k+1], 1), uint(0)
		for j := range outline {
			bit := side.bit(&outline[j])
			masks[j].edges, some = masks[j].edges<<1|bit, some|bit
		}
		if some == 0 {
			return false
		}
	}
	for j, next := len(outline)-1, outline[0]; j >= 0; j, next = j-1, outline[j] {
		side, left := leftOf(outline[j], next, -1), uint(0)
		for k := count; k >= 0; k-- {
			left = left<<1 | side.bit(&corners[k])
		}
		if masks[j].corners = left; left == 0 {
			return false
		}
	}
	return true
}

// enqueue makes a face a job, whose edges are still to be snapped.
func (c *cutter) enqueue(face int32) *job {
	f := &c.faces[face]
	if f.job == none {
		f.job, c.jobs = int32(len(c.jobs)), append(c.jobs, job{face: face})
	}
	j := &c.jobs[f.job]
	if !j.pending {
		j.pending, c.pending = true, append(c.pending, f.job)
	}
	return j
}

// addStop makes an edge and its twin go through a point, and returns the vertex there: the one that the edge has
// already, or else the given one, or else a new one.
func (c *cutter) addStop(edge int32, at geom.Point, vertex int32) int32 {
	e := c.edges[edge]
	for _, end := range [2]int32{e.from, e.to} {
		if samePlace(c.vertices[end], at) {
			return end
		}
	}
	for s := e.firstStop; s != none; s = c.stops[s].next {
		if samePlace(c.vertices[c.stops[s].vertex], at) {
			return c.stops[s].vertex
		}
	}
	if vertex == none {
		vertex = c.addVertex(c.faces[e.face].source, at)
	}
	c.insertStop(edge, vertex)
	if e.twin >= 0 {
		c.insertStop(e.twin, vertex)
	}
	return vertex
}

func (c *cutter) insertStop(edge, vertex int32) {
	a, b := c.start(edge), c.end(edge)
	c.stops = append(c.stops, stop{vertex: vertex})
	added, place := int32(len(c.stops)-1), &c.edges[edge].firstStop
	for *place != none && progress(a, b, c.vertices[c.stops[*place].vertex]) < progress(a, b, c.vertices[vertex]) {
		place = &c.stops[*place].next
	}
	c.stops[added].next, *place = *place, added
	c.enqueue(c.edges[edge].face)
}

// hotVertex is one that an edge must go through if it meets the square of points that round to it.
type hotVertex struct {
	at     geom.Point
	vertex int32
}

// findHot lists the vertices of a job, on its edges and within it. Some are listed twice.
func (c *cutter) findHot(j *job) {
	hot := c.hot[:0]
	add := func(vertex int32) { hot = append(hot, hotVertex{c.vertices[vertex], vertex}) }
	for e := range c.ring(c.faces[j.face].edge) {
		add(c.edges[e].from)
		for s := c.edges[e].firstStop; s != none; s = c.stops[s].next {
			add(c.stops[s].vertex)
		}
	}
	for _, part := range c.arcs[j.firstArc:j.endArc] {
		add(part.from)
	}
	c.hot = hot
}

// findPassed lists the hot vertices that the segment from a to b passes, other than its ends.
func (c *cutter) findPassed(a, b geom.Point) []hotVertex {
	dx, dz, passed, hot := int64(b.X-a.X), int64(b.Z-a.Z), c.passed[:0], c.hot
	reach := geom.Abs(dx) + geom.Abs(dz)
	offset := 2*(dz*int64(a.X)-dx*int64(a.Z)) - reach
	for i := range hot {
		// Twice the turn from a and b to the vertex is at most reach either way.
		raised := 2*(dz*int64(hot[i].at.X)-dx*int64(hot[i].at.Z)) - offset
		if uint64(raised) <= uint64(2*reach) && passesNear(a, b, hot[i].at) {
			passed = append(passed, hot[i])
		}
	}
	c.passed = passed
	return passed
}

// passesNear reports whether the segment from a to b meets the square of points that round to p, which is neither end.
func passesNear(a, b, p geom.Point) bool {
	if samePlace(p, a) || samePlace(p, b) || p.X < min(a.X, b.X) || p.X > max(a.X, b.X) || p.Z < min(a.Z, b.Z) || p.Z > max(a.Z, b.Z) {
		return false
	}
	dx, dz, twice := int64(b.X-a.X), int64(b.Z-a.Z), 2*geom.Turn(a, b, p)
	// Of the square's corners, only the least rounds to p.
	return geom.Abs(twice) < geom.Abs(dx)+geom.Abs(dz) || twice == dz-dx
}

// snap makes each edge of a job go through those of the job's vertices that it passes. That may give the face beyond a
// vertex, and so make it pending.
func (c *cutter) snap(index int32) {
	c.findHot(&c.jobs[index])
	for e := range c.ring(c.faces[c.jobs[index].face].edge) {
		for _, h := range c.findPassed(c.start(e), c.end(e)) {
			c.addStop(e, h.at, h.vertex)
		}
	}
	c.jobs[index].pending = false
}

// divideEdge makes the parts that take the place of an edge with stops, and pairs them with those of its twin.
func (c *cutter) divideEdge(edge int32) {
	e := c.edges[edge]
	if e.firstStop == none {
		return
	}
	first, from := int32(len(c.edges)), e.from
	for s := e.firstStop; s != none; s = c.stops[s].next {
		c.addEdge(from, c.stops[s].vertex)
		from = c.stops[s].vertex
	}
	last := c.addEdge(from, e.to)
	c.edges[edge].firstPart = first
	for part := first; part <= last; part++ {
		if e.twin < 0 {
			c.edges[part].twin = e.twin
		} else if theirs := c.edges[e.twin].firstPart; theirs != none {
			c.link(part, theirs+last-part)
		}
	}
}

// remake replaces a job's face with faces outside the shape, and faces inside it if those are kept.
func (c *cutter) remake(j *job, label int32) {
	c.inner, c.outer = c.inner[:0], c.outer[:0]
	c.sortEdges(j)
	c.findHot(j)
	ofFace := len(c.outer)
	for _, part := range c.arcs[j.firstArc:j.endArc] {
		c.traceArc(part)
	}
	old := c.faces[j.face]
	c.faces[j.face].edge, c.changed = none, true
	if !c.fillStrips(c.outer[:ofFace], c.outer[ofFace:], old.source, old.labels) {
		c.fill(c.outer, old.source, old.labels)
	}
	if c.keepInside {
		c.fill(c.inner, old.source, append(slices.Clip(old.labels), label))
		return
	}
	for _, e := range c.inner {
		c.link(c.edges[e].twin, wall)
	}
}

// sortEdges puts each part of a job's edges in the inner list or the outer.
func (c *cutter) sortEdges(j *job) {
	k := 0
	for e := range c.ring(c.faces[j.face].edge) {
		a, b, part := c.start(e), c.end(e), e
		if c.edges[e].firstPart != none {
			part = c.edges[e].firstPart
		}
		for last := false; !last; part++ {
			if progress(a, b, c.start(part)) >= j.covered[k][0] && progress(a, b, c.end(part)) <= j.covered[k][1] {
				c.inner = append(c.inner, part)
			} else {
				c.outer = append(c.outer, part)
			}
			last = samePlace(c.end(part), b)
		}
		k++
	}
}

// traceArc adds edges along an arc to both lists. They go through the hot vertices that it passes.
func (c *cutter) traceArc(part arc) {
	s, t := c.outline[part.edge], c.outline[0]
	if int(part.edge)+1 < len(c.outline) {
		t = c.outline[part.edge+1]
	}
	passed := c.findPassed(s, t)
	for from := part.from; !samePlace(c.vertices[from], c.vertices[part.to]); {
		to := part.to
		for _, h := range passed {
			if along := progress(s, t, h.at); progress(s, t, c.vertices[from]) < along && along < progress(s, t, c.vertices[to]) {
				to = h.vertex
			}
		}
		outer := c.addEdge(to, from)
		c.outer = append(c.outer, outer)
		if c.keepInside {
			inner := c.addEdge(from, to)
			c.inner = append(c.inner, inner)
			c.link(inner, outer)
		}
		from = to
	}
}
