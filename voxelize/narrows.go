package voxelize

import (
	"math"
	"math/bits"

	"navwatch/internal/base/geom"
)

// narrowTolerance is how far inside the clearance the contour of a narrow passage is drawn, and how far simplifying may
// move it either way. So all the ground with full clearance stays, and paths through it are straight. Twice this is within
// [towardsObstacle].
const narrowTolerance = 24

// isNarrow reports whether the contour crosses a link in a narrow passage. Rooms cannot be interpolated there, since the
// link's two nodes may be nearest to different walls.
func (p *passages) isNarrow(n int32, side geom.Side) bool {
	return (p.floors.Room[p.link(n, side^2)] < p.needed || p.corners.has(n)) && p.isNarrowThere(n, side)
}

// isNarrowThere decides for a corner of a joining square, or a node that is alone between two ends of the ground.
func (p *passages) isNarrowThere(n int32, side geom.Side) bool {
	left, right := (side+1)&3, (side+3)&3
	switch {
	case !p.searched || p.link(n, side) == 0:
		return false
	case !p.free(n):
		return true
	case p.atBorder(n, left) || p.atBorder(n, right): // the tile beyond knows nothing of this one's squares
		return p.floors.Room[p.link(n, side.Opposite())] < p.needed
	}
	return p.corners.has(n) || p.fits(p.link(n, left)) && p.fits(p.link(n, right))
}

// narrowCrossing returns how far from a node the ground on a link ends: the node's own if it is free, or else an opening.
func (p *passages) narrowCrossing(n int32, side geom.Side) int32 {
	span := p.freeSpan(p.linkFrom(n, side), p.clearance-narrowTolerance)
	if side&2 != 0 {
		span = bits.Reverse64(span)
	}
	if p.free(n) {
		return spanStep * int32(bits.TrailingZeros64(^span))
	}
	return max(spanStep*int32(bits.Len64(span)), 2*nearestCrossing) // which keeps the opening's two ends apart
}

// spanStep is the length of link that one bit of a span stands for.
const spanStep = geom.Voxel / 64

// freeSpan returns a bit for each part of a link, from its low node on, that is a radius from every obstacle of its storey.
func (p *passages) freeSpan(link latticeLink, radius int32) uint64 {
	at, span := p.position(link.low), uint64(math.MaxUint64)
	dx, dz := link.axis.Step()
	reach := radius - subCell/2
	columns, rows := p.Between(at.X-reach, at.X+dx*geom.Voxel+reach), p.Between(at.Z-reach, at.Z+dz*geom.Voxel+reach)
	for _, cells := range [2]*obstacleCells{&p.eroder.beyond, &p.eroder.underfoot} {
		for row := rows.First; row <= rows.Last && len(cells.candidates) != 0 && span != 0; row++ {
			for _, k := range cells.index.Heads[p.CellAt(columns.First, row) : p.CellAt(columns.Last, row)+1] {
				for ; k != 0 && span != 0; k = cells.index.Next(k) {
					c := &cells.candidates[k-1]
					if c.obstacle == 0 {
						continue
					}
					obstacle, along, across := c.obstacle, p.center(c.x)-at.X, p.center(c.z)-at.Z
					if link.axis == geom.PlusZ {
						along, across = across, along
					}
					if !mayBlock(span, along, across, radius) {
						continue
					}
					if link.axis == geom.PlusZ {
						obstacle = obstacle.transposed()
					}
					if blocked := blockedSpan(obstacle, along, across, radius); span&blocked != 0 && p.sees(link.low, c) {
						span &^= blocked
					}
				}
			}
		}
	}
	return span
}

// outermost is how far the centers of a cell's outermost sub-cells are from its own.
const outermost = halfVoxel - subCell/2

// mayBlock reports whether a cell with this center comes within a radius of a span along X.
func mayBlock(span uint64, x, z, radius int32) bool {
	from, to := spanStep*int32(bits.TrailingZeros64(span)), spanStep*int32(bits.Len64(span))
	dx, dz := max(max(from-x, x-to)-outermost, 0), max(geom.Abs(z)-outermost, 0)
	return dx*dx+dz*dz < radius*radius
}

// blockedSpan returns the parts of a link along X that are within a radius of an obstacle, given its cell's center.
func blockedSpan(obstacle mask, x, z, radius int32) (blocked uint64) {
	if z < 0 { // so that the nearest row comes first
		obstacle, z = mask(bits.ReverseBytes64(uint64(obstacle))), -z
	}
	for z -= outermost; obstacle != 0 && z < radius; obstacle, z = obstacle>>8, z+subCell {
		if row := uint8(obstacle); row != 0 {
			halfChord := int32(math.Sqrt(float64(radius*radius - z*z)))
			from := x - outermost + subCell*int32(bits.TrailingZeros8(row)) - halfChord
			to := x - outermost + subCell*int32(bits.Len8(row)-1) + halfChord
			blocked |= spanFrom(from) &^ spanFrom(to)
			if z > 0 { // what lies behind this row adds nothing
				obstacle &^= eachRow * mask(row)
			}
		}
	}
	return blocked
}

// spanFrom returns the parts of a link whose middles are beyond a distance from its low node.
func spanFrom(distance int32) uint64 {
	return math.MaxUint64 << (uint32(max(distance+spanStep/2, 0)) / spanStep)
}

// transposed swaps X and Z, by exchanging ever larger blocks across the diagonal.
func (m mask) transposed() mask {
	exchange := func(blocks mask, apart int) {
		differences := (m ^ m>>apart) & blocks
		m ^= differences | differences<<apart
	}
	exchange(0x00aa00aa00aa00aa, 7)
	exchange(0x0000cccc0000cccc, 14)
	exchange(0x00000000f0f0f0f0, 28)
	return m
}

// sees reports whether links lead from an obstacle to a node. Heights would not do: the ledge of a low crate is no
// obstacle on the floor beside it.
func (l *floorGraph) sees(n int32, obstacle *obstacleCell) bool {
	x, z := int32(l.places[n].x), int32(l.places[n].z)
	for _, from := range obstacle.beside {
		if from != 0 && l.walk(from, x, z) == n {
			return true
		}
	}
	return false
}
