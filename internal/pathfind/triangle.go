package pathfind

import (
	"math"

	"navwatch/internal/base/geom"
)

func vec(p geom.Point) geom.Vec { return geom.Vec{float64(p.X), float64(p.Y), float64(p.Z)} }

// heightAt returns the height of a triangle above a point in plan, and whether the point is within slack of it.
func heightAt(at vec2, a, b, c geom.Point) (float64, bool) {
	ax, az, bx, bz := float64(a.X)-at.x, float64(a.Z)-at.z, float64(b.X)-at.x, float64(b.Z)-at.z
	cx, cz := float64(c.X)-at.x, float64(c.Z)-at.z
	weight := func(px, pz, qx, qz float64) (float64, bool) {
		w := (qx-px)*pz - (qz-pz)*px
		return (w + math.Abs(w)) / 2, w >= -slack*(math.Abs(qx-px)+math.Abs(qz-pz))/2
	}
	forA, insideA := weight(bx, bz, cx, cz)
	forB, insideB := weight(cx, cz, ax, az)
	forC, insideC := weight(ax, az, bx, bz)
	if !insideA || !insideB || !insideC {
		return 0, false
	}
	total := forA + forB + forC
	return float64(a.Y) + (forB*float64(b.Y-a.Y)+forC*float64(c.Y-a.Y))/total, total > 0
}

// closestOnRim returns the point of a triangle's edges that is closest in plan.
func closestOnRim(at vec2, a, b, c geom.Point) (best geom.Vec) {
	least := math.Inf(1)
	for _, edge := range [3][2]geom.Point{{a, b}, {b, c}, {c, a}} {
		from, to := planPoint(edge[0]), planPoint(edge[1])
		if on := at.closestOn(from, to); on.sub(at).length() < least {
			rise := float64(edge[1].Y-edge[0].Y) * on.sub(from.float()).length() / to.sub(from).length()
			best, least = geom.Vec{on.x, float64(edge[0].Y) + rise, on.z}, on.sub(at).length()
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
	uu, uv, vv := ux*ux+uy*uy+uz*uz, ux*vx+uy*vy+uz*vz, vx*vx+vy*vy+vz*vz
	up, vp := ux*px+uy*py+uz*pz, vx*px+vy*py+vz*pz
	// The point is a + s*u + t*v: the foot of the perpendicular if that is inside, and otherwise the best on an edge.
	s, t, whole := vv*up-uv*vp, uu*vp-uv*up, uu*vv-uv*uv
	if s > 0 && t > 0 && s+t < whole {
		s, t = s/whole, t/whole
	} else {
		excess := func(s, t float64) float64 { return s*(s*uu-2*up) + t*(t*vv-2*vp) + 2*s*t*uv }
		alongV, across := unit(vp/vv), unit((vp-up+uu-uv)/(uu-2*uv+vv))
		if s, t = unit(up/uu), 0; excess(0, alongV) < excess(s, t) {
			s, t = 0, alongV
		}
		if excess(1-across, across) < excess(s, t) {
			s, t = 1-across, across
		}
	}
	return ax + s*ux + t*vx, ay + s*uy + t*vy, az + s*uz + t*vz
}

// unit holds a number from 0 to 1.
func unit(v float64) float64 {
	if v > 1 {
		return 1
	}
	return (v + math.Abs(v)) / 2
}

// maxClipped is the most corners that a triangle has once a box's six faces have cut it, with room to spare for
// corners that rounding doubles.
const maxClipped = 16

// closestWithin returns the closest point to at of the part of a triangle that is within reach along each axis.
func closestWithin(at, reach, a, b, c geom.Vec) (geom.Vec, bool) {
	var scratch clipScratch
	polygon := scratch.clip(at, reach, a, b, c)
	if len(polygon) == 0 {
		return geom.Vec{}, false
	}
	return closestOnPolygon(at, b.Sub(a).Cross(c.Sub(a)), polygon), true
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
