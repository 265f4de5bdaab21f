package links

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/geom"
)

// crack is the widest gap between faces that is not a hole. It is well above what building closes.
const crack = geom.Voxel / 16

// profile is the level's section along a ray.
type profile struct {
	lines []line
	// covered is scratch.
	covered []stretch
}

// line is the section of one face.
type line struct {
	stretch
	// Its height is base + slope*t, and it counts as level with ground that is within band of it.
	base, slope, band float64
}

// section overwrites a profile with that of a ray, between two heights.
func (o *obstacles) section(p *profile, r ray, length, low, high float64) {
	p.lines = p.lines[:0]
	foot, setback := o.settings.foot(), o.settings.setback()
	for _, f := range o.near(boxAround(r.origin, r.at(length), 0, low-foot-setback, high+foot+setback)) {
		l, cut := f.section(r)
		for axis := 0; cut && axis < 3; axis += 2 {
			l.stretch = l.within(r.origin[axis], r.direction[axis], f.box.Min[axis], f.box.Max[axis])
		}
		if l.band = foot + float64(f.slope*setback); cut && l.from < l.to {
			p.lines = append(p.lines, l)
		}
	}
}

func (f *face) section(r ray) (l line, cut bool) {
	var first, last geom.Vec
	l.stretch = stretch{math.Inf(1), math.Inf(-1)}
	for i, a := range f.corners {
		b := f.corners[(i+1)%3]
		if offA, offB := r.left(a), r.left(b); (offA > 0) != (offB > 0) {
			at := between(a, b, offA/(offA-offB))
			t := r.along(at)
			if t < l.from {
				l.from, first = t, at
			}
			if t > l.to {
				l.to, last = t, at
			}
		}
	}
	if l.to-l.from < 1e-3 { // missed, or upright
		return l, false
	}
	l.slope = (last[1] - first[1]) / (l.to - l.from)
	l.base = first[1] - float64(l.slope*l.from)
	return l, true
}

// floorAround returns the unbroken stretch around a place that has a surface between two heights.
func (p *profile) floorAround(t, low, high float64) stretch {
	p.covered = append(p.covered[:0], stretch{t, t})
	for _, l := range p.lines {
		if s := l.within(l.base, l.slope, low-l.band, high+l.band); s.from < s.to {
			p.covered = append(p.covered, s)
		}
	}
	slices.SortFunc(p.covered, func(a, b stretch) int { return cmp.Compare(a.from, b.from) })
	floor := p.covered[0]
	for _, s := range p.covered[1:] {
		switch {
		case s.from <= floor.to+crack:
			floor.to = max(floor.to, s.to)
		case floor.to >= t:
			return floor
		default:
			floor = s
		}
	}
	return floor
}
