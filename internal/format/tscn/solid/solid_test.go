package solid

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/base/parallel"
	"navwatch/internal/format/mesh"
	"navwatch/internal/scene/shell"
)

func box(pool *parallel.Pool, low, high geom.Vec) *mesh.Mesh {
	m, _ := Sweep(pool, []geom.Vec{{low[0], low[1]}, {high[0], low[1]}, {high[0], high[1]}, {low[0], high[1]}},
		Shifts(geom.Vec{0, 0, low[2]}, geom.Vec{0, 0, high[2]}), false)
	return m
}

func isWatertight(m *mesh.Mesh) bool {
	edges := map[[2]uint32]int{}
	for _, t := range m.Triangles {
		for k := range t {
			edges[[2]uint32{t[k], t[(k+1)%3]}]++
		}
	}
	for edge, count := range edges {
		if edges[[2]uint32{edge[1], edge[0]}] != count {
			return false
		}
	}
	return true
}

// Boxes on a lattice have many faces that coincide. Each is turned by itself and rounded as a scene file would be.
func TestBoxesOnALattice(t *testing.T) {
	const side = 5
	pool := parallel.NewPool(t.Context(), 1)
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		turn := mesh.Rotation(1, float64(seed%2)*random.Float64()*360).Then(mesh.Rotation(0, float64(seed%4/3)*20))
		var operands []Operand
		var removed [side * side * side]bool
		for i := range 2 + random.IntN(4) {
			var b geom.Box
			for axis := range 3 {
				b.Min[axis] = float64(random.IntN(side - 2))
				b.Max[axis] = b.Min[axis] + 1 + float64(random.IntN(side-int(b.Min[axis])))
			}
			operand := Operand{Mesh: Moved(box(pool, b.Min, b.Max), turn), Outside: i > 0 && random.IntN(5) > 0}
			for k := range operand.Mesh.Vertices {
				operand.Mesh.Vertices[k][i%3] += 1e-6 * float64(i)
			}
			operands = append(operands, operand)
			for cell := range removed {
				at := geom.Vec{float64(cell%side) + 0.5, float64(cell/side%side) + 0.5, float64(cell/side/side) + 0.5}
				removed[cell] = removed[cell] || b.Meets(geom.Box{Min: at, Max: at}) == operand.Outside
			}
		}
		want := 0.0
		for _, gone := range removed {
			if !gone {
				want++
			}
		}
		got, err := Intersect(pool, operands)
		if err != nil || math.Abs(Volume(got)-want) > 0.01 || !isWatertight(got) {
			t.Errorf("seed %d: error %v, volume %g for %g, watertight %t", seed, err, Volume(got), want, isWatertight(got))
		}
	}
}

func TestTheTwoSidesOfACutMakeTheWhole(t *testing.T) {
	pool := parallel.NewPool(t.Context(), 1)
	whole := box(pool, geom.Vec{-1, -1, -1}, geom.Vec{1, 1, 1})
	ring, _ := Sweep(pool, Arc(geom.Vec{1}, 0.4, 0.4, 0, 360, 8)[1:], Turns(12, 0, 30), true)
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		place := mesh.Rotation(0, random.Float64()*360).Then(mesh.Rotation(1, random.Float64()*360))
		place.Offset = geom.Vec{random.Float64(), random.Float64(), random.Float64()}
		sum := 0.0
		for _, outside := range []bool{false, true} {
			part, err := Intersect(pool, []Operand{{Mesh: whole}, {Mesh: Moved(ring, place), Outside: outside}})
			if err != nil || shell.Find(pool, part) != nil {
				t.Fatal(err)
			}
			for _, kind := range part.Shells {
				if kind != mesh.Closed {
					t.Fatalf("seed %d: a part is not solid", seed)
				}
			}
			sum += Volume(part)
		}
		if math.Abs(sum-8) > 1e-3 {
			t.Errorf("seed %d: the parts have a volume of %g", seed, sum)
		}
	}
}

func BenchmarkHolesInAFloor(b *testing.B) {
	pool := parallel.NewPool(b.Context(), 1)
	for _, side := range []int{10, 32} {
		operands := []Operand{{Mesh: box(pool, geom.Vec{-1, 0, -1}, geom.Vec{float64(3 * side), 1, float64(3 * side)})}}
		for i := range side * side {
			low := geom.Vec{float64(3*(i%side)) + rand.Float64(), -1, float64(3*(i/side)) + rand.Float64()}
			operands = append(operands, Operand{Mesh: box(pool, low, low.Add(geom.Vec{1, 3, 1})), Outside: true})
		}
		b.Run(fmt.Sprint("holes=", side*side), func(b *testing.B) {
			for b.Loop() {
				if _, err := Intersect(pool, operands); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
