package cut

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Piece reports whether a polygon is only a piece of a stored one. It then lists all of that polygon's detail
// triangles, since dividing them would take as long as the rest of a cut, and few are ever looked at. [Tile.Parts] divides one.
func (t *Tile) Piece(polygon int32) bool { return t.pieces != nil && t.pieces[polygon] }

// Source returns the stored polygon that a polygon is, or is a piece of.
func (t *Tile) Source(polygon int32) int32 {
	if t.Intact() {
		return polygon
	}
	return t.sources[polygon]
}

// MostParts is the most triangles that are left of one in a polygon.
const MostParts = tile.MaxCorners + 1

// Parts appends triangles that cover the part of a detail triangle that is in a polygon. It does not allocate if there
// is room for [MostParts].
func (t *Tile) Parts(parts [][3]geom.Point, polygon int32, triangle [3]int32) [][3]geom.Point {
	p, vertices := &t.ground.Polygons[polygon], t.ground.Vertices
	var outline [tile.MaxCorners]geom.Point
	for k, vertex := range p.Corners[:p.Count] {
		outline[k] = vertices[vertex]
	}
	var scratch [2][MostParts + 3]geom.Vec
	part := clip(vertices, triangle, outline[:p.Count], scratch[0][:0], scratch[1][:0])
	rounded := func(k int) geom.Point {
		at := part[k].Round()
		if i := slices.IndexFunc(outline[:p.Count], func(corner geom.Point) bool { return samePlace(corner, at) }); i >= 0 {
			return outline[i] // which has the height that paths give
		}
		return at
	}
	for k := 2; k < len(part); k++ {
		if a, b, c := rounded(0), rounded(k-1), rounded(k); geom.Turn(a, b, c) > 0 {
			parts = append(parts, [3]geom.Point{a, b, c})
		}
	}
	return parts
}

// clip returns the part of a triangle that is in a convex outline. It uses the memory of two empty lists.
func clip(vertices []geom.Point, triangle [3]int32, outline []geom.Point, part, spare []geom.Vec) []geom.Vec {
	u, v, w := vertices[triangle[0]], vertices[triangle[1]], vertices[triangle[2]]
	part = append(part, u.Vec(), v.Vec(), w.Vec())
	a := outline[len(outline)-1]
	for _, b := range outline {
		atU, atV, atW := geom.Turn(a, b, u), geom.Turn(a, b, v), geom.Turn(a, b, w)
		if max(atU, atV, atW) <= 0 {
			return nil
		}
		if min(atU, atV, atW) < 0 {
			part, spare = appendLeftPart(spare[:0], part, a.XZ(), b.XZ().Sub(a.XZ())), part
		}
		a = b
	}
	return part
}

// appendLeftPart adds the part of a convex polygon that is to the left of a line.
func appendLeftPart(kept, polygon []geom.Vec, origin, direction geom.XZ) []geom.Vec {
	if len(polygon) == 0 {
		return kept
	}
	a := &polygon[len(polygon)-1]
	atA := direction.Cross(geom.XZ{X: a[0], Z: a[2]}.Sub(origin))
	for i := range polygon {
		b := &polygon[i]
		atB := direction.Cross(geom.XZ{X: b[0], Z: b[2]}.Sub(origin))
		if atA > 0 && atB < 0 || atA < 0 && atB > 0 {
			// The formula is the same either way along the edge, so that the triangles on its two sides agree.
			mix := func(axis int) float64 { return (float64(atA*b[axis]) - float64(atB*a[axis])) / (atA - atB) }
			kept = append(kept, geom.Vec{mix(0), mix(1), mix(2)})
		}
		if atB >= 0 {
			kept = append(kept, *b)
		}
		a, atA = b, atB
	}
	return kept
}

// detailed returns the tile with detail triangles of each piece's own, as a stored tile has.
func (t *Tile) detailed() *tile.Tile {
	if t.Intact() {
		return t.ground
	}
	d := *t.ground
	d.Vertices, d.Polygons, d.DetailTriangles = slices.Clip(d.Vertices), slices.Clone(d.Polygons), slices.Clip(d.DetailTriangles)
	for i := range int32(len(d.Polygons)) {
		if !t.Piece(i) {
			continue
		}
		p, numbers := &d.Polygons[i], map[[2]int32]int32{}
		var parts [][3]geom.Point
		for _, triangle := range t.ground.TrianglesOf(p) {
			parts = t.Parts(parts, i, triangle)
		}
		// Level ground needs only a fan, and so does a sliver in which the parts have no area.
		height := d.Vertices[p.Corners[0]].Y
		if !slices.ContainsFunc(parts, func(v [3]geom.Point) bool { return v[0].Y != height || v[1].Y != height || v[2].Y != height }) {
			parts = appendFan(parts[:0], d.Vertices, p)
		}
		for _, vertex := range p.Corners[:p.Count] {
			numbers[[2]int32{d.Vertices[vertex].X, d.Vertices[vertex].Z}] = vertex
		}
		p.FirstTriangle, p.TriangleCount = int32(len(d.DetailTriangles)), int32(len(parts))
		for _, part := range parts {
			var triangle [3]int32
			for k, at := range part {
				place := [2]int32{at.X, at.Z}
				if _, known := numbers[place]; !known {
					numbers[place], d.Vertices = int32(len(d.Vertices)), append(d.Vertices, at)
				}
				triangle[k] = numbers[place]
			}
			d.DetailTriangles = append(d.DetailTriangles, triangle)
		}
	}
	return &d
}

func appendFan(triangles [][3]geom.Point, vertices []geom.Point, p *tile.Polygon) [][3]geom.Point {
	for k := int32(2); k < p.Count; k++ {
		if a, b, c := vertices[p.Corners[0]], vertices[p.Corners[k-1]], vertices[p.Corners[k]]; geom.Turn(a, b, c) > 0 {
			triangles = append(triangles, [3]geom.Point{a, b, c})
		}
	}
	return triangles
}
