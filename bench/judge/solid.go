package main

import (
	"math"

	"navwatch/bench/internal/geom"
)

// insideSolid reports whether p is enclosed in a closed solid: no ray escapes,
// and at least half of those going up, and of those going sideways, first meet
// the back of a face. Looking sideways keeps the space under a one-sided floor
// from counting. The vote allows for solids that poke into one another.
func insideSolid(scene *bvh, p geom.Vec) bool {
	return mostlyBacks(scene, p, 5, 3) && mostlyBacks(scene, p, 8, 0.01)
}

// mostlyBacks casts a ring of rays that rise at the given gradient.
func mostlyBacks(scene *bvh, p geom.Vec, count int, gradient float64) bool {
	fronts := 0
	for i := range count {
		dir := geom.V(1, gradient, 0).Yaw(2 * math.Pi * (float64(i) + 0.23) / float64(count))
		back, hit := firstFace(scene, p, dir.Scale(1/dir.Len()))
		if !back {
			fronts++
		}
		if !hit || 2*fronts > count {
			return false
		}
	}
	return true
}

// firstFace reports which side of a face a ray meets first. A front and a back
// in the same place are a two-sided sheet or two abutting solids, and say
// nothing about where the ray began, so the ray goes on.
func firstFace(scene *bvh, origin, dir geom.Vec) (back, hit bool) {
	for from := 0.0; ; {
		toFront, toBack := scene.cast(origin, dir, from)
		if math.IsInf(min(toFront, toBack), 1) {
			return false, false
		}
		if math.Abs(toFront-toBack) > contact {
			return toBack < toFront, true
		}
		from = max(toFront, toBack) + contact/10
	}
}
