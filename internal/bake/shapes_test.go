package bake

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"navwatch/internal/bake/areas"
	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

// dressing is what a manifest adds to a scene, in metres.
type dressing struct {
	brushes []tile.Brush
	paints  []tile.AreaVolume
	// areas has one for each of the scene's objects, or is nil.
	areas []tile.AreaID
}

// input leaves out, as a build does, what the tile cannot see.
func (d dressing) input(a agent, scene testscene.Scene, c geom.Coord) *tile.Input {
	input, g := a.input(scene, c), a.grid()
	for i, first := 0, 0; i < len(scene); i, first = i+1, first+len(scene[i].Triangles) {
		for k := range scene[i].Triangles {
			t := &input.Triangles[first+k]
			if t.Flags&tile.Closed == 0 {
				t.Flags |= tile.Terrain
			}
			if d.areas != nil && t.Flags&tile.Walkable != 0 {
				t.Flags = t.Flags.WithArea(d.areas[i])
			}
		}
	}
	low, high := -Margin(input.Settings), g.TileUnits()+Margin(input.Settings)
	column := geom.GridBox{Min: geom.Point{X: low, Y: math.MinInt32, Z: low}, Max: geom.Point{X: high, Y: math.MaxInt32, Z: high}}
	input.Triangles = slices.DeleteFunc(input.Triangles, func(t tile.Triangle) bool {
		return !column.Meets(geom.Nowhere.With(t.V[0]).With(t.V[1]).With(t.V[2]))
	})
	place := func(s *geom.Shape) bool {
		*s = s.Quantized(g)
		s.Center = s.Center.Sub(g.Global(c, geom.Point{}).Vec())
		return s.Touches(geom.Box{Min: column.Min.Vec(), Max: column.Max.Vec()})
	}
	for _, b := range d.brushes {
		if place(&b.Shape) {
			input.Brushes = append(input.Brushes, b)
		}
	}
	for _, p := range d.paints {
		if place(&p.Shape) {
			input.Volumes = append(input.Volumes, p)
		}
	}
	return input
}

func ball(center geom.Vec, radius float64) geom.Shape {
	return geom.Shape{Form: geom.Sphere, Center: center, Half: geom.Vec{radius, radius, radius}}
}

func randomShape(rng *rand.Rand, forms int) geom.Shape {
	number := func(low, high float64) float64 { // often round, so that faces lie flush
		v := low + (high-low)*rng.Float64()
		return []float64{v, math.Round(v), math.Round(5*v) / 5}[rng.IntN(3)]
	}
	s := ball(geom.Vec{number(-6, 8), number(-1, 3), number(-6, 8)}, number(1, 4))
	s.Form = geom.Form(rng.IntN(forms))
	switch s.Form {
	case geom.Cuboid:
		s.Half, s.Yaw = geom.Vec{number(1, 5), number(1, 2), number(1, 5)}, []float64{0, number(0, 90)}[rng.IntN(2)]
	case geom.Cylinder:
		s.Half[1] = number(1, 2)
	case geom.Prism:
		for range 3 + rng.IntN(4) { // it may cross itself
			s.Corners = append(s.Corners, geom.Vec{number(-6, 6), 0, number(-6, 6)})
		}
	}
	return s
}

func randomDressing(rng *rand.Rand, scene testscene.Scene) (d dressing) {
	for range rng.IntN(4) {
		d.brushes = append(d.brushes, tile.Brush{Shape: randomShape(rng, 3), Subtract: rng.IntN(3) > 0})
	}
	for range rng.IntN(5) {
		d.paints = append(d.paints, tile.AreaVolume{Shape: randomShape(rng, 4), Area: tile.AreaID(rng.IntN(4))})
	}
	for range scene {
		d.areas = append(d.areas, tile.AreaID(rng.IntN(3)))
	}
	return d
}

func TestNeighboursAgreeWhateverBrushesAndAreasEachSees(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		forRandomLevels(t, 60, checkDressedBorders)
	})
}

func checkDressedBorders(t *testing.T, rng *rand.Rand, a agent, scene testscene.Scene) {
	d := randomDressing(rng, scene)
	here := build(t, d.input(a, scene, geom.Coord{}))
	for _, side := range []geom.Side{geom.MinusX, geom.MinusZ} {
		checkBorder(t, a, side, d.input(a, scene, geom.Coord{}), here, build(t, d.input(a, scene, geom.Coord{}.Beyond(side))))
	}
}

func TestBSPErosionDoesNotWindRoundASpiralStair(t *testing.T) {
	chooseBSP(t)
	rng, a, scene := randomLevel(938)
	checkDressedBorders(t, rng, a, scene)
}

func TestBrushesAndAreasDoNotShowTheTrianglesOrder(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		forRandomLevels(t, 40, func(t *testing.T, rng *rand.Rand, a agent, scene testscene.Scene) {
			d := randomDressing(rng, scene)
			d.paints = append(d.paints, tile.AreaVolume{Shape: randomShape(rng, 4), Area: tile.Blocked})
			input := d.input(a, scene, geom.Coord{})
			want := build(t, input)
			rng.Shuffle(len(input.Triangles), func(i, j int) { input.Triangles[i], input.Triangles[j] = input.Triangles[j], input.Triangles[i] })
			for i := range input.Triangles {
				if v := &input.Triangles[i].V; rng.IntN(2) == 0 {
					v[0], v[1], v[2] = v[1], v[2], v[0]
				}
			}
			if difference := cmp.Diff(want, build(t, input)); difference != "" {
				t.Fatalf("%+v: %.2000s", a, difference)
			}
		})
	})
}

// samples calls visit with four points of each height triangle, and the area that each stands for.
func samples(built *tile.Tile, visit func(p *tile.Polygon, at geom.Vec, size float64)) {
	for i := range built.Polygons {
		for _, t := range built.TrianglesOf(&built.Polygons[i]) {
			a, b, c := built.Vertices[t[0]], built.Vertices[t[1]], built.Vertices[t[2]]
			sum, size := a.Vec().Add(b.Vec()).Add(c.Vec()), float64(geom.Turn(a, b, c))/8
			for _, towards := range [4]geom.Vec{sum.Scale(1.0 / 3), a.Vec(), b.Vec(), c.Vec()} {
				visit(&built.Polygons[i], sum.Scale(1.0/6).Add(towards.Scale(0.5)), size)
			}
		}
	}
}

func planArea(built *tile.Tile) (area float64) {
	for i := range built.Polygons {
		area += float64(built.DoubleArea(&built.Polygons[i])) / 2
	}
	return area
}

func TestPaintTakesNoGroundAndEachPointHasTheAreaAroundIt(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		forRandomLevels(t, 60, func(t *testing.T, rng *rand.Rand, _ agent, scene testscene.Scene) {
			d := randomDressing(rng, scene)
			d.brushes = nil
			plain, painted := build(t, dressing{}.input(human, scene, geom.Coord{})), build(t, d.input(human, scene, geom.Coord{}))
			if math.Abs(planArea(plain)-planArea(painted)) > 1e-3*planArea(plain)+500 || plain.Islands != painted.Islands {
				t.Fatalf("%d islands of %v have become %d of %v", plain.Islands, planArea(plain), painted.Islands, planArea(painted))
			}
			var areas areas.Map
			areas.Set(d.input(human, scene, geom.Coord{}))
			wrong := 0.0
			samples(painted, func(p *tile.Polygon, at geom.Vec, size float64) {
				for k := range 2000 {
					sin, cos := math.Sincos(float64(k))
					if areas.AreaAt(at.Add(geom.Vec{sin, 0, cos}.Scale(float64(k)*geom.Voxel/8000)).Round()) == p.Area {
						return
					}
				}
				wrong += size
			})
			if wrong > geom.Voxel*geom.Voxel { // the tip of a wedge may be drawn out
				t.Errorf("%v square units are not within a quarter of a voxel of their area", wrong)
			}
		})
	})
}

func TestAreasHaveTheSizeOfTheirShapes(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		floor := testscene.Scene{box(-5, -1, -5, 20, 0, 20)}
		beach := testscene.Object{Triangles: [][3]geom.Vec{{{-50, -5.5, -50}, {-50, -5.5, 100}, {100, 9.5, 0}}}} // level with the floor at x = 5
		at := geom.Vec{6, 0, 7}
		for name, c := range map[string]struct {
			scene testscene.Scene
			dressing
			want float64
		}{
			"box":               {floor, dressing{paints: []tile.AreaVolume{{Shape: geom.Shape{Form: geom.Cuboid, Center: at, Half: geom.Vec{3, 1, 2}, Yaw: 25}, Area: 1}}}, 24},
			"box on the floor":  {floor, dressing{paints: []tile.AreaVolume{{Shape: geom.Shape{Form: geom.Cuboid, Center: geom.Vec{0, 1, 0}, Half: geom.Vec{3, 1, 2}}, Area: 1}}}, 6},
			"box in the air":    {floor, dressing{paints: []tile.AreaVolume{{Shape: geom.Shape{Form: geom.Cuboid, Center: geom.Vec{6, 1.1, 7}, Half: geom.Vec{3, 1, 2}}, Area: 1}}}, 0},
			"raised sphere":     {floor, dressing{paints: []tile.AreaVolume{{Shape: ball(geom.Vec{6, 3, 7}, 5), Area: 1}}}, 16 * math.Pi},
			"ring":              {floor, dressing{paints: []tile.AreaVolume{{Shape: ball(at, 4), Area: 1}, {Shape: ball(at, 2)}}}, 12 * math.Pi},
			"ring round a hole": {floor, dressing{paints: []tile.AreaVolume{{Shape: ball(at, 4), Area: 1}, {Shape: ball(at, 2), Area: tile.Blocked}}}, 12 * math.Pi},
			"flush road":        {append(floor[:1:1], box(2, -0.5, -3, 5, 0, 30)), dressing{areas: []tile.AreaID{0, 1}}, 3 * 12.8},
			"water on a beach":  {append(floor[:1:1], beach), dressing{areas: []tile.AreaID{1, 0}}, 5 * 12.8},
			"top of a slope":    {testscene.Scene{beach}, dressing{paints: []tile.AreaVolume{{Shape: geom.Shape{Form: geom.Cuboid, Center: geom.Vec{0, 2, 0}, Half: geom.Vec{50, 1.5, 50}}, Area: 1}}}, 2.8 * 12.8},
		} {
			built, got := build(t, c.input(human, c.scene, geom.Coord{})), 0.0
			for i, p := range built.Polygons {
				got += float64(p.Area) * float64(built.DoubleArea(&built.Polygons[i])) / 2 * math.Pow(human.grid().Unit(), 2)
			}
			if math.Abs(got-c.want) > 0.015*c.want || len(built.Polygons) > promised(90, 180) {
				t.Errorf("%s: the area is %v, want %v; %d polygons", name, got, c.want, len(built.Polygons))
			}
		}
	})
}

func TestADoorwayCutFlushWithFloorAndWallCanBeWalked(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		for seed := range 40 * *rounds {
			rng := rand.New(rand.NewPCG(seed, 0))
			p := placement{float64(seed%2) * 7 * rng.Float64(), 6 + rng.Float64(), 6 + rng.Float64()}
			scene := p.scene(testscene.Scene{box(-20, -1, -20, 20, 0, 20), box(-20, 0, -0.15, 20, 3, 0.15)})
			door := tile.Brush{Shape: geom.Shape{Form: geom.Cuboid, Center: p.point(geom.Vec{0, 1, 0}), Half: geom.Vec{0.6, 1, 0.15}, Yaw: p.yaw * 180 / math.Pi}, Subtract: true}
			for brushes, want := range [3]bool{false, true, false} {
				plug := tile.Brush{Shape: door.Shape}
				built := build(t, dressing{brushes: []tile.Brush{door, plug}[:brushes]}.input(human, scene, geom.Coord{}))
				before, behind := human.islandAt(built, p.point(geom.Vec{0, 0, -2})), human.islandAt(built, p.point(geom.Vec{0, 0, 2}))
				if before < 0 || behind < 0 || (before == behind) != want {
					t.Fatalf("seed %d, %d brushes: the sides are the islands %d and %d", seed, brushes, before, behind)
				}
			}
		}
	})
}

func TestASphereMakesACaveOrAHill(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		sheet := testscene.Object{Triangles: [][3]geom.Vec{{{-50, 0, -50}, {-50, 0, 100}, {100, 0, 0}}}}
		for name, c := range map[string]struct {
			scene testscene.Scene
			brush tile.Brush
			// floors are the heights a metre from the sphere's axis.
			floors []float64
		}{
			"cave in a block":   {testscene.Scene{{}, box(-5, -20, -5, 20, 0, 20)}, tile.Brush{Shape: ball(geom.Vec{6, -6, 6}, 4), Subtract: true}, []float64{-6 - math.Sqrt(15), 0}},
			"cave in terrain":   {testscene.Scene{sheet}, tile.Brush{Shape: ball(geom.Vec{6, -6, 6}, 4), Subtract: true}, []float64{-6 - math.Sqrt(15), 0}},
			"crater":            {testscene.Scene{sheet}, tile.Brush{Shape: ball(geom.Vec{6, 4, 6}, 5), Subtract: true}, []float64{4 - math.Sqrt(24)}},
			"hole in a slab":    {testscene.Scene{{}, box(-5, -1, -5, 20, 0, 20)}, tile.Brush{Shape: ball(geom.Vec{6, 0, 6}, 4), Subtract: true}, nil},
			"nothing, in air":   {testscene.Scene{sheet}, tile.Brush{Shape: ball(geom.Vec{6, 6, 6}, 4), Subtract: true}, []float64{0}},
			"hill":              {testscene.Scene{sheet}, tile.Brush{Shape: ball(geom.Vec{6, -4, 6}, 5)}, []float64{math.Sqrt(24) - 4}},
			"dome, solid below": {testscene.Scene{sheet}, tile.Brush{Shape: ball(geom.Vec{6, 0, 6}, 5)}, []float64{math.Sqrt(24)}},
		} {
			built := build(t, dressing{brushes: []tile.Brush{c.brush}}.input(human, c.scene, geom.Coord{}))
			got := slices.Sorted(maps.Values(human.floorsAt(built, 6.6, 6.8)))
			if !slices.EqualFunc(got, c.floors, func(a, b float64) bool { return math.Abs(a-b) <= 0.1 }) {
				t.Errorf("%s: the floors are %v, want %v", name, got, c.floors)
			}
			if name == "crater" || name == "hill" {
				if human.islandAt(built, geom.Vec{6.6, c.floors[0], 6.8}) != human.islandAt(built, geom.Vec{1, 0, 1}) || built.Islands != 1 {
					t.Errorf("%s: there are %d islands", name, built.Islands)
				}
			}
		}
	})
}

func TestASourcesOwnSlopeIsNeverAWall(t *testing.T) {
	bothMethods(t, func(t *testing.T) {
		for seed := range 60 * *rounds {
			rng := rand.New(rand.NewPCG(seed, 0))
			p, degrees := placement{7 * rng.Float64(), 6 + rng.Float64(), 6 + rng.Float64()}, 46+29*rng.Float64()
			top := 2 * math.Tan(degrees*math.Pi/180)
			var ramp testscene.Object
			for _, part := range [3][4]float64{{-4, 0, -1, 0}, {-1, 0, 1, top}, {1, top, 4, top}} {
				a, b, c, d := geom.Vec{part[0], part[1], -1.5}, geom.Vec{part[0], part[1], 1.5}, geom.Vec{part[2], part[3], 1.5}, geom.Vec{part[2], part[3], -1.5}
				ramp.Triangles = append(ramp.Triangles, [3]geom.Vec{a, b, c}, [3]geom.Vec{a, c, d})
			}
			input := human.input(p.scene(testscene.Scene{ramp}), geom.Coord{})
			input.Triangles[2].Flags, input.Triangles[3].Flags = tile.Walkable|tile.Steep, tile.Walkable|tile.Steep
			built := build(t, input)
			for x := -3.0; x <= 3; x += 0.25 {
				if at := p.point(geom.Vec{x, 0, 0.8}); built.Islands != 1 || len(human.floorsAt(built, at[0], at[2])) != 1 {
					t.Fatalf("seed %d: a slope of %.0f degrees has %d islands, or none at %v", seed, degrees, built.Islands, x)
				}
			}
		}
	})
}
