package main

import "navwatch/bench/internal/geom"

// polygon is the convex piece of a triangle that survives some clipping.
type polygon []geom.Vec

// room is memory for a polygon. Each clip adds at most one corner, and no piece is clipped more than six times.
type room [12]geom.Vec

// clip returns the part of p where normal·point >= offset.
func (p polygon) clip(into *room, normal geom.Vec, offset float64) polygon {
	kept := into[:0]
	for i, b := range p {
		a := p[(i+len(p)-1)%len(p)]
		da, db := normal.Dot(a)-offset, normal.Dot(b)-offset
		if (da >= 0) != (db >= 0) {
			kept = append(kept, a.Add(b.Sub(a).Scale(da/(da-db))))
		}
		if db >= 0 {
			kept = append(kept, b)
		}
	}
	return kept
}

// clipSlab returns the part of p where from <= normal·point <= to.
func (p polygon) clipSlab(into *room, normal geom.Vec, from, to float64) polygon {
	return p.clip(new(room), normal, from).clip(into, normal.Scale(-1), -to)
}

// reaches reports whether the polygon has a point strictly inside the band.
func (p polygon) reaches(b band) bool {
	above, below := false, false
	for _, c := range p {
		above, below = above || c.Y > b.bottom, below || c.Y < b.top
	}
	return above && below && b.bottom < b.top
}

// band is a range of heights.
type band struct{ bottom, top float64 }

func (b band) union(o band) band { return band{min(b.bottom, o.bottom), max(b.top, o.top)} }

func (b band) intersection(o band) band { return band{max(b.bottom, o.bottom), min(b.top, o.top)} }
