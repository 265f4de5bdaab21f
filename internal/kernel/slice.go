package kernel

import (
	"math"

	"navwatch/internal/geom"
)

// Slice finds a steep triangle's range of heights in each of some columns and rows, which [Spans.Mark] needs.
func (s *Spans) Slice(g *Grid, t *geom.Triangle, columns, rows Range) {
	if useAVX2 {
		_, _ = s.columns.lows[columns.Last+Lanes-1], s.rows.lows[rows.Last+Lanes-1] // assembly checks no bounds
		sliceAVX2(s, t, g.Offset, columns, rows)
		return
	}
	s.columns.empty(columns)
	s.rows.empty(rows)
	from := &t.V[2]
	for k := range t.V {
		to := &t.V[k]
		s.columns.addEdge(from.X+g.Offset, from.Y, to.X+g.Offset, to.Y, columns)
		s.rows.addEdge(from.Z+g.Offset, from.Y, to.Z+g.Offset, to.Y, rows)
		from = to
	}
}

// ranges are ranges of height, in bands one voxel wide along an axis u.
type ranges struct{ lows, highs []int32 }

func (r *ranges) empty(bands Range) {
	for band := bands.First; band <= bands.Last; band++ {
		r.lows[band], r.highs[band] = math.MaxInt32, NoHeight
	}
}

// addEdge computes every height from the edge's start, so it does not depend on where the area starts. An upright edge
// adds only its start, since its end is that of the next.
func (r *ranges) addEdge(fromU, fromY, toU, toY int32, bands Range) {
	var slope float32
	if toU != fromU {
		slope = float32(toY-fromY) / float32(toU-fromU)
	}
	least, most := min(fromU, toU), max(fromU, toU)
	at := func(band int32) int32 {
		return fromY + int32(nearest(slope*float32(min(max(band<<geom.VoxelShift, least), most)-fromU)))
	}
	band, last := max((least-1)>>geom.VoxelShift, bands.First), min(most>>geom.VoxelShift, bands.Last)
	for y := at(band); band <= last; band++ {
		next := at(band + 1)
		r.lows[band], r.highs[band], y = min(r.lows[band], y, next), max(r.highs[band], y, next), next
	}
}
