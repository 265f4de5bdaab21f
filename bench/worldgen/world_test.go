package main

import (
	"math"
	"testing"

	"navwatch/bench/internal/geom"
)

func TestTriangleBudget(t *testing.T) {
	triangles := 0
	for c := range newWorld(512, 1, 0).cells {
		for _, o := range c.objects {
			triangles += len(o.model.mesh.Faces)
		}
	}
	if triangles < 1_500_000 || triangles > 2_000_000 {
		t.Errorf("%d triangles", triangles)
	}
}

func TestPropsAreDense(t *testing.T) {
	lib := newLibrary(1)
	for _, m := range append(lib.rocks, lib.trees...) {
		if n := len(m.mesh.Faces); n < 300 || n > 2000 {
			t.Errorf("%s has %d triangles", m.name, n)
		}
	}
}

func TestSmallWorldHasEveryFeature(t *testing.T) {
	for seed := range uint64(20) {
		w, seen := newWorld(128, seed, 0), map[feature]bool{}
		for i := range 16 {
			seen[w.site(i%4-2, i/4-2).feature] = true
		}
		if len(seen) != int(house4)+1 || w.site(0, 0).feature != yard || w.site(-1, -1).feature != house3 {
			t.Errorf("seed %d has features %v", seed, seen)
		}
	}
}

// The size is one that cuts through lots and cells.
func TestGeometryIsWellFormed(t *testing.T) {
	const size = 150
	names, terrainArea, steep := map[string]bool{}, 0.0, 0
	for c := range newWorld(size, 3, 0).cells {
		for i, o := range c.objects {
			if names[o.name] {
				t.Errorf("two objects are called %s", o.name)
			}
			names[o.name] = true
			if i > 0 {
				checkSolid(t, o.model)
				continue
			}
			for f := range o.model.mesh.Faces {
				n := o.model.mesh.Triangle(f).Normal()
				terrainArea += n.Y / 2
				if n.Y < n.Len()*math.Sqrt2/2 {
					steep++
				}
			}
		}
	}
	if terrainArea != size*size || steep == 0 {
		t.Errorf("terrain covers %v square metres and has %d steep triangles", terrainArea, steep)
	}
}

// checkSolid requires a closed surface with a positive volume.
func checkSolid(t *testing.T, m *model) {
	edges, volume := map[[2]uint32]int{}, 0.0
	for i, f := range m.mesh.Faces {
		for k := range f {
			edges[[2]uint32{f[k], f[(k+1)%3]}]++
		}
		face := m.mesh.Triangle(i)
		volume += face[0].Dot(face.Normal()) / 6
		if face.Area() == 0 {
			t.Fatalf("%s has a face without area", m.name)
		}
	}
	for e, n := range edges {
		if n != 1 || edges[[2]uint32{e[1], e[0]}] != 1 {
			t.Fatalf("%s is not closed", m.name)
		}
	}
	if volume <= 0 {
		t.Fatalf("%s is inside out", m.name)
	}
}

// A square agent, which needs more room than a round one, floods a house on a
// 5 cm grid from outdoors. A house consists of axis-aligned boxes.
func TestUpperFloorsAreReachable(t *testing.T) {
	const grid, radius, height, maxStep = 0.05, 0.4, 1.8, 0.4
	var m geom.Mesh
	goals := buildHouse(&m, newRandom(7), 4)
	m.AddBox(geom.V(-9, -1, -7), geom.V(9, 0, 7))
	var boxes []geom.Box
	for i := 0; i < len(m.Verts); i += 8 {
		boxes = append(boxes, geom.Box{Min: m.Verts[i], Max: m.Verts[i+6]})
	}
	type place struct{ x, z, centimetres int }
	stand := func(x, z int, from float64) (place, bool) {
		gap := func(b geom.Box) float64 {
			px, pz := float64(x)*grid, float64(z)*grid
			lo, hi := b.Min.Vec(), b.Max.Vec()
			return max(lo.X-px, px-hi.X, lo.Z-pz, pz-hi.Z)
		}
		ground := math.Inf(-1)
		for _, b := range boxes {
			top := float64(b.Max[1])
			if math.Abs(top-from) <= maxStep && gap(b) <= 0 {
				ground = max(ground, top)
			}
		}
		for _, b := range boxes {
			if float64(b.Max[1]) > ground+maxStep && float64(b.Min[1]) < ground+height && gap(b) < radius {
				return place{}, false
			}
		}
		return place{x, z, int(math.Round(100 * ground))}, !math.IsInf(ground, 0)
	}
	start := place{-175, 0, 0}
	reached, queue := map[place]bool{start: true}, []place{start}
	for ; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		for _, d := range [][2]int{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
			if reached[place{p.x + d[0], p.z + d[1], p.centimetres}] {
				continue
			}
			if next, ok := stand(p.x+d[0], p.z+d[1], float64(p.centimetres)/100); ok && !reached[next] {
				reached[next], queue = true, append(queue, next)
			}
		}
	}
	for _, g := range goals {
		if !reached[place{int(g.X / grid), int(g.Z / grid), int(math.Round(100 * g.Y))}] {
			t.Errorf("%v cannot be reached", g)
		}
	}
	if len(goals) != 9 {
		t.Errorf("%d places upstairs", len(goals))
	}
}

func TestPairsLieOnLevelSurfaces(t *testing.T) {
	w := newWorld(64, 1, 0)
	var floors []geom.Triangle
	for c := range w.cells {
		for _, o := range c.objects {
			m := geom.Mesh{Verts: o.worldVerts(), Faces: o.model.mesh.Faces}
			for i := range m.Faces {
				if n := m.Triangle(i).Normal(); n.Y > 0.8*n.Len() && n.Y > 0.5 {
					floors = append(floors, m.Triangle(i))
				}
			}
		}
	}
	onFloor := func(p geom.Vec) bool {
		for _, f := range floors {
			a, b, c := f[0].Sub(p), f[1].Sub(p), f[2].Sub(p)
			if min(a.Cross(b).Y, b.Cross(c).Y, c.Cross(a).Y) >= 0 && math.Abs(a.Dot(f.Normal())/f.Normal().Y) < 1e-4 {
				return true
			}
		}
		return false
	}
	pairs := w.pairs()
	for i, p := range pairs {
		ground, _ := w.ground(p[1])
		upstairs := p[1].Y > ground.Y+3
		if !onFloor(p[0]) || !onFloor(p[1]) || upstairs != (i%3 == 2) {
			t.Fatalf("pair %d is %v", i, p)
		}
	}
	if len(pairs) != 1000 {
		t.Errorf("%d pairs", len(pairs))
	}
}
