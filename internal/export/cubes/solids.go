package cubes

import (
	"cmp"
	"math"
	"slices"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// step is a face that a column passes: the voxels under y are one solid deeper than those above, or one less.
type step struct {
	y               int32
	closed, terrain int32
}

// fillSolids fills the columns with the voxels whose centres are in closed shells or under terrain.
func (b *builder) fillSolids(input *tile.Input, floor int32) {
	steps := make([][]step, len(b.columns))
	for i := range input.Triangles {
		t := &input.Triangles[i]
		if t.Flags&(tile.Closed|tile.Terrain) == 0 {
			continue
		}
		b.probe(t, 1).each(func(at cell, sign int) {
			s := step{y: firstFrom(at[1] + int32(max(sign, 0))), closed: int32(sign)}
			if t.Flags&tile.Closed == 0 {
				s.closed, s.terrain = 0, s.closed
			}
			column := b.index(at[0]>>geom.VoxelShift, at[2]>>geom.VoxelShift)
			steps[column] = append(steps[column], s)
		})
	}
	for i, passed := range steps {
		slices.SortFunc(passed, func(p, q step) int { return cmp.Compare(p.y, q.y) })
		depth := step{y: floor}
		for _, s := range passed {
			depth.closed, depth.terrain = depth.closed+s.closed, depth.terrain+s.terrain
		}
		for _, s := range passed {
			if depth.closed > 0 || depth.terrain > 0 {
				b.columns[i] = b.columns[i].with(depth.y, s.y)
			}
			depth = step{s.y, depth.closed - s.closed, depth.terrain - s.terrain}
		}
	}
}

func (b *builder) applyBrush(brush *tile.Brush) {
	rule, box := either, brush.Box()
	if brush.Subtract {
		rule = onlyFirst
	}
	low, high := box.Min.Round(), box.Max.Round()
	for z := max(b.low[2], low.Z>>geom.VoxelShift); z < min(b.high[2], high.Z>>geom.VoxelShift+1); z++ {
		for x := max(b.low[0], low.X>>geom.VoxelShift); x < min(b.high[0], high.X>>geom.VoxelShift+1); x++ {
			if inside := voxelsIn(&brush.Shape, geom.Vec{float64(center(x)), 0, float64(center(z))}); inside[0] < inside[1] {
				b.columns[b.index(x, z)] = combine(nil, b.at(x, z), inside[:], rule)
			}
		}
	}
}

// voxelsIn returns the voxels of a column whose centres are in a shape.
func voxelsIn(s *geom.Shape, at geom.Vec) [2]int32 {
	if !s.Covers(at) {
		return [2]int32{}
	}
	reach := s.Half[1]
	if s.Form == geom.Sphere {
		x, z := at[0]-s.Center[0], at[2]-s.Center[2]
		reach = math.Sqrt(max(0, float64(reach*reach)-float64(x*x)-float64(z*z)))
	}
	return [2]int32{firstFrom(int32(math.Ceil(s.Center[1] - reach))), firstFrom(int32(math.Ceil(s.Center[1] + reach)))}
}
