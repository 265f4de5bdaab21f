package kernel

import "navwatch/internal/base/geom"

// Facet is a triangle over a rectangle of cells.
type Facet struct {
	// Edges are none of them negative inside it, where they and all else about the rectangle stay within 2^30 of zero.
	Edges [3]Line
	// Plane is its height in fixed point. It may wrap round, as heights do when they are shifted to match.
	Plane Line
	// Cell is the rectangle's first cell, and Stride the distance from a cell to the one in the next row.
	Cell, Stride  int32
	Columns, Rows int32
}

// Farthest returns the first of the cells in the facet whose height is farthest from it, and how far that is, in fixed
// point. If none is off it, both are 0.
func (f *Facet) Farthest(heights []int32) (cell, distance int32) {
	if f.Columns <= 0 || f.Rows <= 0 {
		return 0, 0
	}
	if !useAVX2 {
		return f.farthest(heights)
	}
	_, _ = heights[f.Cell], heights[f.Cell+(f.Rows-1)*f.Stride+f.Columns+Lanes-2] // assembly checks no bounds
	var cells, distances [Lanes]int32
	farthestAVX2(f, &heights[0], &cells, &distances)
	best := int64(0)
	for lane := range Lanes {
		best = max(best, int64(distances[lane])<<32-int64(cells[lane]))
	}
	cell = -int32(best)
	return cell, int32((best + int64(cell)) >> 32)
}

func (f *Facet) farthest(heights []int32) (cell, distance int32) {
	for row := range f.Rows {
		first, last := int32(0), f.Columns-1
		for k := range f.Edges {
			switch at, step := f.Edges[k].at(0, row), f.Edges[k].PerColumn; {
			case at < 0 && step > 0:
				first = max(first, (step-1-at)/step)
			case at < 0:
				last = -1
			case step < 0:
				last = min(last, at/-step)
			}
		}
		start, plane := f.Cell+row*f.Stride, f.Plane.at(first, row)
		for column := first; column <= last; column++ {
			if y := heights[start+column]; geom.Abs(y<<Fraction-plane) > distance && y != NoHeight {
				cell, distance = start+column, geom.Abs(y<<Fraction-plane)
			}
			plane += f.Plane.PerColumn
		}
	}
	return cell, distance
}
