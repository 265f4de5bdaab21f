package picture

import (
	"image/color"
	"math"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/testworld"
	"navwatch/internal/tile"
)

// colourAt returns which colour of the palette the map has at a position, or -1 for none.
func colorAt(world *tile.World, below *float64, at geom.Vec) int {
	img, _ := render(world, Options{Width: MinWidth, Below: below})
	p := newView(newGround(world).box, world.Grid.VoxelSize, MinWidth).onPage(at)
	got := img.RGBAAt(int(p[0]), int(p[2]))
	return slices.IndexFunc(palette, func(c color.RGBA) bool {
		want := mix(paper, c, 0.72)
		return geom.Vec{float64(got.R) - float64(want.R), float64(got.G) - float64(want.G), float64(got.B) - float64(want.B)}.Length() < 20
	})
}

func TestBelowUncoversTheLowerStorey(t *testing.T) {
	world := testworld.Recipe{Voxel: 0.2, Knots: 1, Storeys: []int32{4000}}.World(0)
	at := geom.Vec{5, 0, 5}
	got := []int{colorAt(world, nil, at), colorAt(world, new(2.0), at), colorAt(world, new(-1.0), at)}
	if want := []int{1, 0, -1}; !slices.Equal(got, want) {
		t.Errorf("colours from above, between and below the storeys are %v, want %v", got, want)
	}
}

func TestLargestIslandComesFirstAndDroppedPiecesAreLeftOut(t *testing.T) {
	world := testworld.Recipe{Voxel: 0.2, Knots: 1}.World(0)
	world.Tiles[0].Stitch.Islands[0].Component.Island = 7
	world.Tiles[4].Stitch.Islands[0].Dropped = true
	for at, want := range map[geom.Vec]int{{-5, 0, -5}: 1, {5, 0, 5}: -1, {20, 0, 5}: 0} {
		if got := colorAt(world, nil, at); got != want {
			t.Errorf("colour %d at %v, want %d", got, at, want)
		}
	}
}

func TestMapIsNotMirrored(t *testing.T) {
	v := newView(geom.Box{Max: geom.Vec{10, 0, 10}}, 0.2, 0)
	// Seen from above in a right-handed Z-up frame, x runs right and y up the page.
	origin, x, y := v.onPage(geom.Vec{}), v.onPage(geom.ZUp.In(geom.Vec{1, 0, 0})), v.onPage(geom.ZUp.In(geom.Vec{0, 1, 0}))
	if x[0] <= origin[0] || y[2] >= origin[2] {
		t.Errorf("origin %v, x %v, y %v", origin, x, y)
	}
}

func TestAnyShapeFitsItsPage(t *testing.T) {
	for _, size := range []geom.Vec{{10, 0, 10}, {2000, 0, 2000}, {1, 0, 1e5}, {1e5, 0, 1}, {}} {
		for _, width := range []int{0, MinWidth, MaxWidth} {
			v := newView(geom.Box{Max: size}, 0.2, width)
			far := v.onPage(size)
			if v.page.Dy() > MaxWidth+1 || width != 0 && v.page.Dx() != width || !v.area.In(v.page) || math.IsNaN(v.scale) ||
				far[0] > float64(v.area.Max.X) || far[2] > float64(v.area.Max.Y) {
				t.Errorf("size %v, width %d: %+v", size, width, v)
			}
		}
	}
}
