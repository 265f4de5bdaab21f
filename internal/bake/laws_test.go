package bake

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"navwatch/internal/bake/polygonize"
	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

// randomAgent includes settings that are allowed but unwise, which must still give a sound tile.
func randomAgent(rng *rand.Rand) agent {
	pick := func(options ...float64) float64 { return options[rng.IntN(len(options))] }
	return agent{
		voxel: 0.2, height: pick(1.8, 1.8, 1, 0.5), radius: pick(0.4, 0.4, 0.3, 0.9, 0.1, 0),
		step: pick(0.4, 0.4, 0.45, 0.1, 0), slope: pick(45, 45, 20, 80), simplify: pick(0.2, 0.2, 0, 1),
	}
}

// soup returns floors and walls at all heights and angles, with none of the order of a real level.
func soup(rng *rand.Rand) testscene.Scene {
	object := testscene.Object{Name: "soup"}
	for range 150 {
		center := geom.Vec{rng.Float64()*16 - 8, rng.Float64() * 6, rng.Float64()*16 - 8}
		size, tilt := math.Exp(rng.Float64()*5-3), rng.Float64()*rng.Float64()
		var t [3]geom.Vec
		for k := range t {
			t[k] = center.Add(geom.Vec{rng.NormFloat64(), rng.NormFloat64() * tilt / 2, rng.NormFloat64()}.Scale(size))
		}
		object.Triangles = append(object.Triangles, t)
	}
	return testscene.Scene{object}
}

// helix returns a ramp that winds round its own axis, with no post there.
func helix(rng *rand.Rand) testscene.Scene {
	object := testscene.Object{Name: "helix"}
	center, pitch, radius := geom.Vec{rng.Float64()*2 - 1, 0, rng.Float64()*2 - 1}, 0.6+2*rng.Float64(), 1+5*rng.Float64()
	const steps = 24
	for i := range 3 * steps {
		rim := func(i int) geom.Vec {
			return placement{yaw: 2 * math.Pi * float64(i) / steps}.point(geom.Vec{radius, 0, 0})
		}
		at := center.Add(geom.Vec{0, pitch * float64(i) / steps, 0})
		object.Triangles = append(object.Triangles, [3]geom.Vec{at, at.Add(rim(i)), at.Add(rim(i + 1))})
	}
	return testscene.Scene{object}
}

func randomLevel(seed uint64) (*rand.Rand, agent, testscene.Scene) {
	rng := rand.New(rand.NewPCG(seed, 1))
	scene := testscene.Random(seed, 20)
	switch seed % 4 {
	case 1:
		scene = soup(rng)
	case 2:
		scene = helix(rng)
	}
	return rng, randomAgent(rng), scene
}

func forRandomLevels(t *testing.T, count uint64, check func(t *testing.T, rng *rand.Rand, a agent, scene testscene.Scene)) {
	for seed := range count * *rounds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			rng, a, scene := randomLevel(seed)
			check(t, rng, a, scene)
		})
	}
}

// borderOf lists the ground on one side of a tile, as the profiles of its portals joined end to end.
func borderOf(built *tile.Tile, side geom.Side) (stretches [][]geom.Point) {
	for _, portal := range built.Portals {
		if portal.Side != side {
			continue
		}
		var profile []geom.Point
		for _, v := range portal.Profile {
			profile = append(profile, geom.Point{X: side.Along(built.Vertices[v]), Y: built.Vertices[v].Y})
		}
		if i := slices.IndexFunc(stretches, func(s []geom.Point) bool { return s[len(s)-1] == profile[0] }); i >= 0 {
			stretches[i] = append(stretches[i], profile[1:]...)
		} else {
			stretches = append(stretches, profile)
		}
	}
	return stretches
}

func liesOn(p geom.Point, profile []geom.Point) bool {
	for i, b := range profile[1:] {
		if a := profile[i]; a.X <= p.X && p.X <= b.X {
			return math.Abs(float64(a.Y)+float64(b.Y-a.Y)*float64(p.X-a.X)/float64(b.X-a.X)-float64(p.Y)) <= promised(1.0, 24)
		}
	}
	return false
}

func TestNeighboursAgreeOnTheirBorder(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		forRandomLevels(t, 200, func(t *testing.T, _ *rand.Rand, a agent, scene testscene.Scene) {
			here := build(t, a.input(scene, geom.Coord{}))
			for _, side := range []geom.Side{geom.MinusX, geom.MinusZ} {
				checkBorder(t, a, side, a.input(scene, geom.Coord{}), here, build(t, a.input(scene, geom.Coord{}.Beyond(side))))
			}
		})
	})
}

// Two high steps add up to a storey, so floors that are each within a step of a third may lie over each other.
func TestHighStepsGiveSoundTiles(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		for _, seed := range []uint64{28, 120, 247, 268, 347, 384, 871, 907, 1000} {
			_, a, scene := randomLevel(seed)
			a.step = 0.75 * a.height
			for _, c := range []geom.Coord{{}, {I: -1}, {J: -1}} {
				build(t, a.input(scene, c))
			}
		}
	})
}

// These levels have a spiral stair or crossing steps that add up to a storey around one point.
func TestNeighboursAgreeAroundAPivot(t *testing.T) {
	chooseBSP(t)
	for _, seed := range []uint64{646, 1662, 1738, 1800, 3498, 3613, 3954} {
		_, a, scene := randomLevel(seed)
		buildWithNeighbours(t, a, scene)
	}
}

func checkBorder(t *testing.T, a agent, side geom.Side, input *tile.Input, here, there *tile.Tile) {
	t.Helper()
	ours, theirs := borderOf(here, side), borderOf(there, side.Opposite())
	if useBSP {
		checkBSPBorder(t, a, side, input, ours, theirs)
		checkBSPBorder(t, a, side, input, theirs, ours)
		return
	}
	if len(ours) != len(theirs) {
		t.Fatalf("%+v: side %d is %v here and %v there", a, side, ours, theirs)
	}
	for i := range ours {
		for _, p := range slices.Concat(ours[i], theirs[i]) {
			if !liesOn(p, ours[i]) || !liesOn(p, theirs[i]) {
				t.Fatalf("%+v: side %d is %v here and %v there", a, side, ours[i], theirs[i])
			}
		}
	}
}

// checkBSPBorder allows a stretch to lack its twin only where a wall is within rounding of it, as the same level shows
// when it is built with no border there.
func checkBSPBorder(t *testing.T, a agent, side geom.Side, input *tile.Input, ours, theirs [][]geom.Point) {
	t.Helper()
	const inset, aside, shift = geom.Voxel / 4, 8, 4096
	var whole *tile.Tile
	hasFloor := func(x, y, z int32) bool {
		if whole == nil {
			whole = build(t, shifted(input, shift))
		}
		at := a.grid().Position(geom.Point{X: x + shift, Y: y, Z: z + shift})
		return slices.ContainsFunc(a.heightsAt(whole, at[0], at[2]), func(height float64) bool { return math.Abs(height-at[1]) < a.step/2+0.03 })
	}
	for _, stretch := range ours {
		for i, to := range stretch[1:] {
			from := stretch[i]
			for along := max(from.X, stretch[0].X+inset); along <= min(to.X, stretch[len(stretch)-1].X-inset); along += inset / 2 {
				p := geom.Point{X: along, Y: from.Y + (to.Y-from.Y)*(along-from.X)/(to.X-from.X)}
				if slices.ContainsFunc(theirs, func(other []geom.Point) bool { return liesOn(p, other) || differsByAStepsRamp(p, stretch, other) }) {
					continue
				}
				unbroken := true // an agent with no radius leaves a slit at a wall, with floor on both sides
				for across := int32(-aside); across <= aside && unbroken; across += 2 {
					unbroken = side == geom.MinusX && hasFloor(across, p.Y, along) || side == geom.MinusZ && hasFloor(along, p.Y, across)
				}
				if unbroken {
					t.Fatalf("%+v: on side %d, %v has no twin: %v, %v", a, side, p, stretch, theirs)
				}
			}
		}
	}
}

// differsByAStepsRamp reports whether two profiles both have a point of the border, and differ there by no more than one of
// them climbs between two samples. A profile climbs a step in that way, but ends level with the tread if its own tile
// lacks the next one, as where a stair's side lies on the border.
func differsByAStepsRamp(p geom.Point, ours, theirs []geom.Point) bool {
	const spacing = geom.Voxel / 4
	segment := func(profile []geom.Point) (from, to geom.Point, found bool) {
		i := slices.IndexFunc(profile[1:], func(q geom.Point) bool { return q.X >= p.X })
		if i < 0 || profile[i].X > p.X {
			return from, to, false
		}
		return profile[i], profile[i+1], true
	}
	from, to, found := segment(theirs)
	if !found {
		return false
	}
	difference := abs(polygonize.HeightBetween(from, to, geom.Point{X: p.X}) - p.Y)
	climbs := func(from, to geom.Point) bool { return to.X-from.X <= spacing && abs(to.Y-from.Y) >= difference }
	ourFrom, ourTo, _ := segment(ours)
	return climbs(from, to) || climbs(ourFrom, ourTo)
}

func shifted(input *tile.Input, by int32) *tile.Input {
	moved := tile.Input{Settings: input.Settings, Bounds: input.Bounds}
	for _, t := range input.Triangles {
		for k := range t.V {
			t.V[k].X, t.V[k].Z = t.V[k].X+by, t.V[k].Z+by
		}
		moved.Triangles = append(moved.Triangles, t)
	}
	for _, b := range input.Brushes {
		b.Center = b.Center.Add(geom.Vec{float64(by), 0, float64(by)})
		moved.Brushes = append(moved.Brushes, b)
	}
	return &moved
}

func TestTileDependsOnlyOnTheSetOfTrianglesWithinTheMargin(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		forRandomLevels(t, 100, func(t *testing.T, rng *rand.Rand, a agent, scene testscene.Scene) {
			want := build(t, a.input(scene, geom.Coord{}))
			input := a.input(scene.Shuffled(rng), geom.Coord{})
			if len(scene) > 1 { // shuffling moves the ground, by which the input tells open from closed
				input = a.input(append(scene[:1].Shuffled(rng), scene[1:].Shuffled(rng)...), geom.Coord{})
				slices.Reverse(input.Triangles)
			}
			low, high := -Margin(input.Settings), tileVoxels*geom.Voxel+Margin(input.Settings)
			input.Triangles = slices.DeleteFunc(input.Triangles, func(t tile.Triangle) bool {
				p, q, r := t.V[0], t.V[1], t.V[2]
				return max(p.X, q.X, r.X) < low || max(p.Z, q.Z, r.Z) < low || min(p.X, q.X, r.X) > high || min(p.Z, q.Z, r.Z) > high
			})
			got, err := new(Builder).Build(input)
			if err != nil {
				t.Fatal(err)
			}
			if difference := cmp.Diff(want, got); difference != "" {
				t.Fatalf("%+v: %s", a, difference)
			}
		})
	})
}

func TestMeshStaysWithinTheBounds(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		forRandomLevels(t, 100, func(t *testing.T, rng *rand.Rand, a agent, scene testscene.Scene) {
			input := a.input(scene, geom.Coord{})
			input.Bounds = geom.GridBox{
				Min: geom.Point{X: rng.Int32N(5000) - 1000, Y: -rng.Int32N(1000), Z: rng.Int32N(5000) - 1000},
				Max: geom.Point{X: 4000 + rng.Int32N(9000), Y: rng.Int32N(4000), Z: 4000 + rng.Int32N(9000)},
			}
			low, high := input.Bounds.Min, input.Bounds.Max
			for _, v := range build(t, input).Vertices {
				if v.X < low.X-1 || v.Y < low.Y || v.Z < low.Z-1 || v.X > high.X+1 || v.Y > high.Y || v.Z > high.Z+1 {
					t.Fatalf("%v is outside %v", v, input.Bounds)
				}
			}
		})
	})
}

func TestACutKeepsBothItsSheetsWhenOnlyOneSeemsToBeInASolid(t *testing.T) {
	_, a, scene := randomLevel(3852)
	for _, c := range []geom.Coord{{}, {I: -1}, {J: -1}} {
		if built := build(t, a.input(scene, c)); len(built.Polygons) == 0 {
			t.Errorf("tile %v is empty", c)
		}
	}
}
