package bake

import (
	"fmt"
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

// between returns a section with level ground before and after it.
func between(points ...[2]float64) testscene.Object {
	return extruded(slices.Concat([][2]float64{{-3, 0}}, points, [][2]float64{{3, points[len(points)-1][1]}})...)
}

func TestBSPSteepFacesWithinAStepAreWalkedOver(t *testing.T) {
	chooseBSP(t)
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
		"a joint":                   {fold(0.01, -0.02), true},
		"a gutter":                  {fold(0.06, -0.3), true},
		"a ridge":                   {fold(0.06, 0.3), true},
		"a flipped kerb":            {flipped, true},
		"a joint too deep":          {fold(0.06, -0.5), false},
		"a ridge too high":          {fold(0.06, 0.5), false},
		"a wide gutter":             {fold(0.35, -0.38), true},
		"a wide ridge":              {fold(0.35, 0.38), true},
		"a narrow deep joint":       {fold(0.045, -2), true},
		"a deep joint of low faces": {between([2]float64{-0.045, 0}, [2]float64{-0.02, -0.3}, [2]float64{0, -0.6}, [2]float64{0.02, -0.3}, [2]float64{0.045, 0}), true},
		"a bevelled kerb":           {between([2]float64{0, 0}, [2]float64{0.3, 0.39}), true},
		"a bevelled wall":           {between([2]float64{0, 0}, [2]float64{0.1, 0.21}, [2]float64{0.3, 0.43}), false},
		"two ridges":                {between([2]float64{-0.38, 0}, [2]float64{-0.19, 0.3}, [2]float64{0, 0}, [2]float64{0.19, 0.3}, [2]float64{0.38, 0}), true},
		"two ridges too wide":       {between([2]float64{-0.44, 0}, [2]float64{-0.22, 0.3}, [2]float64{0, 0}, [2]float64{0.22, 0.3}, [2]float64{0.44, 0}), false},
		"a wall with a skirt":       {between([2]float64{-0.07, 0}, [2]float64{-0.03, 0.3}, [2]float64{-0.03, 0.6}, [2]float64{0.03, 0.6}, [2]float64{0.03, 0.3}, [2]float64{0.07, 0}), false},
	} {
		t.Run(name, func(t *testing.T) {
			expectJoined(t, human, testscene.Scene{c.ground}, geom.Vec{-2, 0, 0}, geom.Vec{2, c.ground.Triangles[len(c.ground.Triangles)-1][2][1], 0}, c.joined)
		})
	}
}

// The steep face between a floor and a ramp beside it is a step where the ramp is still low, however high it ends.
func TestBSPStepsOverTheTipOfASteepWedge(t *testing.T) {
	chooseBSP(t)
	const length = 5
	for rise, joined := range map[float64]bool{1.2: true, 3: false} {
		tip, foot, top := geom.Vec{-length / 2.0, 0, 0}, geom.Vec{length / 2.0, 0, 0}, geom.Vec{length / 2.0, rise, rise / 2}
		near, far := geom.Vec{tip[0], 0, 4}, geom.Vec{top[0], rise, 4}
		ramp := testscene.Object{Triangles: [][3]geom.Vec{{tip, top, foot}, {tip, near, far}, {tip, far, top}}}
		scene := testscene.Scene{box(tip[0], -1, -3, foot[0], 0, 0), ramp}
		expectJoined(t, human, scene, geom.Vec{0, 0, -2}, geom.Vec{0, rise / 2, 3}, joined)
	}
}

func TestBSPClosesGapsUpToTheAgentsAndNoWider(t *testing.T) {
	chooseBSP(t)
	for gap, joined := range map[float64]bool{0.005: true, 0.099: true, 0.104: false} {
		deck := func(width, length, rise float64) testscene.Scene {
			scene := testscene.Scene{box(-5, -2, -3, 5, -1, 3), box(-4, -0.1, -1.5, -1, 0, 1.5)}
			x, y := -1+gap, 0.0
			for ; x < 1; x, y = x+width+gap, y+rise {
				for z := -1.5; z < 1.4; z += length + gap {
					scene = append(scene, box(x, y-0.1, z, x+width, y, z+length))
				}
			}
			return append(scene, box(x, y-0.1, -1.5, 4, y, 1.5))
		}
		for name, scene := range map[string]testscene.Scene{
			"planks": deck(0.2, 3, 0), "bars": deck(0.02, 3, 0), "pavers": deck(0.4, 0.4, 0), "treads": deck(0.3, 3, 0.3),
		} {
			t.Run(fmt.Sprint(name, gap), func(t *testing.T) {
				expectJoined(t, human, scene, geom.Vec{-3, 0, 0}, geom.Vec{3, topOf(scene[len(scene)-1]), 0}, joined)
			})
		}
	}
}

func topOf(object testscene.Object) float64 {
	top := math.Inf(-1)
	for _, triangle := range object.Triangles {
		top = max(top, triangle[0][1], triangle[1][1], triangle[2][1])
	}
	return top
}

func TestBSPKeepsAHoleThatHasAPoleInIt(t *testing.T) {
	chooseBSP(t)
	const half = 0.03
	floor := testscene.Scene{box(-3, -1, -0.7, -half, 0, 0.7), box(half, -1, -0.7, 3, 0, 0.7), box(-half, -1, -0.7, half, 0, -half), box(-half, -1, half, half, 0, 0.7)}
	expectJoined(t, human, floor, geom.Vec{-2, 0, 0}, geom.Vec{2, 0, 0}, true)
	expectJoined(t, human, append(floor, box(-0.01, -1, -0.01, 0.01, 3, 0.01)), geom.Vec{-2, 0, 0}, geom.Vec{2, 0, 0}, false)
}

func TestBSPClimbsOnlyTreadsThatAreFootholds(t *testing.T) {
	chooseBSP(t)
	for tread, joined := range map[float64]bool{0.01: false, 0.095: false, 0.102: true} {
		stacked := testscene.Scene{box(-4, -1, -3, 4, 0, 3)}
		var sheet [][2]float64
		for i := range 3 {
			x, y := tread*float64(i), 0.3*float64(i)
			stacked, sheet = append(stacked, box(x, 0, -3, 4, y+0.3, 3)), append(sheet, [2]float64{x, y}, [2]float64{x, y + 0.3})
		}
		for name, scene := range map[string]testscene.Scene{"stacked": stacked, "sheet": {between(sheet...)}} {
			t.Run(fmt.Sprint(name, tread), func(t *testing.T) {
				expectJoined(t, human, scene, geom.Vec{-2, 0, 0}, geom.Vec{2, 0.9, 0}, joined)
			})
		}
	}
}

// The hairlines are about as wide as a thickened shadow less a weld, where rounding would decide.
func TestBSPHairlinesOfTrimAreNoStep(t *testing.T) {
	chooseBSP(t)
	for _, width := range []float64{0.002, 0.003} {
		ground := between([2]float64{0, 0}, [2]float64{0, 0.02}, [2]float64{width, 0.02}, [2]float64{width, 0.42})
		expectJoined(t, human, testscene.Scene{ground}, geom.Vec{-2, 0, 0}, geom.Vec{2, 0.42, 0}, false)
	}
}

func TestBSPSkirtingTakesNothingFromAPassage(t *testing.T) {
	chooseBSP(t)
	scene := testscene.Scene{box(-4, -1, -3, 4, 0, 3)}
	for _, course := range [][2]float64{{0.35, 0.3}, {0.42, 0.6}, {0.45, 3}} {
		scene = append(scene, box(-1, 0, course[0], 1, course[1], 4), box(-1, 0, -4, 1, course[1], -course[0]))
	}
	expectJoined(t, human, scene, geom.Vec{-3, 0, 0}, geom.Vec{3, 0, 0}, true)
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
