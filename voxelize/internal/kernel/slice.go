package kernel

import (
	"math"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// slice finds a steep triangle's range of heights in each column and each row of a block.
func (s *Spans) slice(b *Block, t *tile.Triangle) {
	s.columns, s.rows = noRanges, noRanges
	x, z := int32(b.Column)<<geom.VoxelShift-s.offset, int32(b.Row)<<geom.VoxelShift-s.offset
	from := &t.V[2]
	for k := range t.V {
		to := &t.V[k]
		s.columns.addEdge(from.X-x, from.Y, to.X-x, to.Y)
		s.rows.addEdge(from.Z-z, from.Y, to.Z-z, to.Y)
		from = to
	}
}

// ranges are ranges of height, in bands one voxel wide along an axis u.
type ranges struct{ lows, highs [Lanes]int32 }

var noRanges = func() (r ranges) {
	for band := range Lanes {
		r.lows[band], r.highs[band] = math.MaxInt32, NoHeight
	}
	return r
}()

// addEdge computes every height from the edge's start, so it does not depend on where the bands start. An upright edge
// adds only its start, since its end is that of the next.
func (r *ranges) addEdge(fromU, fromY, toU, toY int32) {
	var slope float32
	if toU != fromU {
		slope = float32(toY-fromY) / float32(toU-fromU)
	}
	least, most := min(fromU, toU), max(fromU, toU)
	at := func(band int32) int32 {
		return fromY + int32(nearest(slope*float32(min(max(band<<geom.VoxelShift, least), most)-fromU)))
	}
	band, last := max((least-1)>>geom.VoxelShift, 0), min(most>>geom.VoxelShift, Lanes-1)
	for y := at(band); band <= last; band++ {
		next := at(band + 1)
		r.lows[band], r.highs[band], y = min(r.lows[band], y, next), max(r.highs[band], y, next), next
	}
}
