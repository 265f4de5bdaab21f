package exact

import (
	"navwatch/internal/geom"
)

// A bevel is a face that is too steep to stand on, but only joins two floors that are within a step, as on a kerb with
// no floor under it. It counts as floor, or the kerb would be a gap.

// widestBevel is how far apart in plan those floors may be.
const widestBevel = geom.Voxel

func (f *floors) mayBeBevel(own *face) bool {
	steepness := own.height.gradient.length()
	return steepness*geom.Voxel > float64(f.Rise) && steepness < geom.Voxel
}

// isBevel looks uphill and downhill from the middle of the face's ring.
func (f *floors) isBevel(own *face, ring []vec) bool {
	var middle vec
	for _, v := range ring {
		middle = middle.add(v.scale(1 / float64(len(ring))))
	}
	uphill := own.height.gradient.scale(1 / own.height.gradient.length())
	height, step := own.height.at(middle), float64(f.Step+giving)
	if box := rectOf(ring); doubleArea(ring) > 2*widestBevel*box.high.sub(box.low).length() {
		return false
	}
	for share := 1.0 / 8; share < 1; share += 1.0 / 4 {
		upper, found := f.floorAt(middle.add(uphill.scale(float64(share*widestBevel))), height, height+step)
		if !found {
			continue
		}
		if _, found := f.floorAt(middle.add(uphill.scale(float64((share-1)*widestBevel))), upper-step, height); found {
			return true
		}
	}
	return false
}

// floorAt returns the height of a walkable face over a point, between two heights.
func (f *floors) floorAt(at vec, low, high float64) (height float64, found bool) {
	for _, i := range f.nearFloors.at(at) {
		other := &f.faces[i]
		if other.high < low || other.low > high || !other.box.holds(rect{at, at}) {
			continue
		}
		y, ring := other.height.at(at), f.solids[other.first:other.end]
		inside := y >= low && y <= high && (!found || y > height)
		for k := 0; k < len(ring) && inside; k++ {
			inside = flatten(ring[(k+1)%len(ring)]).sub(flatten(ring[k])).cross(at.sub(flatten(ring[k]))) >= 0
		}
		if inside {
			height, found = y, true
		}
	}
	return height, found
}
