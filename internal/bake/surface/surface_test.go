package surface

import (
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

var agent = &tile.Settings{Height: 9 * geom.Voxel, Step: 2 * geom.Voxel, Rise: geom.Voxel}

func TestASlopeOrACreaseIsNoStep(t *testing.T) {
	for _, c := range []struct {
		name                string
		climb, riseA, riseB int32
		step                bool
	}{
		{"an even slope", 200, 200, 200, false},
		{"the foot of a ramp, near the upper floor", 20, 0, 200, false},
		{"the foot of a ramp, near the lower floor", 180, 0, 200, false},
		{"a kerb", 100, 0, 0, true},
		{"a kerb on a slope", 300, 200, 200, true},
	} {
		if step := Jump(c.climb, c.riseA, c.riseB) > Crease(c.riseA, c.riseB); step != c.step {
			t.Errorf("%s: step is %t", c.name, step)
		}
	}
}

// The face rises along X from a floor at height 0 to one at its top.
func TestABevelIsNarrowAndWithinAStep(t *testing.T) {
	for _, c := range []struct {
		name        string
		width, rise float64
		upperFloor  bool
		bevel       bool
	}{
		{"a bevelled kerb", 100, 400, true, true},
		{"one that is higher than a step", 100, 600, true, false},
		{"one that is wider than a voxel", 300, 400, true, false},
		{"one that leads to no floor", 100, 400, false, false},
		{"an upright face", 1, 400, true, false},
		{"a gentle face, which only its role keeps from being ground", 100, 20, true, false},
	} {
		floorAt := func(at geom.XZ, low, high float64) (float64, bool) {
			if at.X >= c.width {
				return c.rise, c.upperFloor && low <= c.rise && c.rise <= high
			}
			return 0, at.X <= 0 && low <= 0 && 0 <= high
		}
		face := Face{Middle: geom.XZ{X: c.width / 2}, Gradient: geom.XZ{X: c.rise / c.width}, Height: c.rise / 2, High: c.rise, Up: true}
		if bevel := MayBeBevel(agent, c.rise/c.width, c.width) && face.IsBevel(agent, floorAt); bevel != c.bevel {
			t.Errorf("%s: bevel is %t", c.name, bevel)
		}
	}
}
