package voxelize

import "navwatch/internal/base/geom"

// interval is a range of coordinates that includes its ends.
type interval struct{ low, high int32 }

// nowhere is an empty interval, from which others grow.
var nowhere = interval{geom.MaxCoordinate, -geom.MaxCoordinate}

func (i interval) meets(other interval) bool { return i.low <= other.high && i.high >= other.low }

func (i interval) with(v int32) interval { return interval{min(i.low, v), max(i.high, v)} }
