package bsp

import (
	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
)

// isBevel judges a face that is not walkable by its ring in the zone.
func (f *floors) isBevel(own *face, ring []geom.XZ) bool {
	box, step := rectOf(ring), surface.HighestStep(&f.Settings)
	if !surface.MayBeBevel(&f.Settings, own.height.gradient.Length(), doubleArea(ring)/box.high.Sub(box.low).Length()) {
		return false
	}
	steep := surface.Face{Gradient: own.height.gradient, Up: own.up}
	steep.Low, steep.High = span(ring, own.height)
	for _, v := range ring {
		steep.Middle = steep.Middle.Add(v.Scale(1 / float64(len(ring))))
	}
	steep.Height = own.height.at(steep.Middle)
	return f.hasFloorIn(box.grown(surface.WidestBevel), steep.Low-step, steep.High+step) && steep.IsBevel(&f.Settings, f.floorAt)
}

// hasFloorIn reports whether a walkable face may be in a box, between two heights.
func (f *floors) hasFloorIn(box rect, low, high float64) (found bool) {
	f.nearFloors.inRect(box, func(first, last int32) {
		for square := first; square <= last && !found; square++ {
			for _, i := range f.nearFloors.in(square, square) {
				other := &f.faces[i]
				if found = other.high >= low && other.low <= high && other.box.meets(box); found || other.high < low {
					break
				}
			}
		}
	})
	return found
}

// floorAt is a [surface.FloorFinder].
func (f *floors) floorAt(at geom.XZ, low, high float64) (height float64, found bool) {
	for _, i := range f.nearFloors.at(at) {
		other := &f.faces[i]
		if other.high < low {
			break
		}
		if other.low > high || !other.box.holds(rect{at, at}) {
			continue
		}
		y, ring := other.height.at(at), f.solids[other.first:other.end]
		inside := y >= low && y <= high && (!found || y > height)
		for k := 0; k < len(ring) && inside; k++ {
			inside = ring[(k+1)%len(ring)].XZ().Sub(ring[k].XZ()).Cross(at.Sub(ring[k].XZ())) >= 0
		}
		if inside {
			height, found = y, true
		}
	}
	return height, found
}
