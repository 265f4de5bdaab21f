package pathfind

import (
	"math"

	"navwatch/internal/base/geom"
)

// heightAt returns the height of a triangle above a point in XZ, and whether the point is within slack of it.
func heightAt(at geom.XZ, a, b, c geom.Point) (float64, bool) {
	ax, az, bx, bz := float64(a.X)-at.X, float64(a.Z)-at.Z, float64(b.X)-at.X, float64(b.Z)-at.Z
	cx, cz := float64(c.X)-at.X, float64(c.Z)-at.Z
	weight := func(px, pz, qx, qz float64) (float64, bool) {
		w := float64((qx-px)*pz) - float64((qz-pz)*px)
		return float64((w + math.Abs(w)) / 2), w >= -slack*(math.Abs(qx-px)+math.Abs(qz-pz))/2
	}
	forA, insideA := weight(bx, bz, cx, cz)
	forB, insideB := weight(cx, cz, ax, az)
	forC, insideC := weight(ax, az, bx, bz)
	if !insideA || !insideB || !insideC {
		return 0, false
	}
	total := forA + forB + forC
	return float64(a.Y) + (float64(forB*float64(b.Y-a.Y))+float64(forC*float64(c.Y-a.Y)))/total, total > 0
}

// closestOnRim returns the point of a triangle's edges that is closest in XZ.
func closestOnRim(at geom.XZ, a, b, c geom.Point) (best geom.Vec) {
	least := math.Inf(1)
	for _, edge := range [3][2]geom.Point{{a, b}, {b, c}, {c, a}} {
		from, to := pointOf(edge[0]), pointOf(edge[1])
		if on := closestOn(from, to, at); on.Sub(at).Length() < least {
			rise := float64(edge[1].Y-edge[0].Y) * on.Sub(from.float()).Length() / to.sub(from).length()
			best, least = geom.Vec{on.X, float64(edge[0].Y) + rise, on.Z}, on.Sub(at).Length()
		}
	}
	return best
}

// closestOnTriangle is the hot part of a search, so it works on numbers, which Go keeps in registers, and not on arrays.
func closestOnTriangle(at *geom.Vec, a, b, c *geom.Point) (x, y, z float64) {
	ax, ay, az := float64(a.X), float64(a.Y), float64(a.Z)
	ux, uy, uz := float64(b.X-a.X), float64(b.Y-a.Y), float64(b.Z-a.Z)
	vx, vy, vz := float64(c.X-a.X), float64(c.Y-a.Y), float64(c.Z-a.Z)
	px, py, pz := at[0]-ax, at[1]-ay, at[2]-az
	uu, uv, vv := squared(ux, uy, uz), dot(ux, uy, uz, vx, vy, vz), squared(vx, vy, vz)
	up, vp := dot(ux, uy, uz, px, py, pz), dot(vx, vy, vz, px, py, pz)
	// The point is a + s*u + t*v: the foot of the perpendicular if that is inside, and otherwise the best on an edge.
	s, t, whole := float64(vv*up)-float64(uv*vp), float64(uu*vp)-float64(uv*up), float64(uu*vv)-float64(uv*uv)
	if s > 0 && t > 0 && s+t < whole {
		s, t = s/whole, t/whole
	} else {
		excess := func(s, t float64) float64 { return dot(s, t, 2*s*t, float64(s*uu)-(up+up), float64(t*vv)-(vp+vp), uv) }
		alongV, across := unit(vp/vv), unit((vp-up+uu-uv)/(uu-(uv+uv)+vv))
		if s, t = unit(up/uu), 0; excess(0, alongV) < excess(s, t) {
			s, t = 0, alongV
		}
		if excess(1-across, across) < excess(s, t) {
			s, t = 1-across, across
		}
	}
	return dot(1, s, t, ax, ux, vx), dot(1, s, t, ay, uy, vy), dot(1, s, t, az, uz, vz)
}

// unit clamps a number to the range from 0 to 1.
func unit(v float64) float64 {
	if v > 1 {
		return 1
	}
	return (v + math.Abs(v)) / 2
}

// maxClipped is the most corners that a triangle has once a box's six faces have cut it, with room to spare for
// corners that rounding doubles.
const maxClipped = 16

type clipScratch [2][maxClipped]geom.Vec

// clip returns the part of a triangle that is within reach of at along each axis. It lies in the scratch.
func (s *clipScratch) clip(at, reach geom.Vec, triangle [3]geom.Vec) []geom.Vec {
	polygon := append(s[0][:0], triangle[:]...)
	for axis := range 3 {
		half := geom.ClipAxis(s[1][:0], polygon, axis, at[axis]-reach[axis], 1)
		polygon = geom.ClipAxis(s[0][:0], half, axis, at[axis]+reach[axis], -1)
	}
	return polygon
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
