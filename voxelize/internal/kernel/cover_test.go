package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"navwatch/internal/bake/surface"
	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

func pointOf(rng *rand.Rand, t *tile.Triangle) geom.Vec {
	u, v := rng.Float64(), rng.Float64()
	return t.V[0].Vec().Scale(min(u, v)).Add(t.V[1].Vec().Scale(max(u, v) - min(u, v))).Add(t.V[2].Vec().Scale(1 - max(u, v)))
}

// randomProbes returns a batch, each about a triangle of its own.
func randomProbes(rng *rand.Rand, scale int) (p *Probes, triangles []tile.Triangle) {
	p = new(Probes)
	for i := range p.Asked {
		t := RandomTriangle(rng, geom.Point{Y: rng.Int32N(1<<28) - 1<<27}, scale)
		column, row, at := rng.Int32N(testGrid.Width), rng.Int32N(testGrid.Width), pointOf(rng, &t)
		within := func(cell int32, at float64) int32 {
			return int32(testGrid.center(cell)) + rng.Int32N(geom.Voxel-2) - geom.Voxel/2 + 1 - int32(math.Round(at))
		}
		x, z := within(column, at[0]), within(row, at[2])
		for k := range t.V {
			t.V[k].X, t.V[k].Z = t.V[k].X+x, t.V[k].Z+z
		}
		low, high := int32(math.Floor(at[1]))-rng.Int32N(1<<rng.IntN(12)), int32(math.Ceil(at[1]))+rng.Int32N(1<<rng.IntN(12))
		p.Asked[i] = Probe{Triangle: int32(i), Column: int16(column), Row: int16(row), Low: low, High: high}
		triangles = append(triangles, t)
	}
	return p, triangles
}

func TestCoverDependsOnNeitherTheFirstCornerNorAssembly(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	for round := range 3000 {
		asked, triangles := randomProbes(rng, []int{9, 15, 27}[round%3])
		count, slack := 1+rng.IntN(len(triangles)), []int32{surface.Crack, SubCell / 2}[round%2]
		answers := func() []uint64 {
			p := *asked
			p.Cover(&testGrid, triangles, count, slack)
			return p.Covered[:count]
		}
		assembly, portable := BothWays(t, answers)
		for i := range triangles {
			v := &triangles[i].V
			v[0], v[1], v[2] = v[1], v[2], v[0]
		}
		for i, turned := range answers() {
			if assembly[i] != portable[i] || turned != portable[i] {
				t.Fatalf("%+v of %v covers %x, or %x with assembly, or %x when turned", asked.Asked[i], triangles[i], portable[i], assembly[i], turned)
			}
		}
	}
}

// hasPartNear clips a triangle to some heights and a square in XZ, and reports whether anything is left.
func hasPartNear(t *tile.Triangle, x, z, reach, low, high float64) bool {
	part := []geom.Vec{t.V[0].Vec(), t.V[1].Vec(), t.V[2].Vec()}
	for axis, limits := range [3][2]float64{{x - reach, x + reach}, {low, high}, {z - reach, z + reach}} {
		for end, sign := range [2]float64{1, -1} {
			var kept []geom.Vec
			for i, from := range part {
				to := part[(i+1)%len(part)]
				a, b := sign*(from[axis]-limits[end]), sign*(to[axis]-limits[end])
				if a >= 0 {
					kept = append(kept, from)
				}
				if (a >= 0) != (b >= 0) {
					kept = append(kept, from.Add(to.Sub(from).Scale(a/(a-b))))
				}
			}
			part = kept
		}
	}
	return len(part) > 0
}

func TestCoverHasTheSubCellsNearTheAskedPartAndNoOthers(t *testing.T) {
	// Directions and depths come in steps, which together move an edge by up to this much.
	const slack, rounding = SubCell / 2, 7
	rng := rand.New(rand.NewPCG(5, 0))
	for round := range 150 {
		p, triangles := randomProbes(rng, []int{9, 15, 27}[round%3])
		p.Cover(&testGrid, triangles, len(triangles), slack)
		for i, probe := range p.Asked {
			for bit := range 64 {
				x := float64(testGrid.center(int32(probe.Column))) + float64(bit%8*SubCell+SubCell/2-geom.Voxel/2)
				z := float64(testGrid.center(int32(probe.Row))) + float64(bit/8*SubCell+SubCell/2-geom.Voxel/2)
				covered := p.Covered[i]>>bit&1 != 0
				reach := map[bool]float64{true: slack + rounding, false: slack - rounding}[covered]
				if hasPartNear(&triangles[i], x, z, reach, float64(probe.Low), float64(probe.High)) != covered {
					t.Fatalf("%+v of %v covers %x: bit %d is wrong", probe, triangles[i], p.Covered[i], bit)
				}
			}
		}
	}
}
