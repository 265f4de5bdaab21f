package detour

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
)

// maxDetail bounds a polygon's detail triangles, and their vertices together with its corners: Detour counts in bytes.
const maxDetail = 255

// triangle is a detail triangle, counter-clockwise seen from above.
type triangle [3]geom.Vec

// nearestGround returns the point of the triangles that is nearest to another, seen from above.
func nearestGround(triangles []triangle, at geom.Vec) geom.Vec {
	ground, nearest := at, math.Inf(1)
	for _, t := range triangles {
		u, v, w := turn(t[1], t[2], at), turn(t[2], t[0], at), turn(t[0], t[1], at)
		if u > 0 && v > 0 && w > 0 {
			return geom.Vec{at[0], geom.Vec{u, v, w}.Dot(geom.Vec{t[0][1], t[1][1], t[2][1]}) / (u + v + w), at[2]}
		}
		for k, a := range t {
			b := t[(k+1)%3]
			run := geom.Vec{b[0] - a[0], 0, b[2] - a[2]}
			foot := a.Lerp(b, max(0, min(1, at.Sub(a).Dot(run)/run.Dot(run))))
			if distance := distanceXZ(foot, at); distance < nearest {
				ground, nearest = foot, distance
			}
		}
	}
	return ground
}

// facet is what cuts have left of a detail triangle, which is convex. It is kept whole, since cutting its triangles
// again would multiply them at each cut.
type facet []geom.Vec

func (f facet) appendTriangles(triangles []triangle) []triangle {
	for k := 2; k < len(f); k++ {
		triangles = append(triangles, triangle{f[0], f[k-1], f[k]})
	}
	return triangles
}

// ground returns the polygon's facets.
func (p *polygon) ground() []facet {
	if p.facets != nil {
		return p.facets
	}
	facets := make([]facet, len(p.triangles))
	for i := range p.triangles {
		facets[i] = p.triangles[i][:]
	}
	return facets
}

func (p *polygon) setGround(facets []facet) {
	p.facets, p.triangles = facets, nil
	for _, f := range facets {
		p.triangles = f.appendTriangles(p.triangles)
	}
	if len(p.triangles) == 0 { // the polygon is thinner than the rounding of the detail triangles
		p.triangles, p.facets = fan(p), nil
	}
}

// clip divides facets by the line from a to b.
func clip(facets []facet, a, b geom.Vec) (left, right []facet) {
	// Nearer to the line than a billionth of its length is on it, so that rounding sheds no splinters.
	onLine := 1e-9 * distanceXZ(a, b) * distanceXZ(a, b)
	offset := func(v geom.Vec) float64 {
		if d := turn(a, b, v); math.Abs(d) > onLine {
			return d
		}
		return 0
	}
	for _, f := range facets {
		left = appendPositive(left, f, offset)
		right = appendPositive(right, f, func(v geom.Vec) float64 { return -offset(v) })
	}
	return left, right
}

// appendPositive appends the part of f where a linear function is positive.
func appendPositive(facets []facet, f facet, value func(geom.Vec) float64) []facet {
	if !slices.ContainsFunc(f, func(v geom.Vec) bool { return value(v) > 0 }) {
		return facets
	}
	part := make(facet, 0, len(f)+1)
	for k, from := range f {
		if value(from) >= 0 {
			part = append(part, from)
		}
		if to := f[(k+1)%len(f)]; value(from)*value(to) < 0 {
			if value(from) < 0 { // both facets on an edge must compute the same point
				from, to = to, from
			}
			part = append(part, from.Lerp(to, value(from)/(value(from)-value(to))))
		}
	}
	return append(facets, part)
}

// detailMesh indexes the polygon's triangles. The vertices start with its corners.
func (p *polygon) detailMesh() (vertices []geom.Vec, triangles [][3]int) {
	for _, c := range p.corners {
		vertices = append(vertices, c.at)
	}
	triangles = make([][3]int, len(p.triangles))
	for i, t := range p.triangles {
		for k, v := range t {
			if triangles[i][k] = slices.Index(vertices, v); triangles[i][k] < 0 {
				triangles[i][k] = len(vertices)
				vertices = append(vertices, v)
			}
		}
	}
	return vertices, triangles
}

func (p *polygon) detailFits() bool {
	if len(p.triangles) > maxDetail {
		return false
	}
	if len(p.corners)+3*len(p.triangles) <= maxDetail {
		return true
	}
	vertices, _ := p.detailMesh()
	return len(vertices) <= maxDetail
}

// limitDetail halves the longest edge of each polygon that has too much detail, until none has. It returns a polygon
// that is too small to divide further, or nil.
func (t *meshTile) limitDetail() *polygon {
	for {
		n := slices.IndexFunc(t.polygons, func(p *polygon) bool { return !p.detailFits() })
		if n < 0 {
			return nil
		}
		p := t.polygons[n]
		longest, length := 0, 0.0
		for k := range p.corners {
			from, to := p.at(k), p.at(k+1)
			l, middle := distanceXZ(from, to), from.Lerp(to, 0.5)
			if p.corners[k].portals == nil && (t.hugsBorder(from, middle) || t.hugsBorder(middle, to)) {
				l /= 32 // a late choice, since it makes a sliver
			}
			if l > length {
				longest, length = k, l
			}
		}
		if length < 16*t.grain {
			return p
		}
		added := p.addCorner(longest, 0.5)
		t.pinned[p.at(added)] = true
		t.cutFrom(p, added)
		t.limitCorners()
	}
}
