package pathfind

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/prefetch"
)

// search is the reusable state of one run of Polyanya (Cui, Harabor and Grastien, "Compromise-free Pathfinding on a
// Navigation Mesh", 2017): A* over windows, each a stretch of an edge that is in sight of a root, the last bend of a
// path.
//
// Two things differ from the paper. A corner that comes into sight is queued as a node of its own, which later casts
// windows into its shadow; so no root is ever in line with its window, and no window is without width. And a window
// is dropped when all of it is reached sooner through an end of its edge (Xin and Wang, "Improving Chen and Han's
// Algorithm on the Discrete Geodesic Problem", 2009).
//
// A link's entry is sighted like the goal, and its exit is a root with no shadow. It counts as long as the
// stretch of the cheapest ground that costs the same.
type search struct {
	mesh *Mesh
	// onFoot rules out links.
	onFoot bool
	// exit is the end of the link being followed.
	start, goal, exit anchor
	toGoal            goalBound
	// distances holds the shortest known way to each vertex id; seen lists the ids whose distances are finite.
	distances []float64
	seen      []int32
	// fans gives an id to each fan of a vertex that avoided areas part, by its first wall. They follow the mesh's ids.
	fans   table
	lastID int32
	// roots[0] is the start.
	roots []root
	nodes []node
	queue queue
	// shortest is the length of the best path so far, and last is its last root.
	shortest float64
	last     int32
	// carried is the window that was being carried on when the meter ran out, if its root is not none.
	carried node
	// The search gives up, and sets tooLong, once its best way has passed the length longest.
	longest float64
	tooLong bool
	// weight scales the heuristic. Above 1, the search is quicker, and its path may be longer by up to that factor.
	weight float64
}

// root is the start, or a corner or the exit of a link together with one way to reach it.
type root struct {
	at             point
	distance       float64
	parent, vertex int32
	// first is the corner's first wall, or else the link.
	first  ref
	isExit bool
}

// node is a window: the part of an edge that a cone from a root covers. The cone's sides pass through grid points,
// so that tests against them are exact however many polygons it has crossed. A node with no edge stands for the root
// itself, and its cone is the shadow there.
type node struct {
	cone cone
	root int32
	// entrance is the edge in the polygon that the window looks into.
	entrance ref
}

const (
	// tie is the share by which a way to a vertex must be shorter to count: above the rounding error of a long sum,
	// so that equal ways are not explored twice.
	tie = 1e-13
	// margin, in grid units, is how much longer a window's ways must be for it to be dropped: above the rounding error
	// of a path across the largest world.
	margin = 1e-3
)

// reserve makes room for the ids up to last.
func (s *search) reserve(last int32) {
	for s.lastID = last; len(s.distances) <= int(last); {
		s.distances = append(s.distances, math.Inf(1))
	}
}

func (s *search) reset(start, goal PolyPoint) {
	for _, vertex := range s.seen {
		s.distances[vertex] = math.Inf(1)
	}
	s.fans.reset()
	s.start.set(s.mesh, start)
	s.goal.set(s.mesh, goal)
	s.toGoal.reset(s.mesh, s.goal.at.float(), s.onFoot)
	s.reserve(s.mesh.vertexCount)
	s.seen, s.nodes, s.queue = s.seen[:0], s.nodes[:0], s.queue[:0]
	s.roots = append(s.roots[:0], root{at: s.start.at, parent: none})
	s.last, s.carried.root, s.tooLong = none, none, false
}

// begin starts a search for a path that is shorter than cutoff.
func (s *search) begin(m *Mesh, start, goal PolyPoint, onFoot bool, longest, cutoff, weight float64) {
	s.mesh, s.onFoot, s.longest, s.shortest, s.weight = m, onFoot, longest, cutoff, weight
	s.reset(start, goal)
	for _, poly := range s.start.polys {
		s.radiate(0, cone{}, poly)
	}
}

// resume reports whether the search has ended before the meter ran out. It has found a path if last is set.
func (s *search) resume(work *meter) bool {
	if n := s.carried; n.root != none {
		s.carried.root = none
		s.advance(n, work)
	}
	for s.carried.root == none {
		if len(s.queue) == 0 || s.queue[0].estimate >= s.shortest {
			return true
		}
		if s.queue[0].estimate > s.longest && s.lengthTo(s.nodes[s.queue[0].node]) >= s.longest {
			s.tooLong = true
			return true
		}
		if work.spent() {
			break
		}
		n := s.nodes[s.queue.pop().node]
		if n.entrance.slot != none {
			s.advance(n, work)
		} else if r := &s.roots[n.root]; r.distance == s.distances[r.vertex] {
			work.used++
			if r.isExit {
				s.arrive(n.root)
				continue
			}
			s.castShadow(n, r.first)
		}
	}
	return false
}

// castShadow radiates into the polygons around a corner that its shadow touches.
func (s *search) castShadow(n node, first ref) {
	m, at := s.mesh, s.roots[n.root].at
	for r := range m.around(first) {
		p := m.tile(r.slot)
		e := &p.edges[r.index]
		// A polygon spans at most a half turn, and the shadow less.
		right, left := p.edges[e.next].from.sub(at), m.edge(m.before(r)).from.sub(at)
		if (right.cross(n.cone.right) >= 0 || right.cross(n.cone.left) >= 0) && (left.cross(n.cone.right) <= 0 || left.cross(n.cone.left) <= 0) {
			s.radiate(n.root, n.cone, ref{r.slot, e.poly})
		}
	}
}

// headingFor returns the point of a node at which its way heads most directly for the goal.
func (s *search) headingFor(n node) geom.XZ {
	from := s.roots[n.root].at
	if n.entrance.slot == none {
		return from.float()
	}
	heading := s.goal.at.sub(from)
	if right, left := n.cone.right, n.cone.left; !n.cone.holds(heading) || heading == (point{}) {
		if heading = right; float64(left.dot(s.goal.at.sub(from)))/left.length() > float64(right.dot(s.goal.at.sub(from)))/right.length() {
			heading = left
		}
	}
	side := s.mesh.along(n.entrance)
	depth := s.mesh.edge(n.entrance).from.sub(from).cross(side)
	return from.float().Add(heading.float().Scale(float64(depth) / float64(heading.cross(side))))
}

func (s *search) lengthTo(n node) float64 {
	r := &s.roots[n.root]
	return r.distance + s.headingFor(n).Sub(r.at.float()).Length()
}

// endNearGoal ends a search that has found no path, at the window that has come nearest to the goal, and returns that end.
func (s *search) endNearGoal(start, goal PolyPoint) PolyPoint {
	m, end := s.mesh, start
	s.last = 0
	if s.carried.root != none {
		s.nodes = append(s.nodes, s.carried)
	}
	for _, n := range slices.Backward(s.nodes) { // the later ones are mostly nearer
		at, least := s.headingFor(n), end.at.Sub(goal.at).Length()
		if n.entrance.slot == none || at.Sub(goal.at.XZ()).Length() >= least {
			continue
		}
		if on := m.pointOn(m.polyOf(n.entrance), at); on.at.Sub(goal.at).Length() < least {
			end, s.last = on, n.root
		}
	}
	if end != start {
		end = m.offPinch(end)
	}
	s.goal.set(m, end)
	return end
}

// arrive goes on from the exit of a link. Only now is the tile there needed.
func (s *search) arrive(root int32) {
	at := s.roots[root].at
	poly, ok := s.mesh.exitPoly(s.mesh.link(s.roots[root].first))
	s.exit.polys = s.exit.polys[:0]
	if ok {
		s.exit.place(s.mesh, at, poly)
	}
	s.afterLoading()
	for _, poly := range s.exit.polys {
		s.radiate(root, cone{}, poly)
	}
}

// radiate casts a cone from a root that lies in the polygon or on its outline.
func (s *search) radiate(root int32, view cone, poly ref) {
	p, from := s.mesh.tile(poly.slot), s.roots[root].at
	if e := &p.edges[p.polys[poly.index].first]; e.has(fringe | linked) {
		s.visitMarked(e.marks, root, view, poly)
		p = s.mesh.tile(poly.slot)
	}
	s.tryGoal(root, view, poly)
	for i, end := p.polys[poly.index].first, p.polys[poly.index].end; i < end; i++ {
		e := &p.edges[i]
		if view.holds(e.from.sub(from)) {
			s.sight(root, ref{poly.slot, i}, e)
		}
		if s.mesh.wall(e) {
			continue
		}
		span := cone{e.from.sub(from), p.edges[e.next].from.sub(from)}
		if span.right.cross(span.left) <= 0 || !s.leadsOn(p, e) {
			continue
		}
		if window, ok := view.clip(span); ok {
			s.offer(node{window, root, e.twin}, e, &p.edges[e.next])
		}
	}
}

// advance carries a window across its polygon, and on across the next for as long as it does not split.
func (s *search) advance(n node, work *meter) {
	from := s.roots[n.root].at
	for {
		if work.spent() {
			s.carried = n
			return
		}
		work.used++
		p := s.mesh.tile(n.entrance.slot)
		entrance := &p.edges[n.entrance.index]
		if entrance.has(fringe | linked) {
			s.visitMarked(entrance.marks, n.root, n.cone, ref{n.entrance.slot, entrance.poly})
			p, entrance = s.mesh.tile(n.entrance.slot), s.mesh.edge(n.entrance)
		}
		s.tryGoal(n.root, n.cone, ref{n.entrance.slot, entrance.poly})

		// The far edges run from right to left. Each window is held back until another shows that it is not alone.
		var held node
		var heldEdge *edge
		alone := true
		e := &p.edges[entrance.next]
		window := n.cone
		for e != entrance {
			end := &p.edges[e.next]
			toEnd := end.from.sub(from)
			pastRight, pastLeft := n.cone.right.cross(toEnd), n.cone.left.cross(toEnd)
			if pastRight < 0 {
				e = end
				continue
			}
			window.left = n.cone.left
			if e.joined() { // waiting for the next polygon would take a tenth of the time
				prefetch.Around(s.mesh.edge(e.twin))
			}
			if pastLeft <= 0 {
				window.left = toEnd
				if end != entrance {
					s.sight(n.root, ref{n.entrance.slot, e.next}, end)
				}
			}
			if !s.mesh.wall(e) && s.leadsOn(p, e) && window.right.cross(window.left) > 0 {
				if heldEdge != nil {
					s.offer(held, heldEdge, &p.edges[heldEdge.next])
					alone = false
				}
				held, heldEdge = node{window, n.root, e.twin}, e
			}
			if pastLeft > 0 {
				break
			}
			e, window.right = end, toEnd
		}
		if heldEdge == nil {
			return
		}
		if !alone {
			s.offer(held, heldEdge, &p.edges[heldEdge.next])
			return
		}
		n = held
	}
}

// visitMarked handles the few polygons that are on the fringe or have links. It may load tiles.
func (s *search) visitMarked(marks marks, root int32, view cone, poly ref) {
	if marks&fringe != 0 {
		s.mesh.enter(poly)
		s.afterLoading()
	}
	if marks&linked != 0 && !s.onFoot {
		s.sightLinks(root, view, poly)
	}
}

// afterLoading makes room for the vertices of new tiles, and ends the search if a tile could not be loaded.
func (s *search) afterLoading() {
	s.reserve(max(s.lastID, s.mesh.vertexCount))
	if s.mesh.failed() {
		s.shortest = 0
	}
}

// sightLinks queues the exits of the links that are in view. An entry on the polygon's outline needs no other
// polygon: cones include their sides, and those that reach the points beside it also reach it.
func (s *search) sightLinks(parent int32, view cone, poly ref) {
	p, r := s.mesh.tile(poly.slot), s.roots[parent]
	for i, end := p.linksFrom(poly.index); i < end; i++ {
		entry, exit := s.mesh.ends(&p.Stitch.Links[i])
		heading := pointOf(entry).sub(r.at)
		distance, id := r.distance+heading.length()+s.mesh.linkCost(&p.Stitch.Links[i])/s.mesh.least, p.firstLink+i
		if view.holds(heading) && s.shortens(id, distance) {
			s.record(id, distance)
			s.addRoot(root{pointOf(exit), distance, parent, id, ref{poly.slot, i}, true}, cone{})
		}
	}
}

// leadsOn reports whether a path to the goal can cross an edge that is no wall. With that test too it would not inline.
func (s *search) leadsOn(p *tileMesh, e *edge) bool { return !e.has(pocket) || s.goalBehind(p, e) }

func (s *search) goalBehind(p *tileMesh, mouth *edge) bool {
	for _, poly := range s.goal.polys {
		if p.behind(mouth, poly) {
			return true
		}
	}
	return false
}

// behind reports whether a polygon is in the pocket that one of the tile's edges leads into.
func (p *tileMesh) behind(mouth *edge, poly ref) bool {
	first := &p.polys[p.edges[mouth.twin.index].poly]
	return poly.slot == mouth.twin.slot && first.rank <= p.polys[poly.index].rank && p.polys[poly.index].rank <= first.lastRank
}

// tryGoal ends a path at the goal if it is in the polygon and in view. The polygon, not the position, tells storeys apart.
func (s *search) tryGoal(root int32, view cone, poly ref) {
	for _, holder := range s.goal.polys {
		if holder == poly {
			s.finish(root, view)
		}
	}
}

func (s *search) finish(root int32, view cone) {
	r := &s.roots[root]
	toGoal := s.goal.at.sub(r.at)
	if length := r.distance + toGoal.length(); view.holds(toGoal) && length < s.shortest {
		s.shortest, s.last = length, root
	}
}

// sight records that a root sees the start of an edge, and queues it if a path can bend around it.
func (s *search) sight(parent int32, at ref, e *edge) {
	r := &s.roots[parent]
	heading := e.from.sub(r.at)
	id, distance := e.vertex, r.distance+heading.length()
	if !s.shortens(id, distance) {
		return
	}
	if e.has(mixed) && s.mesh.avoids() {
		s.sightMixed(parent, at, heading, distance)
		return
	}
	s.record(id, distance)
	if e.corner == none {
		return
	}
	c := s.mesh.tile(at.slot).corner(e)
	if shadow, ok := c.shadow(heading); ok {
		s.addRoot(root{e.from, distance, parent, id, c.first, false}, shadow)
	}
}

// sightMixed works out the corner that the avoided areas leave at a vertex.
func (s *search) sightMixed(parent int32, at ref, heading point, distance float64) {
	first := s.mesh.firstAround(at)
	id := s.fanID(first)
	if !s.shortens(id, distance) {
		return
	}
	s.record(id, distance)
	if c, bends := s.mesh.cornerAt(first); bends {
		if shadow, ok := c.shadow(heading); ok {
			s.addRoot(root{s.mesh.edge(at).from, distance, parent, id, first, false}, shadow)
		}
	}
}

// fanID returns the id of the ground around a vertex from its first wall on. The welded id of a vertex with several
// fans is never reached, so it prunes nothing.
func (s *search) fanID(first ref) int32 {
	if !s.mesh.parted(first) {
		return s.mesh.edge(first).vertex
	}
	id := s.fans.at(s.mesh, first)
	if *id == 0 {
		s.reserve(s.lastID + 1)
		*id = s.lastID
		if partial := s.mesh.partial; partial != nil {
			partial.lastSearchID = max(partial.lastSearchID, s.lastID)
		}
	}
	return *id
}

func (s *search) shortens(id int32, distance float64) bool { return distance*(1+tie) < s.distances[id] }

func (s *search) record(id int32, distance float64) {
	if s.distances[id] > math.MaxFloat64 {
		s.seen = append(s.seen, id)
	}
	s.distances[id] = distance
}

func (s *search) addRoot(r root, view cone) {
	s.roots = append(s.roots, r)
	s.push(node{view, int32(len(s.roots) - 1), ref{none, none}}, r.distance+float64(s.weight*s.toGoal.from(r.at.float())))
}

// offer queues a window on the edge from right to left, unless other ways are shorter to all of it.
func (s *search) offer(n node, right, left *edge) {
	r := &s.roots[n.root]
	toRight, side := right.from.sub(r.at), left.from.sub(right.from)
	// The window's ends, relative to the root.
	depth := float64(toRight.cross(side))
	rightEnd := n.cone.right.float().Scale(depth / float64(n.cone.right.cross(side)))
	leftEnd := n.cone.left.float().Scale(depth / float64(n.cone.left.cross(side)))
	viaRightEnd, viaLeftEnd := r.distance+rightEnd.Length(), r.distance+leftEnd.Length()
	if s.distances[right.vertex]+leftEnd.Sub(toRight.float()).Length() < viaLeftEnd-margin ||
		s.distances[left.vertex]+rightEnd.Sub(left.from.sub(r.at).float()).Length() < viaRightEnd-margin {
		return
	}

	w := window{rightEnd, leftEnd, side.float(), viaRightEnd - r.distance, viaLeftEnd - r.distance}
	rest := w.distanceTo(s.goal.at.sub(r.at).float())
	if !s.toGoal.straight() {
		rest = s.toGoal.lower(rest, func(to geom.XZ) float64 { return w.distanceTo(to.Sub(r.at.float())) })
	}
	s.push(n, r.distance+float64(s.weight*rest))
}

// window is a stretch of an edge, relative to the root that sees it.
type window struct {
	right, left, side geom.XZ
	toRight, toLeft   float64
}

// distanceTo returns the length of the shortest way from the root through the window to a point.
func (w *window) distanceTo(to geom.XZ) float64 {
	// A point on the root's side of the edge is as far, through the window, as its mirror image.
	if behind := w.side.Cross(to.Sub(w.right)); behind > 0 {
		to = to.Sub(geom.XZ{X: w.side.Z, Z: -w.side.X}.Scale(2 * behind / w.side.Dot(w.side)))
	}
	switch {
	case w.right.Cross(to) < 0:
		return w.toRight + to.Sub(w.right).Length()
	case w.left.Cross(to) > 0:
		return w.toLeft + to.Sub(w.left).Length()
	}
	return to.Length()
}

func (s *search) push(n node, estimate float64) {
	s.queue.push(entry{estimate, int32(len(s.nodes))})
	s.nodes = append(s.nodes, n)
}
