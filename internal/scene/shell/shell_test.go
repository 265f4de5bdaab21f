package shell

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
)

// face is a triangle and the kind that it should be found to have.
type face struct {
	v    [3]geom.Vec
	kind mesh.Shell
}

func quad(kind mesh.Shell, a, b, c, d geom.Vec) []face {
	return []face{{[3]geom.Vec{a, b, c}, kind}, {[3]geom.Vec{a, c, d}, kind}}
}

// box returns an outward cube.
func box(kind mesh.Shell, x, y, z, side float64) (faces []face) {
	for axis := range 3 {
		at := func(w, u, v float64) geom.Vec {
			var p geom.Vec
			p[axis], p[(axis+1)%3], p[(axis+2)%3] = w, u, v
			return p.Scale(side).Add(geom.Vec{x, y, z})
		}
		faces = append(faces, quad(kind, at(1, 0, 0), at(1, 1, 0), at(1, 1, 1), at(1, 0, 1))...)
		faces = append(faces, quad(kind, at(0, 0, 1), at(0, 1, 1), at(0, 1, 0), at(0, 0, 0))...)
	}
	return faces
}

func solid(x, y, z float64) []face { return box(mesh.Closed, x, y, z, 1) }

func flipped(faces []face) []face {
	for i := range faces {
		slices.Reverse(faces[i].v[:])
	}
	return faces
}

// floor returns a sheet of unit squares that faces up.
func floor(side float64) (faces []face) {
	for x := 0.0; x < side; x++ {
		for z := 0.0; z < side; z++ {
			faces = append(faces, quad(mesh.Open, geom.Vec{x, 0, z}, geom.Vec{x, 0, z + 1}, geom.Vec{x + 1, 0, z + 1}, geom.Vec{x + 1, 0, z})...)
		}
	}
	return faces
}

// find shuffles the faces and their corners, and returns how many of each have which kind.
func find(t *testing.T, faces []face, place mesh.Transform, random *rand.Rand) map[face]int {
	t.Helper()
	m, order := &mesh.Mesh{}, random.Perm(len(faces))
	for i, from := range order {
		start := random.IntN(3)
		for k := range 3 {
			m.Vertices = append(m.Vertices, place.Apply(faces[from].v[(start+k)%3]))
		}
		m.Triangles = append(m.Triangles, [3]uint32{uint32(3 * i), uint32(3*i + 1), uint32(3*i + 2)})
	}
	if err := Find(parallel.NewPool(t.Context(), 1), m); err != nil {
		t.Fatal(err)
	}
	found := map[face]int{}
	for i, from := range order {
		found[face{faces[from].v, m.Shells[i]}]++
	}
	return found
}

func check(t *testing.T, faces []face, random *rand.Rand) {
	t.Helper()
	want := map[face]int{}
	for _, f := range faces {
		want[f]++
	}
	place := mesh.Identity()
	for range 6 {
		for f, count := range find(t, faces, place, random) {
			if want[f] != count {
				t.Fatalf("%d of %v, want %d, under %v", count, f, want[f], place)
			}
		}
		place = place.Then(mesh.Rotation(random.IntN(3), 360*random.Float64()))
		place.Offset[0] = 1e5
	}
}

func TestKinds(t *testing.T) {
	join := slices.Concat[[]face]
	spare := solid(0, 0, 0)[:2]
	spare[0].kind, spare[1].kind = mesh.Open, mesh.Open
	for name, faces := range map[string][]face{
		"box":                   solid(0, 0, 0),
		"sheet":                 floor(3),
		"box with a hole":       box(mesh.Open, 0, 0, 0, 1)[1:],
		"one face flipped":      join(box(mesh.Open, 0, 0, 0, 1)[1:], flipped(box(mesh.Open, 0, 0, 0, 1)[:1])),
		"room":                  flipped(box(mesh.Inward, 0, 0, 0, 3)),
		"cavity":                join(box(mesh.Closed, 0, 0, 0, 5), flipped(box(mesh.Closed, 1, 1, 1, 3))),
		"box in a cavity":       join(box(mesh.Closed, 0, 0, 0, 5), flipped(box(mesh.Closed, 1, 1, 1, 3)), solid(2, 1, 2)),
		"box in a room":         join(flipped(box(mesh.Inward, 0, 0, 0, 3)), solid(0, 0, 0)),
		"room beside a box":     join(flipped(box(mesh.Inward, 1, 0, 1, 1)), solid(0, 0, 0)),
		"two-sided box":         join(solid(0, 0, 0), flipped(solid(0, 0, 0))),
		"two-sided sheet":       join(floor(3), flipped(floor(3))),
		"shared vertex":         join(solid(0, 0, 0), solid(1, 1, 1)),
		"shared edge":           join(solid(0, 0, 0), solid(1, 0, 1)),
		"shared face":           join(solid(0, 0, 0), solid(0, 1, 0)),
		"duplicate box":         join(solid(0, 0, 0), solid(0, 0, 0)),
		"duplicate face":        join(solid(0, 0, 0), spare),
		"box on its own square": join(floor(1), solid(0, 0, 0)),
		"box on a floor":        join(floor(3), solid(1, 0, 1)),
		"box under a floor":     join(floor(3)[:8], floor(3)[10:], solid(1, -1, 1)),
		"fin inside":            join(solid(0, 0, 0), []face{{v: [3]geom.Vec{{0, 0, 0}, {1, 0, 0}, {0.5, 0.5, 0.5}}}}),
		"collapsed triangle":    join(solid(0, 0, 0), []face{{v: [3]geom.Vec{{0, 0, 0}, {1, 0, 0}, {1, 0, 0}}}}),
	} {
		t.Run(name, func(t *testing.T) { check(t, faces, rand.New(rand.NewPCG(1, 1))) })
	}
}

func TestRoomInTheBayOfASolidIsNoCavity(t *testing.T) {
	shape := solid(0, 0, 0)
	for i := range shape {
		for k, v := range shape[i].v {
			shape[i].v[k] = geom.Vec{v[0] + 9*v[1], 10 * v[1], 10 * v[2]} // a leaning slab
		}
	}
	check(t, slices.Concat(shape, flipped(box(mesh.Inward, 1, 7, 4, 1))), rand.New(rand.NewPCG(1, 2)))
}

func TestStacksOfBoxesOnAFloor(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 100 {
		faces := floor(4)
		for range 1 + random.IntN(25) {
			faces = append(faces, solid(float64(random.IntN(4)), float64(random.IntN(3)), float64(random.IntN(4)))...)
		}
		check(t, faces, random)
	}
}

func TestAnySoupGivesOneAnswerWithNoLooseEdge(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 500 {
		var faces []face
		for range 1 + random.IntN(6) {
			part := solid(float64(random.IntN(2)), float64(random.IntN(2)), 0)
			if random.IntN(3) == 0 {
				flipped(part)
			}
			faces = append(faces, part[random.IntN(2)*random.IntN(5):]...)
		}
		found := find(t, faces, mesh.Identity(), random)
		if !maps.Equal(found, find(t, faces, mesh.Identity(), random)) {
			t.Fatalf("order matters for %v", faces)
		}
		balance := map[[2]geom.Vec]int{}
		for f, count := range found {
			for k := range 3 {
				if f.kind == mesh.Closed {
					balance[[2]geom.Vec{f.v[k], f.v[(k+1)%3]}] += count
					balance[[2]geom.Vec{f.v[(k+1)%3], f.v[k]}] -= count
				}
			}
		}
		for edge, surplus := range balance {
			if surplus != 0 {
				t.Fatalf("the closed faces of %v have the loose edge %v", faces, edge)
			}
		}
	}
}

func TestNegativeZeroWelds(t *testing.T) {
	m := &mesh.Mesh{
		Vertices:  []geom.Vec{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {math.Copysign(0, -1), 0, 0}},
		Triangles: [][3]uint32{{0, 2, 1}, {4, 1, 3}, {0, 3, 2}, {1, 2, 3}},
	}
	if err := Find(parallel.NewPool(t.Context(), 1), m); err != nil || slices.Contains(m.Shells, mesh.Open) {
		t.Errorf("got %v, %v", m.Shells, err)
	}
}

// Copies of a prop share the work of joining its triangles, but not the answer: a mirrored one faces in.
func TestCopiesOfAMeshAreEachJudgedByTheirOwnPositions(t *testing.T) {
	corners := []geom.Vec{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	for round := range 6 {
		scale, want := []float64{2, -1, 0}[round%3], []mesh.Shell{mesh.Closed, mesh.Inward, mesh.Open}[round%3]
		m := &mesh.Mesh{Triangles: [][3]uint32{{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}}
		for _, v := range corners {
			m.Vertices = append(m.Vertices, geom.Vec{v[0] + v[1]/4, scale * v[1], v[2] + v[1]/4})
		}
		if err := Find(parallel.NewPool(t.Context(), 1), m); err != nil || !slices.Equal(m.Shells, []mesh.Shell{want, want, want, want}) {
			t.Errorf("scaled by %g, the shells are %v, not %v; error %v", scale, m.Shells, want, err)
		}
	}
}
