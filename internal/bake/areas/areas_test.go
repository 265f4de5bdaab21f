package areas

import (
	"fmt"
	"testing"

	"navwatch/internal/base/geom"
	"navwatch/internal/testing/golden"
	"navwatch/internal/testing/testscene"
	"navwatch/internal/tile"
)

// In the golden files X runs to the right and Z down, and lengths are in voxels.

// garden is ground with a flush path of area 1 across it and a slab of area 2 buried in it. A box of area 3 lies over
// the path, a later box of area 4 over the corner of that, and a box of area 5 in the air.
func garden() *Map {
	input := testscene.Input(
		testscene.Floor(geom.Vec{-8, 0, -8}, geom.Vec{32, 0, 32}),
		testscene.Floor(geom.Vec{4, 0, -8}, geom.Vec{8, 0, 32}),
		testscene.Floor(geom.Vec{14, -1, 2}, geom.Vec{20, -1, 6}))
	for i := range input.Triangles {
		input.Triangles[i].Flags = input.Triangles[i].Flags.WithArea(tile.AreaID(i / 2))
	}
	box := func(area tile.AreaID, center, half geom.Vec) tile.AreaVolume {
		return tile.AreaVolume{Area: area, Shape: geom.Shape{Form: geom.Cuboid, Center: center.Scale(geom.Voxel), Half: half.Scale(geom.Voxel)}}
	}
	input.Volumes = []tile.AreaVolume{
		box(3, geom.Vec{10, 0, 13}, geom.Vec{4, 1, 3}),
		box(4, geom.Vec{15, 0, 17}, geom.Vec{3, 1, 3}),
		box(5, geom.Vec{21, 8, 10}, geom.Vec{1, 1, 1}),
	}
	m := &Map{}
	m.Set(input)
	return m
}

func middle(x, z int32) geom.Point {
	return geom.Point{X: x*geom.Voxel + geom.Voxel/2, Z: z*geom.Voxel + geom.Voxel/2}
}

func TestTheTopSurfaceAndThenTheLastVolumeGiveTheArea(t *testing.T) {
	m := garden()
	golden.Check(t, "areas", golden.Map(testscene.InputVoxels, func(x, z int32) string {
		area, volume := m.Cause(middle(x, z))
		if volume < 0 {
			return fmt.Sprintf("area %d, of a surface", area)
		}
		return fmt.Sprintf("area %d, of volume %d", area, volume)
	}))
}

func TestEdgesIncludeEveryChangeOfArea(t *testing.T) {
	m, text := garden(), ""
	for _, e := range m.Edges() {
		text += fmt.Sprintln(e[0].XZ().Scale(1.0/geom.Voxel), e[1].XZ().Scale(1.0/geom.Voxel))
	}
	golden.Check(t, "edges", text)

	for cell := range int32(testscene.InputVoxels * testscene.InputVoxels) {
		x, z := cell%testscene.InputVoxels, cell/testscene.InputVoxels
		for _, q := range [2]geom.Point{middle(max(x-1, 0), z), middle(x, max(z-1, 0))} {
			p, parted := middle(x, z), false
			for _, e := range m.Edges() {
				parted = parted || geom.Turn(e[0], e[1], p)*geom.Turn(e[0], e[1], q) < 0 && geom.Turn(p, q, e[0])*geom.Turn(p, q, e[1]) <= 0
			}
			if m.AreaAt(p) != m.AreaAt(q) && !parted {
				t.Errorf("no edge parts %v from %v", p, q)
			}
		}
	}
}
