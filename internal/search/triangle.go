package search

import (
	"math"

	"navwatch/internal/geom"
)

func vec(p geom.Point) geom.Vec { return geom.Vec{float64(p.X), float64(p.Y), float64(p.Z)} }

// heightAt returns the height of a triangle above a point in plan, and whether the point is within slack of it.
func heightAt(at vec2, a, b, c geom.Point) (float64, bool) {
	corners := [3]vec2{point{a.X, a.Z}.float(), point{b.X, b.Z}.float(), point{c.X, c.Z}.float()}
	var weights [3]float64
	for k := range 3 {
		from := corners[(k+1)%3]
		side := corners[(k+2)%3].sub(from)
		weight := side.cross(at.sub(from))
		if weight < -slack*(math.Abs(side.x)+math.Abs(side.z))/2 {
			return 0, false
		}
		weights[k] = max(0, weight)
	}
	total := weights[0] + weights[1] + weights[2]
	return float64(a.Y) + (weights[1]*float64(b.Y-a.Y)+weights[2]*float64(c.Y-a.Y))/total, total > 0
}

// maxClipped is the most corners that a triangle has once a box's six faces have cut it, with room to spare for
// corners that rounding doubles.
const maxClipped = 16

// closestWithin returns the closest point to at of the part of a triangle that is within reach along each axis.
func closestWithin(at, reach, a, b, c geom.Vec) (geom.Vec, bool) {
	normal := b.Sub(a).Cross(c.Sub(a))
	best := closestOnPolygon(at, normal, []geom.Vec{a, b, c})
	if gap := best.Sub(at); math.Abs(gap[0]) <= reach[0] && math.Abs(gap[1]) <= reach[1] && math.Abs(gap[2]) <= reach[2] {
		return best, true
	}
	var scratch clipScratch
	polygon := scratch.clip(at, reach, a, b, c)
	if len(polygon) == 0 {
		return geom.Vec{}, false
	}
	return closestOnPolygon(at, normal, polygon), true
}

type clipScratch [2][maxClipped]geom.Vec

// clip returns the part of a triangle that is within reach of at along each axis. It lies in the scratch.
func (s *clipScratch) clip(at, reach, a, b, c geom.Vec) []geom.Vec {
	polygon := append(s[0][:0], a, b, c)
	for axis := range 3 {
		half := clipPolygon(s[1][:0], polygon, axis, at[axis]-reach[axis], 1)
		polygon = clipPolygon(s[0][:0], half, axis, at[axis]+reach[axis], -1)
	}
	return polygon
}

// clipPolygon appends the part of a convex polygon that is on the side of limit that sign gives.
func clipPolygon(kept, polygon []geom.Vec, axis int, limit, sign float64) []geom.Vec {
	for k, a := range polygon {
		b := polygon[(k+1)%len(polygon)]
		inA, inB := sign*(a[axis]-limit), sign*(b[axis]-limit)
		if inA >= 0 {
			kept = append(kept, a)
		}
		if inA > 0 && inB < 0 || inA < 0 && inB > 0 {
			kept = append(kept, a.Add(b.Sub(a).Scale(inA/(inA-inB))))
		}
	}
	return kept
}

// closestOnPolygon returns the closest point to at of a flat convex polygon, which may have no area.
func closestOnPolygon(at, normal geom.Vec, polygon []geom.Vec) geom.Vec {
	best, least, inside := polygon[0], math.Inf(1), true
	for k, a := range polygon {
		side, offset := polygon[(k+1)%len(polygon)].Sub(a), at.Sub(a)
		squared := side.Dot(side)
		if squared > 0 {
			inside = inside && side.Cross(offset).Dot(normal) > 0
			a = a.Add(side.Scale(max(0, min(1, offset.Dot(side)/squared))))
		}
		if gap := a.Sub(at); gap.Dot(gap) < least {
			best, least = a, gap.Dot(gap)
		}
	}
	if inside && len(polygon) >= 3 {
		return at.Sub(normal.Scale(at.Sub(polygon[0]).Dot(normal) / normal.Dot(normal)))
	}
	return best
}
