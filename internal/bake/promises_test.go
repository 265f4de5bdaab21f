package bake

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

var rounds = flag.Uint64("rounds", 1, "how many times more seeds to try")

// forPlacements builds a scene at many yaws and offsets, the first few along the axes.
func forPlacements(t *testing.T, a agent, scene testscene.Scene, check func(p placement, built *tile.Tile)) {
	t.Helper()
	rng := rand.New(rand.NewPCG(7, 7))
	for i := range 60 * *rounds {
		p := placement{rng.Float64() * 2 * math.Pi, 6.3 + rng.Float64()*a.voxel, 6.3 + rng.Float64()*a.voxel}
		if i%60 < 16 {
			p.yaw = float64(i) * math.Pi / 4
		} else if i%60 < 32 { // the lattice is coarsest near the diagonals
			p.yaw = math.Pi/4 + float64(i)*math.Pi/2 + (rng.Float64()-0.5)/6
		}
		check(p, build(t, a.input(p.scene(scene), geom.Coord{})))
		if t.Failed() {
			t.Fatalf("%+v at %+v", a, p)
		}
	}
}

func expectJoined(t *testing.T, a agent, scene testscene.Scene, from, to geom.Vec, want bool) {
	t.Helper()
	forPlacements(t, a, scene, func(p placement, built *tile.Tile) {
		if first, second := a.islandAt(built, p.point(from)), a.islandAt(built, p.point(to)); first < 0 || second < 0 || (first == second) != want {
			t.Errorf("%v is on island %d and %v on island %d; joined should be %v", from, first, to, second, want)
		}
	})
}

// eachOnWalls calls visit for points all along the walls of a tile.
func (a agent) eachOnWalls(built *tile.Tile, visit func(geom.Vec)) {
	for _, p := range built.Polygons {
		for k := range p.Count {
			from, to := a.grid().Position(built.Vertices[p.Corners[k]]), a.grid().Position(built.Vertices[p.Corners[(k+1)%p.Count]])
			steps := math.Ceil(to.Sub(from).Length() / 0.02)
			for i := 0.0; p.Neighbours[k] == tile.Wall && i <= steps; i++ {
				visit(from.Add(to.Sub(from).Scale(i / steps)))
			}
		}
	}
}

// passages returns a doorway, a corridor and a bridge of one width along X. Outside the passage, everything nearer
// than halfLength to X = 0 is wall or void.
func passages(width float64) (scenes []testscene.Scene, halfLengths []float64) {
	floor, half := box(-4, -1, -3, 4, 0, 3), width/2
	walled := func(x float64) testscene.Scene {
		return testscene.Scene{floor, box(-x, 0, -4, x, 9, -half), box(-x, 0, half, x, 9, 4)}
	}
	bridge := testscene.Scene{box(-4, -1, -3, -1.5, 0, 3), box(1.5, -1, -3, 4, 0, 3), box(-1.5, -0.1, -half, 1.5, 0, half)}
	return []testscene.Scene{walled(0.005), walled(0.06), walled(0.1), walled(1.5), bridge}, []float64{0.005, 0.06, 0.1, 1.5, 1.5}
}

func TestPromisedGapPassesWithPromisedClearance(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		for _, radius := range []float64{0.3, 0.4, 0.55} {
			a := human
			a.radius = radius
			width := 2*a.radius + promised(2*a.voxel, a.voxel/10)
			scenes, halfLengths := passages(width)
			for i, scene := range scenes {
				expectJoined(t, a, scene, geom.Vec{-2.8, 0, 0}, geom.Vec{2.8, 0, 0}, true)
				forPlacements(t, a, scene, func(p placement, built *tile.Tile) {
					least := math.Inf(1)
					a.eachOnWalls(built, func(at geom.Vec) {
						if at[1] < 1 {
							at = p.undo(at)
							x, z := math.Abs(at[0]), math.Abs(at[2])
							least = min(least, 4-x, 3-z, math.Hypot(max(x-halfLengths[i], 0), max(width/2-z, 0)))
						}
					})
					if least < a.radius-a.voxel/promised(2.0, 20) {
						t.Errorf("passage %d: the mesh comes within %.3f of a wall or ledge", i, least)
					}
				})
			}
		}
	})
}

func TestPromisedGapPassesBetweenRoundPillars(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		const radius, sides = 0.7, 32
		pillars := testscene.Object{Name: "pillars"}
		for _, z := range []float64{-1.3, 1.3} {
			at := func(i int, y float64) geom.Vec {
				return placement{2 * math.Pi * float64(i) / sides, 0, z}.point(geom.Vec{0, y, radius})
			}
			for i := range sides {
				pillars.Triangles = append(pillars.Triangles, [3]geom.Vec{at(i, 0), at(i+1, 0), at(i+1, 3)}, [3]geom.Vec{at(i, 0), at(i+1, 3), at(i, 3)})
			}
		}
		expectJoined(t, human, testscene.Scene{box(-4, -1, -2, 4, 0, 2), pillars}, geom.Vec{-3, 0, 0}, geom.Vec{3, 0, 0}, true)
	})
}

func TestAtRadiusZeroTheMeshOverhangsByUnderHalfAVoxel(t *testing.T) {
	a := human
	a.radius = 0
	forPlacements(t, a, testscene.Scene{box(-5, -1, -5, 5, 0, 5), box(-2, 0, -1, 2, 1, 1)}, func(p placement, built *tile.Tile) {
		a.eachOnWalls(built, func(at geom.Vec) {
			at = p.undo(at)
			outside := max(math.Abs(at[0])-2, math.Abs(at[2])-1)
			if at[1] > 0.5 && outside > a.voxel/2 || at[1] < 0.5 && outside < -a.voxel/2 {
				t.Errorf("the mesh reaches %v", at)
			}
		})
	})
}

func TestGapNarrowerThanTheAgentNeverPasses(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		scenes, _ := passages(2*human.radius - promised(0.01, 0.03))
		for _, scene := range scenes {
			expectJoined(t, human, scene, geom.Vec{-2.8, 0, 0}, geom.Vec{2.8, 0, 0}, false)
		}
	})
}

func TestStepAndHeadroomHold(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		floor, from := box(-4, -1, -3, 4, 0, 3), geom.Vec{-2, 0, 0}
		for rise, passes := range map[float64]bool{0.39: true, 0.42: false} {
			expectJoined(t, human, testscene.Scene{floor, box(0, 0, -3, 4, rise, 3)}, from, geom.Vec{2, rise, 0}, passes)
			expectJoined(t, human, testscene.Scene{floor, box(0, 0, -3, 0.02, rise, 3)}, from, geom.Vec{2, 0, 0}, passes)
		}
		for height, passes := range map[float64]bool{1.81: true, 1.79: false} {
			expectJoined(t, human, testscene.Scene{floor, box(0, height, -3, 0.02, 5, 3)}, from, geom.Vec{2, 0, 0}, passes)
		}
	})
}

// ramp returns level ground, a slope from X = -1 to 1, and level ground again.
func ramp(rise, half float64) testscene.Scene {
	object := testscene.Object{Name: "ramp"}
	profile := [][2]float64{{-4, 0}, {-1, 0}, {1, rise}, {4, rise}}
	for i, b := range profile[1:] {
		a := profile[i]
		object.Triangles = append(object.Triangles,
			[3]geom.Vec{{a[0], a[1], -half}, {a[0], a[1], half}, {b[0], b[1], half}},
			[3]geom.Vec{{a[0], a[1], -half}, {b[0], b[1], half}, {b[0], b[1], -half}})
	}
	return testscene.Scene{object}
}

func TestSlopeWithinTheLimitIsNeverAWall(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		for _, slope := range []float64{20, 45, 70} {
			for _, step := range []float64{0, 0.1, 0.4} {
				a := human
				a.slope, a.step = slope, step
				rise := 2 * math.Tan((slope-0.01)*math.Pi/180)
				expectJoined(t, a, ramp(rise, 3), geom.Vec{-3, 0, 0}, geom.Vec{3, rise, 0}, true)
				expectJoined(t, a, ramp(rise, a.radius+a.voxel), geom.Vec{-3, 0, 0}, geom.Vec{3, rise, 0}, true)
			}
		}
		expectJoined(t, human, ramp(2.1, 3), geom.Vec{-3, 0, 0}, geom.Vec{3, 2.1, 0}, false)
	})
}

func TestHeightOnRampsIsAsPromised(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		for _, rise := range []float64{0.3, 1, 1.99} {
			forPlacements(t, human, ramp(rise, 3), func(p placement, built *tile.Tile) {
				for x := -3.0; x <= 3; x += 0.05 {
					for z := -2.0; z <= 2; z += 0.5 {
						at, want := p.point(geom.Vec{x, 0, z}), rise*min(max((x+1)/2, 0), 1)
						if got, found := human.floorsAt(built, at[0], at[2])[0]; !found || math.Abs(got-want) > human.voxel/promised(2.0, 20) {
							t.Errorf("rise %v: the height at %.2f, %.2f is %.3f (found: %v), not %.3f", rise, x, z, got, found, want)
							return
						}
					}
				}
			})
		}
	})
}

func TestNarrowGapsInAFloorAreClosedAndWideOnesAreNot(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		for gap, passes := range map[float64]bool{0.002: true, 0.03: true, 0.21: false} {
			scene := testscene.Scene{box(-4, -1, -3, 0, 0, 3), box(gap, -1, -3, 4, 0, 3)}
			expectJoined(t, human, scene, geom.Vec{-2, 0, 0}, geom.Vec{2, 0, 0}, passes)
		}
	})
}

func TestNoGroundInsideSolids(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		floor := box(-5, -1, -5, 5, 0, 5)
		cavity := box(-2.5, 0.2, -2.5, 2.5, 3, 2.5)
		for i, face := range cavity.Triangles {
			cavity.Triangles[i] = [3]geom.Vec{face[0], face[2], face[1]}
		}
		for name, c := range map[string]struct {
			scene  testscene.Scene
			floors int
		}{
			"resting":     {testscene.Scene{floor, box(-3, 0, -3, 3, 4, 3)}, 1},
			"sunk":        {testscene.Scene{floor, box(-3, -5, -3, 3, 4, 3)}, 1},
			"overlapping": {testscene.Scene{floor, box(-3, 0, -3, 3, 4, 3), box(-2, -0.5, -2, 2, 8, 2)}, 1},
			"overhead":    {testscene.Scene{floor, box(-3, 2, -3, 3, 6, 3)}, 2},
			"hollow":      {testscene.Scene{floor, box(-3, 0, -3, 3, 4, 3), cavity}, 2},
		} {
			forPlacements(t, human, c.scene, func(p placement, built *tile.Tile) {
				if floors := human.floorsAt(built, p.x, p.z); len(floors) != c.floors {
					t.Errorf("%s: floors at %v, but there should be %d", name, floors, c.floors)
				}
			})
		}
	})
}

func TestABoxOnAFloorCostsFourCorners(t *testing.T) {
	scene, corners := testscene.Scene{box(-20, -1, -20, 20, 0, 20), box(-1, 0, -0.25, 1, 1, 0.25)}, 0
	forPlacements(t, human, scene, func(_ placement, built *tile.Tile) { corners += len(built.Vertices) - 4 })
	if mean := float64(corners) / float64(60**rounds); mean > 5 {
		t.Errorf("the hole has %.2f corners on average", mean)
	}
}

func TestASolidWithinAStepDoesNotBuryTheFloorOfAShortAgent(t *testing.T) {
	a := human
	a.height, a.step = 0.5, 0.4
	scene := testscene.Scene{box(3, -1, 3, 9, 0, 9), box(0, -0.5, 0, 12, 0.3, 12), box(0, 3, 0, 12, 3.2, 12)}
	input := a.input(scene, geom.Coord{})
	for i := range scene[1].Triangles {
		input.Triangles[len(scene[0].Triangles)+i].Flags &^= tile.Walkable
	}
	// With a brush anywhere, the ray is cast at all triangles.
	input.Brushes = []tile.Brush{{Shape: geom.Shape{Form: geom.Cuboid, Center: geom.Vec{1, 8, 1}.Scale(1 / a.grid().Unit()), Half: geom.Vec{99, 99, 99}}}}
	if heights := a.heightsAt(build(t, input), 6.13, 5.31); len(heights) != 2 || math.Abs(slices.Min(heights)) > 0.01 {
		t.Errorf("the floors are at %v, not on the ground and the roof", heights)
	}
}
