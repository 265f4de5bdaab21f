package pathfind

import (
	"math"

	"navwatch/internal/base/geom"
)

// stop is where a straight walk ends.
type stop struct {
	cell ref
	// share is how much of the way was walked.
	share float64
	// walls are those that block the way: none, one that it crosses, or the two at a vertex, which the first leaves.
	walls     [2]ref
	wallCount int
}

func (s stop) arrived() bool { return s.wallCount == 0 && s.share == 1 }

// walk goes straight from a point of a cell towards another, and calls visit, if set, with each cell on the way. It
// may run along a wall and graze a corner, as a shortest path does.
func (m *Mesh) walk(cell ref, from, to point, visit func(ref)) stop {
	heading := to.sub(from)
	for range m.edgeCount { // more steps than cells mean a polygon that is not convex
		m.enter(cell)
		if visit != nil {
			visit(cell)
		}
		p := &m.patches[cell.slot]
		index, throughVertex := p.exit(cell.index, from, heading)
		if index == none {
			break
		}
		exit, e := ref{cell.slot, index}, &p.edges[index]
		if throughVertex {
			ahead := heading.dot(e.from.sub(from))
			if ahead >= heading.dot(heading) {
				return stop{cell: cell, share: 1}
			}
			first := m.firstAround(exit)
			if cell = m.cellTowards(first, heading); cell.slot == none {
				return stop{m.cellOf(exit), float64(ahead) / float64(heading.dot(heading)), [2]ref{first, m.lastWall(first)}, 2}
			}
			continue
		}
		side := p.edges[e.next].from.sub(e.from)
		switch {
		case side.cross(to.sub(e.from)) >= 0:
			return stop{cell: cell, share: 1}
		case m.wall(e):
			return stop{cell, float64(e.from.sub(from).cross(side)) / float64(heading.cross(side)), [2]ref{exit}, 1}
		}
		cell = m.cellOf(e.twin)
	}
	return stop{cell: cell}
}

// exit returns the edge through which a line leaves a cell, or else the one from the last vertex on the line.
func (p *tileMesh) exit(cell int32, from, heading point) (index int32, throughVertex bool) {
	c := &p.cells[cell]
	index, furthest := none, int64(math.MinInt64)
	side := heading.cross(p.edges[c.first].from.sub(from))
	for i := c.first; i < c.end; i++ {
		e := &p.edges[i]
		nextSide := heading.cross(p.edges[e.next].from.sub(from))
		if side < 0 && nextSide > 0 {
			return i, false
		}
		if side == 0 && heading.dot(e.from.sub(from)) > furthest {
			index, furthest = i, heading.dot(e.from.sub(from))
		}
		side = nextSide
	}
	return index, true
}

// cellTowards returns the cell that a heading leads into from the vertex that first leaves. Its slot is none if there
// is no ground that way.
func (m *Mesh) cellTowards(first ref, heading point) ref {
	at := m.edge(first).from
	for r := range m.around(first) {
		if (cone{m.edge(m.after(r)).from.sub(at), m.edge(m.before(r)).from.sub(at)}).holds(heading) {
			return m.cellOf(r)
		}
	}
	return ref{none, none}
}

// along returns an edge as a vector.
func (m *Mesh) along(r ref) point { return m.edge(m.after(r)).from.sub(m.edge(r).from) }

// aim converts the end of a walk to grid units, and pulls it back along the way to within the world's limits. It
// also returns the share of the way that is left.
func (m *Mesh) aim(from vec2, to geom.Vec) (vec2, float64) {
	way := plan(to).sub(from.scale(m.grid.Unit())) // in the level's units, in which it cannot overflow
	limit, share := geom.MaxCoordinate*m.grid.Unit(), 1.0
	for _, axis := range [2][2]float64{{to[0], way.x}, {to[2], way.z}} {
		if end, length := axis[0], axis[1]; math.Abs(end) > limit {
			share = min(share, (math.Copysign(limit, end)-(end-length))/length)
		}
	}
	if share == 1 {
		return plan(to).scale(1 / m.grid.Unit()), 1
	}
	end := from.add(way.scale(share).scale(1 / m.grid.Unit()))
	within := func(v float64) float64 { return max(-geom.MaxCoordinate, min(geom.MaxCoordinate, v)) }
	return vec2{within(end.x), within(end.z)}, share
}

// Ray is the outcome of a straight walk.
type Ray struct {
	End PolyPoint
	// Share is how much of the way was walked.
	Share float64
	Clear bool
	// Normal points away from the wall that was hit, if one was.
	Normal geom.Vec
}

// Raycast walks straight from start towards a finite point. The way is not clear if it ends above or below the floor
// that the point is on: one that is nearer to the point, and within drop of it.
func (m *Mesh) Raycast(start PolyPoint, to geom.Vec, drop float64) Ray {
	from, cell := m.gridPointNear(start)
	end, scale := m.aim(plan(start.at), to)
	s := m.walk(cell, from, end.round(), nil)
	if s.wallCount > 0 && scale == 1 && m.nearMiss(s, from, end) {
		if goal, arrives := m.walkAsPath(start, to, drop); arrives {
			s, end = stop{cell: goal.cell, share: 1}, plan(goal.at)
		}
	}
	if !s.arrived() {
		if m.trace != nil && m.edge(ref{s.cell.slot, m.patches[s.cell.slot].cells[s.cell.index].first}).has(fringe) {
			m.wantLine(from, end.round())
		}
		heading := end.round().sub(from)
		ray := Ray{End: m.settle(s.cell, from.float().add(heading.float().scale(s.share))), Share: s.share * scale}
		facing := math.Inf(1)
		for _, wall := range s.walls[:s.wallCount] {
			if normal := m.along(wall).float().leftward(); plan(normal).dot(heading.float()) < facing {
				ray.Normal, facing = normal, plan(normal).dot(heading.float())
			}
		}
		return ray
	}
	ray := Ray{End: m.settle(s.cell, end), Share: scale, Clear: scale == 1}
	height := to[1] / m.grid.Unit()
	if gap := math.Abs(ray.End.at[1] - height); gap > m.step+sameFloor {
		f := finder{mesh: m, at: geom.Vec{end.x, height, end.z}, plumb: true, least: math.Inf(1)}
		f.reach = geom.Vec{slack, min(gap-sameFloor, drop/m.grid.Unit()), slack}
		f.scan()
		f.rely()
		ray.Clear = ray.Clear && !f.found
	}
	return ray
}

// Move goes from start towards a finite point, slides along the walls that it meets, and covers no more ground than
// the straight way would.
func (m *Mesh) Move(start PolyPoint, to geom.Vec) PolyPoint {
	from, cell := m.gridPointNear(start)
	goal, _ := m.aim(plan(start.at), to)
	end, left := goal, goal.sub(plan(start.at)).length()
	for range m.edgeCount { // each turn ends at a vertex that is nearer to the goal
		s := m.walk(cell, from, end.round(), nil)
		if s.arrived() {
			return m.settle(s.cell, end)
		}
		gone := end.round().sub(from).float().scale(s.share)
		at := from.float().add(gone)
		wall, corner, slide := m.slideFrom(s, at, goal)
		left -= gone.length()
		if slide <= 0 || left <= 0 {
			return m.settle(s.cell, at)
		}
		toCorner := corner.float().sub(at)
		if slide = min(slide, left); slide < toCorner.length() {
			return m.settle(m.cellOf(wall), at.add(toCorner.scale(slide/toCorner.length())))
		}
		from, cell, left = corner, m.cellOf(wall), left-toCorner.length()
		end = goal
		if left < goal.sub(from.float()).length() {
			end = from.float().add(goal.sub(from.float()).scale(left / goal.sub(from.float()).length()))
		}
	}
	return m.settle(cell, from.float())
}

// slideFrom chooses the way along a blocking wall that gets nearest to the goal. It returns the wall's end that way,
// and how far along it the goal lies, which is 0 in a dead end.
func (m *Mesh) slideFrom(s stop, at, goal vec2) (wall ref, corner point, slide float64) {
	for _, w := range s.walls[:s.wallCount] {
		for _, end := range [2]point{m.edge(w).from, m.edge(m.after(w)).from} {
			way := end.float().sub(at)
			if length := way.length(); length > slack && goal.sub(at).dot(way)/length > slide {
				wall, corner, slide = w, end, goal.sub(at).dot(way)/length
			}
		}
	}
	return wall, corner, slide
}
