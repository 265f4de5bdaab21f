package main

import "navwatch/bench/internal/geom"

// buildBridge appends a railed deck on four piers, spanning the gully along x.
func buildBridge(m *geom.Mesh, r *random) {
	const reach, deckTop, deckBottom = 7.0, 0.15, -0.2
	half := r.between(1.3, 2)
	m.AddBox(geom.V(-reach, deckBottom, -half), geom.V(reach, deckTop, half))
	for _, z := range []float64{-half, half - 0.08} {
		m.AddBox(geom.V(-reach, 1.1, z), geom.V(reach, 1.18, z+0.08))
		for i := range 9 {
			x := lerp(-reach, reach-0.08, float64(i)/8)
			m.AddBox(geom.V(x, deckTop, z), geom.V(x+0.08, 1.1, z+0.08))
		}
	}
	for _, x := range []float64{-2.9, 2.5} {
		for _, z := range []float64{-half, half - 0.4} {
			m.AddBox(geom.V(x, -gullyDepth-0.5, z), geom.V(x+0.4, deckBottom, z+0.4))
		}
	}
}

// buildPlatform appends a solid loading dock with a gentle ramp on one side and
// a steep but walkable one on the other.
func buildPlatform(m *geom.Mesh, r *random) {
	const half, footing = 2.5, -0.3
	height := r.between(1.4, 2.6)
	m.AddBox(geom.V(-half, footing, -3), geom.V(half, height, 3))
	m.AddSlopedBox(geom.V(-half-7, footing, -1.4), geom.V(-half, 0, 1.4), height)
	m.AddSlopedBox(geom.V(half, footing, -1.1), geom.V(half+height/r.between(0.55, 0.8), height, 1.1), 0)
}
