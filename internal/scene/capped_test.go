package scene

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene/shell"
)

type faces = [][3]geom.Vec

// tent returns walls from an outline on the ground to one at a height, shrunk towards the origin, and a top on them.
// The outline is counter-clockwise from above, and all visible from the origin.
func tent(height, shrink float64, outline ...geom.Vec) (f faces) {
	up := geom.Vec{0, height, 0}
	for i, a := range outline {
		b := outline[(i+1)%len(outline)]
		c, d := b.Scale(shrink).Add(up), a.Scale(shrink).Add(up)
		f = append(f, [3]geom.Vec{a, b, c}, [3]geom.Vec{a, c, d}, [3]geom.Vec{d, c, up})
	}
	return f
}

func crate(half, height, shrink float64) faces {
	return tent(height, shrink, geom.Vec{-half, 0, -half}, geom.Vec{-half, 0, half}, geom.Vec{half, 0, half}, geom.Vec{half, 0, -half})
}

func mapped(f faces, change func([3]geom.Vec) [3]geom.Vec) (out faces) {
	for _, t := range f {
		out = append(out, change(t))
	}
	return out
}

func inverted(f faces) faces {
	return mapped(f, func(t [3]geom.Vec) [3]geom.Vec { return [3]geom.Vec{t[0], t[2], t[1]} })
}

func shifted(f faces, by geom.Vec) faces {
	return mapped(f, func(t [3]geom.Vec) [3]geom.Vec { return [3]geom.Vec{t[0].Add(by), t[1].Add(by), t[2].Add(by)} })
}

// capsOf deals the faces out among parts in any order. It returns the caps, and the volume within the closed faces.
func capsOf(t *testing.T, f faces, place mesh.Transform, parts int, random *rand.Rand) (caps map[[3]geom.Vec]bool, volume float64) {
	meshes := make([]*mesh.Mesh, parts)
	for i, from := range random.Perm(len(f)) {
		if i < parts {
			meshes[i] = &mesh.Mesh{}
		}
		m, start := meshes[i%parts], uint32(random.IntN(3))
		first := uint32(len(m.Vertices))
		m.Vertices = append(m.Vertices, f[from][:]...)
		m.Triangles = append(m.Triangles, [3]uint32{first + start, first + (start+1)%3, first + (start+2)%3})
	}
	if err := shell.Find(parallel.NewPool(t.Context(), 1), meshes...); err != nil {
		t.Fatal(err)
	}
	caps = map[[3]geom.Vec]bool{}
	for _, m := range meshes {
		o := (&Object{Mesh: m, Transform: place, Solid: true, Surfaces: []SurfaceRun{{Ground: true}}}).Capped(new(mesh.Mesh))
		for i, v := range slices.Collect(o.Triangles()) {
			if kind := o.Mesh.Shells[i]; kind == mesh.Capped || kind == mesh.Lid {
				volume += v[0].Cross(v[1]).Dot(v[2]) / 6
			}
			surface, _ := o.SurfaceAt(i)
			if i >= len(m.Triangles) {
				caps[v] = true
				if surface.Ground || v[1].Sub(v[0]).Cross(v[2].Sub(v[0]))[1] >= 0 {
					t.Fatalf("the cap %v is ground, or does not face down", v)
				}
			}
		}
	}
	return caps, volume
}

func TestOnlyCratesWithNoBottomAreCapped(t *testing.T) {
	box, upright := crate(1, 2, 1), mesh.Identity()
	star := tent(1, 1, geom.Vec{-3, 0, -3}, geom.Vec{-1, 0, 0}, geom.Vec{-3, 0, 3}, geom.Vec{3, 0, 3}, geom.Vec{1, 0, 0}, geom.Vec{3, 0, -3})
	bent := tent(2, 1, geom.Vec{-1, 0, -1}, geom.Vec{-1, 0.2, 1}, geom.Vec{1, 0, 1}, geom.Vec{1, 0, -1})
	floor := crate(1, 0, 1)
	floor = faces{floor[2], floor[5], floor[8], floor[11]}
	random := rand.New(rand.NewPCG(3, 4))
	for name, c := range map[string]struct {
		faces  faces
		place  mesh.Transform
		volume float64
	}{
		"a crate":                    {box, upright, 8},
		"concave":                    {star, upright, 24},
		"mirrored":                   {box, mesh.Scaling(geom.Vec{-1, 1, 2}), 16},
		"tilted":                     {box, mesh.Rotation(0, 30), 8},
		"two that share an edge":     {slices.Concat(box, shifted(box, geom.Vec{2, 0, 2})), upright, 16},
		"within a room":              {slices.Concat(box, inverted(crate(9, 5, 1))), upright, 8},
		"tapered":                    {crate(2, 3, 0.5), upright, 28},
		"squashed into a hill":       {crate(2, 3, 0.5), mesh.Scaling(geom.Vec{1, 0.25, 1}), 0},
		"a roof":                     {crate(4, 3, 0.25), upright, 0},
		"a shelter open at the side": {box, mesh.Rotation(0, 89), 0},
		"a pool":                     {box, mesh.Scaling(geom.Vec{1, -1, 1}), 0},
		"a room":                     {inverted(box), upright, 0},
		"a pit":                      {inverted(box), mesh.Rotation(2, 180), 0},
		"with a window":              {slices.Delete(slices.Clone(box), 2, 3), upright, 0},
		"with a door":                {box[2:], upright, 0},
		"a bent rim":                 {bent, upright, 0},
		"thick walls":                {slices.Concat(crate(2, 3, 1), inverted(box)), upright, 0},
		"thick walls and a floor":    {slices.Concat(crate(2, 3, 1), inverted(box), floor), upright, 0},
	} {
		c.place.Offset = geom.Vec{3, 5, 7} // so that a missing cap would show in the volume
		want, _ := capsOf(t, c.faces, c.place, 1, random)
		for round := range 9 {
			if caps, volume := capsOf(t, c.faces, c.place, 1+round%3, random); math.Abs(volume-c.volume) > 1e-9 || !maps.Equal(caps, want) {
				t.Fatalf("%s: volume %g and caps %v, want %g and %v", name, volume, caps, c.volume, want)
			}
		}
	}
}
