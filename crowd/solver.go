package crowd

import (
	"math"

	"navwatch/internal/base/geom"
)

// halfPlane permits the velocities whose part along a unit normal is at least least.
type halfPlane struct {
	normal geom.XZ
	least  float64
	// give is how much it yields, beside other half-planes, when no velocity suits them all. Walls have none.
	give float64
}

// nearestPermitted returns the velocity within a speed that is nearest to the wanted one and in all half-planes, and
// whether there is any. It adds one half-plane at a time: if the best so far is outside it, the new best is on its edge
// (Seidel, "Small-dimensional linear programming and convex hulls made easy", 1991).
func nearestPermitted(planes []halfPlane, wanted geom.XZ, speed float64) (geom.XZ, bool) {
	const parallel = 1e-9
	best, tolerance := limited(wanted, speed), float64(parallel*speed)
	for i := range planes {
		p := &planes[i]
		if best.Dot(p.normal) >= p.least-tolerance {
			continue
		}
		if p.least > speed {
			return best, false
		}
		// The edge's points are foot + t*along, for t from low to high.
		foot, along := p.normal.Scale(p.least), leftOf(p.normal)
		high := math.Sqrt(max(0, float64(speed*speed)-float64(p.least*p.least)))
		low := -high
		for k := range planes[:i] {
			rate, lack := along.Dot(planes[k].normal), planes[k].least-tolerance-foot.Dot(planes[k].normal)
			switch {
			case rate > parallel:
				low = max(low, lack/rate)
			case rate < -parallel:
				high = min(high, lack/rate)
			case lack > 0:
				return best, false
			}
		}
		if low > high {
			return best, false
		}
		best = foot.Add(along.Scale(max(low, min(high, wanted.Dot(along)))))
	}
	return best, true
}

// bestCompromise is nearestPermitted with the half-planes moved back, each by its give, until some velocity suits them
// all. Unlike the velocity that breaks them least, that still leans towards the wanted one, so a dense crowd keeps flowing.
func bestCompromise(planes []halfPlane, wanted geom.XZ, speed float64) geom.XZ {
	const firstShare, tries = 1.0 / 32, 10
	retreat := firstShare * speed
	for range tries {
		if best, found := nearestPermitted(planes, wanted, speed); found {
			return best
		}
		for i := range planes {
			planes[i].least -= float64(retreat * planes[i].give)
		}
		retreat *= 2
	}
	return geom.XZ{}
}
