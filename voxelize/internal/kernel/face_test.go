package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/tile"
)

// RandomTriangle reaches up to 2^scale from a center. Some are upright, level or degenerate.
func RandomTriangle(rng *rand.Rand, center geom.Point, scale int) (t tile.Triangle) {
	size := int32(1) << (4 + rng.IntN(scale-3))
	height := min(int32(1)<<rng.IntN(scale+1), 4*size)
	for k := range t.V {
		t.V[k] = geom.Point{X: center.X + rng.Int32N(2*size) - size, Y: center.Y + rng.Int32N(height), Z: center.Z + rng.Int32N(2*size) - size}
	}
	if rng.IntN(8) == 0 {
		t.V[2].X, t.V[2].Z = t.V[1].X, t.V[1].Z
	}
	t.Flags = []tile.TriangleFlags{0, 0, tile.Walkable, tile.Walkable | tile.Steep}[rng.IntN(4)]
	return t
}

var testGrid = Grid{Offset: 4*geom.Voxel + geom.Voxel/2, Width: 24, Gentlest: 2 * geom.Voxel}

func nearTheGrid(rng *rand.Rand) geom.Point {
	return geom.Point{X: rng.Int32N(8000) - 2000, Y: rng.Int32N(1<<29) - 1<<28, Z: rng.Int32N(8000) - 2000}
}

func TestPreparedBlocksAreThoseOfAFace(t *testing.T) {
	rng, compared := rand.New(rand.NewPCG(1, 0)), 0
	input := &tile.Input{}
	for range 40_000 {
		input.Triangles = append(input.Triangles, RandomTriangle(rng, nearTheGrid(rng), 11))
	}
	blocks := make([]Block, len(input.Triangles))
	count, _ := BothWays(t, func() int { return testGrid.Prepare(input.Triangles, blocks) })
	for i, prepared := range blocks[:count] {
		var f Face
		if prepared.Kind == Unprepared {
			continue
		}
		if inside := f.Set(&testGrid, input, i); inside != (prepared.Columns != 0) {
			t.Fatalf("%v has %d columns, and is in the grid: %t", input.Triangles[i], prepared.Columns, inside)
		} else if !inside {
			continue
		}
		for b := range f.Blocks {
			compared++
			if *b != prepared {
				t.Fatalf("%v has the block\n%+v, not\n%+v", input.Triangles[i], *b, prepared)
			}
		}
	}
	if compared < count/3 {
		t.Errorf("only %d of %d were compared", compared, count)
	}
}

// rasterized returns the span of each cell, with one triangle in it.
func rasterized(t tile.Triangle) []Span {
	var s Spans
	var f Face
	s.Reset(&testGrid, 0, 1)
	if f.Set(&testGrid, &tile.Input{Triangles: []tile.Triangle{t}}, 0) {
		for b := range f.Blocks {
			s.Mark([]Block{*b}, []tile.Triangle{t}, 0, 0)
		}
	}
	spans := make([]Span, testGrid.Cells())
	for cell := range spans {
		span := &spans[cell]
		span.Low, span.Top, span.Ground = min(s.low[cell], s.bareLow[cell]), max(s.top[cell], s.bareTop[cell]), s.top[cell]
		span.Over, span.Near = surfaceOf(s.over[cell], s.overTilt[cell]), surfaceOf(s.near[cell], s.nearTilt[cell])
		for _, surface := range []*Surface{&span.Over, &span.Near} {
			if surface.Height() == NoHeight {
				*surface = noSurface
			}
		}
	}
	return spans
}

func TestEveryPointOfAFaceIsInItsCellsSpan(t *testing.T) {
	const rounding = 3
	rng, checked := rand.New(rand.NewPCG(2, 0)), 0
	for range 1500 {
		triangle := RandomTriangle(rng, nearTheGrid(rng), 14)
		spans := rasterized(triangle)
		for range 200 {
			at := pointOf(rng, &triangle)
			x, z := (at[0]+float64(testGrid.Offset))/geom.Voxel, (at[2]+float64(testGrid.Offset))/geom.Voxel
			if min(x, z) < 0 || max(x, z) >= float64(testGrid.Width) || x-float64(int(x)) > 0.999 || z-float64(int(z)) > 0.999 {
				continue
			}
			checked++
			if s := spans[testGrid.CellAt(int32(x), int32(z))]; at[1] < float64(s.Low)-rounding || at[1] > float64(s.Top)+rounding {
				t.Fatalf("%v of %v is outside %+v", at, triangle, s)
			}
		}
	}
	if checked < 50_000 {
		t.Errorf("only %d points were in the grid", checked)
	}
}

func TestSpansDependOnNeitherTheFirstCornerNorAssembly(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for range 1500 {
		triangle := RandomTriangle(rng, nearTheGrid(rng), 28)
		turned := tile.Triangle{V: [3]geom.Point{triangle.V[1], triangle.V[2], triangle.V[0]}, Flags: triangle.Flags}
		want := rasterized(triangle)
		if !slices.Equal(rasterized(turned), want) {
			t.Fatalf("%v depends on its first corner", triangle)
		}
		if useAVX2 {
			if _, portable := BothWays(t, func() []Span { return rasterized(triangle) }); !slices.Equal(portable, want) {
				t.Fatalf("%v depends on assembly", triangle)
			}
		}
	}
}
