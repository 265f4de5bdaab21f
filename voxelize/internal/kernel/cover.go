package kernel

import (
	"math"
	"math/bits"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// Probe asks where in a cell a triangle that touches it is between two heights. It must be so somewhere.
type Probe struct {
	Triangle    int32
	Column, Row int16
	Low, High   int32
}

// Probes are answered a batch at a time.
type Probes struct {
	Asked [64]Probe
	// Covered has the answer to each, as a mask of sub-cells.
	Covered [64]uint64
}

// Cover answers the first count probes with the sub-cells whose centers are within slack, along both axes, of the part
// of the triangle between the heights. It is quicker where neighboring probes all take whole triangles.
func (p *Probes) Cover(g *Grid, triangles []tile.Triangle, count int, slack int32) {
	table, left := halfPlaneTable(), uint64(1)<<count-1
	if useAVX2 && count > 0 {
		for i := count; i%Lanes != 0; i++ {
			p.Asked[i] = p.Asked[0]
		}
		left &= coverAVX2(p, count, &triangles[0], &table[0][0], g.Offset, slack) // it leaves the large triangles
	}
	for ; left != 0; left &= left - 1 {
		i := bits.TrailingZeros64(left)
		p.Covered[i] = p.Asked[i].cover(g, &triangles[p.Asked[i].Triangle], table, slack)
	}
}

// corner is relative to a cell's center in XZ.
type corner struct{ x, y, z int64 }

// cover keeps to integers until it divides, so a far corner costs no precision, and it does not matter which is first.
func (p *Probe) cover(g *Grid, t *tile.Triangle, table *halfPlanes, slack int32) uint64 {
	x, z := g.center(int32(p.Column)), g.center(int32(p.Row))
	place := func(v *geom.Point) corner { return corner{int64(v.X) - x, int64(v.Y), int64(v.Z) - z} }
	a, b, c := place(&t.V[0]), place(&t.V[1]), place(&t.V[2])
	nx, ny, nz := geom.Normal(&t.V[0], &t.V[1], &t.V[2])
	facing := ny>>63 | 1
	// The edges of a triangle with no area in XZ run both ways along one line, which leaves a strip.
	covered := table.beside(a, b, facing, slack) & table.beside(b, c, facing, slack) & table.beside(c, a, facing, slack)
	if covered == 0 {
		return 0
	}
	low, high, lowest, highest := int64(p.Low), int64(p.High), min(a.y, b.y, c.y), max(a.y, b.y, c.y)
	box := boxXZ{min(a.x, b.x, c.x), min(a.z, b.z, c.z), max(a.x, b.x, c.x), max(a.z, b.z, c.z)}
	if low <= lowest && high >= highest {
		return covered & box.mask(slack)
	}
	if nx|nz != 0 {
		uphill, scale := aim(-facing*nx, -facing*nz)
		// The plane is taken through the centroid.
		inXZ := float64(float64(facing*nx)*float64(a.x+b.x+c.x)) + float64(float64(facing*nz)*float64(a.z+b.z+c.z))
		above := func(level int64) int64 {
			thrice := inXZ + float64(float64(facing*ny)*float64(a.y+b.y+c.y-3*level))
			return int64(math.RoundToEven(max(min(thrice*float64(scale*(1.0/(3<<depthShift))), depthSteps), -depthSteps)))
		}
		if low > lowest {
			covered &= table.within(uphill, above(low), slack)
		}
		if high < highest {
			covered &= table.within(uphill+2*directionSteps, -above(high), slack)
		}
	}
	box = boxXZ{geom.Voxel, geom.Voxel, -geom.Voxel, -geom.Voxel} // which is beyond the cell on every side
	box.addEdge(a, b, low, high)
	box.addEdge(b, c, low, high)
	box.addEdge(c, a, low, high)
	return covered & box.mask(slack)
}

// beside returns the sub-cells within slack of the inner side of an edge.
func (h *halfPlanes) beside(from, to corner, facing int64, slack int32) uint64 {
	perX, perZ := facing*(to.z-from.z), facing*(from.x-to.x)
	if perX|perZ == 0 {
		return math.MaxUint64
	}
	direction, scale := aim(perX, perZ)
	return h.within(direction, nearest(float32(-perX*from.x-perZ*from.z)*scale*(1.0/(1<<depthShift))), slack)
}

type boxXZ struct{ lowX, lowZ, highX, highZ int64 }

// addEdge grows the box to hold the part of an edge between two heights.
func (b *boxXZ) addEdge(from, to corner, low, high int64) {
	if max(from.y, to.y) < low || min(from.y, to.y) > high {
		return
	}
	if from.y == to.y { // its end is the next edge's start
		to.y++
	}
	scale := 1 / float32(to.y-from.y)
	for _, level := range [2]int64{low, high} {
		level = min(max(level, min(from.y, to.y)), max(from.y, to.y))
		x := nearest(float32(from.x*(to.y-level)+to.x*(level-from.y)) * scale)
		z := nearest(float32(from.z*(to.y-level)+to.z*(level-from.y)) * scale)
		*b = boxXZ{min(b.lowX, x), min(b.lowZ, z), max(b.highX, x), max(b.highZ, z)}
	}
}

func (b *boxXZ) mask(slack int32) uint64 {
	shrink := SubCell/2 - slack // BoxMask takes every sub-cell that is touched, which is a slack of half of one
	return BoxMask(int32(b.lowX)+shrink, int32(b.lowZ)+shrink, int32(b.highX)-shrink, int32(b.highZ)-shrink)
}
