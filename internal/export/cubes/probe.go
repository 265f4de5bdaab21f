package cubes

import (
	"math"

	"navwatch/internal/bake/csg"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// probe is a triangle, and the lines through voxels' centres along one axis that may meet it.
type probe struct {
	corners [3]cell
	axis    int
	// The lines pass through the voxels from low up to high.
	low, high cell
}

func cornersOf(t *tile.Triangle) (corners [3]cell) {
	for k, p := range t.V {
		corners[k] = cell{p.X, p.Y, p.Z}
	}
	return corners
}

func (b *builder) probe(t *tile.Triangle, axis int) probe {
	p := probe{corners: cornersOf(t), axis: axis}
	for k := range 3 {
		u, v, w := p.corners[0][k], p.corners[1][k], p.corners[2][k]
		p.low[k], p.high[k] = max(b.low[k], firstFrom(min(u, v, w))), min(b.high[k], firstFrom(max(u, v, w)))
	}
	if axis == 1 || p.high[1]-p.low[1] < b.side/8 {
		return p
	}
	// A long slope has far more height than this tile sees of it.
	origin := t.V[0].Vec()
	normal := t.V[1].Vec().Sub(origin).Cross(t.V[2].Vec().Sub(origin))
	if normal[axis] == 0 {
		p.high = p.low
	} else if normal[1] != 0 {
		middle := float64(b.side * half)
		height := origin[1] + geom.Vec{origin[0] - middle, 0, origin[2] - middle}.Dot(normal)/normal[1]
		reach := (math.Abs(normal[0])+math.Abs(normal[2]))/math.Abs(normal[1])*(middle+apron*geom.Voxel) + geom.Voxel
		limits := geom.Vec{height - reach, height + reach}.Round()
		p.low[1], p.high[1] = max(p.low[1], firstFrom(limits.X)), min(p.high[1], firstFrom(limits.Y))
	}
	return p
}

func (p probe) count() int64 {
	u, v := (p.axis+1)%3, (p.axis+2)%3
	return int64(max(0, p.high[u]-p.low[u])) * int64(max(0, p.high[v]-p.low[v]))
}

// each visits the grid unit just behind the face on each line that meets it. The sign is 1 if the face looks along the
// axis, and else -1.
func (p probe) each(visit func(at cell, sign int)) {
	if p.count() == 0 {
		return
	}
	// Turning the axes round makes the lines vertical. Depths start at the triangle, so that all tiles round alike.
	u, v := (p.axis+2)%3, (p.axis+1)%3
	base := min(p.corners[0][p.axis], p.corners[1][p.axis], p.corners[2][p.axis])
	var turned tile.Triangle
	for k, c := range p.corners {
		turned.V[k] = geom.Point{X: c[u], Y: c[p.axis] - base, Z: c[v]}
	}
	outer, inner := u, v
	if u == 1 { // heights come in runs, which makes marks fewer
		outer, inner = v, u
	}
	var at cell
	for i := p.low[outer]; i < p.high[outer]; i++ {
		for j := p.low[inner]; j < p.high[inner]; j++ {
			at[outer], at[inner] = center(i), center(j)
			if sign, depth := csg.Crossing(&turned, geom.Point{X: at[u], Z: at[v]}); sign != 0 {
				at[p.axis] = base + int32(math.Ceil(depth)) - int32(max(sign, 0))
				visit(at, sign)
			}
		}
	}
}
