package offmesh

import (
	"cmp"
	"math"
	"slices"
)

// profile is the level's section along a ray.
type profile struct {
	lines []line
	// gap is the widest gap between faces that is floor.
	gap float64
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
	p.lines, p.gap = p.lines[:0], o.settings.widestGap()
	foot, setback := o.settings.foot(), o.settings.setback()
	for _, f := range o.near(boxAround(r.origin, r.at(length), 0, low-foot-setback, high+foot+setback), lyingFace) {
		band := foot + float64(f.slope*setback)
		if f.box.Max[1] < low-band || f.box.Min[1] > high+band {
			continue
		}
		l, cut := f.section(&r)
		for axis := 0; cut && axis < 3; axis += 2 {
			l.stretch = l.within(r.origin[axis], r.direction[axis], f.box.Min[axis], f.box.Max[axis])
		}
		l.band = band
		if cut && l.from < l.to {
			p.lines = append(p.lines, l)
		}
	}
}

func (f *face) section(r *ray) (l line, cut bool) {
	var first, last float64
	l.stretch = stretch{math.Inf(1), math.Inf(-1)}
	left := [3]float64{r.left(&f.corners[0]), r.left(&f.corners[1]), r.left(&f.corners[2])}
	for i := range 3 {
		if k := (i + 1) % 3; (left[i] > 0) != (left[k] > 0) {
			a, b, share := &f.corners[i], &f.corners[k], left[i]/(left[i]-left[k])
			t, height := r.along(a)+float64(share*(r.along(b)-r.along(a))), a[1]+float64(share*(b[1]-a[1]))
			if t < l.from {
				l.from, first = t, height
			}
			if t > l.to {
				l.to, last = t, height
			}
		}
	}
	if l.to-l.from < 1e-3 { // missed, or upright
		return l, false
	}
	l.slope = (last - first) / (l.to - l.from)
	l.base = first - float64(l.slope*l.from)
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
		case s.from <= floor.to+p.gap:
			floor.to = max(floor.to, s.to)
		case floor.to >= t:
			return floor
		default:
			floor = s
		}
	}
	return floor
}
