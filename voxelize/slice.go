package voxelize

import "navwatch/internal/geom"

// slopeShift is the number of fraction bits in an edge's slope: few enough that any product fits 63 bits, and enough
// that the error stays within two units on the longest edge.
const slopeShift = 30

// sliceTriangle cuts a triangle into bands one voxel wide along an axis u, and writes the range of another coordinate
// w within each to out[first:last+1]. The corners are in ascending order of u. Every value is computed from the
// corners, never from the previous band, so it does not depend on where the area starts.
func sliceTriangle(u0, u1, u2, w0, w1, w2, first, last int32, out []interval) {
	if u0>>geom.VoxelShift == u2>>geom.VoxelShift {
		out[first] = interval{min(w0, w1, w2), max(w0, w1, w2)}
		return
	}
	long := int64(w2-w0) << slopeShift / int64(u2-u0)
	early := int64(w1-w0) << slopeShift / int64(max(u1-u0, 1))
	late := int64(w2-w1) << slopeShift / int64(max(u2-u1, 1))
	across := func(u int32) interval {
		a := w0 + int32(long*int64(u-u0)>>slopeShift)
		slope, from, w := early, u0, w0
		if u >= u1 {
			slope, from, w = late, u1, w1
		}
		b := w + int32(slope*int64(u-from)>>slopeShift)
		return interval{min(a, b), max(a, b)}
	}
	before := interval{w0, w0}
	if u := first << geom.VoxelShift; u > u0 {
		before = across(u)
	}
	end := u2 >> geom.VoxelShift
	for band := first; band <= min(last, end-1); band++ {
		after := across((band + 1) << geom.VoxelShift)
		out[band] = interval{min(before.low, after.low), max(before.high, after.high)}
		before = after
	}
	if last == end {
		out[last] = interval{min(before.low, w2), max(before.high, w2)}
	}
	if band := u1 >> geom.VoxelShift; band >= first && band <= last {
		out[band] = interval{min(out[band].low, w1), max(out[band].high, w1)}
	}
}
