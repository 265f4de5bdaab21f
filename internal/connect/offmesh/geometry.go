package offmesh

import (
	"math"

	"navwatch/internal/base/geom"
)

// flat returns a vector with no height.
func flat(v geom.Vec) geom.Vec { return geom.Vec{v[0], 0, v[2]} }

// leftOf is positive if p is to the left of the line from a to b, seen from above.
func leftOf(a, b, p geom.Vec) float64 { return b.Sub(a).XZ().Cross(p.Sub(a).XZ()) }

// nearestOn returns the point of a segment that is nearest to p.
func nearestOn(a, b, p geom.Vec) geom.Vec {
	if along := b.Sub(a); a != b {
		return a.Lerp(b, max(0, min(1, p.Sub(a).Dot(along)/along.Dot(along))))
	}
	return a
}

// ray is a level line from a point, along a direction of unit length.
type ray struct{ origin, direction geom.Vec }

func (r *ray) at(t float64) geom.Vec { return r.origin.Add(r.direction.Scale(t)) }

// along and left are the coordinates of a point in the ray's frame.
func (r *ray) along(p *geom.Vec) float64 { return r.direction.XZ().Dot(p.XZ().Sub(r.origin.XZ())) }

func (r *ray) left(p *geom.Vec) float64 { return r.direction.XZ().Cross(p.XZ().Sub(r.origin.XZ())) }

// stretch is a part of a ray.
type stretch struct{ from, to float64 }

// within returns the part of a stretch on which a value that starts at base and grows by slope lies between low and
// high. It may be empty: from is then greater than to.
func (s stretch) within(base, slope, low, high float64) stretch {
	if slope == 0 {
		if base < low || base > high {
			return stretch{math.Inf(1), math.Inf(-1)}
		}
		return s
	}
	a, b := (low-base)/slope, (high-base)/slope
	return stretch{max(s.from, min(a, b)), min(s.to, max(a, b))}
}

// boxAround returns the box that holds a segment with a margin in XZ, between two heights.
func boxAround(a, b geom.Vec, margin, low, high float64) geom.Box {
	return geom.Box{
		Min: geom.Vec{min(a[0], b[0]) - margin, low, min(a[2], b[2]) - margin},
		Max: geom.Vec{max(a[0], b[0]) + margin, high, max(a[2], b[2]) + margin},
	}
}
