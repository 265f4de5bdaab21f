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

func (z *zone) cutFacesOf(k int) *cutFaces {
	l, box := &cutFaces{earlier: z.brushes[:k]}, z.brushes[k].placedBox().Grown(2*flush)
	column := box
	column.Max[1] = geom.MaxCoordinate
	for i := range z.triangles {
		t := &z.triangles[i]
		if own := boxOf(t); t.Flags&(tile.Closed|tile.Terrain) != 0 && own.Meets(column) {
			l.shells = append(l.shells, *t)
			if own.Meets(box) {
				l.rims = append(l.rims, face{ring: Corners(t), box: own})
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

func (l *cutFaces) isSolid(p geom.Vec) bool {
	if b := lastHolding(l.earlier, p); b != nil {
		return !b.Subtract
	}
	return enclosed(l.shells, has(tile.Closed), p) || enclosed(l.shells, has(tile.Terrain), p)
}

// solidParts divides a ring wherever a solid's surface passes through it, and returns the parts that are inside.
func (l *cutFaces) solidParts(r ring, normal geom.Vec) []ring {
	own, box := plane{normal, normal.Dot(r[0])}, geom.BoxOf(r).Grown(1)
	var seams [][2]geom.Vec
	for i := range l.rims {
		if !l.rims[i].box.Meets(box) {
			continue
		}
		if seam, ok := Section(l.rims[i].ring, own.distance); ok && seam[1].Sub(seam[0]).Length() > onPlane {
			slices.SortFunc(seam[:], func(a, b geom.Vec) int { return slices.Compare(a[:], b[:]) })
			seams = append(seams, seam)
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

// Section returns the points at which a linear function rises and falls through zero around a convex polygon.
func Section(polygon []geom.Vec, f func(geom.Vec) float64) (ends [2]geom.Vec, ok bool) {
	found := 0
	for i, a := range polygon {
		b := polygon[(i+1)%len(polygon)]
		switch atA, atB := f(a), f(b); {
		case atA <= 0 && atB > 0:
			ends[0], found = a.Lerp(b, atA/(atA-atB)), found+1
		case atA > 0 && atB <= 0:
			ends[1], found = b.Lerp(a, atB/(atB-atA)), found+1
		}
		if found == len(ends) {
			return ends, true
		}
	}
	return ends, false
}

// isCrossedBy reports whether a line in the ring's plane passes through its inside.
func (r ring) isCrossedBy(seam [2]geom.Vec, normal geom.Vec) bool {
	part := geom.Stretch{Last: 1}
	for i, a := range r {
		if b := r[(i+1)%len(r)]; b.Sub(a).Length() >= onPlane && part.First < part.Last {
			side := planeAlong(a, b, normal)
			part.Keep(-side.distance(seam[0])-2*onPlane, -side.distance(seam[1])-2*onPlane)
		}
	}
	return part.First < part.Last
}
