package bsp

import (
	"math"

	"navwatch/internal/base/geom"
)

// vec is a position or a direction in plan. Each product is rounded on its own, so that no machine fuses it.
type vec struct{ x, z float64 }

func planOf(p geom.Point) vec { return vec{float64(p.X), float64(p.Z)} }

func (v vec) add(w vec) vec { return vec{v.x + w.x, v.z + w.z} }

func (v vec) sub(w vec) vec { return vec{v.x - w.x, v.z - w.z} }

func (v vec) scale(s float64) vec { return vec{float64(v.x * s), float64(v.z * s)} }

func (v vec) dot(w vec) float64 { return float64(v.x*w.x) + float64(v.z*w.z) }

// cross is positive when w points to the left of v, seen from above.
func (v vec) cross(w vec) float64 { return float64(v.z*w.x) - float64(v.x*w.z) }

func (v vec) length() float64 { return math.Sqrt(v.dot(v)) }

// left returns the unit vector to the left of v.
func (v vec) left() vec { return vec{v.z, -v.x}.scale(1 / v.length()) }

func (v vec) round() geom.Point {
	return geom.Point{X: int32(math.Floor(v.x + 0.5)), Z: int32(math.Floor(v.z + 0.5))}
}

// squaredGap returns the squared distance to a segment.
func (v vec) squaredGap(a, b vec) float64 {
	side, offset := b.sub(a), v.sub(a)
	if along, whole := offset.dot(side), side.dot(side); along >= whole {
		offset = v.sub(b)
	} else if along > 0 {
		return float64(side.cross(offset)*side.cross(offset)) / whole
	}
	return offset.dot(offset)
}

// linear is a function of the plan: a plane's height, or the depth inside a half-plane.
type linear struct {
	gradient vec
	offset   float64
}

func (f linear) at(v vec) float64 { return f.gradient.dot(v) + f.offset }

// leftOf returns the distance to the left of the line from a to b, plus some more.
func leftOf(a, b vec, more float64) linear {
	normal := b.sub(a).left()
	return linear{normal, more - normal.dot(a)}
}

// rect is a box in plan.
type rect struct{ low, high vec }

func rectOf(ring []vec) rect {
	r := rect{ring[0], ring[0]}
	for _, v := range ring[1:] {
		r = r.with(v)
	}
	return r
}

func (r rect) with(v vec) rect {
	if v.x < r.low.x { // min and max must mind NaNs and zeros, and are slower
		r.low.x = v.x
	} else if v.x > r.high.x {
		r.high.x = v.x
	}
	if v.z < r.low.z {
		r.low.z = v.z
	} else if v.z > r.high.z {
		r.high.z = v.z
	}
	return r
}

func (r rect) grown(by float64) rect { return rect{r.low.sub(vec{by, by}), r.high.add(vec{by, by})} }

func (r rect) area() float64 { return float64((r.high.x - r.low.x) * (r.high.z - r.low.z)) }

func (r rect) meets(s rect) bool {
	return r.low.x <= s.high.x && s.low.x <= r.high.x && r.low.z <= s.high.z && s.low.z <= r.high.z
}

func (r rect) holds(s rect) bool {
	return r.low.x <= s.low.x && s.high.x <= r.high.x && r.low.z <= s.low.z && s.high.z <= r.high.z
}

// sides returns the half-planes that make the box.
func (r rect) sides() [4]linear {
	return [4]linear{{vec{1, 0}, -r.low.x}, {vec{-1, 0}, r.high.x}, {vec{0, 1}, -r.low.z}, {vec{0, -1}, r.high.z}}
}

// extent is a box in plan on the grid, which is quicker to test than a rect.
type extent struct{ lowX, lowZ, highX, highZ int32 }

func extentOf(a, b geom.Point) extent {
	return extent{min(a.X, b.X), min(a.Z, b.Z), max(a.X, b.X), max(a.Z, b.Z)}
}

func (e extent) with(p geom.Point) extent {
	return extent{min(e.lowX, p.X), min(e.lowZ, p.Z), max(e.highX, p.X), max(e.highZ, p.Z)}
}

func (e extent) grown(by int32) extent {
	return extent{e.lowX - by, e.lowZ - by, e.highX + by, e.highZ + by}
}

func (e extent) meets(f extent) bool {
	return e.lowX <= f.highX && f.lowX <= e.highX && e.lowZ <= f.highZ && f.lowZ <= e.highZ
}

func (e extent) rect() rect {
	return rect{vec{float64(e.lowX), float64(e.lowZ)}, vec{float64(e.highX), float64(e.highZ)}}
}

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
type arena []vec

// span returns the least and the greatest value of a function on a ring.
func span(ring []vec, f linear) (least, most float64) {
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
func (a *arena) split(ring []vec, f linear) (inside, outside []vec) {
	switch least, most := span(ring, f); {
	case least >= -onLine:
		return ring, nil
	case most <= onLine:
		return nil, ring
	}
	return a.part(ring, f), a.part(ring, linear{f.gradient.scale(-1), -f.offset})
}

// clip returns the part of a ring on which a function is positive, or nil.
func (a *arena) clip(ring []vec, f linear) []vec {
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

func (a *arena) part(ring []vec, f linear) []vec {
	start, p := len(*a), ring[len(ring)-1]
	atP := f.at(p)
	for _, q := range ring {
		atQ := f.at(q)
		if atP < -onLine && atQ > onLine || atP > onLine && atQ < -onLine {
			*a = append(*a, p.add(q.sub(p).scale(atP/(atP-atQ))))
		}
		if atQ >= -onLine {
			*a = append(*a, q)
		}
		p, atP = q, atQ
	}
	return (*a)[start:len(*a):len(*a)]
}

// doubleArea is negative for a ring that is clockwise.
func doubleArea(ring []vec) (area float64) {
	for k := 2; k < len(ring); k++ {
		area += ring[k-1].sub(ring[0]).cross(ring[k].sub(ring[0]))
	}
	return area
}
