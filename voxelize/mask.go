package voxelize

import (
	"math"

	"navwatch/internal/geom"
)

// A mask has a bit for each of a cell's 8 by 8 sub-cells: bit x of byte z.
type mask uint64

const (
	subCellShift = geom.VoxelShift - 3
	subCell      = 1 << subCellShift

	wholeCell  mask = math.MaxUint64
	cellMiddle mask = 0x1818 << 24
	eachRow    mask = 0x0101010101010101
)

// rim holds the sub-cells along each side of a cell.
var rim = [4]mask{geom.PlusX: eachRow << 7, geom.PlusZ: 0xff << 56, geom.MinusX: eachRow, geom.MinusZ: 0xff}

// grown returns m with every sub-cell that touches it.
func (m mask) grown() mask {
	m |= m&^rim[geom.PlusX]<<1 | m&^rim[geom.MinusX]>>1
	return m | m<<8 | m>>8
}

// boxMask returns the sub-cells that a box touches. The box is relative to the cell's centre.
func boxMask(x, z interval) mask {
	index := func(v int32) uint32 { return uint32(min(max(v>>subCellShift+4, 0), 8)) }
	row := mask(1<<index(x.high+subCell)-1) &^ (1<<index(x.low) - 1)
	return row * eachRow & (1<<(8*index(z.high+subCell)) - 1) &^ (1<<(8*index(z.low)) - 1)
}

// discMask returns the sub-cells whose centres are in a disc. Its centre is relative to the cell's.
func discMask(x, z, radius int32) (m mask) {
	for row := range int32(8) {
		dz := row*subCell + subCell/2 - halfVoxel - z
		if abs(dz) < radius {
			half := int32(math.Sqrt(float64(radius*radius-dz*dz))) - subCell/2
			m |= boxMask(interval{x - half, x + half}, interval{z + dz, z + dz})
		}
	}
	return m
}

// halfPlane returns the sub-cells at whose centres a linear function, moved outward by slack, is not negative.
// The function is given by its value at the cell's centre and its change per grid unit.
func halfPlane(value, perX, perZ, slack float64) mask {
	tilt := math.Abs(perX) + math.Abs(perZ)
	value += float64(slack * tilt)
	if extent := float64(3.5 * subCell * tilt); value >= extent {
		return wholeCell
	} else if value < -extent {
		return 0
	}
	// In each row the answer is a run of bits from one end, whose length is linear in the row.
	const one = 1 << 16
	run := math.Abs(perX)
	if run*1024 < tilt {
		run = tilt / 1024
	}
	scale := one / run
	step := int32(perZ * scale)
	length := int32(value*scale/subCell) - 7*step/2 + 9*one/2
	var m mask
	for row := uint(0); row < 64; row += 8 {
		m |= mask(1<<(uint(min(max(length>>16, 0), 8))&15)-1) << row
		length += step
	}
	if perX > 0 { // mirror each row
		m = m&0x5555555555555555<<1 | m>>1&0x5555555555555555
		m = m&0x3333333333333333<<2 | m>>2&0x3333333333333333
		m = m&0x0f0f0f0f0f0f0f0f<<4 | m>>4&0x0f0f0f0f0f0f0f0f
	}
	return m
}

// sliceMask returns the sub-cells within slack, along both axes, of the part of a triangle between two heights.
// The cell's centre is at x, z.
func sliceMask(t *geom.Triangle, x, z int32, heights interval, slack int32) mask {
	a := geom.Point{X: t.V[0].X - x, Y: t.V[0].Y, Z: t.V[0].Z - z}
	b := geom.Point{X: t.V[1].X - x, Y: t.V[1].Y, Z: t.V[1].Z - z}
	c := geom.Point{X: t.V[2].X - x, Y: t.V[2].Y, Z: t.V[2].Z - z}
	whole := min(a.Y, b.Y, c.Y) >= heights.low && max(a.Y, b.Y, c.Y) <= heights.high
	box := planBox{interval{min(a.X, b.X, c.X), max(a.X, b.X, c.X)}, interval{min(a.Z, b.Z, c.Z), max(a.Z, b.Z, c.Z)}}
	if !whole {
		box = planBox{nowhere, nowhere}
		box.addEdge(&a, &b, heights)
		box.addEdge(&b, &c, heights)
		box.addEdge(&c, &a, heights)
	}
	// boxMask takes every sub-cell that is touched, which is a slack of half of one.
	shrink := subCell/2 - slack
	m := boxMask(interval{box.x.low + shrink, box.x.high - shrink}, interval{box.z.low + shrink, box.z.high - shrink})
	if m == 0 {
		return 0
	}
	nx, ny, nz := normal(&a, &b, &c)
	sign := ny>>63 | 1
	for _, edge := range [3][2]*geom.Point{{&a, &b}, {&b, &c}, {&c, &a}} {
		p, q := edge[0], edge[1]
		dx, dz := sign*int64(q.X-p.X), sign*int64(q.Z-p.Z)
		m &= halfPlane(float64(dx*int64(p.Z)-dz*int64(p.X)), float64(dz), float64(-dx), float64(slack))
	}
	if whole || ny == 0 || m == 0 {
		return m
	}
	// The plane is taken through a corner that does not depend on which comes first.
	origin := &a
	for _, p := range [2]*geom.Point{&b, &c} {
		if p.Z < origin.Z || p.Z == origin.Z && p.X < origin.X {
			origin = p
		}
	}
	perX, perZ, level := float64(-sign*nx), float64(-sign*nz), float64(abs(ny))
	atCentre := -float64(perX*float64(origin.X)) - float64(perZ*float64(origin.Z))
	above := atCentre + float64(level*(float64(origin.Y)-float64(heights.low)))
	below := float64(level*(float64(heights.high)-float64(origin.Y))) - atCentre
	return m & halfPlane(above, perX, perZ, float64(slack)) & halfPlane(below, -perX, -perZ, float64(slack))
}

type planBox struct{ x, z interval }

// nowhere is an empty interval that stays clear of overflow.
var nowhere = interval{geom.MaxCoordinate, -geom.MaxCoordinate}

// addEdge grows the box to hold the part of an edge between two heights.
func (b *planBox) addEdge(p, q *geom.Point, heights interval) {
	if p.Y > q.Y {
		p, q = q, p
	}
	if q.Y < heights.low || p.Y > heights.high {
		return
	}
	lowX, lowZ, highX, highZ := p.X, p.Z, q.X, q.Z
	dx, dy, dz := int64(q.X-p.X), int64(q.Y-p.Y), int64(q.Z-p.Z)
	if dx|dz != 0 {
		if up := int64(heights.low) - int64(p.Y); up > 0 {
			lowX, lowZ = p.X+int32(dx*up/dy), p.Z+int32(dz*up/dy)
		}
		if down := int64(q.Y) - int64(heights.high); down > 0 {
			highX, highZ = q.X-int32(dx*down/dy), q.Z-int32(dz*down/dy)
		}
	}
	b.x = interval{min(b.x.low, lowX, highX), max(b.x.high, lowX, highX)}
	b.z = interval{min(b.z.low, lowZ, highZ), max(b.z.high, lowZ, highZ)}
}
