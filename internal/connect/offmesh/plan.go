package offmesh

import (
	"math"

	"navwatch/internal/base/geom"
)

// Positions and directions in plan are vectors with no height.

func plan(v geom.Vec) geom.Vec { return geom.Vec{v[0], 0, v[2]} }

// leftOf is positive if w points to the left of v, seen from above.
func leftOf(v, w geom.Vec) float64 { return float64(v[2]*w[0]) - float64(v[0]*w[2]) }

func distance(a, b geom.Vec) float64 { return plan(a.Sub(b)).Length() }

func between(a, b geom.Vec, share float64) geom.Vec { return a.Add(b.Sub(a).Scale(share)) }

// nearestOn returns the point of a segment that is nearest to p.
func nearestOn(a, b, p geom.Vec) geom.Vec {
	if along := b.Sub(a); a != b {
		return between(a, b, max(0, min(1, p.Sub(a).Dot(along)/along.Dot(along))))
	}
	return a
}

// ray is a level line from a point, along a direction of unit length.
type ray struct{ origin, direction geom.Vec }

func (r *ray) at(t float64) geom.Vec { return r.origin.Add(r.direction.Scale(t)) }

// along and left are the coordinates of a point in the ray's frame.
func (r *ray) along(p *geom.Vec) float64 {
	return float64(r.direction[0]*(p[0]-r.origin[0])) + float64(r.direction[2]*(p[2]-r.origin[2]))
}

func (r *ray) left(p *geom.Vec) float64 {
	return float64(r.direction[2]*(p[0]-r.origin[0])) - float64(r.direction[0]*(p[2]-r.origin[2]))
}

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

// boxAround returns the box that holds a segment with a margin in plan, between two heights.
func boxAround(a, b geom.Vec, margin, low, high float64) geom.Box {
	return geom.Box{
		Min: geom.Vec{min(a[0], b[0]) - margin, low, min(a[2], b[2]) - margin},
		Max: geom.Vec{max(a[0], b[0]) + margin, high, max(a[2], b[2]) + margin},
	}
}

// tilesUnder yields, in order, the tiles that a box touches.
func tilesUnder(box geom.Box, grid geom.Grid) func(yield func(geom.Coord) bool) {
	side := float64(grid.TileUnits())
	return func(yield func(geom.Coord) bool) {
		for j := math.Ceil(box.Min[2]/side) - 1; j <= math.Floor(box.Max[2]/side); j++ {
			for i := math.Ceil(box.Min[0]/side) - 1; i <= math.Floor(box.Max[0]/side); i++ {
				if !yield(geom.Coord{I: int32(i), J: int32(j)}) {
					return
				}
			}
		}
	}
}

// cornerOf returns a tile's low corner.
func cornerOf(c geom.Coord, grid geom.Grid) geom.Vec {
	return geom.Vec{float64(c.I), 0, float64(c.J)}.Scale(float64(grid.TileUnits()))
}
