package detour

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// polygon is convex and counter-clockwise seen from above.
type polygon struct {
	corners   []corner
	triangles []triangle
	// facets are what the triangles were made from by the last cut, or nil.
	facets []facet
	area   tile.AreaID
	// doors holds the labels of the doors that the polygon is in.
	doors []int32
	// flags are those of a landing's link. Ground has none but [walkFlag].
	flags uint16
	// number is scratch for whichever step needs to index polygons.
	number int
}

// corner also describes the edge from it to the next.
type corner struct {
	at geom.Vec
	// beyond is the polygon across an inner edge.
	beyond *polygon
	// portals are the source tile's portals that a border edge lies on: one, unless edges were joined.
	portals []int32
}

// turn is geom.Turn for positions.
func turn(a, b, c geom.Vec) float64 { return b.Sub(a).XZ().Cross(c.Sub(a).XZ()) }

func distanceXZ(a, b geom.Vec) float64 { return a.Sub(b).XZ().Length() }

func (c *corner) isWall() bool { return c.beyond == nil && c.portals == nil }

// edge returns corner k, counting round the polygon in either direction.
func (p *polygon) edge(k int) *corner { return &p.corners[(k+len(p.corners))%len(p.corners)] }

func (p *polygon) at(k int) geom.Vec { return p.edge(k).at }

func (p *polygon) find(at geom.Vec) int {
	return slices.IndexFunc(p.corners, func(c corner) bool { return c.at == at })
}

// arc returns a copy of the corners from i round to j, both included.
func (p *polygon) arc(i, j int) []corner {
	if i <= j {
		return slices.Clone(p.corners[i : j+1])
	}
	return slices.Concat(p.corners[i:], p.corners[:j+1])
}

func (p *polygon) bounds() geom.Box {
	box := geom.EmptyBox()
	for _, c := range p.corners {
		box = box.With(c.at)
	}
	for _, t := range p.triangles {
		box = box.With(t[0]).With(t[1]).With(t[2])
	}
	return box
}

// claimEdges makes p's neighbours point back to it.
func (p *polygon) claimEdges() {
	for k, c := range p.corners {
		if c.beyond != nil {
			c.beyond.corners[c.beyond.find(p.at(k+1))].beyond = p
		}
	}
}

// width is area over perimeter: zero for a line, and larger the rounder the loop is.
func width(loop []corner) float64 {
	var area, perimeter float64
	for k, c := range loop {
		next := loop[(k+1)%len(loop)].at
		area += turn(loop[0].at, c.at, next)
		perimeter += distanceXZ(c.at, next)
	}
	return area / perimeter
}

// flat is the width up to which a loop is a line, with room for float64's rounding.
func (t *meshTile) flat() float64 { return t.grain / 4096 }

// addCorner puts a corner on the ground at a share of edge k, in p and in the polygon beyond. It returns its index.
// Either polygon may be left with too many corners.
func (p *polygon) addCorner(k int, share float64) int {
	added := p.corners[k]
	added.at = p.at(k).Lerp(p.at(k+1), share)
	added.at[1] = nearestGround(p.triangles, added.at)[1]
	if other := added.beyond; other != nil {
		twin := other.find(p.at(k + 1))
		other.corners = slices.Insert(other.corners, twin+1, corner{added.at, p, nil})
	}
	p.corners = slices.Insert(p.corners, k+1, added)
	return k + 1
}

// cut divides p along the chord between two corners. p keeps the corners from i round to j.
func (t *meshTile) cut(p *polygon, i, j int) {
	rest := &polygon{corners: p.arc(j, i), area: p.area, doors: p.doors}
	left, right := clip(p.ground(), p.at(i), p.at(j))
	p.corners = p.arc(i, j)
	p.corners[len(p.corners)-1] = corner{p.at(-1), rest, nil}
	rest.corners[len(rest.corners)-1] = corner{rest.at(-1), p, nil}
	rest.claimEdges()
	rest.setGround(left)
	p.setGround(right)
	t.polygons = append(t.polygons, rest)
	t.changed = true
}

func fan(p *polygon) []triangle {
	var triangles []triangle
	for k := 2; k < len(p.corners); k++ {
		triangles = append(triangles, triangle{p.at(0), p.at(k - 1), p.at(k)})
	}
	return triangles
}

// bestChord returns the corner to which a cut from corner i leaves the roundest parts, and the thinner one's width.
func (t *meshTile) bestChord(p *polygon, i int) (end int, thinner float64) {
	thinner = math.Inf(-1)
	for step := 2; step < len(p.corners)-1; step++ {
		j := (i + step) % len(p.corners)
		w := min(width(p.arc(i, j)), width(p.arc(j, i)))
		if t.hugsBorder(p.at(i), p.at(j)) {
			w *= 1e-4 // a last choice, though still before a chord along the boundary
		}
		if w > thinner {
			end, thinner = j, w
		}
	}
	return end, thinner
}

// cutFrom divides p by the best chord from corner i, which must be straight.
func (t *meshTile) cutFrom(p *polygon, i int) {
	j, _ := t.bestChord(p, i)
	t.cut(p, i, j)
}

// changeEach repeats a change on each polygon while it applies, and reports whether it ever did. A change that removes
// polygons makes it miss others.
func (t *meshTile) changeEach(change func(*polygon) bool) (changed bool) {
	for n := 0; n < len(t.polygons); n++ {
		for n < len(t.polygons) && change(t.polygons[n]) {
			changed = true
		}
	}
	return changed
}

// limitCorners divides the polygons that have gained too many corners.
func (t *meshTile) limitCorners() {
	for n := 0; n < len(t.polygons); n++ {
		for p := t.polygons[n]; len(p.corners) > tile.MaxCorners; {
			from, to, best := 0, 0, math.Inf(-1)
			for i := range p.corners {
				if j, w := t.bestChord(p, i); w > best {
					from, to, best = i, j, w
				}
			}
			t.cut(p, from, to)
		}
	}
}

// canMerge reports whether p shares only edge k with the polygon beyond it, and their union is convex.
func (t *meshTile) canMerge(p *polygon, k int) bool {
	other := p.corners[k].beyond
	for i, c := range p.corners {
		if i != k && i != (k+1)%len(p.corners) && other.find(c.at) >= 0 {
			return false
		}
	}
	isConvex := func(a, b, c geom.Vec) bool { return turn(a, b, c) >= -t.flat()*distanceXZ(a, c) }
	twin := other.find(p.at(k + 1))
	return isConvex(p.at(k-1), p.at(k), other.at(twin+2)) && isConvex(other.at(twin-1), p.at(k+1), p.at(k+2))
}

// merge joins the polygon beyond edge k to p.
func (t *meshTile) merge(p *polygon, k int) {
	other := p.corners[k].beyond
	twin := other.find(p.at(k + 1))
	ours, theirs := p.arc((k+1)%len(p.corners), k), other.arc((twin+1)%len(other.corners), twin)
	p.corners = slices.Concat(ours[:len(ours)-1], theirs[:len(theirs)-1])
	p.triangles, p.facets = append(p.triangles, other.triangles...), nil
	p.claimEdges()
	t.changed = true
	t.polygons = slices.DeleteFunc(t.polygons, func(q *polygon) bool { return q == other })
}
