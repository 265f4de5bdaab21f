package bsp

import "navwatch/internal/base/geom"

// squaredGap returns the squared distance from v to the segment from a to b.
func squaredGap(v, a, b geom.XZ) float64 {
	side, offset := b.Sub(a), v.Sub(a)
	if along, whole := offset.Dot(side), side.Dot(side); along >= whole {
		offset = v.Sub(b)
	} else if along > 0 {
		return float64(side.Cross(offset)*side.Cross(offset)) / whole
	}
	return offset.Dot(offset)
}

// linear is a function of X and Z: a plane's height, or the depth inside a half-plane.
type linear struct {
	gradient geom.XZ
	offset   float64
}

func (f linear) at(v geom.XZ) float64 { return f.gradient.Dot(v) + f.offset }

// leftOf returns the distance to the left of the line from a to b, plus some more.
func leftOf(a, b geom.XZ, more float64) linear {
	normal := b.Sub(a).Left()
	return linear{normal, more - normal.Dot(a)}
}

// rect is a box in XZ.
type rect struct{ low, high geom.XZ }

func rectOf(ring []geom.XZ) rect {
	r := rect{ring[0], ring[0]}
	for _, v := range ring[1:] {
		r = r.with(v)
	}
	return r
}

func (r rect) with(v geom.XZ) rect {
	if v.X < r.low.X { // min and max must mind NaNs and zeros, and are slower
		r.low.X = v.X
	} else if v.X > r.high.X {
		r.high.X = v.X
	}
	if v.Z < r.low.Z {
		r.low.Z = v.Z
	} else if v.Z > r.high.Z {
		r.high.Z = v.Z
	}
	return r
}

func (r rect) union(s rect) rect { return r.with(s.low).with(s.high) }

// within returns the part of r that is in s, which holds nothing if they are apart.
func (r rect) within(s rect) rect {
	low := geom.XZ{X: max(r.low.X, s.low.X), Z: max(r.low.Z, s.low.Z)}
	return rect{low, geom.XZ{X: min(r.high.X, s.high.X), Z: min(r.high.Z, s.high.Z)}}
}

func (r rect) grown(by float64) rect {
	return rect{r.low.Sub(geom.XZ{X: by, Z: by}), r.high.Add(geom.XZ{X: by, Z: by})}
}

func (r rect) area() float64 { return float64((r.high.X - r.low.X) * (r.high.Z - r.low.Z)) }

func (r rect) meets(s rect) bool {
	return r.low.X <= s.high.X && s.low.X <= r.high.X && r.low.Z <= s.high.Z && s.low.Z <= r.high.Z
}

func (r rect) holds(s rect) bool {
	return r.low.X <= s.low.X && s.high.X <= r.high.X && r.low.Z <= s.low.Z && s.high.Z <= r.high.Z
}

// sides returns the half-planes that make the box.
func (r rect) sides() [4]linear {
	return [4]linear{{geom.XZ{X: 1, Z: 0}, -r.low.X}, {geom.XZ{X: -1, Z: 0}, r.high.X}, {geom.XZ{X: 0, Z: 1}, -r.low.Z}, {geom.XZ{X: 0, Z: -1}, r.high.Z}}
}

// rectBetween returns the box of a line between two grid points.
func rectBetween(a, b geom.Point) rect { return rect{a.XZ(), a.XZ()}.with(b.XZ()) }

// line is geom.Turn with its first two points fixed, for trying many third ones.
type line struct{ perX, perZ, offset int64 }

func lineOf(a, b geom.Point) line {
	perX, perZ := int64(b.Z-a.Z), int64(a.X-b.X)
	return line{perX, perZ, -perX*int64(a.X) - perZ*int64(a.Z)}
}

func (l line) turn(p geom.Point) int64 { return l.perX*int64(p.X) + l.perZ*int64(p.Z) + l.offset }

// onLine, in grid units, is how near to a line a corner counts as on it. It keeps rounding from making slivers.
const onLine = 1.0 / 16

// arena holds convex rings, which are counter-clockwise seen from above. They last until it is emptied.
type arena []geom.XZ

// span returns the least and the greatest value of a function on a ring.
func span(ring []geom.XZ, f linear) (least, most float64) {
	least = f.at(ring[0])
	most = least
	for _, v := range ring[1:] {
		if value := f.at(v); value < least {
			least = value
		} else if value > most {
			most = value
		}
	}
	return least, most
}

// split returns the parts of a ring on which a function is positive and negative. One is nil if the other is the ring.
func (a *arena) split(ring []geom.XZ, f linear) (inside, outside []geom.XZ) {
	switch least, most := span(ring, f); {
	case least >= -onLine:
		return ring, nil
	case most <= onLine:
		return nil, ring
	}
	return a.part(ring, f), a.part(ring, linear{f.gradient.Scale(-1), -f.offset})
}

// clip returns the part of a ring on which a function is positive, or nil.
func (a *arena) clip(ring []geom.XZ, f linear) []geom.XZ {
	if ring == nil {
		return nil
	}
	switch least, most := span(ring, f); {
	case least >= -onLine:
		return ring
	case most <= onLine:
		return nil
	}
	return a.part(ring, f)
}

func (a *arena) part(ring []geom.XZ, f linear) []geom.XZ {
	start, p := len(*a), ring[len(ring)-1]
	atP := f.at(p)
	for _, q := range ring {
		atQ := f.at(q)
		if atP < -onLine && atQ > onLine || atP > onLine && atQ < -onLine {
			*a = append(*a, p.Add(q.Sub(p).Scale(atP/(atP-atQ))))
		}
		if atQ >= -onLine {
			*a = append(*a, q)
		}
		p, atP = q, atQ
	}
	return (*a)[start:len(*a):len(*a)]
}

// doubleArea is negative for a ring that is clockwise.
func doubleArea(ring []geom.XZ) (area float64) {
	for k := 2; k < len(ring); k++ {
		area += ring[k-1].Sub(ring[0]).Cross(ring[k].Sub(ring[0]))
	}
	return area
}
