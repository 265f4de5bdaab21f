package voxelize

import "navwatch/internal/base/geom"

// interval is a range of coordinates that includes its ends.
type interval struct{ low, high int32 }

// nowhere is an empty interval, from which others grow.
var nowhere = interval{geom.MaxCoordinate, -geom.MaxCoordinate}

func (i interval) meets(other interval) bool { return i.low <= other.high && i.high >= other.low }

func (i interval) with(v int32) interval { return interval{min(i.low, v), max(i.high, v)} }

// extent and heightFilter are intervals of heights, packed so that one subtraction compares both ends. An extent holds a
// face's heights, and a filter the heights that matter to a candidate.
type (
	extent       uint64
	heightFilter uint64
)

// farthestHeight is beyond every triangle, and leaves the top bit of each half free.
const farthestHeight, topBits = 1<<30 - 1, 1<<63 | 1<<31

func (i interval) extent() extent {
	return extent(uint32(farthestHeight+i.low)) | extent(uint32(farthestHeight-i.high))<<32
}

func (e extent) interval() interval {
	return interval{int32(e) - farthestHeight, farthestHeight - int32(e>>32)}
}

func (i interval) filter() heightFilter {
	held := func(y int32) int32 { return min(max(y, -farthestHeight), farthestHeight) }
	return heightFilter(interval{held(i.high), held(i.low)}.extent()) | topBits
}

// meets returns 1 if the filter and the extent share a height, and otherwise 0.
func (s heightFilter) meets(e extent) int {
	spare := uint64(s) - uint64(e)
	return int(spare & (spare << 32) >> 63)
}
