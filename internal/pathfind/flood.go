package pathfind

import (
	"sync"

	"navwatch/internal/base/geom"
)

// flood is the reusable state of a search that visits each polygon once, by priority.
type flood struct {
	seen  table
	polys []ref
	queue queue
}

var floods = sync.Pool{New: func() any { return new(flood) }}

func (f *flood) reset() {
	f.seen.reset()
	f.polys, f.queue = f.polys[:0], f.queue[:0]
}

func (f *flood) push(poly ref, priority float64) {
	f.queue.push(entry{priority, int32(len(f.polys))})
	f.polys = append(f.polys, poly)
}

func (f *flood) pop() ref { return f.polys[f.queue.pop().node] }

func (f *flood) addTo(set map[ref]bool) {
	for _, poly := range f.polys {
		set[poly] = true
	}
}

// mark reports whether a polygon is new to the flood.
func (f *flood) mark(m *Mesh, poly ref) bool {
	seen := f.seen.atPoly(m, poly)
	*seen++
	return *seen == 1
}

// spread calls visit with the polygons around a point, in the order in which a growing disc would flood them, until the
// radius passes the limit, which visit may lower. So it reaches another storey only by a way that lies within the disc.
// It goes on from a polygon only if visit returns true.
func (m *Mesh) spread(start ref, center geom.XZ, limit *float64, visit func(poly ref) bool) {
	f, _ := floods.Get().(*flood)
	defer floods.Put(f)
	f.reset()
	for f.push(start, 0); len(f.queue) > 0 && f.queue[0].estimate <= *limit; {
		next := f.queue.pop()
		poly := f.polys[next.node]
		if !f.mark(m, poly) || !visit(poly) {
			continue
		}
		p := m.tile(poly.slot)
		for i := p.polys[poly.index].first; i < p.polys[poly.index].end; i++ {
			e := &p.edges[i]
			if m.wall(e) && e.twin.slot != absent {
				continue
			}
			radius := max(next.estimate, closestOn(e.from, p.edges[e.next].from, center).Sub(center).Length())
			if radius > *limit {
				continue
			}
			if e.twin.slot == absent {
				e = m.loadBeyond(ref{poly.slot, i})
			}
			if !m.wall(e) {
				f.push(m.polyOf(e.twin), radius)
			}
		}
	}
}

// joins reports whether a point can be reached from a polygon within a distance of the point in XZ.
func (m *Mesh) joins(from ref, to PolyPoint, within float64) (found bool) {
	m.spread(from, to.at.XZ(), &within, func(poly ref) bool {
		found = found || poly == to.poly
		return !found
	})
	return found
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
		p := m.tile(poly.slot)
		for i := p.polys[poly.index].first; i < p.polys[poly.index].end; i++ {
			e := &p.edges[i]
			if !m.wall(e) {
				continue
			}
			on := closestOn(e.from, p.edges[e.next].from, center)
			if !(on.Sub(center).Length() <= least) {
				continue
			}
			// The ground beyond an absent edge may be avoided.
			if e.twin.slot != absent || m.avoids() && m.wall(m.loadBeyond(ref{poly.slot, i})) {
				wall, at, least = ref{poly.slot, i}, on, on.Sub(center).Length()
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
