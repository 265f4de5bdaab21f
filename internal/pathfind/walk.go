package pathfind

import (
	"math"

	"navwatch/internal/base/geom"
)

// stop is where a straight walk ends.
type stop struct {
	poly ref
	// share is how much of the way was walked.
	share float64
	// walls block the way: none, the wall that it crosses, or the two at a vertex, which the first leaves.
	walls     [2]ref
	wallCount int
}

func (s stop) arrived() bool { return s.wallCount == 0 && s.share == 1 }

// walk goes straight from a point of a polygon towards another, and calls visit, if set, with each polygon on the way. It
// may run along a wall and graze a corner, as a shortest path does.
func (m *Mesh) walk(poly ref, from, to point, visit func(ref)) stop {
	heading := to.sub(from)
	for steps := 0; steps < m.edgeCount; steps++ { // more steps than polygons mean a polygon that is not convex
		m.enter(poly)
		if visit != nil {
			visit(poly)
		}
		p := m.tile(poly.slot)
		index, throughVertex := p.exit(poly.index, from, heading)
		if index == none {
			break
		}
		exit, e := ref{poly.slot, index}, &p.edges[index]
		if throughVertex {
			ahead := heading.dot(e.from.sub(from))
			if ahead >= heading.dot(heading) {
				return stop{poly: poly, share: 1}
			}
			first := m.firstAround(exit)
			if poly = m.polyTowards(first, heading); poly.slot == none {
				return stop{m.polyOf(exit), float64(ahead) / float64(heading.dot(heading)), [2]ref{first, m.lastWall(first)}, 2}
			}
			continue
		}
		side := p.edges[e.next].from.sub(e.from)
		switch {
		case side.cross(to.sub(e.from)) >= 0:
			return stop{poly: poly, share: 1}
		case m.wall(e):
			return stop{poly, float64(e.from.sub(from).cross(side)) / float64(heading.cross(side)), [2]ref{exit}, 1}
		}
		poly = m.polyOf(e.twin)
	}
	return stop{poly: poly}
}

// exit returns the edge through which a line leaves a polygon, or else the edge from the last vertex on the line.
func (p *tileMesh) exit(poly int32, from, heading point) (index int32, throughVertex bool) {
	c := &p.polys[poly]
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

// polyTowards returns the polygon that a heading leads into from the vertex that first leaves. Its slot is none if there
// is no ground that way.
func (m *Mesh) polyTowards(first ref, heading point) ref {
	at := m.edge(first).from
	for r := range m.around(first) {
		if (cone{m.edge(m.after(r)).from.sub(at), m.edge(m.before(r)).from.sub(at)}).holds(heading) {
			return m.polyOf(r)
		}
	}
	return ref{none, none}
}

// along returns an edge as a vector.
func (m *Mesh) along(r ref) point { return m.edge(m.after(r)).from.sub(m.edge(r).from) }

// aim converts the end of a walk to grid units, and pulls it back along the way to within the world's limits. It
// also returns the share of the way that is left.
func (m *Mesh) aim(from geom.XZ, to geom.Vec) (geom.XZ, float64) {
	way := to.XZ().Sub(from.Scale(m.grid.Unit())) // in the level's units, in which it cannot overflow
	limit, share := geom.MaxCoordinate*m.grid.Unit(), 1.0
	for _, axis := range [2][2]float64{{to[0], way.X}, {to[2], way.Z}} {
		if end, length := axis[0], axis[1]; math.Abs(end) > limit {
			share = min(share, (math.Copysign(limit, end)-(end-length))/length)
		}
	}
	if share == 1 {
		return to.XZ().Scale(1 / m.grid.Unit()), 1
	}
	end := from.Add(way.Scale(share).Scale(1 / m.grid.Unit()))
	within := func(v float64) float64 { return max(-geom.MaxCoordinate, min(geom.MaxCoordinate, v)) }
	return geom.XZ{X: within(end.X), Z: within(end.Z)}, share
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
// that the point is on: a floor that is nearer to the point, and within extents of it.
func (m *Mesh) Raycast(start PolyPoint, to, extents geom.Vec) Ray {
	from, poly := m.gridPointNear(start)
	end, scale := m.aim(start.at.XZ(), to)
	s := m.walk(poly, from, nearestPoint(end), nil)
	if s.wallCount > 0 && scale == 1 && m.nearMiss(s, from, end) {
		if goal, arrives := m.walkAsPath(start, to, extents[1]); arrives {
			s, end = stop{poly: goal.poly, share: 1}, goal.at.XZ()
		}
	}
	if !s.arrived() {
		heading := nearestPoint(end).sub(from)
		ray := Ray{End: m.endOfWalk(s.poly, from.float().Add(heading.float().Scale(s.share))), Share: s.share * scale}
		facing := math.Inf(1)
		for _, wall := range s.walls[:s.wallCount] {
			if normal := m.along(wall).leftward(); normal.XZ().Dot(heading.float()) < facing {
				ray.Normal, facing = normal, normal.XZ().Dot(heading.float())
			}
		}
		return ray
	}
	arrival := m.endOfWalk(s.poly, end)
	return Ray{End: arrival, Share: scale, Clear: scale == 1 && !m.onAnotherFloor(&arrival, to[1], &extents)}
}

// onAnotherFloor reports whether the point at some height over the end of a walk stands for ground, within extents of it,
// that the walk has not come to. That ground may be to one side, since a floor's navmesh ends short of its rim.
func (m *Mesh) onAnotherFloor(end *PolyPoint, height float64, extents *geom.Vec) bool {
	gap := math.Abs(height/m.grid.Unit()-end.at[1]) - sameFloor
	if gap <= m.step {
		return false
	}
	f := finder{mesh: m, at: geom.Vec{end.at[0], height / m.grid.Unit(), end.at[2]}, least: gap * gap}
	f.findWithin(extents)
	return f.found && !m.joins(end.poly, f.best, f.best.at.Sub(f.at).XZ().Length()+groundMargin)
}

// Move goes from start towards a finite point, slides along the walls that it meets, and covers no more ground than
// the straight way would.
func (m *Mesh) Move(start PolyPoint, to geom.Vec) PolyPoint {
	from, poly := m.gridPointNear(start)
	goal, _ := m.aim(start.at.XZ(), to)
	end, left := goal, goal.Sub(start.at.XZ()).Length()
	for turns := 0; turns < m.edgeCount; turns++ { // each turn ends at a vertex that is nearer to the goal
		s := m.walk(poly, from, nearestPoint(end), nil)
		if s.arrived() {
			return m.endOfWalk(s.poly, end)
		}
		gone := nearestPoint(end).sub(from).float().Scale(s.share)
		at := from.float().Add(gone)
		wall, corner, slide := m.slideFrom(s, at, goal)
		left -= gone.Length()
		if slide <= 0 || left <= 0 {
			return m.endOfWalk(s.poly, at)
		}
		toCorner := corner.float().Sub(at)
		if slide = min(slide, left); slide < toCorner.Length() {
			return m.endOfWalk(m.polyOf(wall), at.Add(toCorner.Scale(slide/toCorner.Length())))
		}
		from, poly, left = corner, m.polyOf(wall), left-toCorner.Length()
		end = goal
		if left < goal.Sub(from.float()).Length() {
			end = from.float().Add(goal.Sub(from.float()).Scale(left / goal.Sub(from.float()).Length()))
		}
	}
	return m.endOfWalk(poly, from.float())
}

// slideFrom chooses the way along a blocking wall that gets nearest to the goal. It returns the wall's end that way,
// and how far along it the goal lies, which is 0 in a dead end.
func (m *Mesh) slideFrom(s stop, at, goal geom.XZ) (wall ref, corner point, slide float64) {
	for _, w := range s.walls[:s.wallCount] {
		for _, end := range [2]point{m.edge(w).from, m.edge(m.after(w)).from} {
			way := end.float().Sub(at)
			if length := way.Length(); length > slack && goal.Sub(at).Dot(way)/length > slide {
				wall, corner, slide = w, end, goal.Sub(at).Dot(way)/length
			}
		}
	}
	return wall, corner, slide
}
