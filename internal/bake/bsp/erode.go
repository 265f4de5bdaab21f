package bsp

import (
	"math"
	"slices"

	"navwatch/internal/bake/cdt"
	"navwatch/internal/base/geom"
	"navwatch/internal/base/scratch"
)

// eroder takes away the floor that is too near to a wall.
//
// The edge of what remains is a part of the walls' offset curves, so once those are in the mesh, each triangle is on one
// side, and its middle tells which.
type eroder struct {
	*cells
	radius float64
	// turn is the cosine and sine of the angle between the sides of an arc.
	turn    geom.XZ
	walls   []wall
	normals []geom.XZ
	// seen has, for each node, the last wall whose flood has reached it, counting from 1.
	seen    []int32
	pending []int32
	// soleCorners files the walls whose start has no other storey over or under it.
	soleCorners buckets
}

// wall is a straight run, with the arc round its end if the floor wraps round that.
type wall struct {
	bend
	to geom.XZ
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
	r.turn.X = max(float64(2*half*half)-1, 0)
	r.turn.Z = math.Sqrt(1 - float64(r.turn.X*r.turn.X))
	var curves [][2]geom.Point
	c.eachWall(func(loop []bend) { curves = r.offsetLoop(curves, loop) })
	r.fileSoleCorners()
	for _, ends := range curves {
		if !r.isBuried(ends[0].XZ(), ends[1].XZ()) {
			c.mesh.DrawUnbroken(ends[0], ends[1])
		}
	}
	c.makeNodes()
	r.seen = scratch.Zeroed(r.seen, len(c.nodes))
	for i := range r.walls {
		r.flood(&r.walls[i], int32(i)+1)
	}
}

func (r *eroder) fileSoleCorners() {
	r.soleCorners.reset(r.box(), len(r.walls))
	for i := range r.walls {
		if w := &r.walls[i]; r.isOnlyStorey(w.bend) {
			r.soleCorners.addPoint(i, w.at)
		}
	}
	r.soleCorners.finish()
}

func (r *eroder) isOnlyStorey(b bend) bool {
	for e := r.mesh.Leaving(b.vertex); ; {
		first, end := r.layersOf(e)
		if slices.ContainsFunc(r.layers[first:end], func(l layer) bool { return !r.near(l.band, b.band) }) {
			return false
		}
		if e = r.mesh.Around(e); e == r.mesh.Leaving(b.vertex) {
			return true
		}
	}
}

// isBuried reports whether a part of a curve is well within the radius of a sole corner. The straight way to that meets a
// wall on every storey, so the part bounds no navmesh. Among crowded walls nearly all are, and would cross each other.
func (r *eroder) isBuried(p, q geom.XZ) (buried bool) {
	deep := max(r.radius-2*bulge, 0)
	r.soleCorners.inRect(rect{p, p}.grown(deep), func(first, last int32) {
		buried = buried || slices.ContainsFunc(r.soleCorners.in(first, last), func(i int32) bool {
			toP, toQ := p.Sub(r.walls[i].at), q.Sub(r.walls[i].at)
			return max(toP.Dot(toP), toQ.Dot(toQ)) < deep*deep
		})
	})
	return buried
}

// offsetLoop notes the walls that are near the tile, and appends the parts of their curve that are in it.
func (r *eroder) offsetLoop(curves [][2]geom.Point, loop []bend) [][2]geom.Point {
	near := r.square().grown(r.radius + bulge + 1)
	for i, b := range loop {
		before, to, after := loop[(i+len(loop)-1)%len(loop)].at, loop[(i+1)%len(loop)].at, loop[(i+2)%len(loop)].at
		if b.at == to || !(rect{to, to}).with(b.at).meets(near) {
			continue
		}
		w := wall{bend: b, to: to, first: int32(len(r.normals))}
		r.normals = r.appendArc(r.normals, b.at, to, after)
		w.end = int32(len(r.normals))
		r.walls = append(r.walls, w)

		normal := to.Sub(b.at).Left()
		from := b.at.Add(normal.Scale(r.radius))
		if arc := r.appendArc(r.normals, before, b.at, to)[len(r.normals):]; len(arc) > 0 {
			from = b.at.Add(r.mitre(arc[len(arc)-2], normal))
		}
		if w.first == w.end {
			curves = r.appendInTile(curves, from, to.Add(normal.Scale(r.radius)))
		}
		for k := w.first + 1; k < w.end; k++ {
			next := to.Add(r.mitre(r.normals[k-1], r.normals[k]))
			curves, from = r.appendInTile(curves, from, next), next
		}
	}
	return curves
}

// appendArc adds the directions that the curve faces as it goes round b, from the normal of the wall before to the
// normal of the wall after. It adds none if the two offsets are better left to cross.
func (r *eroder) appendArc(normals []geom.XZ, a, b, c geom.XZ) []geom.XZ {
	if a == b || b == c {
		return normals
	}
	in, out := b.Sub(a), c.Sub(b)
	facing, last := in.Left(), out.Left()
	if in.Cross(out) > 0 {
		if trimmed := float64(r.radius*facing.Cross(last)) / (1 + facing.Dot(last)); !(2*trimmed < min(in.Length(), out.Length())) {
			return normals
		}
		return append(normals, facing, last)
	}
	for normals = append(normals, facing); facing.Dot(last) < r.turn.X; normals = append(normals, facing) {
		facing = facing.Scale(r.turn.X).Sub(facing.Left().Scale(r.turn.Z))
	}
	return append(normals, last)
}

// mitre returns where two lines meet that are a radius from the origin.
func (r *eroder) mitre(a, b geom.XZ) geom.XZ { return a.Add(b).Scale(r.radius / (1 + a.Dot(b))) }

// appendInTile cuts a line before it rounds it, so that both tiles put its crossing of their border at one point.
func (r *eroder) appendInTile(curves [][2]geom.Point, a, b geom.XZ) [][2]geom.Point {
	part := geom.Stretch{Last: 1}
	for _, side := range r.square().sides() {
		part.Keep(side.at(a), side.at(b))
	}
	// Halves are common, and must not be left to the last bit.
	at := func(share float64) geom.Point {
		return a.Add(b.Sub(a).Scale(share)).Add(geom.XZ{X: 1e-4, Z: 1e-4}).Round()
	}
	if part.First < part.Last && at(part.First) != at(part.Last) {
		curves = append(curves, [2]geom.Point{at(part.First), at(part.Last)})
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
		visit(r.nodeOf(e, r.layerNear(e, w.band)))
		if e = m.Around(e); e == m.Leaving(w.vertex) {
			break
		}
	}
	box := rectBetween(w.at.Round(), w.to.Round()).grown(math.Floor(r.radius) + bulge)
	for i := 0; i < len(r.pending); i++ {
		n := r.pending[i]
		if own := &r.nodes[n]; own.region != removed && r.removes(w, own.edge) && !r.passesOtherStorey(w, n) {
			own.region = removed
		}
		for _, e := range r.sides(n) {
			beyond := r.across(e, n)
			if beyond == none || r.seen[beyond] == stamp {
				continue
			}
			p, q := m.Start(e).XZ(), m.End(e).XZ()
			if (rect{p, p}).with(q).meets(box) && r.spreads(w, p, q, r.nodes[beyond].band) {
				visit(beyond)
			}
		}
	}
}

// passesOtherStorey reports whether the straight way from a node to a wall arrives over or under it. A flood goes from
// triangle to triangle, so it may wind further round the axis of a spiral stair than any straight line.
func (r *eroder) passesOtherStorey(w *wall, n int32) bool {
	if r.near(r.nodes[n].band, w.band) {
		return false
	}
	from := r.middle(r.nodes[n].edge)
	to := w.nearest(from)
	way := to.Sub(from)
	for {
		sides := r.sides(n)
		exit := slices.IndexFunc(sides[:], func(e cdt.Edge) bool {
			p, q := r.mesh.Start(e).XZ(), r.mesh.End(e).XZ()
			return way.Cross(p.Sub(from)) < 0 && way.Cross(q.Sub(from)) >= 0 && q.Sub(p).Cross(to.Sub(p)) < 0
		})
		if exit < 0 {
			return !r.near(r.nodes[n].band, w.band)
		}
		if n = r.across(sides[exit], n); n == none { // a wall is at least as near
			return false
		}
	}
}

// spreads reports whether a wall's flood crosses an edge, from its left to a floor on its right.
func (r *eroder) spreads(w *wall, p, q geom.XZ, beyond heightBand) bool {
	const beside = 2 * weldDistance
	if edge := q.Sub(p); edge.Cross(w.nearest(p).Sub(p)) > 0 || edge.Cross(w.nearest(q).Sub(p)) > 0 {
		return w.comesWithin(p, q, max(r.radius+bulge, beside))
	}
	return r.near(beyond, w.band) && w.comesWithin(p, q, beside)
}

// comesWithin reports whether the wall is nearer to a segment than some distance.
func (w *wall) comesWithin(p, q geom.XZ, distance float64) bool {
	most := distance * distance
	if squaredGap(p, w.at, w.to) < most || squaredGap(q, w.at, w.to) < most || squaredGap(w.at, p, q) < most || squaredGap(w.to, p, q) < most {
		return true
	}
	side, edge := w.to.Sub(w.at), q.Sub(p)
	return (side.Cross(p.Sub(w.at)) > 0) != (side.Cross(q.Sub(w.at)) > 0) && (edge.Cross(w.at.Sub(p)) > 0) != (edge.Cross(w.to.Sub(p)) > 0)
}

func (w *wall) nearest(p geom.XZ) geom.XZ {
	side := w.to.Sub(w.at)
	return w.at.Add(side.Scale(min(max(p.Sub(w.at).Dot(side)/side.Dot(side), 0), 1)))
}

// removes spares a sliver that only rounding has put behind the curve: it may run on across a doorway.
func (r *eroder) removes(w *wall, e cdt.Edge) bool {
	const rounding = 3
	middle, deep := r.middle(e), r.radius-rounding
	if !r.covers(w, middle, r.radius) {
		return false
	}
	corners := r.triangle(e)
	return deep <= 0 || r.covers(w, middle, deep) || slices.ContainsFunc(corners[:], func(p geom.XZ) bool { return r.covers(w, p, deep) })
}

// covers reports whether a point is behind the curve that a wall would have at some radius.
func (r *eroder) covers(w *wall, p geom.XZ, radius float64) bool {
	if squaredGap(p, w.at, w.to) < radius*radius {
		return true
	}
	arc, offset := r.normals[w.first:w.end], p.Sub(w.to)
	if len(arc) == 0 || offset.Dot(offset) > (radius+bulge)*(radius+bulge) || arc[0].Cross(offset) > 0 || arc[len(arc)-1].Cross(offset) < 0 {
		return false
	}
	return !slices.ContainsFunc(arc, func(normal geom.XZ) bool { return normal.Dot(offset) >= radius })
}
