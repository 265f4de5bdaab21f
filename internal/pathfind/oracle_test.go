package pathfind

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// oracle answers by brute force, from a world's polygons and links and none of what a Mesh prepares.
type oracle struct {
	doors map[ref][]door
	// vertices are those of each polygon, and the ends of its links.
	vertices  map[ref][]geom.Point
	triangles []placedTriangle
	hops      map[ref][]hop
	// teleports is set if a link has a cost of its own, so that distances bound nothing.
	teleports bool
}

// hop is a link from a polygon.
type hop struct {
	entry, exit geom.Point
	beyond      ref
	kind        tile.LinkKind
	name        string
	// length is what the link costs on a mesh whose ground costs 1.
	length float64
}

// door is a segment through which one can leave a polygon.
type door struct {
	a, b   geom.Point
	beyond ref
}

type placedTriangle struct {
	v       [3]geom.Point
	polygon ref
	area    tile.AreaID
}

func flat(p geom.Point) geom.Point { return geom.Point{X: p.X, Z: p.Z} }

func newOracle(world *tile.World) *oracle { return newOracleAvoiding(world, 0) }

func newOracleAvoiding(world *tile.World, avoided AreaSet) *oracle {
	o := &oracle{doors: map[ref][]door{}, vertices: map[ref][]geom.Point{}, hops: map[ref][]hop{}}
	for slot, placed := range world.Tiles {
		t := placed.Tile
		global := func(v int32) geom.Point { return world.Grid.Global(placed.Coord, t.Vertices[v]) }
		for i, polygon := range t.Polygons {
			here, island := ref{int32(slot), int32(i)}, placed.Stitch.Islands[polygon.Island]
			if island.Dropped {
				continue
			}
			for _, v := range t.DetailTriangles[polygon.FirstTriangle:][:polygon.TriangleCount] {
				o.triangles = append(o.triangles, placedTriangle{[3]geom.Point{global(v[0]), global(v[1]), global(v[2])}, here, polygon.Area})
			}
			for k := range polygon.Count {
				a, b := flat(global(polygon.Corners[k])), flat(global(polygon.Corners[(k+1)%polygon.Count]))
				o.vertices[here] = append(o.vertices[here], a)
				if beyond := polygon.Neighbours[k]; beyond >= 0 {
					o.doors[here] = append(o.doors[here], door{a, b, ref{int32(slot), beyond}})
				}
			}
		}
		for _, link := range placed.Stitch.PortalSpans {
			o.addLink(world, int32(slot), link)
		}
		for _, c := range placed.Stitch.Links {
			here, beyond := ref{int32(slot), c.From.Polygon}, slices.IndexFunc(world.Tiles, func(p tile.Placed) bool { return p.Coord == c.To.Tile })
			entry, exit := world.Grid.Global(c.From.Tile, c.From.At), world.Grid.Global(c.To.Tile, c.To.At)
			length := exit.Vec().Sub(entry.Vec()).Length()
			if c.HasCost {
				length, o.teleports = c.Cost/world.Grid.Unit(), true
			}
			o.hops[here] = append(o.hops[here], hop{entry, exit, ref{int32(beyond), c.To.Polygon}, c.Kind, c.Name, length})
		}
	}
	gone := func(polygon ref) bool {
		return avoided.has(world.Tiles[polygon.slot].Tile.Polygons[polygon.index].Area)
	}
	o.triangles = slices.DeleteFunc(o.triangles, func(t placedTriangle) bool { return gone(t.polygon) })
	for polygon := range o.vertices {
		o.doors[polygon] = slices.DeleteFunc(o.doors[polygon], func(d door) bool { return gone(d.beyond) })
		o.hops[polygon] = slices.DeleteFunc(o.hops[polygon], func(h hop) bool { return gone(h.beyond) })
	}
	return o
}

// reachable returns the polygons to which doors and hops lead from one.
func (o *oracle) reachable(from ref) map[ref]bool {
	reached := map[ref]bool{}
	var visit func(ref)
	visit = func(polygon ref) {
		if reached[polygon] {
			return
		}
		reached[polygon] = true
		for _, d := range o.doors[polygon] {
			visit(d.beyond)
		}
		for _, h := range o.hops[polygon] {
			visit(h.beyond)
		}
	}
	visit(from)
	return reached
}

func (o *oracle) addLink(world *tile.World, slot int32, link tile.PortalSpan) {
	placed := world.Tiles[slot]
	portal := placed.Tile.Portals[link.Portal]
	a := flat(placed.Tile.Vertices[portal.Profile[0]])
	b := a
	if portal.Side == geom.PlusX || portal.Side == geom.MinusX {
		a.Z, b.Z = link.From, link.To
	} else {
		a.X, b.X = link.From, link.To
	}
	a, b = world.Grid.Global(placed.Coord, a), world.Grid.Global(placed.Coord, b)
	beyond := slices.IndexFunc(world.Tiles, func(p tile.Placed) bool { return p.Coord == placed.Coord.Beyond(portal.Side) })
	here := ref{slot, portal.Polygon}
	o.doors[here] = append(o.doors[here], door{a, b, ref{int32(beyond), link.Polygon}})
	o.vertices[here] = append(o.vertices[here], a, b)
}

// touch reports whether two segments share a point.
func touch(a, b, c, d geom.Point) bool {
	apart := func(u, v int64) bool { return u > 0 && v > 0 || u < 0 && v < 0 }
	return max(a.X, b.X) >= min(c.X, d.X) && max(c.X, d.X) >= min(a.X, b.X) &&
		max(a.Z, b.Z) >= min(c.Z, d.Z) && max(c.Z, d.Z) >= min(a.Z, b.Z) &&
		!apart(geom.Turn(a, b, c), geom.Turn(a, b, d)) && !apart(geom.Turn(c, d, a), geom.Turn(c, d, b))
}

func (o *oracle) holds(polygon ref, p geom.Point) bool {
	left, right := false, false
	// A point is outside a convex set of vertices if some line through it and one of them has all the others to one
	// side, and none straight behind.
	for _, v := range o.vertices[polygon] {
		if v == p {
			return true
		}
		left, right = false, false
		for _, w := range o.vertices[polygon] {
			turn := geom.Turn(p, v, w)
			behind := turn == 0 && touch(v, w, p, p)
			left, right = left || turn > 0 || behind, right || turn < 0 || behind
		}
		if !left || !right {
			return false
		}
	}
	return left && right
}

// walk returns the polygons in which a straight walk from a, in one of the given polygons, can end at b.
func (o *oracle) walk(from []ref, a, b geom.Point) []ref {
	crossed := slices.Clone(from)
	for k := 0; k < len(crossed); k++ {
		for _, d := range o.doors[crossed[k]] {
			if touch(a, b, d.a, d.b) && !slices.Contains(crossed, d.beyond) {
				crossed = append(crossed, d.beyond)
			}
		}
	}
	return slices.DeleteFunc(crossed, func(polygon ref) bool { return !o.holds(polygon, b) })
}

func planDistance(a, b geom.Point) float64 { return math.Hypot(float64(a.X-b.X), float64(a.Z-b.Z)) }

// shortest runs A* on the visibility graph of all vertices and hops. It returns the length of the shortest path, or
// infinity if there is none within the limit.
func (o *oracle) shortest(startIn ref, start geom.Point, goalIn ref, goal geom.Point, limit float64) float64 {
	type state struct {
		polygon ref
		at      geom.Point
	}
	bound := planDistance
	if o.teleports {
		bound = func(_, _ geom.Point) float64 { return 0 }
	}
	targets := map[geom.Point]bool{goal: true}
	for _, vertices := range o.vertices {
		for _, v := range vertices {
			if bound(start, v)+bound(v, goal) <= limit {
				targets[v] = true
			}
		}
	}
	for _, hops := range o.hops {
		for _, h := range hops {
			targets[flat(h.entry)] = true
		}
	}
	open, done := map[state]float64{{startIn, start}: 0}, map[state]bool{}
	for len(open) > 0 {
		var best state
		least := math.Inf(1)
		for s, distance := range open {
			if estimate := distance + bound(s.at, goal); estimate < least {
				best, least = s, estimate
			}
		}
		distance, around := open[best], o.walk([]ref{best.polygon}, best.at, best.at)
		for _, polygon := range around {
			done[state{polygon, best.at}] = true
			delete(open, state{polygon, best.at})
		}
		if done[state{goalIn, goal}] {
			return distance
		}
		offer := func(s state, further float64) {
			if known, ok := open[s]; !done[s] && (!ok || further < known) {
				open[s] = further
			}
		}
		for _, polygon := range around {
			for _, h := range o.hops[polygon] {
				if flat(h.entry) == best.at {
					offer(state{h.beyond, flat(h.exit)}, distance+h.length)
				}
			}
		}
		for v := range targets {
			further := distance + planDistance(best.at, v)
			if further+bound(v, goal) > limit {
				continue
			}
			for _, polygon := range o.walk(around, best.at, v) {
				offer(state{polygon, v}, further)
			}
		}
	}
	return math.Inf(1)
}

// samples returns points all over a triangle, its corners included.
func (t *placedTriangle) samples(steps int) func(func(geom.Vec) bool) {
	return func(yield func(geom.Vec) bool) {
		for i := range steps + 1 {
			for j := range steps + 1 - i {
				if !yield(t.mix(float64(i)/float64(steps), float64(j)/float64(steps))) {
					return
				}
			}
		}
	}
}

func (t *placedTriangle) mix(u, v float64) geom.Vec {
	a := t.v[0].Vec()
	return a.Add(t.v[1].Vec().Sub(a).Scale(u)).Add(t.v[2].Vec().Sub(a).Scale(v))
}

// weights inverts mix in XZ.
func (t *placedTriangle) weights(p geom.Vec) (u, v float64) {
	a := t.v[0].Vec()
	b, c, p := t.v[1].Vec().Sub(a), t.v[2].Vec().Sub(a), p.Sub(a)
	area := b[0]*c[2] - b[2]*c[0]
	return (p[0]*c[2] - p[2]*c[0]) / area, (b[0]*p[2] - b[2]*p[0]) / area
}

// onMesh reports whether a point in grid units lies on some triangle, give or take a tolerance in height.
func (o *oracle) onMesh(p geom.Vec, tolerance float64) bool {
	return slices.ContainsFunc(o.triangles, func(t placedTriangle) bool {
		u, v := t.weights(p)
		return min(u, v, 1-u-v) > -1e-5 && math.Abs(t.mix(u, v)[1]-p[1]) <= tolerance
	})
}
