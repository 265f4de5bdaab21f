package bake

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

// extruded returns open ground from z = -3 to 3 with a section, whose points are x and y.
func extruded(section ...[2]float64) (ground testscene.Object) {
	for i := 1; i < len(section); i++ {
		p, q := section[i-1], section[i]
		a, b, c, d := geom.Vec{p[0], p[1], -3}, geom.Vec{p[0], p[1], 3}, geom.Vec{q[0], q[1], 3}, geom.Vec{q[0], q[1], -3}
		ground.Triangles = append(ground.Triangles, [3]geom.Vec{a, b, c}, [3]geom.Vec{a, c, d})
	}
	return ground
}

// expectNoHole checks that the only walls are those round the square within half of the placement's middle.
func expectNoHole(t *testing.T, p placement, built *tile.Tile, half float64) {
	t.Helper()
	if built.Islands != 1 {
		t.Fatalf("there are %d islands", built.Islands)
	}
	human.eachOnWalls(built, func(at geom.Vec) {
		if at = p.undo(at); max(math.Abs(at[0]), math.Abs(at[2])) < half-human.radius-human.voxel {
			t.Fatalf("there is a wall at %.3f", at)
		}
	})
}

func TestBSPStairsFlushWithALandingSpareTheFloorUnderIt(t *testing.T) {
	chooseBSP(t)
	scene := testscene.Scene{box(-4.5, -1, -3, 4.5, 0, 3), box(0.6, 2.2, -1, 4, 2.4, 1)}
	for i := 0.0; i < 12; i++ {
		scene = append(scene, box(-3+0.3*i, 0, -1, 0.6, 0.2*(i+1), 1))
	}
	forPlacements(t, human, scene, func(p placement, built *tile.Tile) {
		for x := 1.1; x < 4; x += 0.2 {
			for z := -1.5; z < 1.6; z += 0.2 {
				if at := p.point(geom.Vec{x, 0, z}); !slices.ContainsFunc(human.heightsAt(built, at[0], at[2]), func(y float64) bool { return y < 1 }) {
					t.Fatalf("there is no floor at %.1f, %.1f", x, z)
				}
			}
		}
	})
}

func TestBSPLongStepsDoNotLeadIntoASolid(t *testing.T) {
	chooseBSP(t)
	a := human
	a.step = 1.2
	// At the end of the plinth the wedge's face is a step above it, and more than the agent's height above the floor.
	wedge := box(-2, -0.5, -2, 3, 9.5, 2)
	for i := range wedge.Triangles {
		for k, v := range wedge.Triangles[i] {
			if v[0] < 0 && v[1] > 0 {
				wedge.Triangles[i][k][0] = 2
			}
		}
	}
	forPlacements(t, a, testscene.Scene{box(-4.5, -1, -4, 4.5, 0, 4), box(-4, -0.1, -1, -1, 1, 1), wedge}, func(p placement, built *tile.Tile) {
		if a.islandAt(built, p.point(geom.Vec{1, 0, 0})) >= 0 {
			t.Error("there is ground in the wedge")
		}
		if a.islandAt(built, p.point(geom.Vec{-3, 1, 0})) < 0 || a.islandAt(built, p.point(geom.Vec{1, 0, 3})) < 0 {
			t.Error("the ground around the wedge is lost")
		}
	})
}

func TestBSPNarrowSteepFacesWithinAStepAreWalkedOver(t *testing.T) {
	chooseBSP(t)
	between := func(points ...[2]float64) testscene.Object {
		return extruded(slices.Concat([][2]float64{{-3, 0}}, points, [][2]float64{{3, points[len(points)-1][1]}})...)
	}
	fold := func(half, y float64) testscene.Object {
		return between([2]float64{-half, 0}, [2]float64{0, y}, [2]float64{half, 0})
	}
	flipped := between([2]float64{0, 0}, [2]float64{0.05, 0.2})
	slices.Reverse(flipped.Triangles[2][:])
	slices.Reverse(flipped.Triangles[3][:])
	for name, c := range map[string]struct {
		ground testscene.Object
		joined bool
	}{
		"a joint":             {fold(0.01, -0.02), true},
		"a gutter":            {fold(0.06, -0.3), true},
		"a ridge":             {fold(0.06, 0.3), true},
		"a flipped kerb":      {flipped, true},
		"a joint too deep":    {fold(0.06, -0.5), false},
		"a ridge too high":    {fold(0.06, 0.5), false},
		"a gutter too wide":   {fold(0.2, -0.3), false},
		"a wall with a skirt": {between([2]float64{-0.07, 0}, [2]float64{-0.03, 0.3}, [2]float64{-0.03, 0.6}, [2]float64{0.03, 0.6}, [2]float64{0.03, 0.3}, [2]float64{0.07, 0}), false},
	} {
		t.Run(name, func(t *testing.T) {
			expectJoined(t, human, testscene.Scene{c.ground}, geom.Vec{-2, 0, 0}, geom.Vec{2, 0, 0}, c.joined)
		})
	}
}

func TestBSPCobblesHaveNoHole(t *testing.T) {
	chooseBSP(t)
	const cells, cell = 60, 0.06
	rng := rand.New(rand.NewPCG(1, 3))
	var points [cells + 1][cells + 1]geom.Vec
	var ground testscene.Object
	for i := range points {
		for j := range points {
			points[i][j] = geom.Vec{cell * float64(i-cells/2), cell * rng.Float64(), cell * float64(j-cells/2)}
			if i > 0 && j > 0 {
				a, b, c, d := points[i-1][j-1], points[i-1][j], points[i][j], points[i][j-1]
				ground.Triangles = append(ground.Triangles, [3]geom.Vec{a, b, c}, [3]geom.Vec{a, c, d})
			}
		}
	}
	p := placement{0.3, 6.4, 6.4}
	expectNoHole(t, p, build(t, human.input(p.scene(testscene.Scene{ground}), geom.Coord{})), cell*cells/2)
}

func TestBSPLitterMakesNoHole(t *testing.T) {
	chooseBSP(t)
	for seed := range 4 * *rounds {
		rng, ground := rand.New(rand.NewPCG(seed, 4)), extruded([2]float64{-3, 0}, [2]float64{3, 0})
		for range 3000 {
			var leaf [3]geom.Vec
			x, z := 3*rng.Float64()-1.5, 3*rng.Float64()-1.5
			for k := range leaf {
				leaf[k] = geom.Vec{x + 0.2*rng.Float64(), 0.05 * rng.Float64(), z + 0.2*rng.Float64()}
			}
			ground.Triangles = append(ground.Triangles, leaf)
		}
		p := placement{float64(seed), 6.4, 6.4}
		expectNoHole(t, p, build(t, human.input(p.scene(testscene.Scene{ground}), geom.Coord{})), 3)
	}
}
