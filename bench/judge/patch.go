package main

import (
	"math"

	"navwatch/bench/internal/geom"
)

const (
	// contact is the distance at which surfaces count as touching. It covers
	// the rounding of float32 coordinates a few kilometres from the origin.
	contact = 0.001
	// crackWidth is the widest gap in the ground that any agent steps over.
	crackWidth = 0.05
)

// patch is the part of the scene around one sample, moved so that the sample is
// at the origin.
type patch struct {
	triangles []geom.Triangle
	floors    []floor // the triangles that are not vertical
}

type floor struct {
	geom.Triangle
	minX, maxX, minZ, maxZ float64
	walkable               bool
}

// surface is where a vertical line meets the scene.
type surface struct {
	y        float64
	walkable bool
}

func (p *patch) load(scene *bvh, s settings, origin geom.Vec, reach, rise float64) {
	p.triangles, p.floors = p.triangles[:0], p.floors[:0]
	scene.around(origin, reach, rise, func(t geom.Triangle) {
		a, b, c := t[0].Sub(origin), t[1].Sub(origin), t[2].Sub(origin)
		t = geom.Triangle{a, b, c}
		p.triangles = append(p.triangles, t)
		if n := t.Normal(); math.Abs(n.Y) > 1e-3*n.Len() {
			n.Y = math.Abs(n.Y)
			p.floors = append(p.floors, floor{t,
				min(a.X, b.X, c.X), max(a.X, b.X, c.X), min(a.Z, b.Z, c.Z), max(a.Z, b.Z, c.Z), s.walkable(n)})
		}
	})
}

// heightAt returns the height of t above the point (x, z) and the least of the
// point's barycentric weights, which is negative outside the triangle.
func heightAt(t *geom.Triangle, x, z float64) (y, inset float64) {
	ax, az, bx, bz, cx, cz := t[0].X-x, t[0].Z-z, t[1].X-x, t[1].Z-z, t[2].X-x, t[2].Z-z
	u, v, w := bx*cz-bz*cx, cx*az-cz*ax, ax*bz-az*bx
	if u+v+w == 0 {
		return 0, -1
	}
	scale := 1 / (u + v + w)
	return (u*t[0].Y + v*t[1].Y + w*t[2].Y) * scale, min(u*scale, v*scale, w*scale)
}

// onEdge is the barycentric weight below which a point lies on a triangle's edge.
const onEdge = 1e-9

// highest returns the highest surface above (x, z) within the band.
func (p *patch) highest(x, z float64, b band) (best surface, found bool) {
	for i := range p.floors {
		f := &p.floors[i]
		if x < f.minX || x > f.maxX || z < f.minZ || z > f.maxZ {
			continue
		}
		y, inset := heightAt(&f.Triangle, x, z)
		if inset >= -onEdge && y >= b.bottom && y <= b.top && (!found || y > best.y) {
			best, found = surface{y, f.walkable}, true
		}
	}
	return best, found
}

// acrossCrack looks for surfaces within the band on both sides of (x, z).
func (p *patch) acrossCrack(x, z float64, b band) (surface, bool) {
	for i := 0; i < rayCount/2; i += rayCount / 8 {
		d := rays[i].Scale(crackWidth)
		if one, ok := p.highest(x+d.X, z+d.Z, b); ok {
			if other, ok := p.highest(x-d.X, z-d.Z, b); ok {
				return surface{max(one.y, other.y), one.walkable && other.walkable}, true
			}
		}
	}
	return surface{}, false
}

// nearestHeight returns the vertical distance from the origin to the nearest
// surface, if there is one within limit.
func (p *patch) nearestHeight(limit float64) (distance float64, found bool) {
	distance = limit
	for i := range p.floors {
		if y, inset := heightAt(&p.floors[i].Triangle, 0, 0); inset >= -onEdge && math.Abs(y) <= distance {
			distance, found = math.Abs(y), true
		}
	}
	return distance, found
}
