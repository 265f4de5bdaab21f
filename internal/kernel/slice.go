package kernel

import "navwatch/internal/geom"

// slopeShift is the number of fraction bits in an edge's slope: few enough that any product fits 63 bits, and enough
// that the error stays within two units on the longest edge.
const slopeShift = 30

// Slice finds a steep triangle's range of heights in each of some columns and rows, which [Spans.Mark] needs.
func (s *Spans) Slice(g *Grid, t *geom.Triangle, columns, rows Range) {
	p, q, r := &t.V[0], &t.V[1], &t.V[2]
	pack := func(u, y int32) int64 { return int64(u+g.Offset)<<32 | int64(uint32(y)) }
	sliceAlong(pack(p.X, p.Y), pack(q.X, q.Y), pack(r.X, r.Y), columns, &s.columns)
	sliceAlong(pack(p.Z, p.Y), pack(q.Z, q.Y), pack(r.Z, r.Y), rows, &s.rows)
}

// ranges are ranges of height.
type ranges struct{ lows, highs []int32 }

// sliceAlong cuts a triangle into bands one voxel wide along an axis u. Each corner has u packed above its height, so
// that they can be sorted without branches. Every value is computed from the corners, never from the previous band, so
// it does not depend on where the area starts.
func sliceAlong(p, q, r int64, bands Range, out *ranges) {
	unpack := func(corner int64) (u, y int32) { return int32(corner >> 32), int32(corner) }
	u0, y0 := unpack(min(p, q, r))
	u1, y1 := unpack(max(min(p, q), min(max(p, q), r)))
	u2, y2 := unpack(max(p, q, r))
	lows, highs, end := out.lows, out.highs[:len(out.lows)], u2>>geom.VoxelShift
	if u0>>geom.VoxelShift == end {
		lows[end], highs[end] = min(y0, y1, y2), max(y0, y1, y2)
		return
	}
	long := int64(y2-y0) << slopeShift / int64(u2-u0)
	early := int64(y1-y0) << slopeShift / int64(max(u1-u0, 1))
	late := int64(y2-y1) << slopeShift / int64(max(u2-u1, 1))
	across := func(u int32) (low, high int32) {
		a := y0 + int32(long*int64(u-u0)>>slopeShift)
		slope, from, y := early, u0, y0
		if u >= u1 {
			slope, from, y = late, u1, y1
		}
		b := y + int32(slope*int64(u-from)>>slopeShift)
		return min(a, b), max(a, b)
	}
	low, high := y0, y0
	if u := bands.First << geom.VoxelShift; u > u0 {
		low, high = across(u)
	}
	for band := bands.First; band <= min(bands.Last, end-1); band++ {
		nextLow, nextHigh := across((band + 1) << geom.VoxelShift)
		lows[band], highs[band] = min(low, nextLow), max(high, nextHigh)
		low, high = nextLow, nextHigh
	}
	if bands.Last == end {
		lows[end], highs[end] = min(low, y2), max(high, y2)
	}
	if band := u1 >> geom.VoxelShift; band >= bands.First && band <= bands.Last {
		lows[band], highs[band] = min(lows[band], y1), max(highs[band], y1)
	}
}
