package main

import (
	"fmt"
	"math"

	"navwatch/bench/internal/geom"
)

const (
	propVariants = 8
	fenceLength  = 2.0
)

// library holds the models that are instanced all over the world.
type library struct {
	crate, fence *model
	rocks, trees []*model
}

func newLibrary(seed uint64) library {
	r := newRandom(seed, saltModels)
	lib := library{crate: &model{name: "crate", shared: true}, fence: fenceModel()}
	lib.crate.mesh.AddBox(geom.V(-0.5, 0, -0.5), geom.V(0.5, 1, 0.5))
	for i := range propVariants {
		lib.rocks = append(lib.rocks, rockModel(r, i))
		lib.trees = append(lib.trees, treeModel(r, i))
	}
	return lib
}

// fenceModel is one panel along x: two posts and two thin rails.
func fenceModel() *model {
	const half = fenceLength / 2
	m := &model{name: "fence", shared: true}
	for _, x := range []float64{-half, half - 0.08} {
		m.mesh.AddBox(geom.V(x, -0.2, -0.04), geom.V(x+0.08, 1.2, 0.04))
	}
	for _, y := range []float64{0.5, 0.95} {
		m.mesh.AddBox(geom.V(-half+0.04, y, -0.015), geom.V(half-0.04, y+0.12, 0.015))
	}
	return m
}

// rockModel is a boulder about 1 m in radius. Later variants have more detail.
func rockModel(r *random, variant int) *model {
	m := &model{name: fmt.Sprintf("rock%d", variant), shared: true}
	radii := geom.V(1, r.between(0.55, 0.9), r.between(0.7, 1))
	addBlob(&m.mesh, r, geom.V(0, 0.15, 0), radii, 16+2*variant, 10+variant*variant/4)
	return m
}

// treeModel is a flared trunk under three clumps of leaves.
func treeModel(r *random, variant int) *model {
	m := &model{name: fmt.Sprintf("tree%d", variant), shared: true}
	height, girth := r.between(3.4, 5), r.between(0.14, 0.28)
	addSpindle(&m.mesh, 10+variant, 12+variant, func(t, angle float64) geom.Vec {
		radius := girth * (1 - 0.4*t + 1.2*math.Exp(-9*t)) * (1 + 0.08*math.Sin(5*angle))
		if t == 0 || t == 1 {
			radius = 0
		}
		return geom.V(radius, lerp(-0.9, height, t), 0).Yaw(angle)
	})
	for i := range 3 {
		center := geom.V(r.between(0.4, 0.9), height+r.between(-0.3, 0.8), 0).Yaw(2.1 * float64(i))
		radius := r.between(0.9, 1.3)
		addBlob(&m.mesh, r, center, geom.V(radius, 1.1*radius, radius), 9+variant, 6+variant)
	}
	return m
}

// addBlob appends a lumpy ellipsoid.
func addBlob(m *geom.Mesh, r *random, center, radii geom.Vec, segments, rings int) {
	var waves [5]geom.Vec
	for i := range waves {
		waves[i] = geom.V(r.between(-1, 1), r.between(-1, 1), r.between(-1, 1)).Scale(float64(3 + 2*i))
	}
	addSpindle(m, segments, rings, func(t, angle float64) geom.Vec {
		d := geom.V(math.Sin(t*math.Pi), -math.Cos(t*math.Pi), 0).Yaw(angle)
		bulge := 1.0
		for i, wave := range waves {
			bulge += 0.09 / float64(1+i) * math.Sin(d.Dot(wave)+float64(i))
		}
		return geom.V(d.X*radii.X, d.Y*radii.Y, d.Z*radii.Z).Scale(bulge).Add(center)
	})
}

// addSpindle appends a closed surface of 2*segments*rings triangles. The
// surface function runs from the bottom pole (t = 0) to the top pole (t = 1).
func addSpindle(m *geom.Mesh, segments, rings int, surface func(t, angle float64) geom.Vec) {
	bottom, top := m.AddVertex(surface(0, 0)), m.AddVertex(surface(1, 0))
	for ring := range rings {
		for s := range segments {
			m.AddVertex(surface(float64(ring+1)/float64(rings+1), 2*math.Pi*float64(s)/float64(segments)))
		}
	}
	at := func(ring, s int) uint32 { return top + 1 + uint32(ring*segments+s%segments) }
	for s := range segments {
		m.AddFan(bottom, at(0, s+1), at(0, s))
		for ring := range rings - 1 {
			m.AddFan(at(ring, s), at(ring, s+1), at(ring+1, s+1), at(ring+1, s))
		}
		m.AddFan(top, at(rings-1, s), at(rings-1, s+1))
	}
}
