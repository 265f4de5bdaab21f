package diff

import (
	"cmp"
	"slices"

	"navwatch/internal/base/geom"
)

// patch is a flat, convex polygon of ground, counter-clockwise seen from above.
type patch []geom.Vec

// area returns the patch's area seen from above.
func (p patch) area() (area float64) {
	for k := 2; k < len(p); k++ {
		area += p[k-1].Sub(p[0]).Cross(p[k].Sub(p[0]))[1] / 2
	}
	return area
}

func areaOf(patches []patch) (area float64) {
	for _, p := range patches {
		area += p.area()
	}
	return area
}

func boxOf(patches []patch) geom.Box { return geom.BoxOf(slices.Concat(patches...)) }

func largest(patches []patch) patch {
	return slices.MaxFunc(patches, func(p, q patch) int { return cmp.Compare(p.area(), q.area()) })
}

// halfSpace is the points that are at most reach beyond a point in some direction. Measuring from a point nearby, and not
// from the origin, keeps the precision in a far world.
type halfSpace struct {
	from, direction geom.Vec
	reach           float64
}

func (h halfSpace) beyond(p geom.Vec) float64 { return p.Sub(h.from).Dot(h.direction) - h.reach }

// split returns the parts in the half-space and outside it. An empty one is nil, and a whole one is p itself.
func (p patch) split(h halfSpace) (in, out patch) { return geom.Split(p, h.beyond, 0) }

// space is the convex body that some half-spaces share.
type space []halfSpace

// within returns the part of a patch in the space, or nil.
func (p patch) within(s space) patch {
	for _, h := range s {
		if p, _ = p.split(h); p == nil {
			break
		}
	}
	return p
}

// without returns what is left of patches outside a space, less parts of at most the area noise.
func without(patches []patch, s space, noise float64) (rest []patch) {
	for _, p := range patches {
		if p.within(s).area() <= noise { // cutting it up would only make work
			rest = append(rest, p)
			continue
		}
		for _, h := range s {
			var out patch
			if p, out = p.split(h); out.area() > noise {
				rest = append(rest, out)
			}
		}
	}
	return rest
}

// outward returns the direction in XZ in which edge k of a triangle faces.
func outward(t [3]geom.Vec, k int) geom.Vec {
	along := t[(k+1)%3].Sub(t[k])
	return geom.Vec{-along[2], 0, along[0]}
}

// slab returns the space straight above and below a triangle, up to a distance.
func slab(t [3]geom.Vec, distance float64) space {
	normal := t[1].Sub(t[0]).Cross(t[2].Sub(t[0]))
	return space{
		{t[0], outward(t, 0), 0}, {t[1], outward(t, 1), 0}, {t[2], outward(t, 2), 0},
		{t[0], normal, distance * normal[1]}, {t[0], normal.Scale(-1), distance * normal[1]},
	}
}

// compass holds the directions that blunt the corners of a [surround].
var compass = []geom.Vec{{1, 0, 0}, {1, 0, 1}, {0, 0, 1}, {-1, 0, 1}, {-1, 0, 0}, {-1, 0, -1}, {0, 0, -1}, {1, 0, -1}, {0, 1, 0}, {0, -1, 0}}

// surround returns the space within a distance of a triangle, and a little more at its edges.
func surround(t [3]geom.Vec, distance float64) space {
	normal := t[1].Sub(t[0]).Cross(t[2].Sub(t[0]))
	s := make(space, 0, 5+len(compass))
	for _, directions := range [][]geom.Vec{{outward(t, 0), outward(t, 1), outward(t, 2), normal, normal.Scale(-1)}, compass} {
		for _, d := range directions {
			s = append(s, halfSpace{t[0], d, max(0, t[1].Sub(t[0]).Dot(d), t[2].Sub(t[0]).Dot(d)) + distance*d.Length()})
		}
	}
	return s
}
