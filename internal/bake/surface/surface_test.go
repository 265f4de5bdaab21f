package surface

import "testing"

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
