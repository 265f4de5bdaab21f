package main

import "navwatch/bench/internal/geom"

// polygon is the convex piece of a triangle that survives some clipping. Each
// clip adds at most one corner, and no piece is clipped more than six times.
type polygon struct {
	corners [12]geom.Vec
	n       int
}

func (p *polygon) set(t geom.Triangle) { p.n = copy(p.corners[:], t[:]) }

// clip stores in p the part of src where normal·point >= offset.
func (p *polygon) clip(src *polygon, normal geom.Vec, offset float64) {
	p.n = 0
	if src.n == 0 {
		return
	}
	a := src.corners[src.n-1]
	da := normal.Dot(a) - offset
	for _, b := range src.corners[:src.n] {
		db := normal.Dot(b) - offset
		if (da >= 0) != (db >= 0) {
			p.add(a.Add(b.Sub(a).Scale(da / (da - db))))
		}
		if db >= 0 {
			p.add(b)
		}
		a, da = b, db
	}
}

func (p *polygon) add(v geom.Vec) {
	if p.n < len(p.corners) { // rounding can make a sliver cross a plane more than twice
		p.corners[p.n] = v
		p.n++
	}
}

// clipSlab stores in p the part of src where from <= normal·point <= to.
func (p *polygon) clipSlab(src *polygon, normal geom.Vec, from, to float64) {
	var half polygon
	half.clip(src, normal, from)
	p.clip(&half, normal.Scale(-1), -to)
}

// reaches reports whether the polygon has a point strictly inside the band.
func (p *polygon) reaches(b band) bool {
	above, below := false, false
	for _, c := range p.corners[:p.n] {
		above, below = above || c.Y > b.bottom, below || c.Y < b.top
	}
	return above && below && b.bottom < b.top
}

// band is a range of heights.
type band struct{ bottom, top float64 }

func (b band) union(o band) band { return band{min(b.bottom, o.bottom), max(b.top, o.top)} }

func (b band) intersection(o band) band { return band{max(b.bottom, o.bottom), min(b.top, o.top)} }
