package cut

import (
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

// leftOf reports whether p is to the left of the line from a to b. The outline counts as moved by (ε, ε²), so that no
// point is on a line: shift is 1 if p is the outline's, and -1 if the line is.
func leftOf(a, b, p geom.Point, shift int32) bool {
	if turn := geom.Turn(a, b, p); turn != 0 {
		return turn > 0
	}
	if a.Z != b.Z {
		return shift*(b.Z-a.Z) > 0
	}
	return shift*(a.X-b.X) > 0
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

	// Bit k of a mask is for corner k. The first is repeated after the last.
	var covered [tile.MaxCorners][2]int64
	all := uint(1)<<(count+1) - 1
	cornersInside, firstArc := all, int32(len(c.arcs))
	masks := c.masks[:0]
	for j, s := range c.outline {
		t, left := c.outline[(j+1)%len(c.outline)], uint(0)
		for k, corner := range corners[:count] {
			if leftOf(s, t, corner, -1) {
				left |= 1 << k
			}
		}
		if left == 0 {
			return
		}
		left |= left & 1 << count
		masks, cornersInside = append(masks, left), cornersInside&left
	}
	c.masks = masks
	for k := range count {
		covered[k] = [2]int64{1 << 62, -1}
		if cornersInside>>k&1 != 0 {
			covered[k][0] = 0
		}
		if cornersInside>>(k+1)&1 != 0 {
			covered[k][1] = 1 << 62
		}
	}

	first := c.vertexInside(index, corners[:count+1], c.outline[0])
	for j, from := 0, first; j < len(c.outline); j++ {
		s, t, to := c.outline[j], c.outline[(j+1)%len(c.outline)], first
		if j+1 < len(c.outline) {
			to = c.vertexInside(index, corners[:count+1], t)
		}
		part := arc{int32(j), from, to}
		for k := 0; k < count && masks[j] != all; k++ {
			a, b := corners[k], corners[k+1]
			if masks[j]>>k&1 == masks[j]>>(k+1)&1 || leftOf(a, b, s, 1) == leftOf(a, b, t, 1) {
				continue
			}
			at := crossing(a, b, s, t)
			if vertex := c.addStop(edges[k], at, none); masks[j]>>k&1 == 0 { // the edge enters the shape, and the outline leaves the face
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

// vertexInside adds a point of the outline as a vertex if it is in a face, and otherwise returns none. The face's first
// corner is repeated after its last.
func (c *cutter) vertexInside(face int32, corners []geom.Point, p geom.Point) int32 {
	for k, b := range corners[1:] {
		if !leftOf(corners[k], b, p, 1) {
			return none
		}
	}
	return c.addVertex(c.faces[face].source, p)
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

// passes reports whether the segment from a to b meets the square of points that round to p.
func passes(a, b, p geom.Point) bool {
	if p.X < min(a.X, b.X) || p.X > max(a.X, b.X) || p.Z < min(a.Z, b.Z) || p.Z > max(a.Z, b.Z) {
		return false
	}
	dx, dz, twice := int64(b.X-a.X), int64(b.Z-a.Z), 2*geom.Turn(a, b, p)
	// Of the square's corners, only the least rounds to p.
	return geom.Abs(twice) < geom.Abs(dx)+geom.Abs(dz) || twice == dz-dx
}

// findHot lists the vertices of a job, on its edges and within it. Some are listed twice.
func (c *cutter) findHot(j *job) {
	c.hot = c.hot[:0]
	for e := range c.ring(c.faces[j.face].edge) {
		c.hot = append(c.hot, c.edges[e].from)
		for s := c.edges[e].firstStop; s != none; s = c.stops[s].next {
			c.hot = append(c.hot, c.stops[s].vertex)
		}
	}
	for _, part := range c.arcs[j.firstArc:j.endArc] {
		c.hot = append(c.hot, part.from)
	}
}

// snap makes each edge of a job go through those of the job's vertices that it passes. That may give the face beyond a
// vertex, and so make it pending.
func (c *cutter) snap(index int32) {
	c.findHot(&c.jobs[index])
	for e := range c.ring(c.faces[c.jobs[index].face].edge) {
		a, b := c.start(e), c.end(e)
		for _, vertex := range c.hot {
			if at := c.vertices[vertex]; passes(a, b, at) {
				c.addStop(e, at, vertex)
			}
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
	for _, part := range c.arcs[j.firstArc:j.endArc] {
		c.traceArc(part)
	}
	old := c.faces[j.face]
	c.faces[j.face].edge, c.changed = none, true
	c.fill(c.outer, old.source, old.labels)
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
	s, t := c.outline[part.edge], c.outline[(int(part.edge)+1)%len(c.outline)]
	end := progress(s, t, c.vertices[part.to])
	for from := part.from; !samePlace(c.vertices[from], c.vertices[part.to]); {
		to, gone, nearest := part.to, progress(s, t, c.vertices[from]), end
		for _, vertex := range c.hot {
			if along := progress(s, t, c.vertices[vertex]); gone < along && along < nearest && passes(s, t, c.vertices[vertex]) {
				to, nearest = vertex, along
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
