package bsp

import (
	"math"
	"slices"

	"navwatch/internal/bake/cdt"
	"navwatch/internal/base/geom"
)

// eroder takes away the floor that is too near to a wall.
//
// The edge of what remains is a part of the walls' offset curves, so once those are in the mesh, each triangle is on one
// side, and its middle tells which.
type eroder struct {
	*cells
	radius float64
	// turn is the cosine and sine of the angle between the sides of an arc.
	turn    vec
	walls   []wall
	normals []vec
	// seen has, for each node, the last wall whose flood has reached it, counting from 1.
	seen    []int32
	pending []int32
}

// wall is a straight run, with the arc round its end if the floor wraps round that.
type wall struct {
	bend
	to vec
	// The arc's sides face normals[first:end].
	first, end int32
}

func (r *eroder) erode(c *cells) {
	r.cells, r.radius, r.walls, r.normals = c, c.offset(), r.walls[:0], r.normals[:0]
	if r.radius <= 0 {
		c.makeNodes()
		return
	}
	half := r.radius / (r.radius + bulge) // the cosine of half the angle
	r.turn.x = max(float64(2*half*half)-1, 0)
	r.turn.z = math.Sqrt(1 - float64(r.turn.x*r.turn.x))
	var curves [][2]geom.Point
	c.eachWall(func(loop []bend) { curves = r.offsetLoop(curves, loop) })
	for _, ends := range curves {
		c.mesh.DrawUnbroken(ends[0], ends[1], r.mayBend)
	}
	c.makeNodes()
	r.seen = resized(r.seen, len(c.nodes))
	clear(r.seen)
	for i := range r.walls {
		r.flood(&r.walls[i], int32(i)+1)
	}
}

// mayBend keeps the ruled lines straight, and everything else off the tile's border.
func (r *eroder) mayBend(crossed cdt.Edge, at geom.Point) bool {
	from, to := r.mesh.Start(crossed), r.mesh.Start(crossed.Twin())
	if from.X == to.X || from.Z == to.Z {
		return geom.Turn(from, to, at) == 0
	}
	return min(at.X, at.Z) > 0 && max(at.X, at.Z) < r.side
}

// offsetLoop notes the walls that are near the tile, and appends the parts of their curve that are in it.
func (r *eroder) offsetLoop(curves [][2]geom.Point, loop []bend) [][2]geom.Point {
	near := rect{high: vec{float64(r.side), float64(r.side)}}.grown(r.radius + bulge + 1)
	for i, b := range loop {
		before, to, after := loop[(i+len(loop)-1)%len(loop)].at, loop[(i+1)%len(loop)].at, loop[(i+2)%len(loop)].at
		if b.at == to || !rectOf([]vec{b.at, to}).meets(near) {
			continue
		}
		w := wall{bend: b, to: to, first: int32(len(r.normals))}
		r.normals = r.appendArc(r.normals, b.at, to, after)
		w.end = int32(len(r.normals))
		r.walls = append(r.walls, w)

		normal := to.sub(b.at).left()
		from := b.at.add(normal.scale(r.radius))
		if arc := r.appendArc(r.normals, before, b.at, to)[len(r.normals):]; len(arc) > 0 {
			from = b.at.add(r.mitre(arc[len(arc)-2], normal))
		}
		if w.first == w.end {
			curves = r.appendInTile(curves, from, to.add(normal.scale(r.radius)))
		}
		for k := w.first + 1; k < w.end; k++ {
			next := to.add(r.mitre(r.normals[k-1], r.normals[k]))
			curves, from = r.appendInTile(curves, from, next), next
		}
	}
	return curves
}

// appendArc adds the directions that the curve faces as it goes round b, from that of the wall before to that of the
// wall after. It adds none if the two offsets are better left to cross.
func (r *eroder) appendArc(normals []vec, a, b, c vec) []vec {
	if a == b || b == c {
		return normals
	}
	in, out := b.sub(a), c.sub(b)
	facing, last := in.left(), out.left()
	if in.cross(out) > 0 {
		if trimmed := float64(r.radius*facing.cross(last)) / (1 + facing.dot(last)); !(2*trimmed < min(in.length(), out.length())) {
			return normals
		}
		return append(normals, facing, last)
	}
	for normals = append(normals, facing); facing.dot(last) < r.turn.x; normals = append(normals, facing) {
		facing = facing.scale(r.turn.x).sub(facing.left().scale(r.turn.z))
	}
	return append(normals, last)
}

// mitre returns where two lines meet that are a radius from the origin.
func (r *eroder) mitre(a, b vec) vec { return a.add(b).scale(r.radius / (1 + a.dot(b))) }

// appendInTile cuts a line before it rounds it, so that both tiles put its crossing of their border at one point.
func (r *eroder) appendInTile(curves [][2]geom.Point, a, b vec) [][2]geom.Point {
	first, last := 0.0, 1.0
	for _, side := range (rect{high: vec{float64(r.side), float64(r.side)}}).sides() {
		switch atA, atB := side.at(a), side.at(b); {
		case atA < 0 && atB < 0:
			return curves
		case atA < 0:
			first = max(first, atA/(atA-atB))
		case atB < 0:
			last = min(last, atA/(atA-atB))
		}
	}
	// Halves are common, and must not be left to the last bit.
	at := func(share float64) geom.Point { return a.add(b.sub(a).scale(share)).add(vec{1e-4, 1e-4}).round() }
	if first < last && at(first) != at(last) {
		curves = append(curves, [2]geom.Point{at(first), at(last)})
	}
	return curves
}

// flood removes the nodes behind a wall's curve. It runs along the wall on the wall's own storey, and from there only
// away from it, so it climbs stairs but cannot come back over the wall on another floor.
func (r *eroder) flood(w *wall, stamp int32) {
	m := &r.mesh
	r.pending = r.pending[:0]
	visit := func(n int32) {
		if n != none && r.seen[n] != stamp {
			r.seen[n], r.pending = stamp, append(r.pending, n)
		}
	}
	for e := m.Leaving(w.vertex); ; {
		visit(r.nodeOf(e, r.layerNear(e, w.level)))
		if e = m.Around(e); e == m.Leaving(w.vertex) {
			break
		}
	}
	box := extentOf(w.at.round(), w.to.round()).grown(int32(r.radius) + bulge)
	for i := 0; i < len(r.pending); i++ {
		n := r.pending[i]
		if own := &r.nodes[n]; own.sheet != removed && r.removes(w, own.edge) {
			own.sheet = removed
		}
		for _, e := range r.sides(n) {
			beyond := r.across(e, n)
			if beyond == none || r.seen[beyond] == stamp {
				continue
			}
			p, q := m.Start(e), m.Start(e.Twin())
			if extentOf(p, q).meets(box) && r.spreads(w, planOf(p), planOf(q), r.nodes[beyond].level) {
				visit(beyond)
			}
		}
	}
}

// spreads reports whether a wall's flood crosses an edge, from its left to a floor on its right.
func (r *eroder) spreads(w *wall, p, q vec, beyond heightBand) bool {
	const beside = 2 * weldDistance
	if edge := q.sub(p); edge.cross(w.nearest(p).sub(p)) > 0 || edge.cross(w.nearest(q).sub(p)) > 0 {
		return w.comesWithin(p, q, max(r.radius+bulge, beside))
	}
	return r.near(beyond, w.level) && w.comesWithin(p, q, beside)
}

// comesWithin reports whether the wall is nearer to a segment than some distance.
func (w *wall) comesWithin(p, q vec, distance float64) bool {
	most := distance * distance
	if p.squaredGap(w.at, w.to) < most || q.squaredGap(w.at, w.to) < most || w.at.squaredGap(p, q) < most || w.to.squaredGap(p, q) < most {
		return true
	}
	side, edge := w.to.sub(w.at), q.sub(p)
	return (side.cross(p.sub(w.at)) > 0) != (side.cross(q.sub(w.at)) > 0) && (edge.cross(w.at.sub(p)) > 0) != (edge.cross(w.to.sub(p)) > 0)
}

func (w *wall) nearest(p vec) vec {
	side := w.to.sub(w.at)
	return w.at.add(side.scale(min(max(p.sub(w.at).dot(side)/side.dot(side), 0), 1)))
}

// removes spares a sliver that only rounding has put behind the curve: it may run on across a doorway.
func (r *eroder) removes(w *wall, e cdt.Edge) bool {
	const rounding = 3
	middle, deep := r.middle(e), r.radius-rounding
	if !r.covers(w, middle, r.radius) {
		return false
	}
	corners := r.triangle(e)
	return deep <= 0 || r.covers(w, middle, deep) || slices.ContainsFunc(corners[:], func(p vec) bool { return r.covers(w, p, deep) })
}

// covers reports whether a point is behind the curve that a wall would have at some radius.
func (r *eroder) covers(w *wall, p vec, radius float64) bool {
	if p.squaredGap(w.at, w.to) < radius*radius {
		return true
	}
	arc, offset := r.normals[w.first:w.end], p.sub(w.to)
	if len(arc) == 0 || offset.dot(offset) > (radius+bulge)*(radius+bulge) || arc[0].cross(offset) > 0 || arc[len(arc)-1].cross(offset) < 0 {
		return false
	}
	return !slices.ContainsFunc(arc, func(normal vec) bool { return normal.dot(offset) >= radius })
}
