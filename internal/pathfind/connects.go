package pathfind

import (
	"sync"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Connects reports whether a path leads from one point to another.
func (m *Mesh) Connects(start, goal PolyPoint) bool {
	from, to := m.component(start.poly), m.component(goal.poly)
	if from != to && !m.onward(from, to)[to] {
		return false
	}
	if !m.restricted() {
		return true
	}
	r := newReach(m, start, goal.at.XZ())
	defer r.release()
	return r.reaches(goal.poly)
}

// WithInlets returns a view of the mesh that knows where its world's one-way links may come from; nil if that is not known.
func (m *Mesh) WithInlets(inlets *tile.Inlets) *Mesh {
	view := *m
	if view.inlets = nil; inlets != nil {
		view.inlets = &inletIndex{inlets.Reach, map[geom.Coord][]geom.Coord{}}
		for _, ends := range inlets.Placed {
			view.inlets.from[ends[1]] = append(view.inlets.from[ends[1]], ends[0])
		}
	}
	return &view
}

// inletIndex is [tile.Inlets], with the tiles that placed links come from by the tile that they lead to.
type inletIndex struct {
	reach int32
	from  map[geom.Coord][]geom.Coord
}

// reach finds out which polygons can be reached from a start, in a view whose stored components do not say. One flood
// goes out from the start and another back from the polygon in question, by turns, until they meet or either runs out.
// So a vault behind a closed door costs about as much as its own polygons, whichever side of the door the start is on.
type reach struct {
	mesh              *Mesh
	start, goal       geom.XZ
	forward, backward flood
	// cutOff marks the polygons that are known to be out of reach.
	cutOff table
	met    bool
}

var reaches = sync.Pool{New: func() any { return new(reach) }}

// newReach takes the place near which the polygons in question are.
func newReach(m *Mesh, start PolyPoint, goal geom.XZ) *reach {
	r, _ := reaches.Get().(*reach)
	r.mesh, r.start, r.goal = m, start.at.XZ(), goal
	r.forward.reset()
	r.backward.reset()
	r.cutOff.reset()
	r.addForward(start.poly, r.start)
	return r
}

// release lets go of the mesh, which the pool would keep alive.
func (r *reach) release() {
	r.mesh = nil
	reaches.Put(r)
}

// exhausted reports whether all that can be reached has been found.
func (r *reach) exhausted() bool { return len(r.forward.queue) == 0 }

func (r *reach) reaches(poly ref) bool {
	m := r.mesh
	if reached := *r.forward.seen.atPoly(m, poly) != 0; reached || r.exhausted() {
		return reached
	}
	r.met = false
	r.backward.reset()
	r.addBackward(poly, r.goal)
	for !r.met && !r.exhausted() && !m.failed() {
		if len(r.backward.queue) > 0 {
			m.eachWayOut(r.backward.pop(), true, r.addBackward)
		} else if m.inlets != nil && !r.addInlets() {
			for _, behind := range r.backward.polys {
				*r.cutOff.atPoly(m, behind) = 1
			}
			return false
		}
		m.eachWayOut(r.forward.pop(), false, r.addForward)
	}
	if r.met { // so that the next question, about a polygon nearby, is soon answered
		r.addForward(poly, r.goal)
	}
	return r.met
}

func (r *reach) addForward(poly ref, at geom.XZ) {
	if r.forward.mark(r.mesh, poly) {
		r.forward.push(poly, at.Sub(r.goal).Length())
		r.met = r.met || *r.backward.seen.atPoly(r.mesh, poly) != 0
	}
}

func (r *reach) addBackward(poly ref, at geom.XZ) {
	if *r.cutOff.atPoly(r.mesh, poly) == 0 && r.backward.mark(r.mesh, poly) {
		r.backward.push(poly, at.Sub(r.start).Length())
		r.met = r.met || *r.forward.seen.atPoly(r.mesh, poly) != 0
	}
}

// addInlets goes back along the one-way links that end in the backward flood, and reports whether that has added to it.
func (r *reach) addInlets() bool {
	m, flooded, sources := r.mesh, map[geom.Coord]bool{}, map[geom.Coord]bool{}
	for _, slot := range r.backward.seen.used {
		coord, reach := m.tile(slot).Coord, m.inlets.reach
		flooded[coord] = true
		for _, from := range m.inlets.from[coord] {
			sources[from] = true
		}
		for j := -reach; j <= reach && reach > 0; j++ {
			for i := -reach; i <= reach; i++ {
				sources[geom.Coord{I: coord.I + i, J: coord.J + j}] = true
			}
		}
	}
	for coord := range sources {
		slot, held := m.need(coord)
		for i := 0; held && i < len(m.tile(slot).Stitch.Links); i++ {
			link := m.link(ref{slot, int32(i)})
			entry := ref{slot, link.From.Polygon}
			if link.TwoWay || !flooded[link.To.Tile] || !m.open(entry) {
				continue
			}
			if exit, ok := m.exitPoly(link); ok && *r.backward.seen.atPoly(m, exit) != 0 {
				r.addBackward(entry, m.grid.Global(coord, link.From.At).XZ())
			}
		}
	}
	return len(r.backward.queue) > 0
}

// eachWayOut calls visit with each polygon that an edge or a link leads to from a polygon, and a place on the way there.
func (m *Mesh) eachWayOut(poly ref, twoWayOnly bool, visit func(ref, geom.XZ)) {
	p := m.tile(poly.slot)
	for i := p.polys[poly.index].first; i < p.polys[poly.index].end; i++ {
		e := &p.edges[i]
		if e.twin.slot == absent {
			e = m.loadBeyond(ref{poly.slot, i})
		}
		if !m.wall(e) {
			visit(m.polyOf(e.twin), e.from.float().Add(p.edges[e.next].from.float()).Scale(0.5))
		}
	}
	for i, end := p.linksFrom(poly.index); i < end; i++ {
		if link := &p.Stitch.Links[i]; link.TwoWay || !twoWayOnly {
			if beyond, ok := m.exitPoly(link); ok {
				visit(beyond, m.grid.Global(link.To.Tile, link.To.At).XZ())
			}
		}
	}
}
