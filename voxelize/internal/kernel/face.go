package kernel

import (
	"math"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

const (
	// smallFace is the width in XZ below which an obstacle has all its heights in every cell that it touches.
	smallFace = 3 * geom.Voxel / 4
	// steepestPlane is the gradient beyond which a face's plane says nothing that its edges do not.
	steepestPlane = 256
	// steepestGround is the greatest gradient that a tilt can hold.
	steepestGround = math.MaxInt16 / geom.Voxel
	// anyHeight is the spread of a face that has no plane.
	anyHeight = 1 << 30
)

// Grid is a square of cells. They are numbered row by row, with an empty cell between rows and an empty row first, so
// that 0 can stand for none.
type Grid struct {
	// Offset turns a triangle's coordinate into one from the first cell's corner.
	Offset int32
	Width  int32
	// Gentlest is the rise over a voxel up to which a face is gentle.
	Gentlest int32
}

// Stride returns the distance from a cell to the one in the next row.
func (g *Grid) Stride() int32 { return g.Width + 1 }

// Cells returns how many numbers there are, empty cells included, in whole lanes.
func (g *Grid) Cells() int32 { return wholeLanes(g.Stride() * g.Stride()) }

// CellAt returns a cell's number.
func (g *Grid) CellAt(column, row int32) int32 { return (row+1)*g.Stride() + column }

// center returns where the middle of a column or row is, as a triangle's coordinate.
func (g *Grid) center(cell int32) int64 {
	return int64(cell<<geom.VoxelShift + geom.Voxel/2 - g.Offset)
}

// Range holds the columns or rows from First to Last, which may be none.
type Range struct{ First, Last int32 }

// Between returns the cells that touch a range of a triangle's coordinates.
func (g *Grid) Between(low, high int32) Range {
	return Range{max((low+g.Offset)>>geom.VoxelShift, 0), min((high+g.Offset)>>geom.VoxelShift, g.Width-1)}
}

func (r Range) within(other Range) Range {
	return Range{max(r.First, other.First), min(r.Last, other.Last)}
}

// Prepare makes the one block of each of some triangles, as a [Face] would, or leaves that to a Face by the kind
// [Unprepared]. A triangle outside the grid gets a block with no columns. It returns how many it has looked at, which are none without AVX2.
func (g *Grid) Prepare(triangles []tile.Triangle, blocks []Block) int {
	count := min(len(triangles), len(blocks)) &^ (Lanes - 1)
	if !useAVX2 || count == 0 {
		return 0
	}
	prepareAVX2(g, &triangles[0], &blocks[0], count)
	return count
}

// Face divides any triangle into blocks.
type Face struct {
	Block

	// wanted has the columns and the rows.
	wanted   [2]Range
	grid     *Grid
	triangle *tile.Triangle
	// corner is the cell at which its box starts. Blocks start there, so that their rounding is the same in every grid.
	corner [2]int32
	// facing is the sign of its area in XZ.
	facing               int64
	gradientX, gradientZ float64
	edges                [3]edge
	// sums holds the sums of its corners' coordinates, from the center of the corner's cell and from Low.
	sums corner
}

// Set turns to one of an input's triangles, and reports whether it may touch the grid.
func (f *Face) Set(g *Grid, input *tile.Input, index int) bool {
	t := &input.Triangles[index]
	p, q, r := &t.V[0], &t.V[1], &t.V[2]
	lowX, highX, lowZ, highZ := min(p.X, q.X, r.X), max(p.X, q.X, r.X), min(p.Z, q.Z, r.Z), max(p.Z, q.Z, r.Z)
	columns, rows := g.Between(lowX, highX), g.Between(lowZ, highZ)
	if t.Flags.ClipColumn() != 0 { // whose sides lie between cells
		column := &input.ClipColumns[t.Flags.ClipColumn()-1]
		columns = columns.within(g.Between(column.Min.X, column.Max.X-geom.Voxel))
		rows = rows.within(g.Between(column.Min.Z, column.Max.Z-geom.Voxel))
	}
	if columns.First > columns.Last || rows.First > rows.Last {
		return false
	}
	f.grid, f.triangle, f.wanted[0], f.wanted[1] = g, t, columns, rows
	f.corner[0], f.corner[1] = (lowX+g.Offset)>>geom.VoxelShift, (lowZ+g.Offset)>>geom.VoxelShift
	f.Low, f.High = min(p.Y, q.Y, r.Y), max(p.Y, q.Y, r.Y)
	f.classify(max(highX-lowX, highZ-lowZ) < smallFace)
	return true
}

// classify chooses how to bound the face's heights.
func (f *Face) classify(small bool) {
	t := f.triangle
	nx, ny, nz := geom.Normal(&t.V[0], &t.V[1], &t.V[2])
	tilt, level := float64(max(nx, -nx, nz, -nz)), float64(max(ny, -ny))
	f.facing, f.Kind = ny>>63|1, Steep
	hasPlane, walkable := tilt < level*steepestPlane, t.Flags&tile.Walkable != 0
	if small && !walkable {
		f.Kind, hasPlane = Gentle, false
	} else if hasPlane && (t.Flags&tile.Steep != 0 && tilt < level*steepestGround || tilt*geom.Voxel <= level*float64(f.grid.Gentlest)) {
		f.Kind = Gentle
	}
	switch f.Role = Blocks; {
	case walkable:
		f.Kind, f.Role = f.Kind+1, Walked
	case ny > 0:
		f.Role = Supports
	}
	if !hasPlane {
		f.Plane, f.Base, f.Spread, f.Tilt = Line{}, 0, anyHeight, 0
		return
	}
	const one = 1 << Fraction
	scale := -1 / float64(ny)
	f.gradientX, f.gradientZ = float64(nx)*scale, float64(nz)*scale
	perColumn, perRow := int32(f.gradientX*(geom.Voxel*one)), int32(f.gradientZ*(geom.Voxel*one))
	rise := func(perCell int32) int16 {
		return int16(max(-math.MaxInt16, min(math.MaxInt16, (perCell+one/2)>>Fraction)))
	}
	f.Plane.PerColumn, f.Plane.PerRow, f.Tilt = perColumn, perRow, Tilt(rise(perColumn), rise(perRow))
	f.Spread = (geom.Abs(perColumn) + geom.Abs(perRow) + one) >> (Fraction + 1)
}

// IsLargeSlopingCeiling reports whether the face points down, has a gentle plane that is not level, and is wider than a block, so that
// [Grid.Prepare] never takes it.
func (f *Face) IsLargeSlopingCeiling() bool {
	if f.Kind != Gentle || f.Role != Blocks || f.Spread == 0 || f.Spread == anyHeight {
		return false
	}
	p, q, r := &f.triangle.V[0], &f.triangle.V[1], &f.triangle.V[2]
	return max(max(p.X, q.X, r.X)-min(p.X, q.X, r.X), max(p.Z, q.Z, r.Z)-min(p.Z, q.Z, r.Z)) >= Lanes*geom.Voxel
}

// edge is a face's edge, as a line through the cells from its corner on.
type edge struct {
	// touches is not negative in a cell that the inner side touches, nor covers where it has the center.
	touches, covers, perColumn, perRow int64
	// coarseness is how far a long edge is shifted to fit a [Line].
	coarseness uint8
}

// setEdge takes ends that are given from the center of the corner's cell.
func (f *Face) setEdge(k uint8, fromX, fromZ, toX, toZ int64) {
	const longEdge = 1 << 24
	e := &f.edges[k]
	e.perColumn, e.perRow, e.coarseness = f.facing*(toZ-fromZ), f.facing*(fromX-toX), 0
	length, center := max(e.perColumn, -e.perColumn)+max(e.perRow, -e.perRow), -e.perColumn*fromX-e.perRow*fromZ
	e.touches, e.covers = (center+geom.Voxel/2*length)>>geom.VoxelShift, (center+surface.Crack*length)>>geom.VoxelShift
	if length >= longEdge {
		e.coarseness = 8
	}
	f.Edges[k].PerColumn, f.Edges[k].PerRow = int32(e.perColumn>>e.coarseness), int32(e.perRow>>e.coarseness)
}

// Blocks yields the blocks that the face may touch. Each is valid until the next.
func (f *Face) Blocks(yield func(*Block) bool) {
	x, z, v := f.grid.center(f.corner[0]), f.grid.center(f.corner[1]), &f.triangle.V
	px, pz, qx, qz, rx, rz := int64(v[0].X)-x, int64(v[0].Z)-z, int64(v[1].X)-x, int64(v[1].Z)-z, int64(v[2].X)-x, int64(v[2].Z)-z
	f.setEdge(0, px, pz, qx, qz)
	f.setEdge(1, qx, qz, rx, rz)
	f.setEdge(2, rx, rz, px, pz)
	f.sums = corner{px + qx + rx, int64(v[0].Y) + int64(v[1].Y) + int64(v[2].Y) - 3*int64(f.Low), pz + qz + rz}
	start := func(axis int) int32 { return f.wanted[axis].First - (f.wanted[axis].First-f.corner[axis])&(Lanes-1) }
	for row := start(1); row <= f.wanted[1].Last; row += Lanes {
		for column := start(0); column <= f.wanted[0].Last; column += Lanes {
			if f.aim(column, row) && !yield(&f.Block) {
				return
			}
		}
	}
}

// aim fills in the block that starts at a cell, and reports whether the face may touch it.
func (f *Face) aim(column, row int32) bool {
	const farAway = 1 << 29
	alongX, alongZ := int64(column-f.corner[0]), int64(row-f.corner[1])
	for k := range f.edges {
		e, line := &f.edges[k], &f.Edges[k]
		moved := alongX*e.perColumn + alongZ*e.perRow
		touches, covers := (e.touches+moved)>>(e.coarseness&63), (e.covers+moved)>>(e.coarseness&63)
		if touches+(Lanes-1)*(int64(max(line.PerColumn, 0))+int64(max(line.PerRow, 0))) < 0 {
			return false
		}
		line.At, f.Insets[k] = int32(min(touches, farAway)), int32(touches-covers)
	}
	if f.Spread != anyHeight {
		// The plane is taken through the centroid, which does not depend on which corner is first.
		x, z := f.sums.x-3*geom.Voxel*alongX, f.sums.z-3*geom.Voxel*alongZ
		thrice := float64(f.sums.y) - float64(f.gradientX*float64(x)) - float64(f.gradientZ*float64(z))
		height := int64(thrice*(1<<Fraction/3.0)) + 1<<(Fraction-1)
		f.Base, f.Plane.At = f.Low+int32(height>>Fraction), int32(height&(1<<Fraction-1))
	}
	columns, rows := f.wanted[0].within(Range{column, column + Lanes - 1}), f.wanted[1].within(Range{row, row + Lanes - 1})
	f.Cell, f.Column, f.Row = f.grid.CellAt(columns.First, rows.First), int16(columns.First), int16(rows.First)
	f.Columns, f.Rows = int16(columns.Last-columns.First+1), int16(rows.Last-rows.First+1)
	if columns.First != column || rows.First != row {
		for _, line := range [...]*Line{&f.Edges[0], &f.Edges[1], &f.Edges[2], &f.Plane} {
			line.At = line.at(columns.First-column, rows.First-row)
		}
	}
	return true
}
