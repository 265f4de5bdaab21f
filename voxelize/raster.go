package voxelize

import (
	"math"

	"navwatch/internal/geom"
)

const (
	// smallFace is the width in plan below which a triangle has all its heights in every cell that it touches.
	smallFace = 3 * geom.Voxel / 4
	// crackWidth is how far floors are widened, so that gaps up to a hundredth of a voxel close after rounding.
	crackWidth = 4
	// planeShift is the number of fraction bits in a plane's gradient.
	planeShift = 28
	// steepestPlane is the gradient beyond which a face's plane says nothing that its edges do not.
	steepestPlane = 256
	// steepestGround is the greatest gradient that a node can hold.
	steepestGround = math.MaxInt16 / geom.Voxel
)

// face is a triangle being rasterised, relative to the area's corner.
type face struct {
	// a, b and c are in ascending order of Z, then X.
	a, b, c geom.Point
	box     struct{ x, y interval }
	// The cells of its box that are in the area.
	firstX, lastX, firstRow, lastRow int32
	walkable, steep, small           bool
	// twiceArea is geom.Turn(a, b, c).
	twiceArea int64
	// The plane's gradient in fixed point.
	gradientX, gradientZ int64
}

// rasterise marks every cell that each triangle touches with the heights that it has there. Nothing is clipped: the
// range in a cell is bounded by the triangle's plane over the cell and its ranges in that row and that column.
func (c *columns) rasterise(a *area, job *geom.Job) {
	c.reset(a)
	var f face
	for i := range job.Triangles {
		t := &job.Triangles[i]
		p, q, r := &t.V[0], &t.V[1], &t.V[2]
		f.box.x = interval{min(p.X, q.X, r.X) + a.offset, max(p.X, q.X, r.X) + a.offset}
		f.box.y = interval{min(p.Y, q.Y, r.Y), max(p.Y, q.Y, r.Y)}
		z := interval{min(p.Z, q.Z, r.Z) + a.offset, max(p.Z, q.Z, r.Z) + a.offset}
		f.firstX, f.lastX = c.cells(f.box.x)
		f.firstRow, f.lastRow = c.cells(z)
		if t.Markup.Window() != 0 {
			f.confine(&job.Windows[t.Markup.Window()-1], a.offset)
		}
		if f.firstX > f.lastX || f.firstRow > f.lastRow {
			continue
		}
		f.walkable, f.steep = t.Markup&geom.Walkable != 0, t.Markup&geom.Steep != 0
		// A face that crosses both a row's and a column's edge may miss a corner of its box.
		f.small = max(f.box.x.high-f.box.x.low, z.high-z.low) < smallFace && (f.box.x.inOneCell() || z.inOneCell())
		firstStrip := int32(len(c.strips))
		if f.small && !f.walkable {
			c.markBox(&f)
		} else {
			sortCorners(t, a.offset, &f.a, &f.b, &f.c)
			c.markFace(&f)
		}
		c.traces = append(c.traces, trace{})
		trace := &c.traces[len(c.traces)-1]
		trace.blocks, trace.heights = c.blocksOf(f.firstX, f.lastX, f.firstRow, f.lastRow), f.box.y
		trace.triangle, trace.firstStrip, trace.endStrip = int32(i), firstStrip, int32(len(c.strips))
	}
}

// confine keeps the face to a window, whose sides lie between cells.
func (f *face) confine(window *geom.Volume, offset int32) {
	cell := func(v int32) int32 { return (v + offset) >> geom.VoxelShift }
	f.firstX, f.lastX = max(f.firstX, cell(window.Min.X)), min(f.lastX, cell(window.Max.X)-1)
	f.firstRow, f.lastRow = max(f.firstRow, cell(window.Min.Z)), min(f.lastRow, cell(window.Max.Z)-1)
}

// sortCorners copies a triangle's corners in ascending order of Z, then X, and moves them along both.
func sortCorners(t *geom.Triangle, offset int32, a, b, c *geom.Point) {
	rank := func(p *geom.Point) int64 { return int64(p.Z)<<32 + int64(p.X) }
	p, q, r := rank(&t.V[0]), rank(&t.V[1]), rank(&t.V[2])
	// Counting the corners that come before each one avoids branches that no processor could predict.
	qp, rp, rq := uint64(q-p)>>63, uint64(r-p)>>63, uint64(r-q)>>63
	place := [4]*geom.Point{a, b, c}
	for k, to := range [3]*geom.Point{place[(qp+rp)&3], place[(1-qp+rq)&3], place[(2-rp-rq)&3]} {
		to.X, to.Y, to.Z = t.V[k].X+offset, t.V[k].Y, t.V[k].Z+offset
	}
}

// normal returns the cross product of the edges from a to b and from a to c.
func normal(a, b, c *geom.Point) (x, y, z int64) {
	ux, uy, uz := int64(b.X-a.X), int64(b.Y-a.Y), int64(b.Z-a.Z)
	vx, vy, vz := int64(c.X-a.X), int64(c.Y-a.Y), int64(c.Z-a.Z)
	return uy*vz - uz*vy, uz*vx - ux*vz, ux*vy - uy*vx
}

// markFace chooses how to bound the heights of a face.
func (c *columns) markFace(f *face) {
	if f.small {
		c.rows[f.firstRow], c.rows[f.lastRow] = f.box.x, f.box.x
	} else {
		sliceTriangle(f.a.Z, f.b.Z, f.c.Z, f.a.X, f.b.X, f.c.X, f.firstRow, f.lastRow, c.rows)
	}
	nx, ny, nz := normal(&f.a, &f.b, &f.c)
	f.twiceArea = ny
	tilt, level := float64(max(abs(nx), abs(nz))), float64(abs(ny))
	if tilt >= level*steepestPlane {
		c.markSteep(f, false)
		return
	}
	scale := -(1 << planeShift) / float64(ny)
	f.gradientX, f.gradientZ = int64(float64(nx)*scale), int64(float64(nz)*scale)
	// Rounding tilts a thin walkable triangle, so the line is drawn well beyond the slope limit.
	gentle := f.steep && tilt < level*steepestGround || tilt*geom.Voxel <= level*float64(max(c.Rise, geom.Voxel)+geom.Voxel)
	switch {
	case !gentle:
		c.markSteep(f, true)
	case f.walkable:
		c.markGround(f)
	default:
		c.markGentle(f)
	}
}

// strip records the cells that the face touches in a row. It returns the first one's X and index, and their number.
func (c *columns) strip(f *face, row int32) (x, cell, count int32) {
	x = max(c.rows[row].low>>geom.VoxelShift, f.firstX)
	cell, count = row*c.width+x, min(c.rows[row].high>>geom.VoxelShift, f.lastX)-x+1
	if count > 0 {
		c.strips = append(c.strips, strip{cell, cell + count - 1})
	}
	return x, cell, count
}

// heightAt returns the plane's height at a cell's centre, in fixed point and ready to be rounded by a shift.
func (f *face) heightAt(x, row int32) int64 {
	dx, dz := x<<geom.VoxelShift+halfVoxel-f.a.X, row<<geom.VoxelShift+halfVoxel-f.a.Z
	return int64(f.a.Y)<<planeShift + 1<<(planeShift-1) + f.gradientX*int64(dx) + f.gradientZ*int64(dz)
}

// spread returns how far the plane is from its height at a cell's centre, at most, within the cell.
func (f *face) spread() int32 {
	return int32((abs(f.gradientX) + abs(f.gradientZ) + 1<<(planeShift-geom.VoxelShift)) >> (planeShift - geom.VoxelShift + 1))
}

func (c *columns) markBox(f *face) {
	low, top := f.box.y.low, f.box.y.high+c.Height
	for row := f.firstRow; row <= f.lastRow; row++ {
		start, end := row*c.width+f.firstX, row*c.width+f.lastX
		c.strips = append(c.strips, strip{start, end})
		for cell := start; cell <= end; cell++ {
			if !c.spans[cell].take(low, top) {
				c.insert(cell, low, top)
			}
		}
	}
}

func (c *columns) markGentle(f *face) {
	spread, step, limit := f.spread(), f.gradientX<<geom.VoxelShift, f.box.y
	for row := f.firstRow; row <= f.lastRow; row++ {
		x, cell, count := c.strip(f, row)
		for height, end := f.heightAt(x, row), cell+count; cell < end; height, cell = height+step, cell+1 {
			y := int32(height >> planeShift)
			low, top := min(max(y-spread, limit.low), limit.high), max(min(y+spread, limit.high), limit.low)+c.Height
			if !c.spans[cell].take(low, top) {
				c.insert(cell, low, top)
			}
		}
	}
}

// edgeFunction is not negative on the inner side of an edge, and changes linearly from cell to cell.
type edgeFunction struct{ atOrigin, perX, perRow int64 }

// inside returns the function of the edge from p to q, widened by a crack. sign is that of the triangle's area.
func inside(p, q *geom.Point, sign int64) edgeFunction {
	dx, dz := sign*int64(q.X-p.X), sign*int64(q.Z-p.Z)
	atOrigin := dz*int64(halfVoxel-p.X) - dx*int64(halfVoxel-p.Z) + crackWidth*(abs(dx)+abs(dz))
	return edgeFunction{atOrigin, dz << geom.VoxelShift, -dx << geom.VoxelShift}
}

func (e *edgeFunction) at(x, row int32) int64 {
	return e.atOrigin + e.perX*int64(x) + e.perRow*int64(row)
}

func (c *columns) markGround(f *face) {
	spread, step, limit := f.spread(), f.gradientX<<geom.VoxelShift, f.box.y
	tilt := newSurface(0, risePerVoxel(f.gradientX), risePerVoxel(f.gradientZ))
	sign := f.twiceArea>>63 | 1
	ab, bc, ca := inside(&f.a, &f.b, sign), inside(&f.b, &f.c, sign), inside(&f.c, &f.a, sign)
	for row := f.firstRow; row <= f.lastRow; row++ {
		x, cell, count := c.strip(f, row)
		first, second, third := ab.at(x, row), bc.at(x, row), ca.at(x, row)
		for height, end := f.heightAt(x, row), cell+count; cell < end; height, cell = height+step, cell+1 {
			y := min(max(int32(height>>planeShift), limit.low), limit.high)
			low, high := max(y-spread, limit.low), min(y+spread, limit.high)
			s := &c.spans[cell]
			if !s.take(low, high+c.Height) {
				s = c.insert(cell, low, high+c.Height)
			}
			here := surface(y)<<32 | tilt
			s.ground, s.near = max(s.ground, high), max(s.near, here)
			if first|second|third < 0 {
				here = noSurface
			}
			s.over = max(s.over, here)
			first, second, third = first+ab.perX, second+bc.perX, third+ca.perX
		}
	}
}

func risePerVoxel(gradient int64) int16 {
	const shift = planeShift - geom.VoxelShift
	return int16(max(-math.MaxInt16, min(math.MaxInt16, (gradient+1<<(shift-1))>>shift)))
}

// markSteep needs both the rows and the columns: either alone makes a ramp's side wall full height all along.
func (c *columns) markSteep(f *face, hasPlane bool) {
	sliceTriangle(f.a.Z, f.b.Z, f.c.Z, f.a.Y, f.b.Y, f.c.Y, f.firstRow, f.lastRow, c.rowHeights)
	c.sliceColumns(f)
	spread, step := int32(math.MaxInt32), int64(0)
	if hasPlane {
		spread, step = f.spread(), f.gradientX<<geom.VoxelShift
	} else {
		f.gradientX, f.gradientZ = 0, 0
	}
	for row := f.firstRow; row <= f.lastRow; row++ {
		x, cell, count := c.strip(f, row)
		inRow, height := c.rowHeights[row], f.heightAt(x, row)
		for end := cell + count; cell < end; x, cell, height = x+1, cell+1, height+step {
			inColumn, y := c.columnHeights[x], height>>planeShift
			low := int32(max(int64(max(inRow.low, inColumn.low)), y-int64(spread)))
			high := int32(min(int64(min(inRow.high, inColumn.high)), y+int64(spread)))
			// The bounds pass each other in a cell that the face only grazes.
			low, high = max(min(low, high), inRow.low), min(max(low, high), inRow.high)
			s := &c.spans[cell]
			if !s.take(low, high+c.Height) {
				s = c.insert(cell, low, high+c.Height)
			}
			if f.walkable { // a sliver that rounding has stood on edge
				s.ground, s.near = max(s.ground, high), max(s.near, newSurface(low+(high-low)/2, 0, 0))
			}
		}
	}
}

func (c *columns) sliceColumns(f *face) {
	p, q, r := &f.a, &f.b, &f.c
	if p.X > q.X {
		p, q = q, p
	}
	if q.X > r.X {
		q, r = r, q
	}
	if p.X > q.X {
		p, q = q, p
	}
	sliceTriangle(p.X, q.X, r.X, p.Y, q.Y, r.Y, f.firstX, f.lastX, c.columnHeights)
}
