package csg

import (
	"fmt"
	"slices"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/golden"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

// In the golden files X runs to the right, each symbol is a point in one voxel, and lengths are in voxels.

// quarry is a slab 8 deep with a crate sunk into it, a square pit, a round bowl, and a pillar added in the pit.
func quarry() (*Clipper, *tile.Input) {
	input := testscene.Input(
		testscene.Box("Slab", geom.Vec{-8, -8, -8}, geom.Vec{32, 0, 32}),
		testscene.Box("Crate", geom.Vec{1, -2, 4}, geom.Vec{4, 3, 9}))
	brush := func(form geom.Form, center, half geom.Vec, subtract bool) tile.Brush {
		return tile.Brush{Shape: geom.Shape{Form: form, Center: center.Scale(geom.Voxel), Half: half.Scale(geom.Voxel)}, Subtract: subtract}
	}
	input.Brushes = []tile.Brush{
		brush(geom.Cuboid, geom.Vec{10, -2, 7}, geom.Vec{4, 2, 5}, true),
		brush(geom.Sphere, geom.Vec{19, 0, 7}, geom.Vec{4, 4, 4}, true),
		brush(geom.Cylinder, geom.Vec{10, 0, 7}, geom.Vec{2, 5, 2}, false),
	}
	c := &Clipper{}
	return c, c.Apply(input, 4*geom.Voxel)
}

func TestBrushesLeaveTheSurfacesOfTheSolid(t *testing.T) {
	_, clipped := quarry()
	golden.Check(t, "surfaces", golden.Map(testscene.InputVoxels, func(x, z int32) string {
		at := geom.Point{X: x*geom.Voxel + geom.Voxel/2, Z: z*geom.Voxel + geom.Voxel/2}
		var heights []int
		for i := range clipped.Triangles {
			if sign, y := Crossing(&clipped.Triangles[i], at); sign > 0 && clipped.Shows(&clipped.Triangles[i], at) {
				heights = append(heights, int(geom.Vec{0, y / geom.Voxel, 0}.Round().Y))
			}
		}
		slices.Sort(heights)
		return fmt.Sprint("faces up at ", heights)
	}))
}

// The section is upright, at Z 7, from a height of 12 down.
func TestTheLastBrushOrElseTheShellsDecideWhatIsInside(t *testing.T) {
	c, _ := quarry()
	golden.Check(t, "inside", golden.Map(testscene.InputVoxels, func(x, row int32) string {
		p := geom.Vec{float64(x) + 0.5, 11.5 - float64(row), 7}.Scale(geom.Voxel)
		switch brush := c.BrushAt(p); {
		case !c.Encloses(p):
			return ""
		case brush >= 0:
			return fmt.Sprint("in brush ", brush)
		}
		return "in a shell"
	}))
}

func TestALineThroughASharedEdgeMeetsOneFace(t *testing.T) {
	floor := testscene.Input(testscene.Floor(geom.Vec{0, 1, 0}, geom.Vec{4, 1, 4}))
	onDiagonal := geom.Point{X: geom.Voxel, Z: geom.Voxel}
	first, _ := Crossing(&floor.Triangles[0], onDiagonal)
	second, _ := Crossing(&floor.Triangles[1], onDiagonal)
	if first+second != 1 {
		t.Errorf("the signs are %d and %d", first, second)
	}
}
