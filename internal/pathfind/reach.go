package pathfind

import (
	"math"
	"slices"
	"sync"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Connects reports whether a path leads from one point to another.
func (m *Mesh) Connects(start, goal PolyPoint) bool {
	if !m.componentsConnect(start, goal) {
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
	// asked is the polygon in question, and met is set once it is known to be within reach.
	asked ref
	met   bool
	// backwardNext says whose turn it is.
	backwardNext bool
	// These are scratch for the tiles of the backward flood, and those from which links may lead into it.
	flooded, sources []geom.Coord
}

var reaches = sync.Pool{New: func() any { return new(reach) }}

func newReach(m *Mesh, start PolyPoint, goal geom.XZ) *reach {
	r, _ := reaches.Get().(*reach)
	r.begin(m, start, goal)
	return r
}

// begin takes the place near which the polygons in question are.
func (r *reach) begin(m *Mesh, start PolyPoint, goal geom.XZ) {
	r.mesh, r.start, r.goal = m, start.at.XZ(), goal
	r.forward.reset()
	r.backward.reset()
	r.cutOff.reset()
	r.addForward(start.poly, r.start)
}

// release lets go of the mesh, which the pool would keep alive.
func (r *reach) release() {
	r.mesh = nil
	reaches.Put(r)
}

// exhausted reports whether all that can be reached has been found.
func (r *reach) exhausted() bool { return len(r.forward.queue) == 0 }

func (r *reach) hasReached(poly ref) bool { return *r.forward.seen.atPoly(r.mesh, poly) != 0 }

func (r *reach) isCutOff(poly ref) bool { return *r.cutOff.atPoly(r.mesh, poly) != 0 }

// mayReach reports whether a polygon is not yet known to be out of reach.
func (r *reach) mayReach(poly ref) bool {
	if r.exhausted() {
		return r.hasReached(poly)
	}
	return !r.isCutOff(poly)
}

func (r *reach) reaches(poly ref) bool {
	r.ask(poly)
	r.resume(&meter{until: math.MaxInt})
	return r.met
}

// ask puts a polygon in question.
func (r *reach) ask(poly ref) {
	r.asked, r.met, r.backwardNext = poly, r.hasReached(poly), true
	r.backward.reset()
	if !r.met && !r.exhausted() {
		r.addBackward(poly, r.goal)
	}
}

// resume reports whether met has the answer before the meter ran out.
func (r *reach) resume(work *meter) bool {
	m := r.mesh
	for !r.met && !r.exhausted() && !m.failed() {
		if len(r.backward.queue) == 0 && m.inlets != nil && !r.addInlets() {
			for _, behind := range r.backward.polys {
				*r.cutOff.atPoly(m, behind) = 1
			}
			return true
		}
		if r.met {
			break
		}
		if work.spent() {
			return false
		}
		work.used++
		if r.backwardNext && len(r.backward.queue) > 0 {
			m.eachWayOut(r.backward.pop(), true, r.addBackward)
		} else {
			m.eachWayOut(r.forward.pop(), false, r.addForward)
		}
		r.backwardNext = !r.backwardNext
	}
	if r.met { // so that the next question, about a polygon nearby, is soon answered
		r.addForward(r.asked, r.goal)
	}
	return true
}

func (r *reach) addForward(poly ref, at geom.XZ) {
	if r.forward.mark(r.mesh, poly) {
		r.forward.push(poly, at.Sub(r.goal).Length())
		r.met = r.met || *r.backward.seen.atPoly(r.mesh, poly) != 0
	}
}

func (r *reach) addBackward(poly ref, at geom.XZ) {
	if !r.isCutOff(poly) && r.backward.mark(r.mesh, poly) {
		r.backward.push(poly, at.Sub(r.start).Length())
		r.met = r.met || r.hasReached(poly)
	}
}

// addInlets goes back along the one-way links that end in the backward flood, and reports whether that has added to it.
func (r *reach) addInlets() bool {
	m, reach := r.mesh, r.mesh.inlets.reach
	r.flooded, r.sources = r.flooded[:0], r.sources[:0]
	for _, poly := range r.backward.polys {
		r.flooded = append(r.flooded, m.tile(poly.slot).Coord)
	}
	r.flooded = sortedSet(r.flooded)
	for _, coord := range r.flooded {
		r.sources = append(r.sources, m.inlets.from[coord]...)
		for j := -reach; j <= reach && reach > 0; j++ {
			for i := -reach; i <= reach; i++ {
				r.sources = append(r.sources, geom.Coord{I: coord.I + i, J: coord.J + j})
			}
		}
	}
	for _, coord := range sortedSet(r.sources) {
		slot, held := m.need(coord)
		for i := 0; held && i < len(m.tile(slot).Stitch.Links); i++ {
			link := m.link(ref{slot, int32(i)})
			entry := ref{slot, link.From.Polygon}
			if _, flooded := slices.BinarySearchFunc(r.flooded, link.To.Tile, geom.Coord.Compare); link.TwoWay || !flooded || !m.open(entry) {
				continue
			}
			if exit, ok := m.exitPoly(link); ok && *r.backward.seen.atPoly(m, exit) != 0 {
				r.addBackward(entry, m.grid.Global(coord, link.From.At).XZ())
			}
		}
	}
	return len(r.backward.queue) > 0
}

// sortedSet sorts tiles in place, and drops repeats.
func sortedSet(tiles []geom.Coord) []geom.Coord {
	slices.SortFunc(tiles, geom.Coord.Compare)
	return slices.Compact(tiles)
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
