package bake

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/bake/csg"
	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

func TestBSPDoorwayPassesTwoCentimetresWiderAndNeverThreeNarrower(t *testing.T) {
	chooseBSP(t)
	for spare, passes := range map[float64]bool{0.02: true, -0.03: false} {
		scenes, _ := passages(2*human.radius + spare)
		for _, scene := range scenes {
			expectJoined(t, human, scene, geom.Vec{-2.8, 0, 0}, geom.Vec{2.8, 0, 0}, passes)
		}
	}
}

func TestBSPMeshAtRadiusZeroIsTheBareGround(t *testing.T) {
	chooseBSP(t)
	a := human
	a.radius = 0
	forPlacements(t, a, testscene.Scene{box(-4, -1, -4, 4, 0, 4), box(-2, 0, -1, 2, 1, 1)}, func(p placement, built *tile.Tile) {
		a.eachOnWalls(built, func(at geom.Vec) {
			at = p.undo(at)
			x, z := math.Abs(at[0]), math.Abs(at[2])
			if gap := min(math.Abs(max(x-2, z-1)), math.Abs(max(x, z)-4)); gap > a.voxel/20 {
				t.Errorf("the wall at %v is %.4f from the ground's edge", at, gap)
			}
		})
		if built.Islands != 2 {
			t.Errorf("there are %d islands", built.Islands)
		}
	})
}

// town returns a floor with turned boxes, ramps and stairs, which fills the tile at the origin and runs over its borders.
func town(rng *rand.Rand) testscene.Scene {
	scene := testscene.Scene{box(-3, -1, -3, 16, 0, 16)}
	for range 3 + rng.IntN(8) {
		scene = append(scene, testscene.Prop(rng, 14).Moved(geom.Vec{6, 0, 6}))
	}
	return scene
}

// "make integration" runs twenty rounds, which is a thousand scenes.
func TestEachMethodChecksTheOther(t *testing.T) {
	for seed := range 50 * *rounds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 2))
			scene := town(rng)
			byVoxels := buildWithNeighbours(t, human, scene)
			chooseBSP(t)
			byPolygons := buildWithNeighbours(t, human, scene)
			// The voxel method keeps from r - v/2 to r + v from a wall, and may simplify by v more.
			slim, stout := human, human
			slim.radius, stout.radius = human.radius-human.voxel/2, human.radius+2*human.voxel
			slim.step, stout.step = human.step+human.voxel/2, human.step-human.voxel/2
			slim.height, stout.height = human.height-human.voxel/2, human.height+2.9*human.voxel // as on the steepest slope
			input := human.input(scene, geom.Coord{})
			expectWithin(t, byVoxels, build(t, slim.input(scene, geom.Coord{})), func(outer *tile.Tile, at geom.Vec) bool {
				return hasGroundAround(outer, at, 1.5*human.voxel) && nearCrowdedRises(input, at)
			})
			expectWithin(t, build(t, stout.input(scene, geom.Coord{})), byVoxels, func(_ *tile.Tile, at geom.Vec) bool {
				return nearCrowdedRises(input, at)
			})
			expectNoOverlap(t, byVoxels)
			expectNoOverlap(t, byPolygons)
		})
	}
}

func buildWithNeighbours(t *testing.T, a agent, scene testscene.Scene) *tile.Tile {
	t.Helper()
	input := a.input(scene, geom.Coord{})
	here := build(t, input)
	for _, side := range []geom.Side{geom.MinusX, geom.MinusZ} {
		checkBorder(t, a, side, input, here, build(t, a.input(scene, geom.Coord{}.Beyond(side))))
	}
	return here
}

// hasGround allows each of two meshes a step in height, since each climbs a stair's edge in its own way.
func hasGround(built *tile.Tile, at geom.Vec) bool {
	return slices.ContainsFunc(human.heightsAt(built, at[0], at[2]), func(y float64) bool { return math.Abs(y-at[1]) <= 2*human.step })
}

func circle(at geom.Vec, radius float64) (points []geom.Vec) {
	const count = 32
	for i := range count {
		points = append(points, placement{2 * math.Pi * float64(i) / count, at[0], at[2]}.point(geom.Vec{radius, at[1], 0}))
	}
	return points
}

func hasGroundAround(built *tile.Tile, at geom.Vec, radius float64) bool {
	return slices.ContainsFunc(circle(at, radius), func(p geom.Vec) bool { return hasGround(built, p) })
}

// crowdedRises reports whether a step has another step, a ledge or a slope within two voxels, or a gap is that
// narrow. That is where docs/guide/accuracy.md says that the voxels show.
func crowdedRises(input *tile.Input, at geom.Vec) bool {
	g, stepped, ledges := human.grid(), false, 0
	var heights []float64
	for i, p := range circle(at, human.voxel) {
		top := math.Inf(-1)
		for k := range input.Triangles {
			sign, y := csg.Crossing(&input.Triangles[k], p.Scale(1/g.Unit()).Round())
			y *= g.Unit()
			if sign > 0 && y < at[1]+human.height/2 {
				top = max(top, math.Round(1000*y)/1000)
			}
		}
		heights = append(heights, top)
		if i > 0 {
			rise := math.Abs(top - heights[i-1])
			stepped = stepped || rise > human.voxel/4 && rise < human.step+human.voxel/2
			if rise > human.step {
				ledges++
			}
		}
	}
	slices.Sort(heights)
	return stepped && len(slices.Compact(heights)) > 2 || ledges > 2
}

func nearCrowdedRises(input *tile.Input, at geom.Vec) bool {
	for distance := 0.0; distance <= human.radius+2*human.voxel; distance += human.voxel / 2 {
		if slices.ContainsFunc(circle(at, distance), func(p geom.Vec) bool { return crowdedRises(input, p) }) {
			return true
		}
	}
	return false
}

func expectWithin(t *testing.T, inner, outer *tile.Tile, tolerated func(outer *tile.Tile, at geom.Vec) bool) {
	t.Helper()
	samples(inner, func(_ *tile.Polygon, at geom.Vec, _ float64) {
		if at = at.Scale(human.grid().Unit()); !hasGround(outer, at) && !tolerated(outer, at) {
			t.Fatalf("there is mesh at %.3f, but by the other method only at the heights %.3f", at, human.heightsAt(outer, at[0], at[2]))
		}
	})
}

func expectNoOverlap(t *testing.T, built *tile.Tile) {
	t.Helper()
	samples(built, func(_ *tile.Polygon, at geom.Vec, _ float64) {
		at = at.Scale(human.grid().Unit())
		heights := human.heightsAt(built, at[0], at[2])
		slices.Sort(heights)
		for i := 1; i < len(heights); i++ {
			if gap := heights[i] - heights[i-1]; gap > 1e-9 && gap < human.height-2*human.step {
				t.Fatalf("at %.3f there are floors at %.3f", at, heights)
			}
		}
	})
}
