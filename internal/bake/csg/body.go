package csg

import (
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// roundness, in grid units, is how far a round brush's faces may lie inside it along each of its curves. Twice that is
// within the bsp method's tolerance.
const roundness = 6

// body is a brush's shape as a convex polyhedron around the origin.
type body struct {
	faces []face
	box   geom.Box
	// inner is the radius of a ball that the body holds, and outer the radius of a ball that holds the body.
	inner, outer float64
}

type face struct {
	plane
	ring ring
	box  geom.Box
}

// brush is a body at its place.
type brush struct {
	tile.Brush
	*body
	// index is its place among the input's brushes.
	index int
}

func newBody(s *geom.Shape) *body {
	b := &body{box: geom.EmptyBox(), inner: math.Inf(1)}
	if s.Form == geom.Sphere {
		b.addSphere(s.Half[0])
	} else {
		b.addPrism(Footprint(s, roundness), s.Half[1])
	}
	return b
}

// Footprint returns the corners of a box or a cylinder in XZ, from its center. Round sides lie inside by the tolerance.
func Footprint(s *geom.Shape, tolerance float64) []geom.Vec {
	if !s.Round() {
		return s.Outline()
	}
	corners := geom.Circle(s.Half[0], tolerance)
	for i := range corners {
		corners[i] = corners[i].Scale(s.Half[0])
	}
	return corners
}

func (b *body) addPrism(footprint []geom.Vec, halfHeight float64) {
	up := geom.Vec{0, halfHeight, 0}
	top, bottom := make(ring, len(footprint)), make(ring, len(footprint))
	for i, corner := range footprint {
		top[i], bottom[len(footprint)-1-i] = corner.Add(up), corner.Sub(up)
		next := footprint[(i+1)%len(footprint)]
		b.add(ring{corner.Sub(up), next.Sub(up), next.Add(up), corner.Add(up)})
	}
	b.add(top)
	b.add(bottom)
}

func (b *body) addSphere(radius float64) {
	circle := geom.Circle(radius, roundness)
	at := func(latitude, longitude int) geom.Vec { // from the top, and the circle gives the meridian too
		across := circle[longitude%len(circle)].Scale(float64(-circle[latitude][2] * radius))
		return geom.Vec{across[0], float64(circle[latitude][0] * radius), across[2]}
	}
	for i := range len(circle) / 2 {
		for j := range circle {
			b.add(slices.Compact(ring{at(i, j+1), at(i, j), at(i+1, j), at(i+1, j+1)}))
		}
	}
}

// add takes a face that is counter-clockwise seen from outside. A shape that is flat on the grid loses some.
func (b *body) add(r ring) {
	f := face{plane: plane{normal: r.normal()}, ring: r, box: geom.BoxOf(r)}
	if f.normal == (geom.Vec{}) {
		return
	}
	f.offset = f.normal.Dot(r[0])
	b.faces, b.box, b.inner = append(b.faces, f), b.box.Union(f.box), min(b.inner, f.offset)
	for _, corner := range r {
		b.outer = max(b.outer, corner.Length())
	}
}

func (b *brush) placedBox() geom.Box { return moved(b.box, b.Center) }

func moved(box geom.Box, by geom.Vec) geom.Box {
	return geom.Box{Min: box.Min.Add(by), Max: box.Max.Add(by)}
}

func (b *brush) holds(p geom.Vec) bool {
	p = p.Sub(b.Center)
	if distance := p.Length(); distance < b.inner || distance > b.outer {
		return distance < b.inner
	}
	return !slices.ContainsFunc(b.faces, func(f face) bool { return f.distance(p) > 0 })
}
