package pathfind

import "navwatch/internal/base/geom"

// flood is the reusable state of a search that visits each polygon once, by priority.
type flood struct {
	seen  table
	polys []ref
	queue queue
	// missing lists the tiles into which it could not go on, in the order in which it met them.
	missing []geom.Coord
}

func (f *flood) reset() {
	f.seen.reset()
	f.polys, f.queue, f.missing = f.polys[:0], f.queue[:0], f.missing[:0]
}

func (f *flood) push(poly ref, priority float64) {
	f.queue.push(entry{priority, int32(len(f.polys))})
	f.polys = append(f.polys, poly)
}

// mark reports whether a polygon is new to the flood.
func (f *flood) mark(m *Mesh, poly ref) bool {
	seen := f.seen.atPoly(m, poly)
	*seen++
	return *seen == 1
}

// reaches marks the polygons that can be reached from start, nearest to the goal first, until it comes to the goal.
func (f *flood) reaches(m *Mesh, start ref, goal PolyPoint) bool {
	f.reset()
	add := func(poly ref, at point) {
		if f.mark(m, poly) {
			f.push(poly, at.float().Sub(goal.at.XZ()).Length())
		}
	}
	for add(start, point{}); len(f.queue) > 0; {
		poly := f.polys[f.queue.pop().node]
		if poly == goal.poly {
			return true
		}
		p := &m.tiles[poly.slot]
		for i := p.polys[poly.index].first; i < p.polys[poly.index].end; i++ {
			e := &p.edges[i]
			middle := nearestPoint(e.from.float().Add(p.edges[e.next].from.float()).Scale(0.5))
			if !m.wall(e) {
				add(m.polyOf(e.twin), middle)
			} else if e.twin.slot == absent {
				f.missing = append(f.missing, p.beyond(e))
			}
		}
		for i, end := p.linksFrom(poly.index); i < end; i++ {
			c := &p.Stitch.Links[i]
			if _, held := m.slots[c.To.Tile]; !held {
				f.missing = append(f.missing, c.To.Tile)
			} else if beyond, ok := m.exitPoly(c); ok {
				_, exit := m.ends(c)
				add(beyond, pointOf(exit))
			}
		}
	}
	return false
}

// wantMissing asks for the first of the missing tiles, which mostly lead to the goal. Their number grows with the
// mesh, so that a flood of a whole world takes few tries.
func (f *flood) wantMissing(m *Mesh, goal PolyPoint) {
	for _, coord := range f.missing[:min(len(f.missing), 8+len(m.slots)/2)] {
		m.need(coord)
	}
	middle := m.grid.Global(f.missing[0], geom.Point{X: m.grid.TileUnits() / 2, Z: m.grid.TileUnits() / 2})
	m.wantLine(pointOf(middle), nearestPoint(goal.at.XZ()))
}

// beyond returns the tile on the other side of a border edge.
func (p *tileMesh) beyond(e *edge) geom.Coord {
	inward := nearestPoint(p.edges[e.next].from.sub(e.from).leftward().XZ())
	return geom.Coord{I: p.Coord.I - inward.x, J: p.Coord.J - inward.z}
}

// spread calls visit with the polygons around a point, in the order in which a growing disc would flood them, until the
// radius passes the limit, which visit may lower. So it reaches another storey only by a way that lies within the disc.
// It goes on from a polygon only if visit returns true.
func (m *Mesh) spread(start ref, center geom.XZ, limit *float64, visit func(poly ref) bool) {
	s, _ := scratches.Get().(*scratch)
	defer s.release()
	f := &s.flood
	f.reset()
	for f.push(start, 0); len(f.queue) > 0 && f.queue[0].estimate <= *limit; {
		next := f.queue.pop()
		poly := f.polys[next.node]
		if !f.mark(m, poly) || !visit(poly) {
			continue
		}
		p := &m.tiles[poly.slot]
		for i := p.polys[poly.index].first; i < p.polys[poly.index].end; i++ {
			e := &p.edges[i]
			if m.wall(e) && e.twin.slot != absent {
				continue
			}
			switch radius := max(next.estimate, closestOn(e.from, p.edges[e.next].from, center).Sub(center).Length()); {
			case radius > *limit:
			case e.twin.slot == absent:
				m.enter(poly)
			default:
				f.push(m.polyOf(e.twin), radius)
			}
		}
	}
}

// Wall is the nearest point of the mesh's edge.
type Wall struct {
	At PolyPoint
	// Distance is in XZ, and in the level's units.
	Distance float64
	// Normal points from the wall towards the start.
	Normal geom.Vec
}

// NearestWall returns the nearest wall of start's own floor, if there is one within a radius.
func (m *Mesh) NearestWall(start PolyPoint, radius float64) (Wall, bool) {
	center, least := start.at.XZ(), radius/m.grid.Unit()
	wall, at := ref{none, none}, geom.XZ{}
	m.spread(start.poly, center, &least, func(poly ref) bool {
		p := &m.tiles[poly.slot]
		for i := p.polys[poly.index].first; i < p.polys[poly.index].end; i++ {
			e := &p.edges[i]
			if !m.wall(e) {
				continue
			}
			switch on := closestOn(e.from, p.edges[e.next].from, center); {
			case !(on.Sub(center).Length() <= least):
			case e.twin.slot != absent:
				wall, at, least = ref{poly.slot, i}, on, on.Sub(center).Length()
			case m.avoids(): // the missing ground may be avoided
				m.enter(poly)
			}
		}
		return true
	})
	if wall.slot == none {
		return Wall{}, false
	}
	normal := m.along(wall).leftward()
	if away := center.Sub(at); least > 1 { // any nearer, the direction is noise
		normal = geom.Vec{away.X / least, 0, away.Z / least}
	}
	return Wall{m.pointOn(m.polyOf(wall), at), least * m.grid.Unit(), normal}, true
}
