package pathfind

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
)

const (
	// onLine, in grid units, is how far beside a line a vertex still counts as on it: a vertex on a slanting wall is rounded.
	onLine = 1.5
	// level, in grid units, is the most that the ground may leave a straight stretch. Rounding causes about half that.
	level = 2
)

// knot is the ground's height at a share of a line's length.
type knot struct{ share, height float64 }

// appendSlopes adds the points between two bends at which the ground's slope changes.
func (m *Mesh) appendSlopes(points []geom.Vec, from, to bend) []geom.Vec {
	if from.anchor == to.anchor {
		return points
	}
	knots := []knot{{0, from.at[1]}, {1, to.at[1]}}
	m.walk(from.poly, from.anchor, to.anchor, func(poly ref) {
		knots = m.tile(poly.slot).appendKnots(knots, poly.index, from.anchor, to.anchor)
	})
	slices.SortFunc(knots, func(a, b knot) int { return cmp.Or(cmp.Compare(a.share, b.share), cmp.Compare(a.height, b.height)) })
	for _, k := range appendCreases(nil, knots) {
		at := from.at.Add(to.at.Sub(from.at).Scale(k.share))
		points = append(points, geom.Vec{at[0], k.height, at[2]})
	}
	return points
}

// appendKnots adds the places between a line's ends at which it meets the edges of a polygon's triangles.
func (p *tileMesh) appendKnots(knots []knot, poly int32, from, to point) []knot {
	line := to.sub(from)
	length := line.length()
	// place returns a vertex's knot and its distance to the left of the line.
	place := func(index int32) (knot, float64) {
		v := p.Tile.Vertices[index]
		offset := point{p.origin.x + v.X, p.origin.z + v.Z}.sub(from)
		return knot{float64(line.dot(offset)) / (length * length), float64(v.Y)}, float64(line.cross(offset)) / length
	}
	for _, t := range p.triangles(poly) {
		for k := range t {
			a, left := place(t[k])
			if b, nextLeft := place(t[(k+1)%3]); left*nextLeft < 0 {
				w := left / (left - nextLeft)
				a = knot{a.share + float64(w*(b.share-a.share)), a.height + float64(w*(b.height-a.height))}
			} else if math.Abs(left) > onLine {
				continue
			}
			if gone := a.share * length; gone > onLine && gone < length-onLine {
				knots = append(knots, a)
			}
		}
	}
	return knots
}

// appendCreases adds the inner knots that the profile needs to stay level with them all (Douglas and Peucker, 1973).
func appendCreases(creases, knots []knot) []knot {
	first, last := knots[0], knots[len(knots)-1]
	worst, most := 0, float64(level)
	for i, k := range knots {
		if k.share == first.share || k.share == last.share {
			continue
		}
		straight := first.height + (last.height-first.height)*(k.share-first.share)/(last.share-first.share)
		if gap := math.Abs(k.height - straight); gap > most {
			worst, most = i, gap
		}
	}
	if worst == 0 {
		return creases
	}
	return appendCreases(append(appendCreases(creases, knots[:worst+1]), knots[worst]), knots[worst:])
}
