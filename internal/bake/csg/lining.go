package csg

import (
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// cutFaces finds the parts of a subtracted brush's faces that have solid behind them.
type cutFaces struct {
	// shells are the closed and terrain triangles over and under the brush, and earlier the brushes before it.
	shells  []tile.Triangle
	earlier []brush
	// rims are the surfaces near the brush at which solid can end.
	rims []face
}

func (z *zone) liningOf(k int) *cutFaces {
	l, box := &cutFaces{earlier: z.brushes[:k]}, grown(z.brushes[k].placedBox(), 2*flush)
	column := box
	column.Max[1] = geom.MaxCoordinate
	for i := range z.triangles {
		t := &z.triangles[i]
		if own := boxOf(t); t.Flags&(tile.Closed|tile.Terrain) != 0 && own.Meets(column) {
			l.shells = append(l.shells, *t)
			if own.Meets(box) {
				l.rims = append(l.rims, face{ring: ringOf(t), box: own})
			}
		}
	}
	for _, b := range l.earlier {
		for i := range b.faces {
			if own := moved(b.faces[i].box, b.Center); own.Meets(box) && own.Meets(z.column) {
				l.rims = append(l.rims, face{ring: b.faces[i].ring.moved(b.Center), box: own})
			}
		}
	}
	return l
}

func grown(box geom.Box, by float64) geom.Box {
	return geom.Box{Min: box.Min.Sub(geom.Vec{by, by, by}), Max: box.Max.Add(geom.Vec{by, by, by})}
}

func (l *cutFaces) isSolid(p geom.Vec) bool {
	if b := lastHolding(l.earlier, p); b != nil {
		return !b.Subtract
	}
	return enclosed(l.shells, tile.Closed, p) || enclosed(l.shells, tile.Terrain, p)
}

// solidParts divides a ring wherever a solid's surface passes through it, and returns the parts that are inside.
func (l *cutFaces) solidParts(r ring, normal geom.Vec) []ring {
	own, box := plane{normal, normal.Dot(r[0])}, grown(geom.BoxOf(r), 1)
	var seams [][2]geom.Vec
	for i := range l.rims {
		if l.rims[i].box.Meets(box) {
			if seam, ok := l.rims[i].ring.seamWith(own); ok {
				seams = append(seams, seam)
			}
		}
	}
	slices.SortFunc(seams, func(a, b [2]geom.Vec) int { // so that the triangles' order does not show
		return slices.Compare(slices.Concat(a[0][:], a[1][:]), slices.Concat(b[0][:], b[1][:]))
	})
	return l.divide(nil, r, normal, seams)
}

func (l *cutFaces) divide(parts []ring, r ring, normal geom.Vec, seams [][2]geom.Vec) []ring {
	if r == nil {
		return parts
	}
	seams = slices.DeleteFunc(slices.Clone(seams), func(seam [2]geom.Vec) bool { return !r.isCrossedBy(seam, normal) })
	if len(seams) == 0 {
		if l.isSolid(geom.Mean(r)) {
			parts = append(parts, r)
		}
		return parts
	}
	seam := seams[len(seams)/2]
	seams = slices.Delete(seams, len(seams)/2, len(seams)/2+1)
	behind, before := r.split(planeAlong(seam[0], seam[1], normal))
	return l.divide(l.divide(parts, behind, normal, seams), before, normal, seams)
}

// planeAlong returns the plane that stands on a face along a line, with the line's left behind it.
func planeAlong(a, b, normal geom.Vec) plane {
	outward := b.Sub(a).Cross(normal)
	outward = outward.Scale(1 / outward.Length())
	return plane{outward, outward.Dot(a)}
}

// seamWith returns the line along which the ring passes through a plane, with its lesser end first.
func (r ring) seamWith(p plane) (seam [2]geom.Vec, ok bool) {
	found := 0
	for i, a := range r {
		b := r[(i+1)%len(r)]
		if fromA, fromB := p.distance(a), p.distance(b); (fromA > 0) != (fromB > 0) && found < len(seam) {
			seam[found], found = crossing(a, b, fromA, fromB), found+1
		}
	}
	if slices.Compare(seam[0][:], seam[1][:]) > 0 {
		seam[0], seam[1] = seam[1], seam[0]
	}
	return seam, found == len(seam) && seam[1].Sub(seam[0]).Length() > onPlane
}

// isCrossedBy reports whether a line in the ring's plane passes through its inside.
func (r ring) isCrossedBy(seam [2]geom.Vec, normal geom.Vec) bool {
	first, last := 0.0, 1.0
	for i, a := range r {
		b := r[(i+1)%len(r)]
		if b.Sub(a).Length() < onPlane {
			continue
		}
		side := planeAlong(a, b, normal)
		switch from, to := side.distance(seam[0])+2*onPlane, side.distance(seam[1])+2*onPlane; {
		case from > 0 && to > 0:
			return false
		case from > 0:
			first = max(first, from/(from-to))
		case to > 0:
			last = min(last, from/(from-to))
		}
	}
	return first < last
}
