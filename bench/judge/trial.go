package main

import (
	"math"
	"math/rand/v2"
	"runtime"
	"sync"

	"navwatch/bench/internal/geom"
)

const (
	overlapGap = 0.05 // navmesh triangles this close vertically overlap
	// overlapInset keeps a sample on the shared edge of two neighbors from
	// counting as covered by both.
	overlapInset = 1e-4
)

// defect is the first reason why an agent cannot stand somewhere.
type defect int

const (
	safe defect = iota
	noGround
	noHeadroom
	inWall
	overLedge
)

// navSample is the verdict on one point of the navmesh.
type navSample struct {
	at                             geom.Vec
	defect                         defect
	insideSolid, tooSteep, overlap bool
	heightError                    float64 // NaN when no surface is within the agent's height
}

// groundSample is the verdict on one point of the scene.
type groundSample struct {
	at                 geom.Vec
	standable, covered bool
}

// trial holds every verdict on one navmesh.
type trial struct {
	settings
	scene, nav          *bvh
	navSamples          []navSample
	groundSamples       []groundSample
	navArea, groundArea float64
}

func runTrial(scene, nav *geom.Mesh, s settings) *trial {
	t := &trial{settings: s, scene: newBVH(scene), nav: newBVH(nav)}
	var onNav, onGround []geom.Vec
	onNav, t.navArea = samplePoints(nav, s.Samples, s.Seed, func(geom.Triangle) bool { return true })
	onGround, t.groundArea = samplePoints(scene, s.Samples, s.Seed, func(t geom.Triangle) bool { return s.walkable(t.Normal()) })
	t.navSamples, t.groundSamples = make([]navSample, len(onNav)), make([]groundSample, len(onGround))

	var group sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		group.Go(func() {
			lenient, strict, p := newFootprint(s, false), newFootprint(s, true), &patch{}
			for i := worker; i < len(onNav); i += workers {
				t.navSamples[i] = t.judgeNav(onNav[i], lenient, p)
			}
			for i := worker; i < len(onGround); i += workers {
				t.groundSamples[i] = t.judgeGround(onGround[i], strict, p)
			}
		})
	}
	group.Wait()
	return t
}

func (t *trial) judgeNav(at geom.Vec, f *footprint, p *patch) navSample {
	s := navSample{at: at, overlap: t.navLayers(at, overlapGap, overlapInset) > 1, heightError: math.NaN()}
	reach, rise := f.extent()
	p.load(t.scene, t.settings, at, reach, rise)
	ground, ok := f.groundAt(p, 0, 0, 0)
	if !ok {
		s.defect = noGround
		if distance, ok := p.nearestHeight(t.Height); ok {
			s.heightError = distance
		}
		return s
	}
	s.heightError = math.Abs(ground.y)
	if !f.hasHeadroom(p, ground.y) {
		s.defect = noHeadroom
		return s
	}
	found := f.examine(p, ground.y)
	if found.wall {
		s.defect = inWall
	} else if found.ledge {
		s.defect = overLedge
	}
	s.tooSteep = !ground.walkable && (found.steepShare > 0.5 || f.probes == 0)
	s.insideSolid = insideSolid(t.scene, at.Add(geom.V(0, ground.y+t.Height/2, 0)))
	return s
}

func (t *trial) judgeGround(at geom.Vec, f *footprint, p *patch) groundSample {
	reach, rise := f.extent()
	p.load(t.scene, t.settings, at, reach, rise)
	s := groundSample{at: at}
	s.standable = f.hasHeadroom(p, 0) && f.examine(p, 0) == findings{} &&
		!insideSolid(t.scene, at.Add(geom.V(0, t.Height/2, 0)))
	s.covered = s.standable && t.navLayers(at, t.MaxStep+contact, -onEdge) > 0
	return s
}

// navLayers counts the navmesh triangles above or below a point, within gap of
// it, that contain it with barycentric weights of at least minInset.
func (t *trial) navLayers(at geom.Vec, gap, minInset float64) (layers int) {
	t.nav.around(at, 0, gap, func(triangle geom.Triangle) {
		if y, inset := heightAt(&triangle, at.X, at.Z); inset >= minInset && math.Abs(y-at.Y) <= gap {
			layers++
		}
	})
	return layers
}

// samplePoints spreads n points over the accepted triangles of a mesh, in
// proportion to their area, and also returns that area. The area is cut into n
// equal strata with one point in each, which lowers the noise.
func samplePoints(m *geom.Mesh, n int, seed uint64, accept func(geom.Triangle) bool) ([]geom.Vec, float64) {
	total := 0.0
	for i := range m.Faces {
		if t := m.Triangle(i); accept(t) {
			total += t.Area()
		}
	}
	r := rand.New(rand.NewPCG(seed, 0))
	points := make([]geom.Vec, 0, n)
	stratum := total / float64(n)
	next, covered := r.Float64()*stratum, 0.0
	for i := range m.Faces {
		t := m.Triangle(i)
		if !accept(t) {
			continue
		}
		for covered += t.Area(); next < covered && len(points) < n; {
			u, v := math.Sqrt(r.Float64()), r.Float64()
			points = append(points, t[0].Add(t[1].Sub(t[0]).Scale(u*(1-v))).Add(t[2].Sub(t[0]).Scale(u*v)))
			next = (float64(len(points)) + r.Float64()) * stratum
		}
	}
	return points, total
}
