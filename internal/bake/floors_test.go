package bake

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
)

// Each scene runs along X, and is crossed from X = -3.5 to 3.5.
func expectCrossed(t *testing.T, name string, a agent, scene testscene.Scene, rise float64, want bool) {
	t.Helper()
	t.Run(name, func(t *testing.T) { expectJoined(t, a, scene, geom.Vec{-3.5, 0, 0}, geom.Vec{3.5, rise, 0}, want) })
}

// paving returns two banks, and between them slabs of a size with joints along Z, and along X too if they are crossed.
func paving(size, joint float64, crossed bool) testscene.Scene {
	scene, x := testscene.Scene{box(-4.5, -1, -1.5, -1.5, 0, 1.5)}, -1.5+joint
	for ; x < 1; x += size + joint {
		for z := -1.5; crossed && z < 1.5; z += size + joint {
			scene = append(scene, box(x, -0.05, z, x+size, 0, z+size))
		}
		if !crossed {
			scene = append(scene, box(x, -0.05, -1.5, x+size, 0, 1.5))
		}
	}
	return append(scene, box(x, -1, -1.5, 4.5, 0, 1.5))
}

func TestBothMethodsCloseGapsUpToMaxGap(t *testing.T) { bothMethods(t, closeGapsUpToMaxGap) }

func closeGapsUpToMaxGap(t *testing.T) {
	for _, gap := range []float64{0, 0.05, 0.1, 0.35, 1} {
		a := human
		a.gap = gap
		for joint, passes := range map[float64]bool{gap: true, gap + 0.04: false} {
			name := fmt.Sprintf("%.2f of %.2f", joint, gap)
			expectCrossed(t, "a slot "+name, a, testscene.Scene{box(-4.5, -1, -1.5, 0, 0, 1.5), box(joint, -1, -1.5, 4.5, 0, 1.5)}, 0, passes)
			expectCrossed(t, "planks "+name, a, paving(0.25, joint, false), 0, passes)
			expectCrossed(t, "pavers "+name, a, paving(0.45, joint, true), 0, passes)
		}
	}
	expectCrossed(t, "a grating", human, paving(0.02, 0.06, false), 0, true)
	for _, depth := range []float64{0.5, 1.5, 2.5} {
		expectCrossed(t, fmt.Sprint("planks over ground at ", depth), human, append(paving(0.15, 0.09, false), box(-1.5, -4, -3, 2, -depth, 3)), 0, true)
	}
}

// holed returns a bridge that is too narrow to pass a square hole in its middle.
func holed(side float64) testscene.Scene {
	half := side / 2
	return testscene.Scene{box(-4.5, -1, -0.7, -half, 0, 0.7), box(half, -1, -0.7, 4.5, 0, 0.7), box(-half, -1, -0.7, half, 0, -half), box(-half, -1, half, half, 0, 0.7)}
}

func TestBothMethodsCloseHolesUpToMaxGap(t *testing.T) { bothMethods(t, closeHolesUpToMaxGap) }

func closeHolesUpToMaxGap(t *testing.T) {
	expectCrossed(t, "small", human, holed(0.1), 0, true)
	expectCrossed(t, "large", human, holed(0.14), 0, false)
}

// stairs returns solid courses that each stand on the one below, as boxes that reach to the far end.
func stairs(count int, tread, riser float64) testscene.Scene {
	scene := testscene.Scene{box(-4.5, -1, -1, 4.5, 0, 1)}
	for i := range count {
		scene = append(scene, box(-1+float64(i)*tread, float64(i)*riser, -1, 4.5, float64(i+1)*riser, 1))
	}
	return scene
}

func TestBothMethodsClimbOnlyFromFootholdToFoothold(t *testing.T) {
	bothMethods(t, climbOnlyFromFootholdToFoothold)
}

func climbOnlyFromFootholdToFoothold(t *testing.T) {
	for _, c := range []struct {
		count        int
		tread, riser float64
		passes       bool
	}{
		{10, 0.18, 0.22, true}, {10, 0.15, 0.3, true}, {10, 0.1, 0.15, true}, {10, 0.1, 0.39, true}, {10, 0.21, 0.39, true},
		{2, 0.1, 0.39, true}, {2, 0.15, 0.25, true}, {2, 0.03, 0.19, true}, {20, 0.06, 0.05, true},
		{10, 0.07, 0.12, false}, {10, 0.07, 0.39, false}, {20, 0.04, 0.07, false}, {2, 0.07, 0.3, false}, {3, 0.02, 0.37, false},
		{10, 0.15, 0.42, false},
	} {
		expectCrossed(t, fmt.Sprint(c), human, stairs(c.count, c.tread, c.riser), float64(c.count)*c.riser, c.passes)
	}
}

// cliff returns a slope 2 high whose corners are moved along its normal by up to some roughness.
func cliff(rng *rand.Rand, degrees, facet, roughness float64) testscene.Scene {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	rows, columns := int(2/sin/facet), int(2/facet)
	run := 2 / sin * cos
	ground := extruded([2]float64{-4.5, 0}, [2]float64{-run / 2, 0})
	ground.Triangles = append(ground.Triangles, extruded([2]float64{run / 2, 2}, [2]float64{4.5, 2}).Triangles...)
	var before []geom.Vec
	for i := range rows + 1 {
		var row []geom.Vec
		for j := range columns + 1 {
			share := float64(i) / float64(rows)
			at := geom.Vec{run * (share - 0.5), 2 * share, 2*float64(j)/float64(columns) - 1}
			if i > 0 && i < rows {
				at = at.Add(geom.Vec{-sin, cos, 0}.Scale(roughness * (2*rng.Float64() - 1)))
			}
			if row = append(row, at); i > 0 && j > 0 {
				ground.Triangles = append(ground.Triangles, [3]geom.Vec{before[j-1], before[j], at}, [3]geom.Vec{before[j-1], at, row[j-1]})
			}
		}
		before = row
	}
	return testscene.Scene{ground}
}

func TestBothMethodsClimbRoughGroundOnlyWithinTheSlopeLimit(t *testing.T) {
	bothMethods(t, climbRoughGroundOnlyWithinTheSlopeLimit)
}

func climbRoughGroundOnlyWithinTheSlopeLimit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 5))
	for _, degrees := range []float64{30, 55, 65} {
		expectCrossed(t, fmt.Sprint(degrees), human, cliff(rng, degrees, 0.1, 0.03), 2, degrees < human.slope)
	}
}

func TestBothMethodsStepOverSteepFacesWithinAStep(t *testing.T) {
	bothMethods(t, stepOverSteepFacesWithinAStep)
}

func stepOverSteepFacesWithinAStep(t *testing.T) {
	for _, c := range []struct {
		name    string
		section [][2]float64
		passes  bool
	}{
		{"a bevelled kerb", [][2]float64{{0, 0}, {0.21, 0.25}}, true},
		{"the widest kerb", [][2]float64{{0, 0}, {0.38, 0.39}}, true},
		{"a kerb too high", [][2]float64{{0, 0}, {0.38, 0.42}}, false},
		{"a rounded kerb", [][2]float64{{0, 0}, {0, 0.1}, {0.05, 0.22}, {0.16, 0.34}, {0.22, 0.36}}, true},
		{"a ridge", [][2]float64{{-0.38, 0}, {0, 0.39}, {0.38, 0}}, true},
		{"a ridge with a narrow top", [][2]float64{{-0.3, 0}, {-0.02, 0.35}, {0.02, 0.35}, {0.3, 0}}, true},
		{"a ridge too high", [][2]float64{{-0.38, 0}, {0, 0.44}, {0.38, 0}}, false},
		{"a gutter", [][2]float64{{-0.3, 0}, {0, -0.35}, {0.3, 0}}, true},
		{"a gutter too deep", [][2]float64{{-0.35, 0}, {0, -0.6}, {0.35, 0}}, false},
		{"ridges too wide", [][2]float64{{-0.45, 0}, {-0.225, 0.3}, {0, 0}, {0.225, 0.3}, {0.45, 0}}, false},
	} {
		rise := c.section[len(c.section)-1][1]
		ground := extruded(slices.Concat([][2]float64{{-4.5, 0}}, c.section, [][2]float64{{4.5, rise}})...)
		expectCrossed(t, c.name, human, testscene.Scene{ground}, rise, c.passes)
	}
}

func TestBothMethodsMeasureHeadroomStraightUpOnSlopesAndStairs(t *testing.T) {
	bothMethods(t, measureHeadroomStraightUpOnSlopesAndStairs)
}

func measureHeadroomStraightUpOnSlopesAndStairs(t *testing.T) {
	// roof returns a ceiling over X from -1 to 1 that starts at a height and climbs.
	roof := func(height, rise float64) testscene.Object {
		ceiling := extruded([2]float64{-1, height}, [2]float64{1, height + rise})
		for i := range ceiling.Triangles {
			slices.Reverse(ceiling.Triangles[i][:])
		}
		return ceiling
	}
	for spare, passes := range map[float64]bool{0.75 * human.voxel: true, -human.voxel / 2: false} {
		for _, rise := range []float64{0.8, 1.96} {
			ground := extruded([2]float64{-4.5, 0}, [2]float64{-1, 0}, [2]float64{1, rise}, [2]float64{4.5, rise})
			ground.Triangles = append(ground.Triangles, roof(human.height+spare, rise).Triangles...)
			expectCrossed(t, fmt.Sprint("a ramp ", rise, spare), human, testscene.Scene{ground}, rise, passes)
		}
		const count, tread, riser = 7, 0.28, 0.18
		scene := stairs(count, tread, riser)
		scene[0].Triangles = append(scene[0].Triangles, roof(riser+human.height+spare, 2*riser/tread).Triangles...)
		expectCrossed(t, fmt.Sprint("stairs ", spare), human, scene, count*riser, passes)
	}
}

// BenchmarkClutter builds a floor under a bush of loose leaves, which is all open edges.
func BenchmarkClutter(b *testing.B) {
	for _, leaves := range []int{300, 3000} {
		rng, ground := rand.New(rand.NewPCG(1, 6)), extruded([2]float64{-6, 0}, [2]float64{6, 0})
		half := math.Sqrt(float64(leaves)) / 20
		for range leaves {
			at := geom.Vec{half * (2*rng.Float64() - 1), rng.Float64(), half * (2*rng.Float64() - 1)}
			corner := func() geom.Vec {
				return at.Add(geom.Vec{0.3 * rng.Float64(), 0.05 * rng.Float64(), 0.3 * rng.Float64()})
			}
			ground.Triangles = append(ground.Triangles, [3]geom.Vec{corner(), corner(), corner()})
		}
		input := human.input(placement{0.3, 6.4, 6.4}.scene(testscene.Scene{ground}), geom.Coord{})
		b.Run(fmt.Sprint(leaves, "leaves"), func(b *testing.B) {
			for b.Loop() {
				if _, err := shared.Build(input); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
