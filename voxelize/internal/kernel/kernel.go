// Package kernel holds the inner loops of the voxel method, which work on planes of numbers, one for each cell.
//
// Each loop is defined by its portable version. Where the processor has AVX2 and BMI1, assembly does the same, mostly for eight cells or
// triangles at a time, and gives the same bytes; GODEBUG=cpu.avx2=off or the build tag purego turns that off. [Grid.Prepare] is
// only a short cut, and without assembly leaves all to its caller. The assembly is written by the program in
// tools/asmgen: run "make generate" after changing it.
package kernel

import "math"

// Lanes is how many cells are worked on at a time. A plane needs that many to spare after the last cell in use.
const Lanes = 8

// NoHeight marks a cell that has no height.
const NoHeight = math.MinInt32

// Fraction is the number of fraction bits in heights that are in fixed point.
const Fraction = 10

// Line changes linearly from cell to cell.
type Line struct{ At, PerColumn, PerRow int32 }

func (l *Line) at(column, row int32) int32 { return l.At + column*l.PerColumn + row*l.PerRow }

// Tilt packs how far a surface climbs over one cell along X and along Z. Of two surfaces at one height, the one whose
// tilt is greater as an unsigned number is kept, so that their order cannot matter.
func Tilt(riseX, riseZ int16) int32 { return int32(riseX)<<16 | int32(uint16(riseZ)) }

// Rises undoes [Tilt].
func Rises(tilt int32) (x, z int32) { return tilt >> 16, int32(int16(tilt)) }

// Fill sets every cell of a plane.
func Fill(plane []int32, value int32) {
	if useAVX2 && len(plane) >= Lanes {
		fillAVX2(&plane[0], len(plane), value)
		return
	}
	for filled := copy(plane, []int32{value}); filled < len(plane); filled *= 2 {
		copy(plane[filled:], plane[:filled])
	}
}

// WordCells is how many cells [Below] takes at a time.
const WordCells = 64

// Below sets the bit of each cell of a plane whose value is less than a limit, and clears the others.
func Below(plane []int32, limit int32, bits []uint64) {
	if plane = plane[:WordCells*len(bits)]; useAVX2 {
		belowAVX2(&plane[0], len(plane), limit, &bits[0])
		return
	}
	for i := range bits {
		word, under := (*[WordCells]int32)(plane[WordCells*i:]), uint64(0)
		for first := WordCells - Lanes; first >= 0; first -= Lanes {
			cells := (*[Lanes]int32)(word[first&(WordCells-Lanes):])
			push := func(k int) { under = 2*under + uint64(int64(cells[k])-int64(limit))>>63 }
			push(7) // a loop would take twice as long
			push(6)
			push(5)
			push(4)
			push(3)
			push(2)
			push(1)
			push(0)
		}
		bits[i] = under
	}
}

// wholeLanes rounds a number of cells up.
func wholeLanes(cells int32) int32 { return (cells + Lanes - 1) &^ (Lanes - 1) }
